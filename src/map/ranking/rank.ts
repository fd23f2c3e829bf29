import type { Corpus } from "./corpus.ts";
import { wordsOf } from "./words.ts";

export interface Query {
  task: string;
  /** Files that the conversation has read, edited or mentioned, the latest last. */
  focus?: readonly string[];
  /** The project's folder in the repository: empty, or ending in a slash. Files inside it are preferred. */
  prefix?: string;
  limit: number;
}

export interface Ranking {
  /** Best first. A score is between 0 and 1. */
  files: { id: number; path: string; score: number }[];
  /** False when no word of the task was found, so that the files are only the project's most active. */
  matched: boolean;
}

export function rank(corpus: Corpus, { task, limit }: Query): Ranking {
  const total = corpus.fileCount();
  const scores = new Map<number, number>();
  for (const word of new Set(wordsOf(task))) {
    for (const field of ["b", "p", "d"] as const) {
      const postings = corpus.postings(field, word);
      const rarity = Math.log(1 + total / postings.reduce((sum, { ids }) => sum + ids.length, 0));
      for (const { level, ids } of postings) {
        for (const id of ids) scores.set(id, (scores.get(id) ?? 0) + rarity * (1 + level / 4));
      }
    }
  }
  const best = [...scores].sort((a, b) => b[1] - a[1]).slice(0, limit);
  const top = best[0]?.[1] ?? 1;
  const files = corpus
    .files(best.map(([id]) => id))
    .map(({ id, path }) => ({ id, path, score: (scores.get(id) ?? 0) / top }));
  return { files: files.sort((a, b) => b.score - a.score), matched: files.length > 0 };
}
