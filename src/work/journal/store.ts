/** Where journals live. Functions named `...Locked` expect the caller to hold the project's lock. */

import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { Fault } from "../../system/fault.ts";
import type { Project } from "../../system/project.ts";
import { listFolder, readOptional } from "../../system/storage/files.ts";
import type { Stamped } from "../../system/storage/journal.ts";
import { appendToJournal, DamagedJournal, MAX_JOURNAL_BYTES, readJournal } from "../../system/storage/journal.ts";
import { withLock } from "../../system/storage/lock.ts";
import { type EventNamed, WORK_EVENTS, type WorkEvent } from "./events.ts";
import { type JournalKind, journalFolder } from "./places.ts";
import { migrate, RELEASED_EVENTS } from "./released-events.ts";
import { applyEvent, isComplete, startWork, type Work } from "./work.ts";

export function journalPath(project: Project, id: string, kind: JournalKind = "open"): string {
  return join(journalFolder(project, kind), `${id}.jsonl`);
}

export function newWorkId(title: string): string {
  const words =
    title
      .normalize("NFKD")
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  const slug = words.slice(0, 4).join("-").slice(0, 32) || "work";
  return `${new Date().toISOString().slice(0, 10)}-${slug}-${randomBytes(3).toString("hex")}`;
}

export function readEvents(project: Project, id: string, kind: JournalKind): Stamped<WorkEvent>[] {
  return readJournal(journalPath(project, id, kind), { ...WORK_EVENTS, ...RELEASED_EVENTS }).flatMap(migrate);
}

/** Undefined when the journal is absent, or a crash cut its first line short. */
export function readWork(project: Project, id: string, kind: JournalKind = "open"): Work | undefined {
  const path = journalPath(project, id, kind);
  const [first, ...rest] = readEvents(project, id, kind);
  if (!first) return undefined;
  if (first.type !== "opened") throw new DamagedJournal(path, 1, "the event that opens the work is missing");
  return rest.reduce(applyEvent, startWork(id, first));
}

export function journalLines(project: Project, id: string, kind: JournalKind = "open"): string[] {
  return (readOptional(journalPath(project, id, kind), MAX_JOURNAL_BYTES) ?? "").split(/(?<=\n)/);
}

export function journalIds(project: Project, kind: JournalKind): string[] {
  return listFolder(journalFolder(project, kind)).flatMap((name) => (name.endsWith(".jsonl") ? name.slice(0, -6) : []));
}

/** This project's open works, the latest first. One that a crash left complete but open is closed on the way. */
export function openWorksLocked(project: Project): Work[] {
  return journalIds(project, "open")
    .flatMap((id) => readWork(project, id) ?? [])
    .map((work) => (work.closed || isComplete(work) ? recordLocked(project, work) : work))
    .filter((work) => work.prefix === project.prefix && !work.closed)
    .sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
}

export function createLocked(project: Project, id: string, opened: EventNamed<"opened">, ...more: WorkEvent[]): Work {
  appendToJournal(journalPath(project, id), [opened, ...more]);
  return recordLocked(project, startWork(id, { ...opened, at: "" }));
}

/** Appends events and returns the new state. A work that is complete or closed moves to the closed folder. */
export function recordLocked(project: Project, { id }: Pick<Work, "id">, ...events: WorkEvent[]): Work {
  const path = journalPath(project, id);
  if (!existsSync(path)) throw new Fault("The work was finished or abandoned meanwhile. See `belay status`.");
  if (events.length > 0) appendToJournal(path, events);
  const work = readWork(project, id);
  if (!work) throw new DamagedJournal(path, 1, "the journal is empty");
  if (!work.closed && isComplete(work)) return recordLocked(project, work, { type: "closed", reason: "done" });
  if (work.closed) moveFile(path, journalPath(project, id, "closed"));
  return work;
}

export function record(project: Project, work: Pick<Work, "id">, ...events: WorkEvent[]): Promise<Work> {
  return withLock(project.local, () => recordLocked(project, work, ...events));
}

export function reopenLocked(project: Project, work: Work, ...events: WorkEvent[]): Work {
  if (!work.closed) return recordLocked(project, work, ...events);
  appendToJournal(journalPath(project, work.id, "closed"), events);
  moveFile(journalPath(project, work.id, "closed"), journalPath(project, work.id));
  return recordLocked(project, work);
}

export function renameLocked(project: Project, work: Work, id: string): Work {
  moveFile(journalPath(project, work.id), journalPath(project, id));
  return { ...work, id };
}

/** For a work in which nothing happened: a command ran and changed no file. */
export function discardLocked(project: Project, work: Work): void {
  rmSync(journalPath(project, work.id), { force: true });
}

/** Moves a damaged journal out of the way, whole, and returns where it went. */
export function setAsideLocked(path: string): string {
  const target = `${path}.damaged-${Date.now()}`;
  renameSync(path, target);
  return target;
}

function moveFile(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  renameSync(from, to);
}
