/** Where one criterion stands, from what was recorded and what ran just now. These rules are pure. */

import { testsCalled } from "../../plan/named-tests.ts";
import type { TestCase } from "../../proof/tests/test-case.ts";
import type { Judgement } from "./judge.ts";
import type { Recorded } from "./record.ts";

export type CriterionState = "proven" | "regression-only" | "manual" | "uncovered";

export interface TracedTest {
  name: string;
  kind: "test" | "check";
  status: TestCase["status"] | "missing";
  regressionOnly: boolean;
}

export interface Present {
  /** Every test that ran on the present content, by name. */
  tests: ReadonlyMap<string, TestCase>;
  /** What a recorded test that did not run has been moved or reworded to. */
  successor(test: Recorded): TestCase | undefined;
  /** Whether a recorded test that did not run is gone, and not merely run by a check that was left out. */
  isGone(test: Recorded): boolean;
  /** Whether each check passed just now, where they were all run. */
  checks: ReadonlyMap<string, boolean> | undefined;
  /** The tests that passed before the work, where that is known. */
  passedBefore: ReadonlySet<string> | undefined;
}

function standingNow(one: Recorded, now: Present): Pick<TracedTest, "name" | "status"> {
  const { name, kind } = one;
  if (kind === "test")
    return now.tests.get(name) ?? now.successor(one) ?? { name, status: now.isGone(one) ? "missing" : "passed" };
  const passed = now.checks ? now.checks.get(name) : true;
  return { name, status: passed === undefined ? "missing" : passed ? "passed" : "failed" };
}

/** The recorded tests as they now stand, and those found since. */
export function testsOfCriterion(recorded: readonly Recorded[], found: Judgement, now: Present): TracedTest[] {
  const tests = new Map<string, TracedTest>();
  for (const one of recorded) {
    const { name, status } = standingNow(one, now);
    const regressionOnly = one.regressionOnly && (tests.get(name)?.regressionOnly ?? true);
    tests.set(name, { name, kind: one.kind, status, regressionOnly });
  }
  // A long record is cut, and keeps its new tests first. So where it has none, the rest were not new either.
  const allOld = recorded.length > 0 && recorded.every(({ kind, regressionOnly }) => kind === "test" && regressionOnly);
  for (const { name, status } of found.tests)
    if (!tests.has(name))
      tests.set(name, { name, kind: "test", status, regressionOnly: now.passedBefore?.has(name) ?? allOld });
  const listed = [...tests.values()].map(({ name }) => ({ name, status: "passed" as const }));
  const missing = found.missing.filter((name) => testsCalled(listed, name).length === 0);
  return [
    ...tests.values(),
    ...missing.map((name): TracedTest => ({ name, kind: "test", status: "missing", regressionOnly: false })),
  ];
}

export interface Serving {
  id: string;
  /** The label of its proof. Undefined while it is unfinished. */
  label: string | undefined;
}

export interface Verdict {
  state: CriterionState;
  /** Why it is uncovered. */
  reason: string | null;
  /** It is finished, and yet one of its tests fails, is skipped or is gone. */
  broken: boolean;
}

const WORDS = { failed: "fails", skipped: "is skipped", missing: "no longer runs", passed: "" };

export function verdictOf(slices: readonly Serving[], tests: readonly TracedTest[]): Verdict {
  const uncovered = (reason: string, broken = false): Verdict => ({ state: "uncovered", reason, broken });
  const open = slices.find(({ label }) => label === undefined);
  if (open) return uncovered(`${open.id} is not finished`);
  const bad = tests.find(({ status }) => status !== "passed");
  if (bad) return uncovered(`"${bad.name}" ${WORDS[bad.status]}`, true);
  const untested = slices.find(({ label }) => label === "untested");
  if (untested) return uncovered(`${untested.id} is untested`);
  const covered = { reason: null, broken: false };
  if (tests.length > 0)
    return { state: tests.some(({ regressionOnly }) => !regressionOnly) ? "proven" : "regression-only", ...covered };
  return slices.some(({ label }) => label === "manual")
    ? { state: "manual", ...covered }
    : uncovered("no test is tied to it");
}
