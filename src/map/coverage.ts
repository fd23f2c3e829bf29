/** Which tests cover a file, going by names and imports. Nothing is run, so this is a lead and never a proof. */
import { posix } from "node:path";
import { isNamedAsTest, isTestFile } from "../proof/file-kinds.ts";
import type { Database } from "./database.ts";
import { isSource } from "./languages/names.ts";
import type { Definition } from "./outline.ts";
import { definitionsIn, filesWithWord, importersOf, seesItsFolder } from "./relations.ts";

export interface CoveringTest {
  path: string;
  /** `indirect` is a test of a file that imports this one. */
  by: "inline" | "name" | "import" | "symbol" | "indirect";
}

/** Bounds the work for a file that everything imports. */
const MAX_IMPORTERS = 300;
const MAX_GO_BETWEENS = 8;
const MAX_SYMBOLS = 4;
/** A name that more files than this hold says little about any of them. */
const RARE = 60;

/** The surest first. */
export function testsOf(db: Database, path: string): CoveringTest[] {
  if (!isSource(path) || isNamedAsTest(path)) return [];
  const found = new Map<string, CoveringTest["by"]>();
  const add = (by: CoveringTest["by"], tests: readonly string[]): void => {
    const near = new Map(tests.map((test) => [test, likeness(path, test) + (isNamedAsTest(test) ? 100 : 0)]));
    for (const [test] of [...near].sort((a, b) => b[1] - a[1])) if (!found.has(test)) found.set(test, by);
  };
  const testsAmong = (paths: readonly string[]): string[] => paths.filter((other) => other !== path && runs(db, other));

  const importers = importersOf(db, path, MAX_IMPORTERS);
  if (path.endsWith(".rs") && definitionsIn(db, path).some(isTestModule)) add("inline", [path]);
  add("name", namesakes(db, path, importers));
  // A Go file is imported with its whole package, so there an import says nothing of the file.
  if (!path.endsWith(".go")) add("import", testsAmong(importers));
  if (found.size === 0 || seesItsFolder(path)) add("symbol", testsAmong(usersOfRareNames(db, path)));
  if (found.size === 0) {
    const between = importers.slice(0, MAX_GO_BETWEENS);
    add("indirect", testsAmong(between.flatMap((other) => importersOf(db, other, RARE))));
  }
  return [...found].map(([test, by]) => ({ path: test, by }));
}

/** Support code lies in test folders too, but other files import it. */
function runs(db: Database, path: string): boolean {
  if (!isSource(path) || /(?:^|\/)(?:conftest|__init__)\.py$/.test(path)) return false;
  return isNamedAsTest(path) || (isTestFile(path) && !isFixture(path) && importersOf(db, path, 1).length === 0);
}

function isFixture(path: string): boolean {
  return /(?:^|\/)_*(?:fixtures?|mocks?|testdata|support|helpers?)_*\//.test(path);
}

function isTestModule({ kind, name }: Definition): boolean {
  return kind === "module" && /^tests?$/.test(name);
}

/** Tests named after the file. One that is named after a file of the same name elsewhere is left to that file. */
function namesakes(db: Database, path: string, importers: readonly string[]): string[] {
  const { name, ext, base, dir } = posix.parse(path);
  const stems = /^(?:index|mod|__init__)$/.test(name) ? [name, posix.basename(dir)] : [name];
  const endings = /^\.[cm]?[jt]sx?$/.test(ext) ? [".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts"] : [ext];
  const suffixes = ["", ".test", ".spec", ".unittest", "-test", "_test", "_tests", "_spec", "Test", "Tests", "IT"];
  const names = stems
    .flatMap((stem) => [...suffixes.map((suffix) => stem + suffix), `test_${stem}`, `test-${stem}`, `Test${stem}`])
    .flatMap((stem) => endings.map((ending) => stem + ending));
  const tests = db
    .column<string>(
      "SELECT path FROM files WHERE name IN (SELECT value FROM json_each(?)) LIMIT 2000",
      JSON.stringify(names),
    )
    .filter((test) => test !== path && isTestFile(test) && !isFixture(test));
  if (tests.length === 0) return [];

  const rivals = db.column<string>("SELECT path FROM files WHERE name = ? AND path != ? LIMIT 2000", base, path);
  const nearest = Math.max(...tests.map((test) => likeness(path, test)));
  const isOurs = (test: string): boolean => {
    const ours = likeness(path, test);
    return ours === nearest && rivals.every((rival) => isTestFile(rival) || likeness(rival, test) < ours);
  };
  const importing = new Set(path.endsWith(".go") ? [] : importers);
  const beside = tests.filter((test) => posix.dirname(test) === posix.dirname(path));
  const ours = beside.length > 0 ? beside : tests.filter((test) => importing.has(test) || isOurs(test));
  return ours.filter((test) => runs(db, test));
}

/** Finds the tests that reach the file through a re-export, or from the same package. */
function usersOfRareNames(db: Database, path: string): string[] {
  const family = (file: string): string => posix.extname(file).replace(/^\.[cm]?[jt]sx?$/, ".js");
  const names = definitionsIn(db, path)
    .filter(({ exported, owner }) => !owner && (exported || path.endsWith(".go")))
    .map(({ name }) => name)
    // A plain word turns up in any test's titles.
    .filter((name) => /\p{Ll}\p{Lu}|[^_]_[^_]/u.test(name))
    .sort((a, b) => b.length - a.length)
    .slice(0, MAX_SYMBOLS);
  return names
    .filter((name) => filesWithWord(db, "d", name, 1).length === 1)
    .flatMap((name) => filesWithWord(db, "b", name, RARE))
    .filter((file) => family(file) === family(path) || /\.h\w*$/.test(path));
}

/** Grows with the folders that two paths share, and falls a little with those that they do not. */
function likeness(one: string, other: string): number {
  const [ours, theirs] = [one.split("/").slice(0, -1), other.split("/").slice(0, -1)];
  const shared = ours.filter((folder) => theirs.includes(folder)).length;
  return shared - (ours.length + theirs.length - 2 * shared) / 100;
}
