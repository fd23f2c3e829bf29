/** The few hundred files that are worth a close look. */
import { isSource } from "../languages/names.ts";
import { add, type Column, columnOf, highest, leaders, leadersWithTies } from "./columns.ts";
import type { Corpus, FileFacts } from "./corpus.ts";
import type { Past } from "./history-signals.ts";

const BY_WORDS = 200;
const LEAST_SOURCES = 60;
const BY_HISTORY = 80;
const FOR_ELSEWHERE = 0.4;

/** Once each, in the order of their paths: ids depend on how the index was built, and must decide nothing. */
export function distinct(files: readonly FileFacts[]): FileFacts[] {
  const byId = new Map(files.filter(({ kind }) => kind !== "binary").map((file) => [file.id, file]));
  return [...byId.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Lowers the scores of the files outside the project's folder. */
export function preferring(corpus: Corpus, scores: Column, prefix: string): Column {
  if (!prefix) return scores;
  const lowered = columnOf(scores, (score) => score * FOR_ELSEWHERE);
  for (const id of corpus.idsUnder(prefix)) if (id < scores.length) lowered[id] = scores[id] ?? 0;
  return lowered;
}

/** The files with the highest scores, which are by id. Size settles a tie for the last places. */
export function bestFiles(corpus: Corpus, scores: Column, most: number): FileFacts[] {
  const ids = leadersWithTies(scores, most);
  if (ids.length <= most) return corpus.files(ids);
  const last = scores[ids[most] ?? 0];
  const { above = [], tied = [] } = Object.groupBy(ids, (id) => (scores[id] === last ? "tied" : "above"));
  return [...corpus.files(above), ...corpus.largest(tied, most - above.length)];
}

export function foundByWords(corpus: Corpus, scores: Column): FileFacts[] {
  const files = bestFiles(corpus, scores, BY_WORDS);
  if (files.length < BY_WORDS || files.filter(({ path }) => isSource(path)).length >= LEAST_SOURCES) return files;
  // Documents or data hold the words too, and have taken the places.
  return [...files, ...bestFiles(corpus, scores, 6 * BY_WORDS).filter(({ path }) => isSource(path))];
}

export function foundByHistory(corpus: Corpus, { paths, signals }: Past, prefix: string): FileFacts[] {
  const scores = new Float64Array(paths.length);
  for (const name of ["last15", "last100", "last1000", "similar", "similarLately", "wordShare", "sameScope"] as const) {
    const column = signals[name];
    const most = highest(column) || 1;
    for (let place = 0; place < scores.length; place++) add(scores, place, (column[place] ?? 0) / most);
  }
  const preferred = columnOf(scores, (score, place) => (paths[place]?.startsWith(prefix) ? score : score / 10));
  const active = leaders(preferred, 3 * BY_HISTORY).map((place) => paths[place] ?? "");
  return corpus.filesAt(active.filter(isSource).slice(0, BY_HISTORY));
}
