/** What the commits say: which files change lately, and which changed for tasks like this one. */
import { isSource } from "../languages/names.ts";
import { add, blankColumns, type Column, type Columns, columnOf, rarity } from "./columns.ts";
import type { Corpus, FileFacts, SubjectField, Timeline } from "./corpus.ts";
import type { Task } from "./task.ts";
import { COUNTS } from "./words.ts";

/** A number in a name is a half-life in commits. `latest` and `youth` are for a file's last and first commit. */
const SIGNALS = [
  "last3",
  "last15",
  "last100",
  "last1000",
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

interface Subjects {
  /** By age: about 1 for a subject that is the same as the task. */
  likeness: Column;
  /** By age: each word's weight, split among the commits that use it. */
  shares: Column;
  /** From 0 to 1 for each word of the task: how seldom subjects use it. */
  novelties: Map<string, number>;
  /** Some subject holds a word that says something. */
  telling: boolean;
}

export interface Past extends Timeline, Subjects {
  places: Map<string, number>;
  /** By place in `paths`. */
  signals: Signals;
}

const USUAL_SUBJECT_WORDS = 8;

export const fading = (age: number, halfLife: number): number => Math.exp((-Math.LN2 * age) / halfLife);

function credit(column: Column, places: readonly number[], amount: number): void {
  if (amount > 1e-4) for (const place of places) add(column, place, amount);
}

export function readPast(corpus: Corpus, task: Task): Past {
  const { paths, commits } = corpus.timeline();
  const subjects = compareSubjects(corpus, task, commits.length);
  const labelled = (field: SubjectField, labels: readonly string[]): Set<number> =>
    new Set(labels.flatMap((label) => corpus.subjectPostings(field, label)).flatMap(({ ids }) => ids));
  const sameScope = labelled("s", task.scopes);
  const sameType = labelled("k", task.type ? [task.type] : []);

  const signals = blankColumns(SIGNALS, paths.length);
  const { latest, youth, mostSimilar } = signals;
  // Counted among the commits with this scope, so that a scope that is seldom used fades as slowly.
  let scopeAge = 0;
  for (let age = 0; age < commits.length; age++) {
    const places = commits[age] ?? [];
    const share = 1 / Math.sqrt(places.length);
    const alike = subjects.likeness[age] ?? 0;
    credit(signals.last3, places, share * fading(age, 3));
    credit(signals.last15, places, share * fading(age, 15));
    credit(signals.last100, places, share * fading(age, 100));
    credit(signals.last1000, places, share * fading(age, 1000));
    if (alike > 0) {
      credit(signals.similar, places, share * alike * alike * fading(age, 1500));
      credit(signals.similarLately, places, share * alike * fading(age, 30));
      credit(signals.wordShare, places, share * (subjects.shares[age] ?? 0));
    }
    if (sameScope.has(age)) credit(signals.sameScope, places, share * fading(scopeAge++, 25));
    if (sameType.has(age)) credit(signals.sameType, places, share * fading(age, 300));
    const fresh = 1 - Math.log1p(age) / 9;
    for (const place of places) {
      latest[place] ||= fresh;
      youth[place] = fresh;
      mostSimilar[place] = Math.max(mostSimilar[place] ?? 0, alike * Math.sqrt(share));
    }
  }
  const places = new Map<string, number>();
  for (const path of paths) places.set(path, places.size);
  return { ...subjects, paths, commits, places, signals };
}

function compareSubjects(corpus: Corpus, task: Task, total: number): Subjects {
  const { likeness, shares } = blankColumns(["likeness", "shares"], total);
  const novelties = new Map<string, number>();
  let whole = 0;
  let telling = false;
  const compounds = task.compounds.map((word) => ({ word, stress: task.stresses.get(word) ?? 1, weak: false }));
  for (const { word, stress, weak } of [...task.words, ...compounds]) {
    const postings = corpus.subjectPostings("w", word);
    const ages = Int32Array.from(postings.flatMap(({ ids }) => ids)).sort();
    const weight = stress * rarity(ages.length, total);
    novelties.set(word, rarity(ages.length, total) / rarity(0, total));
    whole += ages.length > 0 ? weight : weight / 2;
    telling ||= ages.length > 0 && !weak;
    const all = ages.reduce((sum, age) => sum + fading(age, 700), 0.5);
    for (const age of ages) add(shares, age, (weight * fading(age, 700)) / all);
    for (const { level, ids } of postings) {
      credit(likeness, ids, weight / (0.7 + (0.3 * (COUNTS[level] ?? 1)) / USUAL_SUBJECT_WORDS));
    }
  }
  return { likeness: columnOf(likeness, (value) => value / (whole || 1)), shares, novelties, telling };
}

/** Changelogs and manifests change with everything, so history speaks only for source files. */
export function historySignals(past: Past, files: readonly FileFacts[]): Signals {
  const places = files.map(({ path }) => (isSource(path) ? past.places.get(path) : undefined));
  const pick = (column: Column): Column =>
    columnOf(places, (place) => (place === undefined ? 0 : (column[place] ?? 0)));
  return Object.fromEntries(SIGNALS.map((name) => [name, pick(past.signals[name])])) as Signals;
}
