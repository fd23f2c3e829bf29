/** Turns another tool's work into a plan that Belay can read. It never writes a check: old prose is not a command. */

import { escapeText } from "../plan/inline.ts";
import { idKey, normalisePlan, oneLine } from "../plan/normalise.ts";
import { parsePlan } from "../plan/parse.ts";
import { renderPlan } from "../plan/render.ts";
import type { PlanInput } from "../plan/schema.ts";
import { PLAN_LIMITS } from "../plan/validate.ts";
import { Fault } from "../system/fault.ts";
import { shorten } from "../system/text/wording.ts";
import { isFinished, type OldWork, type Requirement, type Step } from "./pieces.ts";
import { copyPath } from "./places.ts";
import { doneNote } from "./task-list.ts";
import { pathsIn } from "./task-paths.ts";

const MOST = { title: 200, goal: 4_000, criterion: 1_000, note: 300, notes: 200, files: 5 };
const ANY_FILE = "**";

export interface PlanText {
  text: string;
  slices: number;
  /** The slices whose tasks name no file. */
  unscoped: string[];
}

type Scoped = Step & { files: string[] };

/** `exists` says whether a path is in the project. */
export function planOf(work: OldWork, exists: (path: string) => boolean): PlanText {
  // A ticked slice with no proof would be opened again, so what was done is a note.
  const open = isFinished(work) ? work.steps : work.steps.filter(({ done }) => !done);
  const steps = (open.length > 0 ? open : [stepOf("S1", work.title, [])]).map((step) => {
    const words = work.steps.length > 0 ? [step.title, ...step.criteria.map(({ text }) => text)] : [];
    return { ...step, files: words.flatMap((text) => pathsIn(text, exists)) };
  });
  // Where dependencies go round in a circle, the order still holds.
  const independent = steps.map((step) => ({ ...step, dependsOn: [] }));
  const attempts = [
    (): PlanText => written(work, steps),
    (): PlanText => written(work, independent),
    (): PlanText => written(condensed(work), condensedSteps(work, steps)),
  ];
  let cause = "";
  for (const attempt of attempts) {
    const plan = attempt();
    const parsed = parsePlan(plan.text);
    if (parsed.ok) return plan;
    cause = parsed.cause;
  }
  throw new Fault(`${work.from} cannot be written as a plan: ${cause}`);
}

function stepOf(id: string, title: string, criteria: Requirement[]): Step {
  return { id, title, done: false, criteria, dependsOn: [], skills: [] };
}

/** Past a plan's limits, criteria point to the originals in place of quoting them. */
function condensed(work: OldWork): OldWork {
  const whole = { id: "", text: `Every requirement in ${copyPath(work.from)}/ is met` };
  const steps = work.steps.map((step) => ({ ...step, title: "" }));
  const notes = work.notes.map((note) => shorten(note, 80));
  return { ...work, steps, notes, requirements: work.requirements.length > 0 ? [whole] : [] };
}

function condensedSteps(work: OldWork, steps: readonly Scoped[]): Scoped[] {
  const size = Math.ceil(steps.length / PLAN_LIMITS.slices);
  return Array.from({ length: Math.ceil(steps.length / size) }, (_, index) => {
    const merged = steps.slice(index * size, (index + 1) * size);
    const ends = merged.length > 1 ? [merged[0], merged.at(-1)] : merged;
    const range = ends.map((step) => `"${shorten(`${step?.id} ${step?.title}`.trim(), 60)}"`).join(" to ");
    const text = `The open tasks of ${range} in ${copyPath(work.from)}/ are done`;
    const paths = new Set(merged.flatMap(({ files }) => files));
    const files = paths.size > MOST.files ? new Set([...paths].map((path) => path.replace(/\/.*/, "/"))) : paths;
    return { ...stepOf(`S${index + 1}`, range, [{ id: "", text }]), files: files.size > MOST.files ? [] : [...files] };
  });
}

function written(work: OldWork, steps: readonly Scoped[]): PlanText {
  const [sliceId, criterionId] = [namer("S"), namer("C")];
  const named = steps.map((step) => ({ step, id: sliceId(step.id) }));
  const ids = new Map(named.map(({ step, id }) => [idKey(step.id), id]));
  const criteria: PlanInput["criteria"] = [];
  const slices = named.map(({ step, id }, index) => {
    const closing = index === steps.length - 1 ? work.requirements : [];
    const own = [...(step.criteria.length > 0 ? step.criteria : [{ id: "", text: step.title }]), ...closing]
      .filter(({ text }) => oneLine(text))
      .map((one) => ({ id: criterionId(one.id), text: shorten(oneLine(one.text), MOST.criterion) }));
    for (const criterion of own) criteria.push(criterion);
    return {
      id,
      title: shorten(step.title, MOST.title),
      files: step.files.length > 0 ? step.files : [ANY_FILE],
      criteria: own.map((criterion) => criterion.id),
      dependsOn: step.dependsOn.flatMap((other) => ids.get(idKey(other)) ?? []),
      skills: step.skills.filter((name) => /^[\w-]+$/.test(name)),
    };
  });
  const finished = isFinished(work);
  const unscoped = slices.filter(({ files }) => files[0] === ANY_FILE).map(({ id }) => id);
  const plan = normalisePlan({
    title: shorten(oneLine(work.title), MOST.title) || "Imported work",
    goal: `${shorten(work.goal, MOST.goal)}\n\nImported from ${work.tool}. The full text is in ${copyPath(work.from)}/.`,
    assumptions: finished
      ? [`${work.tool} marked this work done. Belay has not proven it.`]
      : [
          work.steps.length === 0
            ? `${work.tool} had no tasks for this yet. Split it into slices before approving.`
            : "",
          unscoped.length < slices.length
            ? "Files are the paths that the old tasks name. Add any that they leave out."
            : "",
          unscoped.length > 0
            ? `No file was named for ${unscoped.join(", ")}, so any may change. Narrow this before approving.`
            : "",
        ],
    criteria,
    slices,
  });
  const done = finished ? [] : work.steps.filter((step) => step.done).map(({ id, title }) => doneNote(id, title));
  const text = renderPlan(plan, finished ? slices.map(({ id }) => id) : []) + notesOf([...done, ...work.notes]);
  return { text, slices: slices.length, unscoped };
}

function notesOf(notes: readonly string[]): string {
  const more = notes.length > MOST.notes ? [`${notes.length - MOST.notes} more are in the full text.`] : [];
  const lines = [...notes.slice(0, MOST.notes), ...more].map(
    (note) => `- Note: ${escapeText(shorten(oneLine(note), MOST.note))}\n`,
  );
  return lines.length > 0 ? `\n## Before the import\n\n${lines.join("")}` : "";
}

/** Keeps an id where a plan allows it and it is free. */
function namer(prefix: string): (wanted: string) => string {
  const taken = new Set<string>();
  let count = 0;
  return (wanted) => {
    let id = /^[a-z]{1,8}-?\d{1,9}(?:\.\d{1,4}){0,4}[a-z]?$/i.test(wanted) ? wanted : "";
    while (!id || taken.has(idKey(id))) id = `${prefix}${++count}`;
    taken.add(idKey(id));
    return id;
  };
}
