import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync, rmdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { assertKnownFormat } from "../../memory/format.ts";
import type { Plan } from "../../plan/schema.ts";
import { PLAN_LIMITS } from "../../plan/validate.ts";
import { reconcileSkills } from "../../skills/slices.ts";
import { Fault } from "../../system/fault.ts";
import { lazily } from "../../system/lazily.ts";
import type { Project } from "../../system/project.ts";
import { listFolder, readOptional } from "../../system/storage/files.ts";
import { writeWhole } from "../../system/storage/whole-writes.ts";
import { planPath } from "../journal/places.ts";
import { finishedSlices, remainingSlices, type Work } from "../journal/work.ts";

export type PlanFile =
  | { ok: true; path: string; text: string; plan: Plan; ticked: string[]; abandoned: boolean }
  | { ok: false; path: string; problem: string };

/** A missing file stands for the accepted plan, so that `git clean` or a stash loses nothing. */
export async function readPlanFile(
  project: Project,
  work: Pick<Work, "id" | "accepted">,
): Promise<PlanFile | undefined> {
  const path = planPath(work.id);
  try {
    const text = readOptional(join(project.root, path), PLAN_LIMITS.bytes) ?? work.accepted?.markdown;
    if (text === undefined) return undefined;
    assertKnownFormat(project);
    return await parsePlanFile(path, text);
  } catch (cause) {
    if (cause instanceof Fault) return { ok: false, path, problem: cause.message };
    throw cause;
  }
}

let lastParsed: PlanFile | undefined;

export async function parsePlanFile(path: string, text: string): Promise<PlanFile> {
  if (lastParsed?.ok && lastParsed.path === path && lastParsed.text === text) return lastParsed;
  const parsed = (await lazily(() => import("../../plan/parse.ts"))).parsePlan(text);
  lastParsed = parsed.ok
    ? { ...parsed, path, text }
    : { ok: false, path, problem: `${path}:${parsed.line}: ${parsed.cause}` };
  return lastParsed;
}

export function writePlanFile(project: Project, id: string, text: string): void {
  assertKnownFormat(project);
  const path = join(project.root, planPath(id));
  const old = text.includes("\uFFFD") && existsSync(path) ? readFileSync(path) : undefined;
  writeWhole(path, old && !isUtf8(old) ? withOldBytes(text, old) : text);
}

/** A note that an editor saved in another encoding was read with its letters replaced. It gets its own bytes back. */
function withOldBytes(text: string, old: Buffer): Buffer {
  const words = old.toString("latin1").match(/[\x80-\xff][^ \t\r\n]*/g) ?? [];
  const written = Map.groupBy(words, (word) => Buffer.from(Buffer.from(word, "latin1").toString()).toString("latin1"));
  const restored = Buffer.from(text)
    .toString("latin1")
    .replace(/[\x80-\xff][^ \t\r\n]*/g, (word) => written.get(word)?.shift() ?? word);
  return Buffer.from(restored, "latin1");
}

/** Where a rejected plan waits, if a person wrote in it, for the next plan to take their notes over. It is never committed. */
export function rejectedPlanPath(id: string): string {
  return planPath(id).replace(/\.md$/, ".rejected.md");
}

/** Removes a plan that was never accepted, and whatever was created only to hold it. */
export function removePlanFile(project: Project, id: string): void {
  const path = join(project.root, planPath(id));
  rmSync(path, { force: true });
  // Below the git root, `.belay` is what marks the project.
  for (const up of project.prefix === "" ? ["..", "../../..", "../../../.."] : ["..", "../../.."]) {
    const folder = join(path, up);
    if (existsSync(folder) && listFolder(folder).length === 0) rmdirSync(folder);
  }
}

/** Makes the ticks and the installed skills agree with the progress, which the journal and the trailers hold. */
export async function showProgress(project: Project, work: Work, finishing?: string | null): Promise<void> {
  const open = remainingSlices(work).filter(({ id }) => id !== finishing);
  if (work.accepted) await reconcileSkills(project, work.id, open);
  if (!(await readPlanFile(project, work))?.ok) return;
  const { setTicks } = await lazily(() => import("../../plan/edit.ts"));
  // Read again, since loading takes long enough for a person to save the file.
  const file = await readPlanFile(project, work);
  if (!file?.ok) return;
  const text = setTicks(file.text, [...finishedSlices(work), ...(finishing ? [finishing] : [])]);
  if (text !== file.text || !existsSync(join(project.root, file.path))) writePlanFile(project, work.id, text);
}
