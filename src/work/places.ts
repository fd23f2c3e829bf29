/** Where a work's files are. Light enough to load at every start. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { WORK_FOLDER } from "../memory/places.ts";
import { listFolder } from "../system/files.ts";
import { type Project, SETTINGS_PATH } from "../system/project.ts";

export type Shelf = "open" | "closed";

/** Begins the id of a plan that came from another tool. There may be many, so each rests until a person takes it up. */
export const IMPORTED = "imported-";

export function planPath(id: string): string {
  return `${WORK_FOLDER}/${id}/PLAN.md`;
}

export function journalFolder(project: Project, shelf: Shelf): string {
  return join(project.local, "journals", shelf);
}

/** Plans in the working tree that this machine has no journal for. */
export function unknownPlans(project: Project): string[] {
  const plans = listFolder(join(project.root, WORK_FOLDER));
  if (plans.length === 0) return [];
  const known = new Set([
    ...listFolder(journalFolder(project, "open")),
    ...listFolder(journalFolder(project, "closed")),
  ]);
  return plans.filter((id) => !known.has(`${id}.jsonl`));
}

/** False when there is certainly no work to resume, which spares a mere question the cost of loading the workflow. */
export function mayHaveWork(project: Project): boolean {
  return listFolder(journalFolder(project, "open")).length > 0 || unknownPlans(project).length > 0;
}

/** False when neither the settings nor a choice made here can be asking for pairing. */
export function mayPair(project: Project): boolean {
  const trust = join(project.local, "trust");
  const files = [
    join(project.root, SETTINGS_PATH),
    project.userSettings,
    ...listFolder(trust).map((name) => join(trust, name)),
  ];
  return files.some((file) => existsSync(file) && readFileSync(file, "utf8").includes('"pair"'));
}
