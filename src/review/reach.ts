/** What a changed file's change can reach, and which tests would notice. It goes by the map, so it is a lead. */
import { posix } from "node:path";
import { testsOf } from "../map/coverage.ts";
import type { Database } from "../map/database.ts";
import { languageOf } from "../map/languages/names.ts";
import { outlineOf } from "../map/languages/parse.ts";
import type { Definition } from "../map/outline.ts";
import { filesWithWord, importersOf, seesItsFolder } from "../map/relations.ts";
import { isTestFile } from "../proof/file-kinds.ts";
import { type FileDiff, numberedLines } from "../proof/snapshot/file-diffs.ts";
import { countBefore } from "../system/sorted.ts";

export interface Touched {
  /** The definitions that the change falls in. */
  changed: Definition[];
  /** Exported names that are gone. */
  removed: string[];
}

export interface Reach {
  callers: string[];
  tests: string[];
  /** Removed names that files which could see them still hold. */
  dangling: string[];
}

const MAX_NAMES = 12;
const MAX_IMPORTERS = 2_000;

export async function touchedIn(file: FileDiff, before = "", after = ""): Promise<Touched> {
  const language = languageOf(file.path);
  if (!language) return { changed: [], removed: [] };
  const lines = numberedLines(file.hunks).filter(({ sign }) => sign !== " ");
  const now = after ? (await outlineOf(language, after)).symbols : [];
  const old = before && file.deleted > 0 ? (await outlineOf(language, before)).symbols : [];
  const places = [...new Set(lines.map(({ newLine }) => newLine))];
  const names = new Set(now.map(({ name }) => name));
  const kept = (name: string): boolean => names.has(name) || after.includes(name);
  return {
    changed: now.filter(({ line, endLine }) => holdsAny(places, line, endLine)).slice(0, MAX_NAMES),
    removed: [
      ...new Set(old.flatMap(({ name, exported, owner }) => (exported && !owner && !kept(name) ? name : []))),
    ].slice(0, MAX_NAMES),
  };
}

/** `sorted` ascends. */
function holdsAny(sorted: readonly number[], first: number, last: number): boolean {
  return (sorted[countBefore(sorted, (line) => line < first)] ?? Number.POSITIVE_INFINITY) <= last;
}

/** Paths are from the repository's top. `inDiff` are the changed files, which the index may hold in another form. */
export function reachOf(db: Database, path: string, { changed, removed }: Touched, inDiff: ReadonlySet<string>): Reach {
  const direct = importersOf(db, path, MAX_IMPORTERS);
  // A name may come through a file that only passes it on.
  const barrels = direct.filter((one) => /^(?:index|mod|lib|__init__)\./.test(posix.basename(one)));
  const seeing = new Set([...direct, ...barrels.flatMap((one) => importersOf(db, one, MAX_IMPORTERS))]);
  const sees = (other: string): boolean =>
    other !== path && (seeing.has(other) || (seesItsFolder(path) && posix.dirname(other) === posix.dirname(path)));
  const naming = (name: string): string[] => filesWithWord(db, "b", name, Number.POSITIVE_INFINITY).filter(sees);

  const isPublic = ({ exported }: Definition): boolean => exported || seesItsFolder(path);
  const names = [...new Set([...changed.filter(isPublic).map(({ name }) => name), ...removed])];
  // A change outside any public definition can reach whatever uses the file.
  const users = changed.length > 0 && changed.every(isPublic) ? [] : direct;
  const byName = new Map(seeing.size > 0 || seesItsFolder(path) ? names.map((name) => [name, naming(name)]) : []);
  const callers = [...new Set([...users, ...[...byName.values()].flat()])].filter((one) => !isTestFile(one)).sort();
  return {
    callers,
    tests: testsOf(db, path).map((test) => test.path),
    dangling: removed.filter((name) => byName.get(name)?.some((other) => !inDiff.has(other))),
  };
}
