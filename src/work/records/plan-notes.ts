/** Changes a plan's file without losing a line that a person wrote in it. Each change starts from the file as it is now. */
import { existsSync, mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { Type } from "typebox";
import { addSliceFiles, rewritePlan } from "../../plan/edit.ts";
import { parsePlan } from "../../plan/parse.ts";
import { renderPlan } from "../../plan/render.ts";
import type { Plan } from "../../plan/schema.ts";
import { lineKeys, lostLines, withLines } from "../../plan/their-lines.ts";
import { PLAN_LIMITS } from "../../plan/validate.ts";
import { digest } from "../../system/digest.ts";
import type { Project } from "../../system/project.ts";
import { readCache, writeCache } from "../../system/storage/cache-file.ts";
import { readOptional } from "../../system/storage/files.ts";
import { planPath } from "../journal/places.ts";
import { finishedSlices, type Work } from "../journal/work.ts";
import { rejectedPlanPath, removePlanFile, writePlanFile } from "./plan-file.ts";

const textAt = ({ root }: Project, path: string): string | undefined =>
  readOptional(join(root, path), PLAN_LIMITS.bytes);
const ownLinesPath = ({ local }: Project, id: string): string => join(local, "plan-lines", `${digest(id)}.json`);

function rendered(text: string): string {
  const parsed = parsePlan(text);
  return parsed.ok ? renderPlan(parsed.plan) : "";
}

/** The lines that Belay wrote. With no record, as in a clone, they are those that it would write for the same plan. */
function ownLines(project: Project, { id, accepted }: Work, text: string): Set<string> {
  const recorded = readCache(ownLinesPath(project, id), Type.Array(Type.String()));
  return recorded ? new Set(recorded) : lineKeys(accepted ? renderPlan(accepted.plan) : rendered(text));
}

/** What a person added to the goal is in a rendered plan too, but it was there before. */
function write(project: Project, id: string, previous: string, next: string, own: ReadonlySet<string>): void {
  const [before, plain] = [lineKeys(previous), lineKeys(rendered(next))];
  const added = [...lineKeys(next)].filter((key) => plain.has(key) && !before.has(key));
  writePlanFile(project, id, next);
  writeCache(ownLinesPath(project, id), [...own, ...added]);
}

/** Writes the model's plan. `earlier` is the work as it was named until now, whose rejected plan may hold notes. */
export function writeProposal(project: Project, work: Work, earlier: Work, plan: Plan): void {
  const [path, rejected] = [planPath(work.id), rejectedPlanPath(earlier.id)];
  const left = [planPath(earlier.id), rejected].find((one) => existsSync(join(project.root, one)));
  if (left && left !== path && !work.accepted) {
    mkdirSync(dirname(join(project.root, path)), { recursive: true });
    renameSync(join(project.root, left), join(project.root, path));
    if (earlier.id !== work.id) removePlanFile(project, earlier.id);
  }
  const previous = textAt(project, path) ?? work.accepted?.markdown ?? "";
  const own = ownLines(project, earlier, previous);
  const next = previous ? rewritePlan(previous, plan, finishedSlices(work)) : renderPlan(plan);
  write(project, work.id, previous, withLines(next, lostLines(previous, next, own)), own);
}

/** Puts the plan in force back after a rejected amendment. */
export function restoreAccepted(project: Project, work: Work, { plan, markdown }: NonNullable<Work["accepted"]>): void {
  const previous = textAt(project, planPath(work.id)) ?? markdown;
  const own = ownLines(project, work, previous);
  const untouched = lostLines(previous, markdown, own).length === 0;
  const next = untouched ? markdown : rewritePlan(previous, plan, finishedSlices(work));
  writePlanFile(project, work.id, withLines(next, lostLines(previous, next, own)));
}

/** Takes a rejected first plan away. If a person wrote in it, it is kept under another name, which is returned. */
export function setRejectedAside(project: Project, work: Work): string | undefined {
  const [path, aside] = [planPath(work.id), rejectedPlanPath(work.id)];
  const text = textAt(project, path) ?? "";
  const annotated = lostLines(text, "", ownLines(project, work, text)).length > 0;
  if (annotated) renameSync(join(project.root, path), join(project.root, aside));
  else removePlanFile(project, work.id);
  return annotated ? aside : undefined;
}

/** Adds files to a slice in the file as it is now. One that does not parse gives way to `widened`, and its lines are kept. */
export function widenPlanFile(
  project: Project,
  work: Work,
  slice: string,
  files: readonly string[],
  widened: string,
): void {
  const previous = textAt(project, planPath(work.id)) ?? work.accepted?.markdown ?? "";
  const own = ownLines(project, work, previous);
  const parsed = parsePlan(previous);
  const fits = parsed.ok && parsed.plan.slices.some(({ id }) => id === slice);
  const next = fits ? addSliceFiles(previous, slice, files) : withLines(widened, lostLines(previous, widened, own));
  write(project, work.id, previous, next, own);
}

/** Saves a person's edit of `original`, with whatever they wrote in the file itself meanwhile. */
export function saveEdit(project: Project, id: string, original: string, edited: string): string {
  const next = withLines(edited, lostLines(textAt(project, planPath(id)) ?? "", edited, lineKeys(original)));
  writePlanFile(project, id, next);
  return next;
}
