/** Where a work's files are. Light enough to load at every start. */

import { appendFileSync, existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { WORK_FOLDER } from "../../memory/places.ts";
import { isOwnFile } from "../../proof/snapshot/own-files.ts";
import { digest } from "../../system/digest.ts";
import { type Project, SETTINGS_PATH } from "../../system/project.ts";
import { listFolder } from "../../system/storage/files.ts";

export type JournalKind = "open" | "closed";

/** Begins the id of a plan that came from another tool. There may be many, so each rests until a person takes it up. */
export const IMPORTED = "imported-";

export function planPath(id: string): string {
  return `${WORK_FOLDER}/${id}/PLAN.md`;
}

export function journalFolder(project: Project, kind: JournalKind): string {
  return join(project.local, "journals", kind);
}

export const RESTORE = "restore";

/** Holds this worktree's restore points. */
export function restoreFolder(project: Project): string {
  return join(project.local, RESTORE, digest([project.worktree, project.prefix]));
}

/** Marks a plan that came with a commit and was passed over, so that it rests until a person takes it up. */
export function restingMark(project: Project, id: string): string {
  return join(project.local, "journals", "resting", id);
}

const endedFile = (project: Project): string => join(project.local, "results", `ended-${digest(project.root)}.txt`);

/** Names a plan's file as it is now. */
export function planStamp(project: Project, id: string): string {
  const stats = statSync(join(project.root, planPath(id)), { throwIfNoEntry: false });
  return `${id} ${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
}

/** That plan was finished or abandoned elsewhere, and need not be parsed again while it stays as it is. */
export function rememberAsEnded(project: Project, stamp: string): void {
  mkdirSync(dirname(endedFile(project)), { recursive: true });
  appendFileSync(endedFile(project), `${stamp}\n`);
}

/** Plans in the working tree that this machine has no journal for, and that may not have ended. */
export function unknownPlans(project: Project): string[] {
  const plans = listFolder(join(project.root, WORK_FOLDER));
  if (plans.length === 0) return [];
  const known = new Set([
    ...listFolder(journalFolder(project, "open")),
    ...listFolder(journalFolder(project, "closed")),
  ]);
  const ended = new Set(existsSync(endedFile(project)) ? readFileSync(endedFile(project), "utf8").split("\n") : []);
  const isFolder = (id: string): boolean =>
    statSync(join(project.root, WORK_FOLDER, id), { throwIfNoEntry: false })?.isDirectory() ?? false;
  return plans.filter((id) => !known.has(`${id}.jsonl`) && isFolder(id) && !ended.has(planStamp(project, id)));
}

/** False when there is certainly no work to resume, which spares a mere question the cost of loading the workflow. */
export function mayHaveWork(project: Project): boolean {
  return listFolder(journalFolder(project, "open")).length > 0 || unknownPlans(project).length > 0;
}

/** False when neither the settings nor a choice made here can be holding the model back. */
export function mayRestrict(project: Project): boolean {
  const trust = join(project.local, "trust");
  const choices = listFolder(trust).map((name) => join(trust, name));
  return settingsMention(project, /"pair"|"strict"(?!\s*:\s*false)/) || mentions(choices, /"pair"/);
}

/** A look at the bare text, which spares most starts the cost of parsing it. */
export function settingsMention(project: Project, pattern: RegExp): boolean {
  return mentions([join(project.root, SETTINGS_PATH), project.userSettings], pattern);
}

function mentions(files: readonly string[], pattern: RegExp): boolean {
  return files.some((file) => existsSync(file) && statSync(file).isFile() && pattern.test(readFileSync(file, "utf8")));
}

/** Of a commit's files, Belay's own other than this work's plan and log: notes, say, or a plan that was abandoned. */
export function besidesTheWork(work: string | undefined, paths: readonly string[]): string[] {
  return paths.filter((path) => isOwnFile(path) && /\.md$/.test(path) && !path.startsWith(`${WORK_FOLDER}/${work}/`));
}
