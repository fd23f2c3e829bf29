import { type Layout, type ParseFailure, readLayout } from "./layout.ts";
import type { Plan } from "./schema.ts";
import { isAbandonedLine } from "./sections.ts";
import { type PlanProblem, validatePlan } from "./validate.ts";

export type ParsedPlan = { ok: true; plan: Plan; ticked: string[]; abandoned: boolean } | ParseFailure;

/** Reads and validates a plan. On failure it gives the first problem, with its line counted from 1. */
export function parsePlan(text: string): ParsedPlan {
  const layout = readLayout(text);
  if (!layout.ok) return layout;
  const [problem] = validatePlan(layout.plan);
  if (problem) return { ok: false, line: lineOf(problem, layout), cause: problem.cause };
  return {
    ok: true,
    plan: layout.plan,
    ticked: layout.slices.filter(({ checkbox }) => checkbox?.ticked).map(({ slice }) => slice.id),
    abandoned: layout.preamble.some(isAbandonedLine),
  };
}

function lineOf(problem: PlanProblem, layout: Layout): number {
  // Of two with the same id, the later one is the duplicate.
  const slice = layout.slices.findLast((source) => source.slice.id === problem.slice);
  if (slice) return (slice.fields.find(({ name }) => name === problem.field)?.label ?? slice.head).line;
  const criterion = layout.criteria.findLast((source) => source.criterion.id === problem.criterion);
  if (criterion) return criterion.head.line;
  const empty = (["goal", "criteria", "slices"] as const).find((name) => layout.plan[name].length === 0);
  return (layout.plan.title && empty && layout.sections.find(({ name }) => name === empty)?.heading.line) || 1;
}
