import type { Plan } from "./schema.ts";

/** What counts of an abandoned plan: its finished slices, and the criteria that they alone serve. Undefined if nothing does. */
export function finishedPart(plan: Plan, finished: readonly string[]): Plan | undefined {
  const { done = [], dropped = [] } = Object.groupBy(plan.slices, ({ id }) =>
    finished.includes(id) ? "done" : "dropped",
  );
  const criteria = plan.criteria.filter(({ id }) => !dropped.some((slice) => slice.criteria.includes(id)));
  return done.length > 0 ? { ...plan, slices: done, criteria } : undefined;
}
