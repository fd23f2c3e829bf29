/** Narrows the candidates to a shortlist, and describes each file on it by numbers that suit any repository. */
import { isTestFile } from "../../proof/file-kinds.ts";
import { isSource } from "../languages/names.ts";
import { distinct } from "./candidates.ts";
import { type Column, type Columns, highest, leaders, scaled } from "./columns.ts";
import type { Corpus, FileFacts } from "./corpus.ts";
import { folderOf } from "./file-names.ts";
import { historySignals, type Past } from "./history-signals.ts";
import type { Mention } from "./mentions.ts";
import { neighbourhoodOf } from "./neighbours.ts";
import type { Task } from "./task.ts";
import { type Matches, textSignals } from "./text-signals.ts";

export interface Evidence {
  task: Task;
  matches: Matches;
  past: Past;
  mentions: Mention[];
  prefix: string;
}

export interface Shortlist {
  /** The source files come first. */
  files: FileFacts[];
  sources: number;
  features: Columns;
}

const SOURCES = 80;
const OTHERS = 20;
const SEEDS = 6;
const NEIGHBOURS = 20;
const BORROWED = /(?:^|\/)(?:vendor(?:ed)?|third[-_]?party|node_modules|dist)\//;
const ASIDE = /(?:^|\/)_*(?:examples?|samples?|demos?|docs?|bench\w*|fixtures?|testdata|playground)_*\//i;

/** The first pass. It picks the shortlist, and the files whose neighbours are looked at. */
const BLEND = {
  body: 1,
  bodyCount: 0.5,
  compound: 0.3,
  phrase: 0.3,
  definesName: 0.2,
  path: 0.2,
  title: 0.4,
  last15: 0.3,
  last1000: 0.5,
  similar: 0.4,
  wordShare: 0.4,
  sameScope: 0.2,
};

/** Signals with a long tail, of which the root tells more. */
const SKEWED = /^(?:last|alone|similar|wordShare|same)/;

function firstPass(
  { matches, past, prefix }: Evidence,
  files: FileFacts[],
): Shortlist & { raw: Columns; blend: Column } {
  const { true: code = [], false: rest = [] } = Object.groupBy(distinct(files), ({ path }) => `${isSource(path)}`);
  const ordered = [...code, ...rest];
  const raw: Columns = { ...textSignals(matches, ordered), ...historySignals(past, ordered) };
  const features: Columns = {};
  for (const [name, column] of Object.entries(raw)) {
    features[name] = scaled(SKEWED.test(name) ? column.map(Math.sqrt) : column, code.length);
  }
  const weights = Object.entries(BLEND);
  const blend = Float64Array.from(ordered, ({ path }, row) => {
    const sum = weights.reduce((total, [name, weight]) => total + weight * (features[name]?.[row] ?? 0), 0.01);
    return path.startsWith(prefix) ? sum : sum / 2;
  });
  return { files: ordered, sources: code.length, features, raw, blend };
}

/** `kept` files are on the list whatever the first pass makes of them. */
export function shortlistOf(corpus: Corpus, evidence: Evidence, candidates: FileFacts[], kept: FileFacts[]): Shortlist {
  const wide = firstPass(evidence, [...candidates, ...kept]);
  const pick = (from: number, to: number, most: number): (FileFacts & { blend: number })[] =>
    leaders(wide.blend.subarray(from, to), most).map((row) => ({
      ...(wide.files[from + row] as FileFacts),
      blend: wide.blend[from + row] ?? 0,
    }));
  const leading = pick(0, wide.sources, SOURCES);
  const top = leading[0]?.blend ?? 1;
  const seeds = leading
    .slice(0, SEEDS)
    .map((file, index) => ({ ...file, weight: (file.blend / top) ** 3 / Math.sqrt(index + 1) }));
  const near = neighbourhoodOf(corpus, evidence.past, seeds);
  const listed = new Set(leading.map(({ id }) => id));
  const strangers = distinct(near.files).filter(({ id }) => !listed.has(id));
  const { changesWith, twin, importedBySeed } = near.signalsOf(strangers);
  const nearness = changesWith.map((value, row) => value + (twin[row] ?? 0) + (importedBySeed[row] ?? 0) / 4);
  const neighbours = leaders(nearness, NEIGHBOURS).map((row) => strangers[row] as FileFacts);

  const others = pick(wide.sources, wide.files.length, OTHERS);
  const { files, sources, features, raw, blend } = firstPass(evidence, [...leading, ...neighbours, ...others, ...kept]);
  for (const [name, column] of Object.entries(near.signalsOf(files))) features[name] = column.map(Math.sqrt);
  // These mean the same everywhere as they are.
  for (const name of ["coverage", "titleShare", "mostSimilar", "latest", "youth"]) {
    features[name] = (raw[name] as Column).map((value) => Math.min(1, value));
  }
  for (const name of ["last15", "last100", "sameScope", "similar", "wordShare", "similarLately"])
    features[`${name}Raw`] = (raw[name] as Column).map(Math.log1p);
  for (const name of ["compound", "phrase", "title", "rarest", "definesName"])
    features[`${name}Raw`] = (raw[name] as Column).map((value) => Math.log1p(value / Math.log(2 + corpus.fileCount())));
  features.blend = scaled(blend, sources);
  return {
    files,
    sources,
    features: {
      ...features,
      ...fileFeatures(corpus, evidence, files, sources, raw),
      ...taskFeatures(evidence, files.length, raw),
    },
  };
}

