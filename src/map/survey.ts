/** The map itself: the files for a task, or the facts about named files. Paths here are relative to the project's root. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Project, toProjectPath, toRepoPath } from "../system/project.ts";
import { corpusOf } from "./corpus.ts";
import { testsOf } from "./coverage.ts";
import type { Database } from "./database.ts";
import { gapsOf } from "./gaps.ts";
import { mainSymbols } from "./main-symbols.ts";
import type { Definition } from "./outline.ts";
import { rank } from "./ranking/rank.ts";
import { readTask } from "./ranking/task.ts";
import {
  companionsOf,
  definitionsIn,
  filesUnder,
  importersOf,
  importsOf,
  isIndexed,
  locate,
  usesOf,
} from "./relations.ts";

export interface Request {
  task: string;
  /** Files or folders to describe in full. */
  paths?: readonly string[];
  /** What the conversation has read, edited or mentioned, the latest last. */
  focus?: readonly string[];
  limit: number;
}

export interface MappedFile {
  path: string;
  score: number;
  /** Those that bear on the task come first. */
  definitions: Definition[];
  tests: string[];
  /** Only for a file that was asked for by its path. */
  links?: { imports: string[]; importedBy: string[]; changesWith: string[] };
}

export interface Survey {
  files: MappedFile[];
  /** Set when the task is just the name of a symbol. */
  symbol?: { name: string; definedAt: string[]; usedBy: string[] };
  /** False when nothing in the task was found, so that the files are only the project's most active. */
  matched: boolean;
  /** Paths that were asked for and are not in the index. */
  unknown: string[];
  complete: boolean;
  /** What the map could not see. */
  notes: string[];
}

export const DEFAULT_LIMIT = 10;
export const MAX_LIMIT = 1_000;
const MAX_TESTS = 20;
const MAX_FOLDER_FILES = 2_000;
const UNREAD: Record<string, string> = {
  binary: "it is binary, or text that is not UTF-8",
  opaque: "it is over 1 MB, minified or a lock file",
};

export function survey(project: Project, db: Database, { task, paths = [], focus = [], limit }: Request): Survey {
  const inRepo = (path: string): string => toRepoPath(project, path).replace(/^\.(?:\/|$)|\/$/g, "");
  const shown = (path: string): string => toProjectPath(project, path);
  const asked = [...new Set(paths.map((path) => locate(db, inRepo(path))))];
  const named = asked.filter((path) => isIndexed(db, path));
  const folders = new Map(
    asked.filter((path) => !named.includes(path)).map((path) => [path, filesUnder(db, path, MAX_FOLDER_FILES)]),
  );
  const inside = new Set([...folders.values()].flat());

  const most = Math.max(limit, named.length, DEFAULT_LIMIT);
  const corpus = corpusOf(db);
  const query = {
    task,
    focus: [...focus.map(inRepo).map((path) => locate(db, path)), ...named],
    prefix: project.prefix,
  };
  const wantsRanking = asked.length === 0 || inside.size > 0 || task.trim() !== "";
  // An index that is a moment behind may still hold files that are gone, so a few more are ranked than are shown.
  const ranking = wantsRanking ? rank(corpus, { ...query, limit: inside.size ? MAX_LIMIT : most + 5 }) : undefined;
  const scores = new Map(named.map((path) => [path, 1]));
  const hits = (ranking?.files ?? []).filter(({ path }) => inside.size === 0 || inside.has(path));
  const matched = task.trim() === "" ? asked.length > 0 : ranking?.matched === true && hits.length > 0;
  for (const { path, score } of matched || named.length === 0 ? hits : []) {
    if (!scores.has(path)) scores.set(path, score);
  }
  for (const path of inside) if (!scores.has(path)) scores.set(path, 0);

  const words = readTask(task);
  const files: MappedFile[] = [];
  for (const [path, score] of scores) {
    if (files.length >= most) break;
    if (!existsSync(join(project.repo.top, path))) continue;
    const tests = testsOf(db, path).slice(0, MAX_TESTS);
    files.push({
      path: shown(path),
      score: Number(score.toFixed(3)),
      definitions: mainSymbols(definitionsIn(db, path), words),
      tests: tests.map((test) => shown(test.path)),
      ...(named.includes(path) && {
        links: {
          imports: importsOf(db, path).map(shown),
          importedBy: importersOf(db, path).map(shown),
          changesWith: companionsOf(corpus, path).map((companion) => shown(companion.path)),
        },
      }),
    });
  }

  const { complete, notes } = gapsOf(db);
  const name = task.trim();
  const use = /^[\p{L}_$][\p{L}\p{N}_$.:#]*$/u.test(name) ? usesOf(db, name) : undefined;
  const asksForTests = words.aboutTests || named.length > 0;
  return {
    files: (asksForTests ? files : codeBeforeItsTest(files)).slice(0, Math.max(limit, named.length)),
    ...(use?.definitions.length && {
      symbol: {
        name,
        definedAt: use.definitions.map(({ path, line }) => `${shown(path)}:${line}`),
        usedBy: use.users.map(shown),
      },
    }),
    matched,
    unknown: [...folders].filter(([, found]) => found.length === 0).map(([path]) => shown(path)),
    complete,
    notes: [
      ...corpus
        .filesAt(named)
        .flatMap(({ path, kind }) => (kind in UNREAD ? `${shown(path)} was not read: ${UNREAD[kind]}.` : [])),
      ...notes,
    ],
  };
}

/** A test changes as often as its code, so ranking may put it first. A reader wants the code first. */
function codeBeforeItsTest(files: readonly MappedFile[]): MappedFile[] {
  const ordered: MappedFile[] = [];
  for (const file of files) {
    const test = ordered.findIndex(({ path }) => path === file.tests[0]);
    ordered.splice(test < 0 ? ordered.length : test, 0, file);
  }
  return ordered.map((file, place) => ({ ...file, score: files[place]?.score ?? 0 }));
}
