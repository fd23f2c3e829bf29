/** Describes each file of the shortlist by numbers that mean the same in any repository. Fit again after a change. */
import { isTestFile } from "../../proof/file-kinds.ts";
import { type Column, type Columns, columnOf, highest, leaders, scaled } from "./columns.ts";
import type { Corpus } from "./corpus.ts";
import { folderOf } from "./file-names.ts";
import type { Neighbourhood } from "./neighbours.ts";
import { type Evidence, evened, type Shortlist } from "./shortlist.ts";
import { wordsOf } from "./words.ts";

const BORROWED = /(?:^|\/)(?:vendor(?:ed)?|third[-_]?party|node_modules|dist)\//;
const ASIDE = /(?:^|\/)_*(?:examples?|samples?|demos?|docs?|bench\w*|fixtures?|testdata|playground)_*\//i;
/** These are between 0 and about 1 as they are. Any other signal is taken as a share of the best file's. */
const BOUNDED = new Set(["coverage", "titleShare", "mostSimilar", "latest", "youth"]);

export function featuresOf(corpus: Corpus, evidence: Evidence, list: Shortlist, near: Neighbourhood): Columns {
  const { files, sources, signals, blend } = list;
  const features: Columns = { blend: scaled(blend, sources) };
  for (const [name, column] of Object.entries(signals)) {
    features[name] = BOUNDED.has(name)
      ? columnOf(column, (value) => Math.min(1, value))
      : scaled(evened(name, column), sources);
  }
  for (const [name, column] of Object.entries(near.signalsOf(files))) features[name] = columnOf(column, Math.sqrt);
  return {
    ...features,
    // A share of the best hides whether the best is any good.
    last15Amount: columnOf(signals.last15, Math.log1p),
    similarAmount: columnOf(signals.similar, Math.log1p),
    phraseAmount: columnOf(signals.phrase, (value) => Math.log1p(value / Math.log(2 + evidence.matches.total))),
    fullCoverage: columnOf(signals.coverage, (value) => value ** 3),
    untouched: columnOf(signals.latest, (value) => value === 0),
    ...fileFeatures(corpus, evidence, list),
    ...taskFeatures(evidence, list),
  };
}

function fileFeatures(corpus: Corpus, { task, mentions }: Evidence, list: Shortlist): Columns {
  const { files, sources, signals, blend } = list;
  const paths = files.map(({ path }) => path);
  const folders = paths.map(folderOf);
  const tests = paths.map(isTestFile);
  const starts = task.words.filter(({ word, weak }) => !weak && word.length > 2).map(({ word }) => word.slice(0, 6));
  const mentioned = (how: string): Column => {
    const ids = new Set(mentions.filter(({ by }) => by === how).map(({ id }) => id));
    return columnOf(files, ({ id }) => ids.has(id));
  };
  const fromUsual = (column: Column): Column => {
    const usual = column.slice(0, sources || files.length).sort()[sources >> 1] ?? 0;
    return columnOf(column, (value) => value - usual);
  };
  const placeInKind = new Float64Array(files.length);
  for (const rows of Map.groupBy(leaders(blend.subarray(0, sources), sources), (row) => tests[row]).values()) {
    for (const [place, row] of rows.entries()) placeInKind[row] = 1 - Math.log1p(place) / 5;
  }
  const asked = new Set(task.words.map(({ word }) => word));
  const folderShare = columnOf(paths, (path) => {
    const words = wordsOf(path.split("/").at(-2) ?? "");
    return words.filter((word) => asked.has(word)).length / (words.length || 1);
  });
  const holds = columnOf(paths, (path) => starts.filter((start) => path.toLowerCase().includes(start)).length);
  return {
    size: fromUsual(columnOf(files, ({ bytes }) => Math.log(100 + bytes) / 3)),
    depth: fromUsual(columnOf(paths, (path) => Math.log(path.split("/").length))),
    test: columnOf(tests, (is) => is),
    testWanted: columnOf(tests, (is) => is && task.aboutTests),
    placeInKind,
    borrowed: columnOf(files, ({ path, kind }) => kind !== "text" || BORROWED.test(path)),
    aside: columnOf(paths, (path) => ASIDE.test(path)),
    declarations: columnOf(paths, (path) => /\.(?:d\.[cm]?ts|pyi|h|hpp)$/.test(path)),
    importers: columnOf(corpus.importerCounts(files.map(({ id }) => id)), (count) => Math.log1p(count) / 4),
    pathHolds: scaled(holds, sources),
    folderShare,
    named: mentioned("path"),
    definesSymbol: mentioned("symbol"),
    kindActivity: groupShares(signals.last100, tests),
    kindSimilar: groupShares(signals.similar, tests),
    folderActivity: groupShares(signals.last15, folders),
    folderSimilar: groupShares(signals.similar, folders),
  };
}

/** For each file, the root of the share of a signal that falls to its group. */
function groupShares(signal: Column, groups: readonly unknown[]): Column {
  const sums = new Map<unknown, number>();
  for (const [row, group] of groups.entries()) sums.set(group, (sums.get(group) ?? 0) + (signal[row] ?? 0));
  const all = signal.reduce((sum, value) => sum + value, 1e-9);
  return columnOf(groups, (group) => Math.sqrt((sums.get(group) ?? 0) / all));
}

/** The same for every file. They tell the model which signals to trust. */
function taskFeatures({ task, past }: Evidence, { files, signals }: Shortlist): Columns {
  const all = (value: number | boolean): Column => new Float64Array(files.length).fill(Number(value));
  return {
    noHistory: all(1 - Math.min(1, Math.log1p(past.commits.length) / 6)),
    taskLength: all(Math.min(1.5, task.words.length / 8)),
    taskFixes: all(task.type === "fix" || task.type === "feat"),
    taskTests: all(task.aboutTests),
    taskDocs: all(task.aboutDocs),
    taskSeenBefore: all(highest(signals.mostSimilar)),
  };
}
