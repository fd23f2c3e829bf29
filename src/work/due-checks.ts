/** Which checks a change owes, and how each stands. */

import { checkKey, isSameFailure, type Result } from "../proof/results.ts";
import { isSilentFailure } from "../proof/silent-failure.ts";
import type { Waiver } from "../proof/waiver.ts";
import { pathMatcher } from "../system/globs.ts";
import type { Check } from "../system/settings-schema.ts";
import { testsNamedIn } from "./criteria/naming.ts";
import type { Slice } from "./plan/schema.ts";
import { remainingSlices, type Work } from "./state.ts";

export type CheckState = Result["status"] | "pending" | "deferred" | "waived";

export interface DueCheck {
  check: Check;
  key: string;
  /** A check that the slice names is the slice's, even if the project has it too. */
  owner: "project" | "slice";
  state: CheckState;
  result: Result | undefined;
  baseline: Result | undefined;
  /** It fails just as it did before the first edit, so it is not the model's to chase. */
  inherited: boolean;
  flaky: boolean;
  regressionOnly: boolean;
  /** False for a model-written check that the user's permission rules have not seen yet. */
  admitted: boolean;
}

export interface RememberedWaiver extends Waiver {
  /** Then it no longer covers a silent failure, which looks the same whatever its cause. */
  servedOtherWork?: boolean;
}

export interface CheckFacts {
  projectChecks: readonly Check[];
  work: Work | undefined;
  slice: Slice | undefined;
  changed: readonly string[];
  /** Run every project check, whatever its `when` and `paths` say. */
  all: boolean;
  /** The change removes or skips a test, and is flagged for that. */
  removesTests: boolean;
  results: Readonly<Record<string, Result>>;
  baselineResults: Readonly<Record<string, Result>>;
  waivers: readonly RememberedWaiver[];
}

export function dueChecks(facts: CheckFacts): DueCheck[] {
  const { projectChecks, work, slice, changed, all } = facts;
  const named = new Set(slice?.checks);
  const isLast = work?.accepted !== undefined && remainingSlices(work).length === 1;
  const wholeWork = [...changed, ...(work?.finished.flatMap((finish) => finish.changed ?? []) ?? [])];
  // What an earlier machine changed is unknown here.
  const unknown = work?.finished.some((finish) => !finish.changed) ?? false;

  // There is no telling which check runs a test that the plan names.
  const namesTests = work?.accepted?.plan.criteria.some(
    ({ id, text }) => slice?.criteria.includes(id) && testsNamedIn(text).length > 0,
  );

  const ofProject = projectChecks.flatMap((check) => {
    if (named.has(check.run)) return standing(facts, check, "slice", false);
    const atEnd = check.when === "end";
    const matches = check.paths ? pathMatcher(check.paths) : () => true;
    const owed =
      all || namesTests || changed.length === 0 || (atEnd ? unknown || wholeWork.some(matches) : changed.some(matches));
    return owed ? standing(facts, check, "project", atEnd && !isLast && !all) : [];
  });
  const extra = [...named].filter((run) => !projectChecks.some((check) => check.run === run));
  const nameOf = (index: number): string => `${slice?.id}#${index + 1}`;
  return [...ofProject, ...extra.map((run, index) => standing(facts, { name: nameOf(index), run }, "slice", false))];
}

function standing(facts: CheckFacts, check: Check, owner: DueCheck["owner"], deferred: boolean): DueCheck {
  const key = checkKey(check);
  const step = facts.work?.step;
  const result = facts.results[key];
  const baseline = facts.baselineResults[key];
  const excusable = owner === "project" && !step?.assigned.includes(key);
  const failsAs = (known: Parameters<typeof isSameFailure>[1] | undefined): boolean =>
    excusable && result !== undefined && known !== undefined && isSameFailure(result, known);
  const failed = result !== undefined && result.status !== "passed";
  const waivedHere =
    failed && step?.waivers.some((one) => one.key === key && one.failure && isSameFailure(result, one.failure));
  // Whether the last test may go is the flag's question. Either way, what is left proves nothing.
  const emptied = facts.removesTests && result?.exitCode === 0 && result.ran === 0;
  const remembered = facts.waivers.find((one) => one.key === key);
  const spent = failed && remembered?.servedOtherWork && isSilentFailure(result.excerpt);
  const waived = failed && (emptied || waivedHere || (!spent && failsAs(remembered?.failure)));
  const admission = facts.work?.admitted.find(({ slice, run }) => slice === facts.slice?.id && run === check.run);
  return {
    check,
    key,
    owner,
    state: waived ? "waived" : (result?.status ?? (deferred ? "deferred" : "pending")),
    result,
    baseline,
    inherited: !waived && failsAs(baseline),
    flaky: !!result?.flaky || !!step?.flaky.includes(key),
    regressionOnly: owner === "slice" && (admission?.regressionOnly ?? baseline?.status === "passed"),
    admitted: admission !== undefined || facts.projectChecks.includes(check),
  };
}

export function isFailing({ state }: DueCheck): boolean {
  return state === "failed" || state === "timed-out" || state === "not-found";
}

export function describeCheck(due: DueCheck): string {
  const state = due.state.replace("-", " ");
  const notes = [due.flaky && "flaky", due.regressionOnly && "regression-only", due.inherited && "as on the baseline"];
  const shown = notes.filter(Boolean).join(", ");
  return `${due.check.name} ${state}${shown && ` (${shown})`}`;
}
