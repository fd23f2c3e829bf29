/** Adds entries and passages to the end of Belay's memory files, each ending in its key. */
import { readCatalogue } from "../memory/catalogue.ts";
import { idOf, idsIn } from "../memory/entries.ts";
import { DECISIONS_FILE, HISTORY_FILE, INBOX_FILE, logPath } from "../memory/places.ts";
import { readMemory } from "../memory/reading.ts";
import { renderEntry } from "../memory/render-entry.ts";
import { appendBlock } from "../memory/writing.ts";
import type { Project } from "../system/project.ts";
import { listOf } from "../system/text/wording.ts";
import type { Changes } from "./changes.ts";
import type { OldNote, Passage } from "./pieces.ts";

export function placeText(
  project: Project,
  changes: Changes,
  given: readonly Passage[],
  notes: readonly OldNote[],
): void {
  const isNew = ({ key }: { key: string }): boolean => !changes.known.has(key);
  if (!given.some(isNew) && !notes.some(isNew)) return;
  const present = readCatalogue(project).notes;
  const idByKey = new Map(present.map(({ key, id }) => [key, id]));
  const used = new Set(present.map(({ id }) => id));
  const twins = given.filter((one) => isNew(one) && one.id && used.has(one.id) && !idByKey.has(one.key));
  if (twins.length > 0) {
    const ids = listOf([...new Set(twins.map(({ id = "" }) => id))], 5);
    changes.remarks.push(`Two entries now share each of these ids, and the later takes a "b" after it: ${ids}.`);
  }

  // The history names entries that were archived, and their ids are not free.
  const taken = given.flatMap(({ id, to, text }) => id ?? (to === HISTORY_FILE ? idsIn(text) : []));
  const nextId = counter([...used, ...taken]);
  for (const { from, key, passedOver } of notes) if (passedOver) changes.record(from, key);
  const wanted = notes.filter((note) => isNew(note) && !note.passedOver);
  const fresh = [...new Map(wanted.map((note) => [note.key, note])).values()];
  const passages = [
    ...given.filter(isNew).map((one) => ({ ...one, text: `${one.text}${ending(one)}` })),
    ...fresh.flatMap((note) => entryOf(note, idByKey.get(note.key) ?? nextId(note.type === "INBOX" ? "LOOP" : "LOG"))),
  ];

  const waiting = new Set(passages);
  for (const [to, own] of Map.groupBy(passages, (passage) => passage.to)) {
    changes.attempt(() => {
      const there = new Set(readMemory(project, to)?.match(/(?<=<!-- (?:end|imported) )[\da-f]{12}(?= -->)/g));
      const missing = own.filter(({ key }) => !there.has(key));
      const block = missing.map(({ text }) => text).join("\n\n");
      if (missing[0]) changes.add(to, summaryOf(missing), appendBlock.bind(null, project, to, missing[0].title, block));
      for (const passage of own) waiting.delete(passage);
    });
  }
  const unplaced = new Set([...waiting].map(({ key }) => key));
  for (const { from, key } of passages) if (!unplaced.has(key)) changes.record(from, key);
}

function ending({ id, key, text }: Passage): string {
  if (id) return `\n\n<!-- end ${key} -->`;
  return `${text.includes("\n") ? "\n\n" : " "}<!-- imported ${key} -->`;
}

function counter(ids: readonly string[]): (series: string) => string {
  const last = new Map<string, number>();
  for (const [series = "", number = ""] of ids.map((id) => id.split("-"))) {
    last.set(series, Math.max(last.get(series) ?? 0, Number.parseInt(number, 10)));
  }
  return (series) => {
    const number = (last.get(series) ?? 0) + 1;
    last.set(series, number);
    return idOf(series, number);
  };
}

function entryOf(note: OldNote, id: string): Passage[] {
  const text = renderEntry({ ...note, id, at: note.at || "unknown", dependsOn: [], supersedes: [], evidence: [] });
  const entry = { key: note.key, from: note.from, id, text };
  if (note.type === "INBOX") return [{ ...entry, to: INBOX_FILE, title: "Inbox" }];
  const logged = { ...entry, to: logPath(), title: "Log" };
  return note.type === "DECISION" ? [logged, { ...entry, to: DECISIONS_FILE, title: "Decisions" }] : [logged];
}

function summaryOf(passages: readonly Passage[]): string {
  const sources = listOf([...new Set(passages.map(({ from }) => from))], 4);
  const entries = passages.filter(({ id }) => id).length;
  return entries > 0 ? `${entries} ${entries === 1 ? "entry" : "entries"} from ${sources}` : `from ${sources}`;
}
