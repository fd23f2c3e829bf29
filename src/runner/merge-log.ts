/** Merges two copies of a log by whole entries, where a merge by lines would interleave them or repeat an id. Pure. */
import { type Entry, entriesOf, idOf } from "../memory/entries.ts";

export interface LogCopies {
  path: string;
  base: string;
  ours: string;
  theirs: string;
}

const written = (path: string, text: string): Entry[] => entriesOf({ path, text }).filter(({ id, key }) => id && key);
const textOf = ({ source, start, end, key }: Entry): string =>
  source.text.slice(start, end) + (source.text.startsWith(`<!-- end ${key} -->`, end) ? `<!-- end ${key} -->` : "");

function addedBy({ path, base, ours, theirs }: LogCopies): Entry[] {
  const known = new Set([...written(path, base), ...written(path, ours)].map(({ key }) => key));
  return written(path, theirs).filter(({ key }) => !known.has(key));
}

/** New ids for their entries, where ours has given the same one to another. `taken` is every id on our side. */
export function renumbering(logs: readonly LogCopies[], taken: readonly string[]): Map<string, string> {
  const added = [...new Set(logs.flatMap(addedBy).map(({ id }) => id))];
  const last = new Map<string, number>();
  const split = (id: string): [string, number] => [id.replace(/-.*/, ""), Number(id.replace(/.*-/, ""))];
  for (const [series, number] of taken.map(split)) last.set(series, Math.max(last.get(series) ?? 0, number));
  const ids = new Map<string, string>();
  for (const id of added.sort((a, b) => split(a)[1] - split(b)[1])) {
    const [series, number] = split(id);
    const next = Math.max(number, (last.get(series) ?? 0) + 1);
    last.set(series, next);
    ids.set(id, idOf(series, next));
  }
  return ids;
}

/** Our text with their new entries at its end. `rest` is their text without those, to be merged by lines. */
export function splitLog(log: LogCopies, ids: ReadonlyMap<string, string>): { rest: string; added: string[] } {
  const renamed = (text: string): string => text.replace(/\bLO(?:G|OP)-\d+\b/g, (id) => ids.get(id) ?? id);
  const inBase = new Set(written(log.path, log.base).map(({ key }) => key));
  let rest = "";
  let at = 0;
  for (const entry of written(log.path, log.theirs).filter(({ key }) => !inBase.has(key))) {
    rest = (rest + log.theirs.slice(at, entry.start)).replace(/(\r?\n)\r?\n$/, "$1");
    at = entry.start + textOf(entry).length;
    at += /^\r?\n/.exec(log.theirs.slice(at, at + 2))?.[0].length ?? 0;
  }
  return { rest: renamed(rest + log.theirs.slice(at)), added: addedBy(log).map((entry) => renamed(textOf(entry))) };
}

export function withEntries(text: string, entries: readonly string[]): string {
  if (entries.length === 0) return text;
  const eol = /\r?\n/.exec(text)?.[0] ?? "\n";
  const blocks = entries.map((entry) => entry.trimEnd().replace(/\r?\n/g, eol));
  return [text.trimEnd(), ...blocks].filter(Boolean).join(eol + eol) + eol;
}
