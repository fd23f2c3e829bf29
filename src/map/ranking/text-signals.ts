/** How well each file's words answer the task's. */
import { add, blankColumns, type Columns, columnOf, saturated } from "./columns.ts";
import type { FileFacts } from "./corpus.ts";
import type { Hit, Matches } from "./matches.ts";
import { COUNTS } from "./words.ts";

/**
 * `Novel` signals favour words that commit subjects seldom use. `Apart` signals favour words that few of these files
 * hold, however common they are elsewhere.
 */
const SIGNALS = [
  "body",
  "bodyCount",
  "bodyNovel",
  "bodyDensity",
  "bodyUnscoped",
  "bodyApart",
  "namesApart",
  "phraseApart",
  "coverage",
  "coverageNovel",
  "compound",
  "phrase",
  "relative",
  "defines",
  "definesName",
  "namesNovel",
  "path",
  "pathNovel",
  "pathName",
  "pathScope",
  "title",
  "titleRare",
  "titleShare",
] as const;

type Signals = Columns<(typeof SIGNALS)[number]>;

export function textSignals(matches: Matches, files: readonly FileFacts[]): Signals {
  const signals = blankColumns(SIGNALS, files.length);
  const rows = new Int32Array(Math.max(0, ...files.map(({ id }) => id)) + 1).fill(-1);
  for (const [row, { id }] of files.entries()) rows[id] = row;
  const sizes = columnOf(files, ({ bytes }) => bytes);
  const usual = sizes.toSorted()[files.length >> 1] || 1;

  const credit = (hit: Hit, level: number, row: number): void => {
    const { source, field, weight, novelty, scope } = hit;
    const count = COUNTS[level] ?? 1;
    const often = weight * saturated(count, (sizes[row] ?? 0) / usual);
    if (source === "word" && field !== "b") add(signals.namesNovel, row, weight * novelty);
    if (field === "t") creditTitle(signals, hit, level, row);
    else if (field === "p") creditPath(signals, hit, row);
    else if (source === "relative") add(signals.relative, row, often);
    else if (field === "d")
      add(signals[source === "word" ? "defines" : "definesName"], row, weight * saturated(count, 0));
    else if (source !== "word") add(signals[source], row, weight * saturated(count, 1));
    else {
      add(signals.body, row, often);
      add(signals.bodyNovel, row, often * novelty * weight);
      add(signals.bodyCount, row, weight * Math.log1p(count));
      add(signals.coverage, row, weight / matches.weight);
      add(signals.bodyDensity, row, weight * Math.log1p((count * 5000) / (2000 + (sizes[row] ?? 0))));
      if (!scope) add(signals.bodyUnscoped, row, often);
    }
  };
  for (const hit of matches.hits) {
    const held: [row: number, level: number][] = [];
    for (const { level, ids } of hit.postings) {
      for (const id of ids) if (id < rows.length && rows[id] !== -1) held.push([rows[id] as number, level]);
    }
    const apart = hit.stress * Math.log((files.length + 1) / (held.length + 0.5));
    for (const [row, level] of held) {
      credit(hit, level, row);
      creditApart(signals, hit, level, row, apart);
    }
  }
  return signals;
}

function creditTitle(signals: Signals, { source, weight, novelty, scope }: Hit, level: number, row: number): void {
  add(signals.title, row, source === "relative" ? weight / 2 : weight);
  if (!scope) add(signals.titleRare, row, (weight * novelty) / Math.sqrt(level));
  add(signals.titleShare, row, 1 / level);
}

function creditPath(signals: Signals, { source, weight, novelty, scope }: Hit, row: number): void {
  if (source !== "relative") add(source === "word" ? signals.path : signals.pathName, row, weight);
  add(scope ? signals.pathScope : signals.pathNovel, row, scope ? weight : weight * novelty);
}

function creditApart(signals: Signals, hit: Hit, level: number, row: number, apart: number): void {
  if (hit.source === "relative") return;
  if (hit.source === "phrase") add(signals.phraseApart, row, apart);
  else if (hit.field !== "b") add(signals.namesApart, row, apart);
  else {
    add(signals.bodyApart, row, apart * saturated(COUNTS[level] ?? 1, 1));
    add(signals.coverageNovel, row, hit.weight * hit.novelty);
  }
}
