/** Finds entries, and words them for a person. */
import { shorten } from "../system/text/wording.ts";
import { asEdited, type Catalogue, type Note } from "./catalogue.ts";
import { bodyOf, idsIn } from "./entries.ts";
import { lineAt } from "./marks.ts";

export interface Search {
  words: readonly string[];
  type?: string | undefined;
  work?: string | undefined;
}

/** The ids that the words are, if they are nothing else. */
export function refsIn(words: readonly string[]): string[] {
  return words.every((word) => /^\[?LO(?:G|OP)-?\d+[b-z]?\]?$/i.test(word)) ? words.flatMap(idsIn) : [];
}

/** Oldest first. Each word must be in the entry, as plain text in any letter case. */
export function searchNotes({ notes }: Catalogue, { words, type, work }: Search): Note[] {
  const refs = refsIn(words);
  const fold = (text: string): string => text.normalize("NFC").toLowerCase();
  const wanted = words.flatMap((word) => fold(word).split(/\s+/)).filter(Boolean);
  return notes.filter((note) => {
    if ((type && note.type !== type.toUpperCase()) || (work && !note.work?.includes(work))) return false;
    if (refs.length > 0) return refs.includes(note.ref) || refs.includes(note.id);
    if (wanted.length === 0) return true;
    const text = fold([note, ...note.copies].map(({ source, start, end }) => source.text.slice(start, end)).join("\n"));
    return wanted.every((word) => text.includes(word));
  });
}

export interface NoteRecord {
  id: string | null;
  type: string;
  title: string;
  at: string | null;
  task: string | null;
  work: string | null;
  /** Superseded, or for an inbox item resolved. */
  closed: boolean;
  closedBy: string | null;
  links: string[];
  supersedes: readonly string[];
  /** The entries that link to this one. */
  linkedFrom: string[];
  path: string;
  line: number;
  body: string;
}

export function recordsOf({ notes }: Catalogue, chosen: readonly Note[]): NoteRecord[] {
  const later = Map.groupBy(
    notes.flatMap(({ ref, links }) => idsIn(links).map((target) => ({ ref, target }))),
    ({ target }) => target,
  );
  return chosen.map((note) => ({
    id: note.ref || null,
    type: note.type,
    title: asEdited(note).title,
    at: note.at || null,
    task: note.task || null,
    work: note.work ?? null,
    closed: note.closed !== undefined,
    closedBy: note.closed?.by || null,
    links: idsIn(note.links),
    supersedes: note.supersedes,
    linkedFrom: later.get(note.ref)?.map(({ ref }) => ref) ?? [],
    path: note.source.path,
    line: lineAt(note.source, note.start),
    body: bodyWithEdits(note),
  }));
}

function bodyWithEdits(note: Note): string {
  const [logged, edited] = [bodyOf(note), bodyOf(asEdited(note))];
  return logged.includes(edited)
    ? logged
    : `${logged}\n\nAs ${asEdited(note).source.path} now has it:\n${edited}`.trim();
}

function standing({ type, closed, closedBy }: NoteRecord): string {
  return closed ? `${type === "INBOX" ? "resolved" : "superseded"}${closedBy ? ` by ${closedBy}` : ""}` : "";
}

export function noteLine(note: NoteRecord): string {
  const columns = [(note.id ?? "-").padEnd(8), (note.at?.slice(0, 10) ?? "").padEnd(10), note.type.padEnd(10)];
  return [...columns, shorten(note.title, 200), note.closed ? `(${standing(note)})` : ""].join(" ").trimEnd();
}

export function noteInFull(note: NoteRecord, { byRef }: Catalogue): string {
  const named = (label: string, refs: readonly string[]): string[] =>
    refs.map((ref) => {
      // A link cannot say which of two entries with one id it means.
      const twins = [ref, `${ref}b`, `${ref}c`].flatMap((one) => byRef.get(one) ?? []);
      return `${label} ${twins.map((twin) => `${twin.ref}: ${twin.title}`).join(", or ") || `${ref}: not in the log`}`;
    });
  const head = [
    noteLine(note),
    [`${note.path}:${note.line}`, note.task && `task ${note.task}`].filter(Boolean).join(", "),
    ...named("Rests on", note.links),
    ...named(note.supersedes.some((ref) => ref.startsWith("LOOP")) ? "Closes" : "Supersedes", note.supersedes),
    ...named("Replaced by", note.closedBy ? [note.closedBy] : []),
    ...named("Led to", note.linkedFrom),
  ];
  return `${head.join("\n  ")}\n\n${note.body}`.trim();
}
