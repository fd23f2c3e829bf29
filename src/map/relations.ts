/** Questions about one file or symbol. Paths are from the repository's top. */
import { posix } from "node:path";
import { isTestFile } from "../proof/file-kinds.ts";
import { corpusOf } from "./corpus.ts";
import type { Database } from "./database.ts";
import { isSource } from "./languages/names.ts";
import type { Definition } from "./outline.ts";
import type { Corpus } from "./ranking/corpus.ts";
import { wholeWord } from "./ranking/words.ts";

export function isIndexed(db: Database, path: string): boolean {
  return db.column("SELECT 1 FROM files WHERE path = ?", path).length > 0;
}

/** People and models often give only a file's name. That is enough where one file has it. */
export function locate(db: Database, path: string): string {
  if (isIndexed(db, path) || !path.includes(".")) return path;
  const [only, other] = db.column<string>("SELECT path FROM files WHERE name = ? LIMIT 2", posix.basename(path));
  return only && !other && `/${only}`.endsWith(`/${path}`) ? only : path;
}

/** The text files under a folder; the top is "". */
export function filesUnder(db: Database, folder: string, limit: number): string[] {
  return db.column(
    `SELECT path FROM files JOIN contents ON contents.id = content
     WHERE path > ?1 AND path < ?1 || char(1114111) AND kind != 'binary' ORDER BY path LIMIT ?2`,
    folder && `${folder}/`,
    limit,
  );
}

export function definitionsIn(db: Database, path: string): Definition[] {
  const [text = "[]"] = db.column<string>(
    "SELECT symbols FROM files JOIN details USING (content) WHERE path = ?",
    path,
  );
  return JSON.parse(text) as Definition[];
}

const linked = (from: string, to: string): string =>
  `SELECT far.path FROM files near JOIN edges ON ${from} = near.id JOIN files far ON far.id = ${to}
   WHERE near.path = ? LIMIT ?`;

export function importsOf(db: Database, path: string, limit = -1): string[] {
  return db.column<string>(linked("source", "target"), path, limit).sort();
}

export function importersOf(db: Database, path: string, limit = -1): string[] {
  return testsLast(db.column<string>(linked("target", "source"), path, limit));
}

function testsLast(paths: string[]): string[] {
  const { code = [], tests = [] } = Object.groupBy(paths.sort(), (path) => (isTestFile(path) ? "tests" : "code"));
  return [...code, ...tests];
}

/** The files that hold an identifier, in any letter case. Empty when more than `most` do. */
export function filesWithWord(db: Database, field: "b" | "d", identifier: string, most: number): string[] {
  const corpus = corpusOf(db);
  const ids = corpus.postings(field, wholeWord(identifier)).flatMap(({ ids }) => ids);
  return ids.length > most ? [] : corpus.files(ids).map(({ path }) => path);
}

export interface SymbolUse {
  definitions: (Definition & { path: string })[];
  /** Source files that name it and can see a definition of it. */
  users: string[];
}

const MAX_DEFINERS = 200;
/** A name may pass through this many files that re-export it. */
const MAX_HOPS = 3;

/** `name` may be `Owner.member`. With `definedIn`, only that file's definition counts. */
export function usesOf(db: Database, name: string, definedIn?: string): SymbolUse {
  const [member = name, owner] = name.split(/\.|::|#/).reverse();
  const definitions = (definedIn ? [definedIn] : filesWithWord(db, "d", member, MAX_DEFINERS).sort()).flatMap((path) =>
    definitionsIn(db, path)
      .filter((one) => one.name === member && (owner === undefined || one.owner === owner))
      .map((one) => ({ ...one, path })),
  );
  if (definitions.length === 0) return { definitions, users: [] };

  const homes = new Set(definitions.map(({ path }) => path));
  const seeing = new Set(homes);
  let edge = [...homes];
  for (let hop = 0; hop < MAX_HOPS; hop++) {
    edge = [...new Set(edge.flatMap((path) => importersOf(db, path)))].filter((path) => !seeing.has(path));
    for (const path of edge) seeing.add(path);
  }
  const packages = new Set([...homes].filter(seesItsFolder).map((path) => posix.dirname(path)));
  const users = filesWithWord(db, "b", member, Number.POSITIVE_INFINITY).filter(
    (path) => isSource(path) && !homes.has(path) && (seeing.has(path) || packages.has(posix.dirname(path))),
  );
  return { definitions, users: testsLast(users) };
}

/** In these languages the files of one package use each other with no import. */
export function seesItsFolder(path: string): boolean {
  return /\.(?:go|java|kt|scala|cs|swift|php|rb)$/.test(path);
}

export interface Companion {
  path: string;
  /** Of the last `of` commits that changed the file, this many changed the companion too. */
  together: number;
  of: number;
}

const RECENT_COMMITS = 40;
const MIN_TOGETHER = 3;

/** The files that usually change with this one, the most faithful first. */
export function companionsOf(corpus: Corpus, path: string): Companion[] {
  const ages = corpus.agesOf(path).slice(0, RECENT_COMMITS);
  const least = Math.max(MIN_TOGETHER, Math.floor(ages.length / 2) + 1);
  const seen = Map.groupBy(
    ages.flatMap((age) => corpus.changedAt(age)),
    (other) => other,
  );
  return corpus
    .filesAt([...seen].flatMap(([other, times]) => (other !== path && times.length >= least ? other : [])))
    .map((file) => ({ path: file.path, together: seen.get(file.path)?.length ?? 0, of: ages.length }))
    .sort((a, b) => b.together - a.together || (a.path < b.path ? -1 : 1));
}
