/** What the audit takes from the index. Paths are from the repository's top. */
import { posix } from "node:path";
import type { Database } from "../map/database.ts";
import { type Language, languageOf } from "../map/languages/names.ts";
import type { Definition, Import, Layout } from "../map/outline.ts";
import type { Timeline } from "../map/ranking/corpus.ts";
import type { ContentKind } from "../map/reading.ts";
import { isTestFile } from "../proof/file-kinds.ts";

export interface Source {
  path: string;
  language: Language | undefined;
  kind: ContentKind;
  symbols: Omit<Definition, "doc">[];
  imports: Import[];
  /** Findings may be about it. Any file may still use another. */
  judged: boolean;
}

export type Inventory = ReadonlyMap<string, Source>;

/** Others' code, build output, and code that repeats itself and stands alone on purpose. */
const NOT_JUDGED =
  /(?:^|\/)(?:_?vendor(?:ed)?|third[_-]?party|node_modules|dist|\.yarn|_?examples?|samples?|demos?|fixtures?|bench(?:es|marks)|migrations?|migrate)\/|\.d\.[cm]?ts$|\.pyi$|\.stories\.\w+$/;

export function isJudged(path: string): boolean {
  // In Java these are names of packages, as in com/example.
  return !isTestFile(path) && !NOT_JUDGED.test(path.replace(/(?<=(?:^|\/)(?:java|com|org)\/).*\//, ""));
}

const MADE_BY = /^[ \t]*(?:\/\/|\/?\*+|#)\s*(?:this (?:file|code) (?:is|was) )?generated (?:by|from|with)\b/im;
const MINIFIED_LINE = 250;

/** Looser than the index's test, since a file that is wrongly left out of an audit costs little. */
export function looksMachineMade(text: string): boolean {
  const most = Math.floor(text.length / MINIFIED_LINE);
  return MADE_BY.test(text.slice(0, 500)) || (most > 2 && text.split("\n", most).length < most);
}

export function inventoryOf(db: Database, prefix: string, ignored: (path: string) => boolean): Inventory {
  const rows = db.rows<{ path: string; kind: ContentKind; symbols: string; imports: string }>(
    `SELECT path, kind, symbols, imports FROM files JOIN contents ON contents.id = files.content
     JOIN details ON details.content = files.content WHERE kind != 'binary' ORDER BY path`,
  );
  return new Map(
    rows.map(({ path, kind, symbols, imports }) => {
      const language = languageOf(path);
      const own = path.startsWith(prefix) && isJudged(path.slice(prefix.length)) && !ignored(path);
      const judged = kind === "text" && language !== undefined && own;
      return [path, { path, language, kind, symbols: JSON.parse(symbols), imports: JSON.parse(imports), judged }];
    }),
  );
}

/** How many of the recent commits changed each file. */
export function churnOf(db: Database): Map<string, number> {
  const { paths = [], commits = [] } = db.get<Timeline>("timeline") ?? {};
  const counts = paths.map(() => 0);
  for (const place of commits.flat()) counts[place] = (counts[place] ?? 0) + 1;
  return new Map(paths.map((path, place) => [path, counts[place] ?? 0]));
}

/** Enough for the languages that import by path, which are the only ones whose imports the audit follows. */
export function layoutOf(files: Inventory, read: Layout["read"]): Layout {
  const folders = Map.groupBy(files.keys(), (path) => posix.parse(path).dir);
  const names = Map.groupBy(files.keys(), (path) => posix.basename(path));
  return {
    has: (path) => files.has(path),
    filesIn: (folder) => folders.get(folder) ?? [],
    named: (name) => names.get(name) ?? [],
    declaring: () => [],
    read,
  };
}

/** A macro is not. */
export function isCallable({ kind, signature }: Definition): boolean {
  return (kind === "function" || kind === "method") && !/^# *define\b/.test(signature);
}
