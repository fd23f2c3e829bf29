/** Where one criterion stands, from what was recorded and what ran just now. These rules are pure. */
import type { TestCase } from "../proof/tests/test-case.ts";
import type { Judgement } from "../work/criteria/judge.ts";
import { standsIn } from "../work/criteria/losses.ts";
import { testsCalled } from "../work/criteria/naming.ts";
import type { Recorded } from "../work/criteria/record.ts";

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
  /** Whether a recorded test that did not run is gone, and not merely run by a check that was left out. */
  isGone(test: Recorded): boolean;
  /** Whether a recorded check passed just now, where it was run. */
  checks?: ReadonlyMap<string, boolean>;
}

/** The recorded tests as they now stand, and those found since. Only a recorded one can have been seen to fail before. */
export function testsOfCriterion(recorded: readonly Recorded[], found: Judgement, now: Present): TracedTest[] {
  const tests = new Map<string, TracedTest>();
  const known = new Set(recorded.map(({ name }) => name));
  for (const one of recorded) {
    const { kind } = one;
    const ran =
      kind === "test"
        ? (now.tests.get(one.name) ??
          [...now.tests.values()].find(({ name }) => !known.has(name) && standsIn(name, one)))
        : undefined;
    const name = ran?.name ?? one.name;
    const failedCheck = kind === "check" && now.checks?.get(name) === false;
    const status = failedCheck
      ? "failed"
      : (ran?.status ?? (kind === "test" && now.isGone(one) ? "missing" : "passed"));
    tests.set(name, {
      name,
      kind,
      status,
      regressionOnly: one.regressionOnly && (tests.get(name)?.regressionOnly ?? true),
    });
  }
  for (const { name, status } of found.tests)
    if (!tests.has(name)) tests.set(name, { name, kind: "test", status, regressionOnly: false });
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
  const covered = { reason: null, broken: false };
  if (tests.length > 0)
    return { state: tests.some(({ regressionOnly }) => !regressionOnly) ? "proven" : "regression-only", ...covered };
  return slices.some(({ label }) => label === "manual")
    ? { state: "manual", ...covered }
    : uncovered("no test is tied to it");
}
