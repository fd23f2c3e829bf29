/** The first pass: a plain blend of signals narrows the candidates, and the neighbours of the best are added. */
import { isSource } from "../languages/names.ts";
import { distinct } from "./candidates.ts";
import { add, type Column, type Columns, columnOf, highest, leaders } from "./columns.ts";
import type { Corpus, FileFacts } from "./corpus.ts";
import { historySignals, type Past } from "./history-signals.ts";
import type { Matches } from "./matches.ts";
import type { Mention } from "./mentions.ts";
import { type Neighbourhood, neighbourhoodOf } from "./neighbours.ts";
import type { Task } from "./task.ts";
import { textSignals } from "./text-signals.ts";

export interface Evidence {
  task: Task;
  matches: Matches;
  past: Past;
  mentions: Mention[];
  prefix: string;
}

export interface Shortlist {
  /** The first `sources` of them are source files. */
  files: FileFacts[];
  sources: number;
  signals: ReturnType<typeof textSignals> & ReturnType<typeof historySignals>;
  blend: Column;
}

const SOURCES = 90;
const OTHERS = 20;
const SEEDS = 6;
const NEIGHBOURS = 20;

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

/** Sums over commits have a long tail, and their root tells more. */
export function evened(name: string, column: Column): Column {
  return /^(?:last|similar|wordShare|same)/.test(name) ? columnOf(column, Math.sqrt) : column;
}

function blended({ matches, past, prefix }: Evidence, candidates: FileFacts[]): Shortlist {
  const { code = [], rest = [] } = Object.groupBy(distinct(candidates), ({ path }) =>
    isSource(path) ? "code" : "rest",
  );
  const files = [...code, ...rest];
  const signals = { ...textSignals(matches, files), ...historySignals(past, files) };
  const sums = new Float64Array(files.length).fill(0.01);
  for (const [name, weight] of Object.entries(BLEND)) {
    const column = evened(name, (signals as Columns)[name] as Column);
    const most = highest(column.subarray(0, code.length)) || highest(column) || 1;
    for (let row = 0; row < files.length; row++) add(sums, row, (weight * (column[row] ?? 0)) / most);
  }
  const blend = columnOf(files, ({ path }, row) => (sums[row] ?? 0) * (path.startsWith(prefix) ? 1 : 0.5));
  return { files, sources: code.length, signals, blend };
}

/** `kept` files are on the list whatever the blend makes of them. */
export function shortlistOf(
  corpus: Corpus,
  evidence: Evidence,
  candidates: FileFacts[],
  kept: FileFacts[],
): Shortlist & { near: Neighbourhood } {
  const { files, sources, blend } = blended(evidence, [...candidates, ...kept]);
  const rows = leaders(blend.subarray(0, sources), SOURCES);
  const leading = rows.map((row) => files[row] as FileFacts);
  const others = leaders(blend.subarray(sources), OTHERS).map((row) => files[sources + row] as FileFacts);
  const seeds = rows.slice(0, SEEDS).map((row, index) => ({
    ...(files[row] as FileFacts),
    weight: ((blend[row] ?? 0) / (blend[rows[0] ?? row] ?? 1)) ** 3 / Math.sqrt(index + 1),
  }));

  const near = neighbourhoodOf(corpus, evidence.past, seeds);
  const listed = new Set(leading.map(({ id }) => id));
  const strangers = distinct(near.files).filter(({ id }) => !listed.has(id));
  const { changesWith, twin, importedBySeed } = near.signalsOf(strangers);
  const nearness = columnOf(changesWith, (value, row) => value + (twin[row] ?? 0) + (importedBySeed[row] ?? 0) / 4);
  const neighbours = leaders(nearness, NEIGHBOURS).map((row) => strangers[row] as FileFacts);
  return { ...blended(evidence, [...leading, ...neighbours, ...others, ...kept]), near };
}
