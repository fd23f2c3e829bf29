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

export function survey(project: Project, db: Database, { task, paths = [], focus = [], limit }: Request): Survey {
  const inRepo = (path: string): string => toRepoPath(project, path).replace(/^\.(?:\/|$)|\/$/g, "");
  const shown = (path: string): string => toProjectPath(project, path);
  const asked = [...new Set(paths.map(inRepo))];
  const named = asked.filter((path) => isIndexed(db, path));
  const folders = new Map(
    asked.filter((path) => !named.includes(path)).map((path) => [path, filesUnder(db, path, MAX_FOLDER_FILES)]),
  );
  const inside = new Set([...folders.values()].flat());

  const corpus = corpusOf(db);
  const query = {
    task,
    focus: [...focus.map(inRepo).map((path) => locate(db, path)), ...named],
    prefix: project.prefix,
  };
  const wantsRanking = asked.length === 0 || inside.size > 0 || task.trim() !== "";
  // An index that is a moment behind may still hold files that are gone, so a few more are ranked than are shown.
  const ranking = wantsRanking ? rank(corpus, { ...query, limit: inside.size ? MAX_LIMIT : limit + 5 }) : undefined;
  const scores = new Map(named.map((path) => [path, 1]));
  for (const { path, score } of ranking?.files ?? []) {
    if (!scores.has(path) && (inside.size === 0 || inside.has(path))) scores.set(path, score);
  }
  for (const path of inside) if (!scores.has(path)) scores.set(path, 0);

  const words = readTask(task);
  const files: MappedFile[] = [];
  for (const [path, score] of scores) {
    if (files.length >= Math.max(limit, named.length)) break;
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

  const name = task.trim();
  const use = /^[\p{L}_$][\p{L}\p{N}_$.:#]*$/u.test(name) ? usesOf(db, name) : undefined;
  return {
    files,
    ...(use?.definitions.length && {
      symbol: {
        name,
        definedAt: use.definitions.map(({ path, line }) => `${shown(path)}:${line}`),
        usedBy: use.users.map(shown),
      },
    }),
    matched: asked.length > 0 || ranking?.matched === true,
    unknown: [...folders].filter(([, found]) => found.length === 0).map(([path]) => shown(path)),
    ...gapsOf(db),
  };
}
