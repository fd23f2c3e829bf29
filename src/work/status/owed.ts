/** What a work tells the prover: the checks that it owes, and what has been decided about them. Pure. */

import { testsNamedIn } from "../../plan/named-tests.ts";
import type { Slice } from "../../plan/schema.ts";
import { type History, type OwedCheck, owedChecks, type RememberedWaiver } from "../../proof/checks/due.ts";
import type { Check } from "../../system/settings/schema.ts";
import { remainingSlices, type Work } from "../journal/work.ts";

interface Step {
  work: Work | undefined;
  slice: Slice | undefined;
}

/** `all` owes every project check, whatever its `when` and `paths` say. */
export function checksOwedBy(
  { work, slice }: Step,
  projectChecks: readonly Check[],
  changed: readonly string[],
  all = false,
): OwedCheck[] {
  // There is no telling which check runs a test that the plan names.
  const namesTests = work?.accepted?.plan.criteria.some(
    ({ id, text }) => slice?.criteria.includes(id) && testsNamedIn(text).length > 0,
  );
  const finished = work?.finished ?? [];
  // What an earlier machine changed is unknown here.
  const known = finished.every((finish) => finish.changed);
  const isLast = work?.accepted !== undefined && remainingSlices(work).length === 1;
  const passed = new Set(finished.flatMap((finish) => (finish.label === "waived" ? [] : finish.slice)));
  return owedChecks({
    projectChecks,
    slice,
    earlier: isLast && slice ? work.accepted?.plan.slices.filter(({ id }) => passed.has(id)) : [],
    changed: all || namesTests || changed.length === 0 ? undefined : changed,
    end: {
      changed: known ? [...changed, ...finished.flatMap((finish) => finish.changed ?? [])] : undefined,
      reached: all || isLast,
    },
  });
}

export function historyOfChecks(
  { work, slice }: Step,
  remembered: readonly RememberedWaiver[],
  removesTests: boolean,
): History {
  const admitted = work?.admitted.filter((one) => one.slice === slice?.id) ?? [];
  const passedBefore = new Map(admitted.map(({ run, regressionOnly }) => [run, regressionOnly]));
  const { waivers, assigned, flaky } = work?.step ?? {};
  return { waivers, assigned, flaky, remembered, passedBefore, removesTests };
}

/** The model-written checks that the user's permission rules have not seen yet. */
export function unadmittedChecks(
  state: Step & { checks: readonly Pick<OwedCheck, "check" | "owner">[]; projectChecks: readonly Check[] },
): Check[] {
  const { work, slice, checks, projectChecks } = state;
  const isAdmitted = ({ check, owner }: (typeof checks)[number]): boolean =>
    !!work?.admitted.some((one) => (one.slice === slice?.id || owner === "plan") && one.run === check.run);
  return checks.flatMap((due) => (projectChecks.includes(due.check) || isAdmitted(due) ? [] : due.check));
}
