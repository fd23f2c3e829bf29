/** Adds entries, and marks those that they supersede. Nothing here removes a word that someone wrote. */

import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { Type } from "typebox";
import { digest } from "../system/digest.ts";
import { Fault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { type Redact, redactorFor } from "../system/secrets/redact.ts";
import { readCache, writeCache } from "../system/storage/cache-file.ts";
import { printable } from "../system/text/wording.ts";
import { prepareNoteFiles } from "./branch-notes.ts";
import { type Catalogue, type Note, readCatalogue } from "./catalogue.ts";
import { timestamp } from "./dates.ts";
import { type Entry, entriesOf, idOf, idsIn } from "./entries.ts";
import { excerptAt } from "./evidence.ts";
import { lineAt } from "./marks.ts";
import { NOTE_TYPES, type NoteInput } from "./note-schema.ts";
import { isDecisionsFile } from "./places.ts";
import { readMemory } from "./reading.ts";
import { type Draft, renderEntry } from "./render-entry.ts";
import { allOrNone, appendBlock, replaceLines, withMemory } from "./writing.ts";

const NOTE_LIMITS = { title: 200, body: 20_000, references: 20 };

export interface Setting {
  /** The planned work that is open, and its slice. */
  work?: string | undefined;
  task?: string | undefined;
  /** Names the entry, for one that Belay may have to find again. */
  key?: string;
  /** In place of the project's redactor. */
  redact?: Redact;
}

export interface Written {
  id: string;
  type: string;
  paths: string[];
  superseded: string[];
}

/** Faults on input that cannot be written as it is, before anything is asked or changed. */
export async function draftNote(
  project: Project,
  input: NoteInput,
  given?: Redact,
): Promise<Omit<Draft, "id" | "at" | "key">> {
  const { title, body = "", links = [], supersedes = [], evidence = [] } = input;
  const type = input.type.replace(/[[\]\s]/g, "").toUpperCase();
  if (!NOTE_TYPES.includes(type)) throw new Fault(`The type must be one of ${NOTE_TYPES.join(", ")}.`);
  if (!title.trim() || title.length > NOTE_LIMITS.title || body.length > NOTE_LIMITS.body) {
    throw new Fault(
      `A note needs a title of at most ${NOTE_LIMITS.title} characters, and its body may have ${NOTE_LIMITS.body}.`,
    );
  }
  if (Math.max(links.length, supersedes.length, evidence.length) > NOTE_LIMITS.references) {
    throw new Fault(`A note may link to, supersede and quote at most ${NOTE_LIMITS.references} things each.`);
  }
  const refs = (list: readonly string[]): string[] => [
    ...new Set(list.flatMap((text) => (idsIn(text).length > 0 ? idsIn(text) : text))),
  ];
  const redact = given ?? (await redactorFor(project));
  const shown = (text: string): string => redact(printable(text.replace(/\r\n?/g, "\n").replaceAll("\0", "")));
  const excerpts = await Promise.all(evidence.map((place) => excerptAt(project, place, redact)));
  return {
    type,
    title: shown(title),
    body: shown(body),
    dependsOn: refs(links),
    supersedes: refs(supersedes),
    evidence: excerpts,
  };
}

export async function addNote(project: Project, input: NoteInput, setting: Setting = {}): Promise<Written> {
  const draft = await draftNote(project, input, setting.redact);
  const paths = await prepareNoteFiles(project, draft.type, setting.work);
  return withMemory(project, () => {
    const catalogue = readCatalogue(project);
    for (const ref of draft.dependsOn) noteCalled(catalogue, ref);
    const old = draft.supersedes.map((ref) => noteCalled(catalogue, ref));
    const inbox = draft.type === "INBOX";
    // Each file must take it before the first one does.
    for (const path of paths) readMemory(project, path);

    const id = nextId(project, catalogue, inbox ? "LOOP" : "LOG");
    const key = setting.key ?? randomBytes(3).toString("hex");
    const whole = { ...draft, id, key, at: timestamp(new Date()), task: setting.task };
    allOrNone(() => {
      for (const path of paths) {
        if (isDecisionsFile(path)) appendBlock(project, path, "Decisions", renderEntry({ ...whole, evidence: [] }));
        else appendBlock(project, path, inbox ? "Inbox" : "Log", renderEntry(whole));
      }
      for (const entry of old.flatMap((note) => [note, ...note.copies])) tagClosed(project, entry, id);
    });
    return { id, type: draft.type, paths, superseded: old.map(({ ref }) => ref) };
  });
}

/** Takes out an entry that Belay wrote ahead of a commit which then failed. */
export async function withdrawNote(project: Project, path: string, key: string): Promise<void> {
  if (!readMemory(project, path)?.includes(`<!-- end ${key} -->`)) return;
  await withMemory(project, () => {
    const source = { path, text: readMemory(project, path) ?? "" };
    const entry = entriesOf(source).find((one) => one.key === key);
    if (!entry) return;
    const [first, last] = [lineAt(source, entry.start), lineAt(source, entry.end)];
    const gap = /\n\r?\n$/.test(source.text.slice(Math.max(0, entry.start - 4), entry.start)) ? 1 : 0;
    replaceLines(project, path, first - gap, last - first + 1 + gap, []);
    if (readMemory(project, path)?.trim() === "# Log") rmSync(join(project.root, path));
  });
}

function noteCalled({ byRef }: Pick<Catalogue, "byRef">, ref: string): Note {
  const note = byRef.get(ref);
  if (!note) throw new Fault(`There is no entry ${ref}. \`grep -rh '^### .LO' .belay\` lists them.`);
  return note;
}

/** The last number is also kept beside the repository, so that its branches and worktrees never share one. */
function nextId(project: Project, { notes }: Catalogue, series: string): string {
  const path = join(project.local, "memory", `${series}-${digest(project.prefix)}.json`);
  const last = notes.reduce(
    (most, { id }) => (id.startsWith(`${series}-`) ? Math.max(most, Number(id.slice(series.length + 1))) : most),
    readCache(path, Type.Integer()) ?? 0,
  );
  writeCache(path, last + 1);
  return idOf(series, last + 1);
}

/** The tag is on the heading, so that a search which finds the old entry also shows that it no longer holds. */
function tagClosed(project: Project, entry: Entry, by: string): void {
  const { source, start, type } = entry;
  const [heading = ""] = source.text.slice(start, entry.bodyStart).split(/[\r\n]/, 1);
  if (/superseded by|status:\W*resolved/i.test(heading) || heading.includes("\uFFFD")) return;
  const tagged =
    type === "INBOX"
      ? `${heading.replace(/\s[-–—]\s+\**status:.*$/i, "").trimEnd()} - Status: Resolved by ${by}`
      : `${heading.trimEnd()} - **SUPERSEDED BY: ${by}**`;
  replaceLines(project, source.path, lineAt(source, start), 1, [tagged]);
}
