/** Everything that is known about a query before any weight is applied. */
import { isSource } from "../languages/names.ts";
import { distinct, foundByHistory, foundByWords, preferring } from "./candidates.ts";
import { type Column, type Columns, columnOf, leaders } from "./columns.ts";
import type { Corpus, FileFacts } from "./corpus.ts";
import { featuresOf } from "./features.ts";
import { type Past, readPast } from "./history-signals.ts";
import { findMatches, roughScores } from "./matches.ts";
import { findMentions } from "./mentions.ts";
import { neighbourhoodOf } from "./neighbours.ts";
import { type Evidence, type Shortlist, shortlistOf } from "./shortlist.ts";
import { readTask } from "./task.ts";

export interface Gathered extends Evidence, Shortlist {
  features: Columns;
  matched: boolean;
  /** By file id, for every file that holds a word of the task. */
  rough: Column;
  /** From 0 to 1 for each file of the shortlist: how close it is to the files in focus. */
  closeness: Column;
}

const MAX_FOCUS = 8;
const MAX_NEAR_FOCUS = 40;
/** With fewer source files than this from history and imports, the largest fill the list. */
const ENOUGH_SOURCES = 20;
const CENTRAL = 40;
const LARGEST = 400;

export function gather(corpus: Corpus, text: string, focus: readonly string[], prefix: string): Gathered {
  const task = readTask(text);
  const past = readPast(corpus, task);
  const matches = findMatches(corpus, task, past.novelties);
  const mentions = findMentions(corpus, task, prefix);
  const matched = matches.telling || past.telling || mentions.length > 0;
  const evidence = { task, matches, past, mentions, prefix };
  const rough = preferring(corpus, roughScores(matches), prefix);
  const focused = nearFocus(corpus, past, focus);

  const candidates = [...foundByWords(corpus, rough), ...foundByHistory(corpus, past, prefix)];
  const central = matched ? [] : corpus.central(prefix, CENTRAL).filter(({ path }) => isSource(path));
  const inside = distinct([...candidates, ...central]).filter(({ path }) => isSource(path) && path.startsWith(prefix));
  if (!matched && inside.length < ENOUGH_SOURCES) candidates.push(...corpus.largest(corpus.idsUnder(prefix), LARGEST));

  const shortlist = shortlistOf(corpus, evidence, candidates, [...mentions, ...focused.files, ...central]);
  const features = featuresOf(corpus, evidence, shortlist, shortlist.near);
  return { ...evidence, ...shortlist, features, matched, rough, closeness: focused.closenessOf(shortlist.files) };
}

function nearFocus(
  corpus: Corpus,
  past: Past,
  focus: readonly string[],
): { files: FileFacts[]; closenessOf(files: readonly FileFacts[]): Column } {
  const latestFirst = [...new Set(focus.toReversed())].slice(0, 10 * MAX_FOCUS);
  const seeds = distinct(corpus.filesAt(latestFirst))
    .sort((a, b) => latestFirst.indexOf(a.path) - latestFirst.indexOf(b.path))
    .slice(0, MAX_FOCUS)
    .map((file, index) => ({ ...file, weight: 0.85 ** index }));
  // A changelog or manifest changes with everything, so it has no neighbours.
  const near = neighbourhoodOf(
    corpus,
    past,
    seeds.filter(({ path }) => isSource(path)),
  );
  const closenessOf = (files: readonly FileFacts[]): Column => {
    const signals = near.signalsOf(files);
    return columnOf(files, ({ id }, row) => {
      const of = (name: keyof typeof signals): number => signals[name][row] ?? 0;
      const linked =
        1.5 * of("changesWith") +
        of("twin") +
        0.7 * (of("importedBySeed") + of("importsSeed")) +
        0.05 * of("sameFolder");
      return Math.min(1, Math.sqrt(linked) + (seeds.find((seed) => seed.id === id)?.weight ?? 0));
    });
  };
  const neighbours = distinct(near.files);
  const closest = leaders(closenessOf(neighbours), MAX_NEAR_FOCUS).map((row) => neighbours[row] as FileFacts);
  return { files: [...seeds, ...closest], closenessOf };
}