function fileFeatures(
  corpus: Corpus,
  { task, mentions }: Evidence,
  files: FileFacts[],
  sources: number,
  raw: Columns,
): Columns {
  const each = (measure: (file: FileFacts, row: number) => number | boolean): Column =>
    Float64Array.from(files, (file, row) => Number(measure(file, row)));
  const importers = corpus.importerCounts(files.map(({ id }) => id));
  const sizes = each(({ bytes }) => Math.log(100 + bytes));
  const usual = sizes.slice(0, sources || files.length).sort()[sources >> 1] ?? 0;
  const test = each(({ path }) => isTestFile(path));
  const stems = task.words.filter(({ word, weak }) => !weak && word.length > 2).map(({ word }) => word.slice(0, 6));
  /** The share of a signal that falls to the files of the same group. */
  const shareOf = (signal: string, groupOf: (file: FileFacts, row: number) => string | number): Column => {
    const groups = files.map(groupOf);
    const sums = new Map<string | number, number>();
    const values = raw[signal] as Column;
    for (const [row, group] of groups.entries()) sums.set(group, (sums.get(group) ?? 0) + (values[row] ?? 0));
    const all = values.reduce((sum, value) => sum + value, 1e-9);
    return each((_, row) => Math.sqrt((sums.get(groups[row] ?? "") ?? 0) / all));
  };
  const byTest = (_: FileFacts, row: number): number => test[row] ?? 0;
  const byFolder = ({ path }: FileFacts): string => folderOf(path);
  return {
    size: sizes.map((size) => (size - usual) / 3),
    test,
    testWanted: test.map((is) => (task.aboutTests ? is : 0)),
    borrowed: each(({ path, kind }) => kind !== "text" || BORROWED.test(path)),
    aside: each(({ path }) => ASIDE.test(path)),
    declarations: each(({ path }) => /\.(?:d\.[cm]?ts|pyi|h|hpp)$/.test(path)),
    importers: each((_, row) => Math.log1p(importers[row] ?? 0) / 4),
    pathHolds: scaled(
      each(({ path }) => stems.filter((start) => path.toLowerCase().includes(start)).length),
      sources,
    ),
    named: each(({ id }) => mentions.some((mention) => mention.id === id && mention.by === "path")),
    definesSymbol: each(({ id }) => mentions.some((mention) => mention.id === id && mention.by === "symbol")),
    kindActivity: shareOf("last100", byTest),
    kindSimilar: shareOf("similar", byTest),
    folderActivity: shareOf("last15", byFolder),
    folderSimilar: shareOf("similar", byFolder),
  };
}

/** The same for every file. They tell the model which signals to trust. */
function taskFeatures({ task, past }: Evidence, length: number, raw: Columns): Columns {
  const all = (value: number | boolean): Column => new Float64Array(length).fill(Number(value));
  return {
    noHistory: all(1 - Math.min(1, Math.log1p(past.commits.length) / 6)),
    taskLength: all(Math.min(1.5, task.words.length / 8)),
    taskFixes: all(task.type === "fix" || task.type === "feat"),
    taskTests: all(task.aboutTests),
    taskDocs: all(task.aboutDocs),
    taskChore: all(task.type === "chore"),
    taskSeenBefore: all(highest(raw.mostSimilar as Column)),
  };
}
