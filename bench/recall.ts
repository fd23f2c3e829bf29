/** `npm run bench -- recall <repository>...`: how many of a commit's files its subject finds among the first ten. */
import { resolve } from "node:path";
import { corpusOf } from "../src/map/corpus.ts";
import { isSource } from "../src/map/languages/names.ts";
import { rank } from "../src/map/ranking/rank.ts";
import { atLeast, type Figure, figure, type Suite } from "./figures.ts";
import { createBm25 } from "./recall/bm25.ts";
import { replay } from "./recall/replay.ts";
import { recallOf } from "./recall/samples.ts";

const COMMITS = 100;
const TARGET = 0.8;
/** Enough for ten source files, whatever else is ranked among them. */
const LIMIT = 50;

const mean = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

export const measure: Suite = async (repositories) => {
  if (repositories.length === 0) return [{ name: "Skipped", measured: "npm run bench -- recall <repository>..." }];
  const figures: Figure[] = [];
  const means: { belay: number; plain: number }[] = [];
  for (const repository of repositories) {
    const bm25 = createBm25();
    const results = await replay(repository, COMMITS, ({ task, wanted }, db, top) => {
      const ranked = rank(corpusOf(db), { task, limit: LIMIT }).files.map(({ path }) => path);
      const files = db.rows<{ path: string; version: string }>("SELECT path, version FROM files ORDER BY path");
      const sources = files.filter(({ path }) => isSource(path));
      return { belay: recallOf(ranked, wanted), plain: recallOf(bm25(top, sources, task), wanted) };
    });
    const belay = mean(results.map(({ belay }) => belay));
    const plain = mean(results.map(({ plain }) => plain));
    const name = resolve(repository).split(/[\\/]/).slice(-2).join("/");
    figures.push(figure(`${name}, ${results.length} commits: Belay`, belay), figure(`${name}: BM25`, plain));
    means.push({ belay, plain });
  }
  const overall = mean(means.map(({ belay }) => belay));
  return [
    ...figures,
    // With two digits, a near miss would look like the target.
    { ...atLeast("Mean recall@10: Belay", overall, TARGET), measured: overall.toFixed(3) },
    figure("Mean recall@10: BM25", mean(means.map(({ plain }) => plain))),
  ];
};
