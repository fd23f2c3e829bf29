/** The files that go with a few others: changed with them, importing or imported, or their tests. */
import { isSource } from "../languages/names.ts";
import { add, blankColumns, type Columns, leaders } from "./columns.ts";
import type { Corpus, FileFacts } from "./corpus.ts";
import { folderOf, pairKey } from "./file-names.ts";
import { fading, type Past } from "./history-signals.ts";

export interface Seed extends FileFacts {
  weight: number;
}

const SIGNALS = ["changesWith", "importedBySeed", "importsSeed", "twin", "sameFolder"] as const;
/** A file with more links of one kind is a hub, and they say little. */
const MAX_LINKS = 60;
const MAX_TWINS = 12;
const MAX_COMPANIONS = 20;

export interface Neighbourhood {
  files: FileFacts[];
  signalsOf(files: readonly FileFacts[]): Columns<(typeof SIGNALS)[number]>;
}

export function neighbourhoodOf(corpus: Corpus, past: Past, seeds: readonly Seed[]): Neighbourhood {
  const links = {
    importedBySeed: new Map<number, number>(),
    importsSeed: new Map<number, number>(),
    twin: new Map<number, number>(),
  };
  const folders = new Map<string, number>();
  for (const { id, path, weight } of seeds) {
    const link = (into: Map<number, number>, ids: number[], most: number): void => {
      if (ids.length > most) return;
      for (const other of ids) into.set(other, (into.get(other) ?? 0) + weight / Math.sqrt(ids.length));
    };
    link(links.importedBySeed, corpus.imports(id), MAX_LINKS);
    link(links.importsSeed, corpus.importers(id), MAX_LINKS);
    const namesakes = corpus.postings("f", pairKey(path)).flatMap(({ ids }) => ids);
    link(
      links.twin,
      namesakes.filter((other) => other !== id),
      MAX_TWINS,
    );
    folders.set(folderOf(path), (folders.get(folderOf(path)) ?? 0) + weight);
  }
  const together = changesWith(past, seeds);
  const companions = leaders(together, MAX_COMPANIONS).map((place) => past.paths[place] ?? "");
  const linked = new Set(Object.values(links).flatMap((found) => [...found.keys()]));

  return {
    files: [...corpus.files([...linked]), ...corpus.filesAt(companions)].filter(({ path }) => isSource(path)),
    signalsOf(files) {
      const signals = blankColumns(SIGNALS, files.length);
      const own = new Map(seeds.map(({ id, weight }) => [id, weight]));
      files.forEach(({ id, path }, row) => {
        if (!isSource(path)) return;
        const place = past.places.get(path);
        signals.changesWith[row] = place === undefined ? 0 : (together[place] ?? 0);
        signals.importedBySeed[row] = links.importedBySeed.get(id) ?? 0;
        signals.importsSeed[row] = links.importsSeed.get(id) ?? 0;
        signals.twin[row] = links.twin.get(id) ?? 0;
        signals.sameFolder[row] = (folders.get(folderOf(path)) ?? 0) - (own.get(id) ?? 0);
      });
      return signals;
    },
  };
}

/** By place: the share of each seed's commits that changed the file too. Small and recent commits count for more. */
function changesWith({ paths, commits, places }: Past, seeds: readonly Seed[]): Float64Array {
  const together = new Float64Array(paths.length);
  const worth = (age: number): number => fading(age, 700) * Math.min(1, 5 / (commits[age]?.length ?? 1));
  for (const { path, weight } of seeds) {
    const own = places.get(path);
    if (own === undefined) continue;
    const ages: number[] = [];
    for (let age = 0; age < commits.length; age++) if (commits[age]?.includes(own)) ages.push(age);
    const all = ages.reduce((sum, age) => sum + worth(age), 1);
    for (const age of ages) {
      for (const place of commits[age] ?? []) if (place !== own) add(together, place, (weight * worth(age)) / all);
    }
  }
  return together;
}
