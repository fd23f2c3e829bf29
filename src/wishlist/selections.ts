/** The improvements begun in a project. They are kept with its local state, since the wishlist may hold no path. */
import { cpSync, existsSync, lstatSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { Type } from "typebox";
import { digest } from "../system/digest.ts";
import type { Project } from "../system/project.ts";
import { listFolder } from "../system/storage/files.ts";
import { appendToJournal, readJournal } from "../system/storage/journal.ts";
import { withLock } from "../system/storage/lock.ts";
import { OWN_HARNESS, type Venue } from "./contract.ts";

const EVENTS = {
  picked: Type.Object({
    id: Type.String({ pattern: "^[\\w-]+$" }),
    gap: Type.String(),
    venue: Type.Enum(["belay", "project"]),
  }),
  planned: Type.Object({ id: Type.String(), work: Type.String() }),
};

export interface Selection {
  id: string;
  gap: string;
  venue: Venue;
  at: string;
  /** The id of the work whose plan names the gap. */
  work: string | undefined;
}

const folderOf = (project: Project): string =>
  join(project.local, "wishlist", digest([project.worktree, project.prefix]));
const journalOf = (project: Project): string => join(folderOf(project), "improvements.jsonl");

/** Holds Belay's own skills and rules as they were when the gap was picked. */
export function keptHarness(project: Project, id: string): string {
  return join(folderOf(project), id);
}

export function readSelections(project: Project): Selection[] {
  const events = readJournal(journalOf(project), EVENTS);
  const works = new Map(events.flatMap((event) => (event.type === "planned" ? [[event.id, event.work]] : [])));
  return events.flatMap((event) => (event.type === "picked" ? { ...event, work: works.get(event.id) } : []));
}

export function notePicked(
  project: Project,
  { id, gap, venue }: Pick<Selection, "id" | "gap" | "venue">,
): Promise<void> {
  copyHarness(project.root, keptHarness(project, id));
  const event = { type: "picked", id, gap, venue };
  return withLock(folderOf(project), () => appendToJournal(journalOf(project), [event]));
}

export function notePlanned(project: Project, id: string, work: string): Promise<void> {
  const event = { type: "planned", id, work };
  return withLock(folderOf(project), () => appendToJournal(journalOf(project), [event]));
}

/** Makes the skills and rules under one root those under another. */
export function copyHarness(from: string, to: string): void {
  for (const path of OWN_HARNESS) {
    rmSync(join(to, path), { recursive: true, force: true });
    if (!existsSync(join(from, path))) continue;
    mkdirSync(dirname(join(to, path)), { recursive: true });
    cpSync(join(from, path), join(to, path), { recursive: true, verbatimSymlinks: true });
  }
}

/** Links are not followed. */
function contentOf(path: string): unknown {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory()) return listFolder(path).map((name) => [name, contentOf(join(path, name))]);
  return stats?.isFile() ? digest(readFileSync(path, "latin1")) : null;
}

export function sameHarness(one: string, other: string): boolean {
  return OWN_HARNESS.every((path) => digest([contentOf(join(one, path))]) === digest([contentOf(join(other, path))]));
}
