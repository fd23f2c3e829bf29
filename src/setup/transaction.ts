/**
 * Changes several files, all or none. It knows nothing of what they hold.
 * The order is backups, journal, files; removing the journal commits. Callers hold the folder's lock.
 */
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { type Static, Type } from "typebox";
import { errorText, Fault } from "../system/fault.ts";
import { listFolder } from "../system/storage/files.ts";
import { type Content, checksum, draftOf, modeOf, parseRecord, readText, removeEmpty, replace } from "./disk.ts";

const PRIVATE = 0o600;
const KEPT = "-edited";

export interface Write {
  path: string;
  before: Content;
  after: Content;
  /** For a new file. */
  mode?: number;
  /** Handed to `Mend`. */
  note?: unknown;
}

/** Takes a write out of a file that someone has edited since. */
export type Mend = (now: Content, before: Content, note: unknown, path: string) => Content;

export interface Batch {
  writes: readonly Write[];
  /** Folders that it may make. */
  folders: readonly string[];
  /** It overwrites someone's edits, so its backups outlast `dropBackups`. */
  precious: boolean;
}

const JournalSchema = Type.Object({
  v: Type.Literal(1),
  backups: Type.String({ pattern: "^[\\w-]+$" }),
  folders: Type.Array(Type.String()),
  files: Type.Array(
    Type.Object({
      path: Type.String(),
      backup: Type.String(),
      before: Type.String(),
      after: Type.String(),
      mode: Type.Optional(Type.Integer()),
      note: Type.Optional(Type.Unknown()),
    }),
  ),
});
type Journal = Static<typeof JournalSchema>;

const journalPath = (folder: string): string => join(folder, "journal.json");

export const isInterrupted = (folder: string): boolean => existsSync(journalPath(folder));

function readJournal(folder: string): Journal | undefined {
  const text = readText(journalPath(folder));
  return text === null ? undefined : parseRecord(text, journalPath(folder), JournalSchema);
}

/** Writes, runs `finish`, and commits. Gives the folder of the backups. After a throw, call `rollBack`. */
export async function transact(folder: string, batch: Batch, finish: () => Promise<void>): Promise<string> {
  const name = `${new Date().toISOString().replace(/[:.]/g, "-")}${batch.precious ? KEPT : ""}`;
  const backups = join(folder, "backups", name);
  mkdirSync(backups, { recursive: true });
  const files = batch.writes.map(({ path, before, after, note }, index) => {
    const backup = `${index + 1}-${basename(path)}`;
    if (before !== null) replace(join(backups, backup), before, PRIVATE);
    return { path, backup, before: checksum(before), after: checksum(after), mode: modeOf(path), note };
  });
  const journal: Journal = { v: 1, backups: name, folders: [...batch.folders], files };
  replace(journalPath(folder), JSON.stringify(journal), PRIVATE);
  for (const { path, before, after, mode } of batch.writes) {
    if (readText(path) !== before) throw new Fault(`${path} changed meanwhile. Run the command again.`);
    if (after !== before) replace(path, after, modeOf(path) ?? mode);
  }
  await finish();
  rmSync(journalPath(folder));
  return backups;
}

/** What each file of an unfinished transaction will hold once that is rolled back. Changes nothing. */
export function rolledBack(folder: string, mend: Mend): Map<string, Content> {
  const journal = readJournal(folder);
  const contents = new Map<string, Content>();
  for (const { path, backup, before, after, note } of journal?.files ?? []) {
    const now = readText(path);
    if (checksum(now) === before) continue;
    const copy = join(folder, "backups", journal?.backups ?? "", backup);
    const saved = readText(copy);
    if (checksum(saved) !== before)
      throw new Fault(
        `An unfinished setup cannot be rolled back: the backup ${copy} is damaged. Check ${path} by hand, then delete ${journalPath(folder)}.`,
      );
    contents.set(path, checksum(now) === after ? saved : mend(now, saved, note, path));
  }
  return contents;
}

/** Undoes an unfinished transaction, and gives the folders that it may have made. Safe to repeat. */
export function rollBack(folder: string, mend: Mend): string[] | undefined {
  rmSync(draftOf(journalPath(folder)), { force: true });
  const journal = readJournal(folder);
  if (!journal) return undefined;
  const contents = rolledBack(folder, mend);
  for (const { path, mode } of journal.files.toReversed()) {
    const content = contents.get(path);
    try {
      if (existsSync(draftOf(path))) rmSync(draftOf(path));
      if (content !== undefined) replace(path, content, modeOf(path) ?? mode);
    } catch (cause) {
      throw new Fault(`Cannot restore ${path}: ${errorText(cause)}. The next run tries again.`, { cause });
    }
  }
  removeEmpty(journal.folders);
  rmSync(journalPath(folder));
  rmSync(join(folder, "backups", journal.backups), { recursive: true, force: true });
  return journal.folders;
}

export function dropBackups(folder: string): void {
  if (isInterrupted(folder)) return;
  const backups = join(folder, "backups");
  for (const name of listFolder(backups)) if (!name.endsWith(KEPT)) rmSync(join(backups, name), { recursive: true });
  removeEmpty([backups]);
}
