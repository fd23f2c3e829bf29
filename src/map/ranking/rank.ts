/** Which files a task needs. A fitted model orders them, and rules add what past commits cannot teach. */
import { bestFiles, distinct } from "./candidates.ts";
import { type Column, highest } from "./columns.ts";
import type { Corpus, FileFacts } from "./corpus.ts";
import { type Gathered, gather } from "./gather.ts";
import { judge } from "./model.ts";
import { WEIGHTS } from "./weights.ts";

export interface Query {
  task: string;
  /** Files that the conversation has read, edited or mentioned, the latest last. */
  focus?: readonly string[];
  /** The project's folder in the repository: empty, or ending in a slash. Files inside it are preferred. */
  prefix?: string;
  limit: number;
}

export interface Ranking {
  /** Best first. A score is between 0 and 1. A higher limit only adds files at the end. */
  files: { id: number; path: string; score: number }[];
  /** False when no word of the task was found, so that the files are only the project's most active. */
  matched: boolean;
}

/** All of these are in the model's unit, the logarithm of odds. */
const LIFT = { focus: 2.5, focusAlone: 12, inside: 2, insideWithWords: 3, insideAlone: 6 };
const NOT_SOURCE = { pointedAt: 2, otherwise: -2, lead: 9, bulk: -0.7, changelog: -4 };
const WITHOUT_WORDS = {
  last15: 1,
  last100: 2,
  last1000: 2,
  importers: 3,
  size: 0.5,
  test: -3,
  borrowed: -5,
  aside: -2,
};
/** Of the first ten files, those that may be documents or data that the task does not point at. */
const UNASKED_IN_TEN = 2;
const MAX_SYMBOL_FILES = 5;
/** A long document holds many words by chance, so holding a little more of the task than the code does means nothing. */
const CHANCE_LEAD = 0.25;
const BULKY_BYTES = 20_000;
const CHANGELOG = /(?:^|\/)(?:change(?:s|log)|history|news|releases?)\b/i;
const DOCUMENT = /\.(?:mdx?|markdown|rst|adoc|txt)$/i;

export function rank(corpus: Corpus, { task, focus = [], prefix = "", limit }: Query): Ranking {
  const found = gather(corpus, task, focus, prefix);
  const { matched, closeness } = found;
  const odds = (matched ? oddsFromWords(found) : oddsWithoutWords(found)).map((value, row) => {
    const near = (closeness[row] ?? 0) * (matched ? LIFT.focus : LIFT.focusAlone);
    if (!prefix || !found.files[row]?.path.startsWith(prefix)) return value + near;
    if (!matched) return value + near + LIFT.insideAlone;
    return value + near + LIFT.inside + LIFT.insideWithWords * (found.signals.coverage[row] ?? 0);
  });
  if (matched) holdBackOthers(found, odds);

  const byOdds = found.files
    .map((file, row) => ({ ...file, odds: odds[row] ?? 0 }))
    .filter((_, row) => matched || row < found.sources || (closeness[row] ?? 0) > 0)
    .sort((a, b) => b.odds - a.odds);
  const named = (by: string): typeof byOdds =>
    byOdds.filter(({ id }) => found.mentions.some((mention) => mention.id === id && mention.by === by));
  const first = [...new Set([...named("path"), ...named("symbol").slice(0, MAX_SYMBOL_FILES)])];
  const others = byOdds.filter((file) => !first.includes(file));
  const top = (byOdds[0]?.odds ?? 0) + (first.length > 0 ? 0.5 : 0);
  const files = [
    ...first.map(({ id, path }) => ({ id, path, score: 1 })),
    ...others.map(({ id, path, odds }) => ({ id, path, score: Math.exp((odds - top) / 3) })),
  ];
  if (matched && limit > files.length) {
    files.push(...alsoRans(corpus, found, limit).map(({ id, path }) => ({ id, path, score: 0 })));
  }
  return { files: files.slice(0, limit), matched };
}

/** The model knows only source files. Any other must hold more of the task than they do, or be pointed at. */
function oddsFromWords(found: Gathered): Column {
  const { features, signals, files, sources } = found;
  const best = highest(signals.coverage.subarray(0, sources));
  return judge(WEIGHTS, features, files.length).map((odds, row) => {
    if (row < sources) return odds;
    const { path, bytes } = files[row] as FileFacts;
    return (
      odds +
      NOT_SOURCE.lead * Math.max(0, (signals.coverage[row] ?? 0) - best - CHANCE_LEAD) +
      NOT_SOURCE.bulk * Math.max(0, Math.log(bytes / BULKY_BYTES)) +
      (isPointedAt(found, row) ? NOT_SOURCE.pointedAt : NOT_SOURCE.otherwise) +
      (CHANGELOG.test(path) && !signals.title[row] ? NOT_SOURCE.changelog : 0)
    );
  });
}

function oddsWithoutWords({ features, files }: Gathered): Column {
  const weights = Object.entries(WITHOUT_WORDS);
  return Float64Array.from(files, (_, row) =>
    weights.reduce((sum, [name, weight]) => sum + weight * (features[name]?.[row] ?? 0), 0),
  );
}

/** Its title is most of the task, or it is a document and the task asks for one. */
function isPointedAt({ task, files, signals, matches }: Gathered, row: number): boolean {
  const isSubject = (signals.titleShare[row] ?? 0) > 0.99 && (signals.title[row] ?? 0) > 0.6 * matches.weight;
  return isSubject || (task.asksForDocuments && DOCUMENT.test(files[row]?.path ?? ""));
}

/** Keeps all but a few files that are not source behind the source files that hold the task's words. */
function holdBackOthers(found: Gathered, odds: Column): void {
  const rows = [...odds.keys()].sort((a, b) => (odds[b] ?? 0) - (odds[a] ?? 0));
  const holding = rows.filter((row) => row < found.sources && (found.signals.coverage[row] ?? 0) > 0);
  const last = holding.slice(0, 10 - UNASKED_IN_TEN).at(-1);
  const unasked = rows.filter((row) => row >= found.sources && !isPointedAt(found, row)).slice(UNASKED_IN_TEN);
  if (last === undefined) return;
  const excess = Math.max(0, (odds[unasked[0] ?? last] ?? 0) - (odds[last] ?? 0) + 0.01);
  for (const row of unasked) odds[row] = (odds[row] ?? 0) - excess;
}

/** Files off the shortlist that hold a word of the task, by the rough score alone. */
function alsoRans(corpus: Corpus, { rough, files }: Gathered, limit: number): FileFacts[] {
  const listed = new Set(files.map(({ id }) => id));
  return distinct(bestFiles(corpus, rough, limit))
    .filter(({ id }) => !listed.has(id))
    .sort(
      (a, b) =>
        (rough[b.id] ?? 0) - (rough[a.id] ?? 0) ||
        Number(b.kind === "text") - Number(a.kind === "text") ||
        b.bytes - a.bytes,
    );
}
