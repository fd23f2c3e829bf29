import { PLAN_LIMITS, sizeProblem } from "./limits.ts";
import { idKey, normaliseCheck, normaliseFile, oneLine } from "./normalise.ts";
import { renderPlan } from "./render.ts";
import type { Plan, Slice, SliceField } from "./schema.ts";

export { PLAN_LIMITS } from "./limits.ts";
export { normalisePlan } from "./normalise.ts";

export interface PlanProblem {
  readonly cause: string;
  readonly slice?: string;
  readonly criterion?: string;
  readonly field?: SliceField;
}

/** Everything wrong with a plan that can be told without the project. A plan over a limit gets only that answer. */
export function validatePlan(plan: Plan): PlanProblem[] {
  const excess = overLimit(plan);
  if (excess) return [excess];
  const criteria = new Set(plan.criteria.map(({ id }) => idKey(id)));
  const slices = new Set(plan.slices.map(({ id }) => idKey(id)));
  return [
    ...missingParts(plan),
    ...badIds(plan.criteria, "criterion"),
    ...badIds(plan.slices, "slice"),
    ...plan.slices.flatMap((slice) => [...sliceProblems(slice, criteria, slices)]),
    ...criterionProblems(plan),
    ...cycle(plan.slices),
  ];
}

/** A value as it appears in a cause: short, and safe to print. */
export function quote(value: string): string {
  const text = oneLine(value.slice(0, 200));
  return `"${text.length > 60 ? `${text.slice(0, 60)}…` : text}"`;
}

function overLimit(plan: Plan): PlanProblem | undefined {
  for (const part of ["slices", "criteria"] as const) {
    if (plan[part].length <= PLAN_LIMITS[part]) continue;
    return { cause: `The plan has ${plan[part].length} ${part}; the limit is ${PLAN_LIMITS[part]}. Split the work.` };
  }
  const perSlice = [
    ["files", PLAN_LIMITS.filesPerSlice, "Use folders or globs."],
    ["checks", PLAN_LIMITS.checksPerSlice, "Combine them in a script."],
  ] as const;
  for (const [field, limit, fix] of perSlice) {
    const slice = plan.slices.find((candidate) => candidate[field].length > limit);
    if (!slice) continue;
    const cause = `Slice ${quote(slice.id)} has ${slice[field].length} ${field}; the limit is ${limit}. ${fix}`;
    return { cause, slice: slice.id, field };
  }
  // Measured as written, so that a valid plan can always be read back.
  const size = sizeProblem(renderPlan(plan));
  return size && { cause: size.cause };
}

function* missingParts(plan: Plan): Generator<PlanProblem> {
  if (!oneLine(plan.title)) yield { cause: "The plan has no title. Give it one." };
  if (!oneLine(plan.goal)) yield { cause: "The plan has no goal. Say what the work should achieve." };
  if (plan.criteria.length === 0) yield { cause: "The plan has no criteria. Add a result that can be observed." };
  if (plan.slices.length === 0) yield { cause: "The plan has no slices. Add a step, with the files it may touch." };
}

function* badIds(items: readonly { id: string }[], kind: "slice" | "criterion"): Generator<PlanProblem> {
  const seen = new Set<string>();
  for (const { id } of items) {
    if (id.length > PLAN_LIMITS.idLength || !/^[a-z\d](?:[\w.-]*[a-z\d])?$/i.test(id)) {
      const rule = `up to ${PLAN_LIMITS.idLength} ASCII letters and digits, with . _ or - between them`;
      const example = kind === "slice" ? "S1" : "C1";
      yield { cause: `${quote(id)} cannot be a ${kind} id. Use ${rule}, such as ${example}.`, [kind]: id };
    } else if (seen.has(idKey(id))) {
      yield { cause: `The ${kind} id ${id} is used twice (letter case does not count). Rename one.`, [kind]: id };
    }
    seen.add(idKey(id));
  }
}

function* sliceProblems(slice: Slice, criteria: Set<string>, slices: Set<string>): Generator<PlanProblem> {
  const problem = (field: SliceField, what: string): PlanProblem => ({
    cause: `Slice ${quote(slice.id)} ${what}`,
    slice: slice.id,
    field,
  });
  if (slice.files.length === 0) yield problem("files", "has no files. List the paths, folders or globs it may touch.");
  for (const file of slice.files) {
    const fault = fileFault(file);
    if (fault) yield problem("files", `lists the file ${quote(file)}, which ${fault}`);
  }
  for (const check of slice.checks) {
    if (/[^\P{Cc}\n\t]/u.test(check)) {
      yield problem("checks", `has a control character in the check ${quote(check)}. Write it as an escape.`);
    } else if (check === "" || check !== normaliseCheck(check)) {
      yield problem("checks", `has the check ${quote(check)}, which is blank or padded. Remove or trim it.`);
    }
  }
  for (const field of ["files", "checks"] as const) {
    const garbled = slice[field].find((value) => value.includes("\uFFFD"));
    if (garbled) yield problem(field, `has a garbled character in ${quote(garbled)}. Retype it and save as UTF-8.`);
  }
  for (const id of slice.criteria.filter((reference) => !criteria.has(idKey(reference)))) {
    yield problem("criteria", `names the criterion ${quote(id)}, which is not in the plan. Add it or correct the id.`);
  }
  for (const id of slice.dependsOn.filter((reference) => !slices.has(idKey(reference)))) {
    yield problem("dependsOn", `depends on ${quote(id)}, which is not a slice. Add it or correct the id.`);
  }
}

function fileFault(file: string): string | undefined {
  if (/\p{Cc}/u.test(file)) return "holds a control character. Give one path per entry, on one line.";
  if (/^(?:\/|~\/|[a-z]:[/\\])/i.test(file)) return "is absolute. Make it relative to the project root.";
  if (file === "") return "is blank. Remove it.";
  if (file !== normaliseFile(file)) return `should be written ${quote(normaliseFile(file))}.`;
  return undefined;
}

function* criterionProblems(plan: Plan): Generator<PlanProblem> {
  const served = new Set(plan.slices.flatMap((slice) => slice.criteria.map(idKey)));
  for (const { id, text } of plan.criteria) {
    if (!oneLine(text)) yield { cause: `Criterion ${quote(id)} has no text. Say what must be true.`, criterion: id };
    if (served.has(idKey(id))) continue;
    const cause = `Criterion ${quote(id)} belongs to no slice. Add it to a slice's criteria, or remove it.`;
    yield { cause, criterion: id };
  }
}

function cycle(slices: readonly Slice[]): PlanProblem[] {
  const byId = new Map(slices.map((slice) => [idKey(slice.id), slice]));
  const cleared = new Set<Slice>();
  const visit = (slice: Slice | undefined, path: readonly Slice[]): Slice[] | undefined => {
    if (!slice || cleared.has(slice)) return undefined;
    if (path.includes(slice)) return [...path.slice(path.indexOf(slice)), slice];
    for (const id of slice.dependsOn) {
      const found = visit(byId.get(idKey(id)), [...path, slice]);
      if (found) return found;
    }
    cleared.add(slice);
    return undefined;
  };
  for (const slice of slices) {
    const ids = visit(slice, [])?.map(({ id }) => id);
    if (!ids) continue;
    const cause = `The dependencies form a cycle: ${oneLine(ids.join(" → "))}. Remove one of them.`;
    return [{ cause, slice: ids[0], field: "dependsOn" }];
  }
  return [];
}
