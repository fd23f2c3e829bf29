import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Project } from "../../system/project.ts";
import { listFolder } from "../../system/storage/files.ts";
import { RESTORE } from "./places.ts";
import { journalIds } from "./store.ts";

const DAY_MS = 24 * 60 * 60_000;
export const KEPT_LOGS = 100;
export const KEPT_DAYS = 30;
/** Holds what the hooks have told each conversation of another agent. */
export const CONVERSATIONS = "conversations";

/** Bounds the local folder. Journals are never removed. */
export function tidy(project: Project): void {
  const inside = (...folder: string[]): string[] =>
    listFolder(join(project.local, ...folder)).map((name) => join(project.local, ...folder, name));
  const olderThan = (days: number) => (path: string) =>
    Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now()) > days * DAY_MS;

  // Any other open work may have its baseline in the private object store.
  const alone = journalIds(project, "open").length === 1;
  const objects = alone ? listFolder(join(project.local, "objects")).flatMap((fan) => inside("objects", fan)) : [];
  const points = listFolder(join(project.local, RESTORE)).flatMap((worktree) => inside(RESTORE, worktree));
  const stale = [
    ...inside("logs").slice(0, -KEPT_LOGS),
    ...inside("tmp").filter(olderThan(1)),
    ...[...inside("results"), ...inside(CONVERSATIONS), ...points].filter(olderThan(KEPT_DAYS)),
    // A restore point's files were stored or renewed when its request began, which is a little before its last edit.
    ...objects.filter(olderThan(KEPT_DAYS + 7)),
  ];
  for (const path of stale) rmSync(path, { force: true, recursive: true });
}
