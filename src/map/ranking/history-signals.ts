/** What the commits say: which files change lately, and which changed for tasks like this one. */
import { isSource } from "../languages/names.ts";
import { add, blankColumns, type Column, type Columns, raise, rarity } from "./columns.ts";
import type { Corpus, FileFacts, SubjectField, Timeline } from "./corpus.ts";
import type { Task } from "./task.ts";
import { COUNTS } from "./words.ts";

const SIGNALS = [
  "last3",
  "last15",
  "last100",
  "last1000",
  "alone",
  "latest",
  "youth",
  "similar",
  "similarLately",
  "mostSimilar",
  "wordShare",
  "sameScope",
  "sameType",
] as const;

type Signals = Columns<(typeof SIGNALS)[number]>;

export interface Past extends Timeline {
  places: Map<string, number>;
  /** By place in `paths`. */
  signals: Signals;
  /** From 0 to 1 for each word of the task: how seldom subjects use it. */
  novelties: Map<string, number>;
}

const USUAL_SUBJECT_WORDS = 8;

export const fading = (age: number, halfLife: number): number => 2 ** (-age / halfLife);

export function readPast(corpus: Corpus, task: Task): Past {
  const { paths, commits } = corpus.timeline();
  const { likeness, shares, novelties } = compareSubjects(corpus, task, commits.length);
  const labelled = (field: SubjectField, labels: readonly string[]): Set<number> =>
    new Set(labels.flatMap((label) => corpus.subjectPostings(field, label)).flatMap(({ ids }) => ids));
  const sameScope = labelled("s", task.scopes);
  const sameType = labelled("k", task.type ? [task.type] : []);

  const signals = blankColumns(SIGNALS, paths.length);
  // Ages among the commits with this scope, so that a scope that is seldom used fades as slowly.
  let scopeAge = 0;
  commits.forEach((places, age) => {
    const share = 1 / Math.sqrt(places.length);
    const credit = (column: Column, amount: number): void => {
      if (amount > 1e-4) for (const place of places) add(column, place, amount);
    };
    credit(signals.last3, share * fading(age, 3));
    credit(signals.last15, share * fading(age, 15));
    credit(signals.last100, share * fading(age, 100));
    credit(signals.last1000, share * fading(age, 1000));
    credit(signals.alone, fading(age, 400) / places.length ** 1.5);
    const alike = likeness[age] ?? 0;
    credit(signals.similar, share * alike ** 2 * fading(age, 1500));
    credit(signals.similarLately, share * alike * fading(age, 30));
    credit(signals.wordShare, share * (shares[age] ?? 0));
    if (sameScope.has(age)) credit(signals.sameScope, share * fading(scopeAge++, 25));
    if (sameType.has(age)) credit(signals.sameType, share * fading(age, 300));
    const fresh = 1 - Math.log1p(age) / 9;
    for (const place of places) {
      raise(signals.latest, place, fresh);
      raise(signals.mostSimilar, place, alike * Math.sqrt(share));
      signals.youth[place] = fresh;
    }
  });
  return { paths, commits, places: new Map(paths.map((path, place) => [path, place])), signals, novelties };
}

/** By age. `likeness` is about 1 for the same subject. `shares` splits each word's weight among the commits with it. */
function compareSubjects(
  corpus: Corpus,
  task: Task,
  total: number,
): { likeness: Column; shares: Column; novelties: Map<string, number> } {
  const { likeness, shares } = blankColumns(["likeness", "shares"], total);
  const novelties = new Map<string, number>();
  let whole = 0;
  for (const { word, stress } of [...task.words, ...task.compounds.map((word) => ({ word, stress: 1 }))]) {
    const postings = corpus.subjectPostings("w", word);
    const ages = postings.flatMap(({ ids }) => ids);
    const weight = stress * rarity(ages.length, total);
    novelties.set(word, rarity(ages.length, total) / rarity(0, total));
    whole += ages.length > 0 ? weight : weight / 2;
    const all = ages.sort((a, b) => a - b).reduce((sum, age) => sum + fading(age, 700), 0.5);
    for (const age of ages) add(shares, age, (weight * fading(age, 700)) / all);
    for (const { level, ids } of postings) {
      const brevity = 1 / (0.7 + (0.3 * (COUNTS[level] ?? 1)) / USUAL_SUBJECT_WORDS);
      for (const age of ids) add(likeness, age, weight * brevity);
    }
  }
  return { likeness: likeness.map((value) => value / (whole || 1)), shares, novelties };
}

/** Changelogs and manifests change with everything, so history speaks only for source files. */
export function historySignals(past: Past, files: readonly FileFacts[]): Signals {
  const places = files.map(({ path }) => (isSource(path) ? past.places.get(path) : undefined));
  const signals = blankColumns(SIGNALS, files.length);
  for (const name of SIGNALS) {
    places.forEach((place, row) => {
      if (place !== undefined) signals[name][row] = past.signals[name][place] ?? 0;
    });
  }
  return signals;
}
