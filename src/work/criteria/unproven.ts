import { withoutTestsNamed } from "../../plan/named-tests.ts";
import type { Project } from "../../system/project.ts";
import type { Work } from "../journal/work.ts";
import { tiedTo } from "./judge.ts";
import type { UnprovenCriterion } from "./last-plan.ts";
import { type ProvingTest, readRecords } from "./record.ts";
import { verdictOf } from "./verdict.ts";

const REASONS = {
  "regression-only": "none of its tests depends on the change",
  manual: "checked by hand",
  proven: "",
  uncovered: "",
};

/** The criteria that the log does not prove. `last` is a slice that is about to be finished. */
export function unprovenCriteria(
  project: Project,
  { id: work, accepted, finished }: Work,
  last?: { slice: string; label: string; provingTests: readonly ProvingTest[] },
): UnprovenCriterion[] {
  const logged = readRecords(project).filter((record) => record.work === work && record.slice !== last?.slice);
  const records = [...logged, ...(last ? [last] : [])];
  const recorded = records.flatMap(({ slice, provingTests }) => provingTests.map((test) => ({ ...test, work, slice })));
  const labelOf = (slice: string): string | undefined =>
    (records.find((one) => one.slice === slice) ?? finished.find((one) => one.slice === slice))?.label;
  const { criteria = [], slices = [] } = accepted?.plan ?? {};
  return criteria.flatMap((criterion) => {
    const serving = slices
      .filter((slice) => slice.criteria.includes(criterion.id))
      .map(({ id }) => ({ id, label: labelOf(id) }));
    const tests = tiedTo(criterion, slices, recorded).map((test) => ({ ...test, status: "passed" as const }));
    const { state, reason } = verdictOf(serving, tests);
    return state === "proven"
      ? []
      : { id: criterion.id, text: withoutTestsNamed(criterion.text), reason: reason ?? REASONS[state] };
  });
}
