/** Looks the task's words up in files' bodies, definitions and paths. */
import { add, type Column, rarity, saturated } from "./columns.ts";
import type { Corpus, Field, Postings } from "./corpus.ts";
import { relativesOf, type Task } from "./task.ts";
import { COUNTS } from "./words.ts";

const WEAK_WEIGHT = 0.3;
/** The most stressed words are looked up first. Those left when this many postings for each file are read are dropped. */
const POSTINGS_PER_FILE = 3;
const POSTINGS_ANYWAY = 15_000;
const WORDS_WITH_RELATIVES = 12;

type Source = "word" | "relative" | "compound" | "phrase";

export interface Hit {
  source: Source;
  field: Field;
  stress: number;
  /** Its stress times its rarity. */
  weight: number;
  /** From 0 to 1: how seldom commit subjects use the word. */
  novelty: number;
  scope: boolean;
  postings: Postings[];
}

export interface Matches {
  hits: Hit[];
  /** The number of files. */
  total: number;
  /** The weight of all the words that some file holds. */
  weight: number;
  /** Some file holds a word that says something. */
  telling: boolean;
}

const sizeOf = (postings: readonly Postings[]): number => postings.reduce((sum, { ids }) => sum + ids.length, 0);

export function findMatches(corpus: Corpus, task: Task, novelties: ReadonlyMap<string, number>): Matches {
  const total = corpus.fileCount();
  const matches: Matches = { hits: [], total, weight: 0, telling: false };
  let budget = POSTINGS_ANYWAY + POSTINGS_PER_FILE * total;
  const look = (source: Source, field: Field, word: string, stress: number, scope = false): number => {
    const postings = budget > 0 ? corpus.postings(field, word) : [];
    const size = sizeOf(postings);
    if (size === 0) return 0;
    budget -= size;
    const weight = stress * rarity(size, total);
    matches.hits.push({ source, field, stress, weight, novelty: novelties.get(word) ?? 1, scope, postings });
    return weight;
  };
  /** What no body holds is not defined, and what no path holds is in no title. */
  const lookEverywhere = (source: Source, word: string, stress: number, scope = false): number => {
    const inBody = look(source, "b", word, stress, scope);
    if (inBody) look(source, "d", word, stress, scope);
    if (source === "compound" || source === "phrase") look(source, "j", word, stress);
    const inPath = look(source, "p", word, stress, scope);
    if (inPath) look(source, "t", word, stress, scope);
    return inBody || inPath;
  };

  for (const word of task.compounds) {
    if (lookEverywhere("compound", word, task.stresses.get(word) ?? 1)) matches.telling = true;
  }
  for (const { word, stress, weak, scope } of task.words) {
    const weight = lookEverywhere("word", word, weak && !scope ? stress * WEAK_WEIGHT : stress, scope);
    matches.weight += weight;
    if (weight && !weak) matches.telling = true;
  }
  for (const phrase of task.phrases) lookEverywhere("phrase", phrase, 1);
  const telling = task.words.filter(({ weak, stress }) => !weak && stress === 1).slice(0, WORDS_WITH_RELATIVES);
  for (const relative of new Set(telling.flatMap(({ word }) => relativesOf(word)))) {
    if (task.words.some(({ word }) => word === relative)) continue;
    if (lookEverywhere("relative", relative, 1)) matches.telling = true;
  }
  // Signals are shares of the best, which would blow up weak words that had nothing beside them.
  return matches.telling ? matches : { ...matches, hits: [] };
}

const ROUGH_FIELDS: Partial<Record<Field, number>> = { b: 1, j: 0.7, d: 0.4, p: 0.4, t: 0.5 };
const ROUGH_SOURCES: Record<Source, number> = { word: 1, relative: 0.3, compound: 1, phrase: 0.5 };

/** By file id. It only has to bring the right files among the first few hundred. */
export function roughScores({ hits }: Matches): Column {
  let last = 0;
  for (const { postings } of hits) for (const { ids } of postings) for (const id of ids) if (id > last) last = id;
  const scores = new Float64Array(last + 1);
  for (const { source, field, weight, postings } of hits) {
    for (const { level, ids } of postings) {
      const often = field === "p" || field === "t" ? 1 : saturated(COUNTS[level] ?? 1, 1);
      const amount = weight * often * (ROUGH_FIELDS[field] ?? 0) * ROUGH_SOURCES[source];
      for (const id of ids) add(scores, id, amount);
    }
  }
  return scores;
}
