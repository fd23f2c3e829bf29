/** Writes a tree's files into a checkout, and takes out whatever else an earlier job left there. */
import {
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  statSync,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { dirname, isAbsolute, join, posix } from "node:path";
import { digest } from "../../system/digest.ts";
import { git } from "../../system/git/git.ts";
import { listFolder } from "../../system/storage/files.ts";
import { isEnvFile } from "./installed-paths.ts";
import type { Relocation } from "./relocation.ts";
import { remove } from "./remove.ts";
import { createRepository, GITLINK, type Layout, type Repository, reading } from "./repositories.ts";

/** Whatever the user's repository says, git then looks at every file and writes all of them, and only those. */
const WHOLE = Object.entries({
  "core.sparseCheckout": false,
  "index.sparse": false,
  "core.splitIndex": false,
  "core.fsmonitor": false,
  "core.untrackedCache": false,
  "core.ignoreStat": false,
  "core.trustctime": true,
  "core.checkStat": "default",
  "submodule.recurse": false,
}).flatMap(([key, value]) => ["-c", `${key}=${value}`]);

/** Paths from the top. A submodule is a folder. */
export interface Tracked {
  files: Set<string>;
  folders: Set<string>;
}

export function trackedIn({ repositories }: Layout): Tracked {
  const tracked: Tracked = { files: new Set(), folders: new Set() };
  for (const repository of repositories) {
    for (const { mode, path } of repository.entries) {
      (mode === GITLINK ? tracked.folders : tracked.files).add(repository.path + path);
      for (const folder of foldersAbove(repository.path + path)) {
        if (tracked.folders.has(folder)) break;
        tracked.folders.add(folder);
      }
    }
  }
  return tracked;
}

/** The nearest first. */
export function* foldersAbove(path: string): Generator<string> {
  for (let folder = posix.dirname(path); folder !== "."; folder = posix.dirname(folder)) yield folder;
}

/** Leaves only what is tracked or `spared`. */
export function sweep(top: string, tracked: Tracked, spared: readonly string[]): void {
  const [kept, ways] = [new Set(spared), new Set(spared.flatMap((path) => [...foldersAbove(path)]))];
  const walk = (folder: string): void => {
    for (const entry of readdirSync(join(top, folder), { withFileTypes: true })) {
      const path = folder + entry.name;
      if (kept.has(path)) continue;
      if (entry.isDirectory() && (tracked.folders.has(path) || ways.has(path))) walk(`${path}/`);
      else if (entry.isDirectory() || !tracked.files.has(path)) remove(join(top, path));
    }
  };
  walk("");
}

/**
 * The user's repository does the writing, since it knows the filters and line endings. Its indexes are kept in the
 * folder `indexes`, out of a job's reach, so the next time it writes only the files that differ.
 */
export async function writeRepository(
  repository: Repository,
  place: { top: string; indexes: string },
  head: string | null | undefined,
  signal?: AbortSignal,
): Promise<void> {
  const top = join(place.top, repository.path).replace(/[\\/]$/, "");
  const attributes = repository.entries.filter(({ path }) => path.endsWith(".gitattributes"));
  const name = digest(repository.path);
  const index = join(place.indexes, `${name}-${digest(attributes)}`);
  for (const other of listFolder(place.indexes))
    if (other.startsWith(name) && join(place.indexes, other) !== index) remove(join(place.indexes, other));
  for (const folder of [top, place.indexes]) mkdirSync(folder, { recursive: true });
  const hooks = ["-c", `core.hooksPath=${join(place.indexes, "no-hooks")}`];
  await createRepository(repository, top, head);
  await git(reading(repository, top), [...WHOLE, ...hooks, "read-tree", "--reset", "-u", repository.revision], {
    env: { GIT_INDEX_FILE: index },
    timeoutMs: 600_000,
    signal,
  });
  // Git goes by the index's own time to tell which files it must read again.
  const { atime, mtime } = statSync(index);
  copyFileSync(index, join(top, ".git", "index"));
  utimesSync(join(top, ".git", "index"), atime, mtime);
}

/** A tracked link that names the user's files by an absolute path is changed, though the content then differs. */
export function redirectLinks({ repositories }: Layout, top: string, relocation: Relocation): void {
  for (const { path: prefix, entries } of repositories) {
    for (const { path } of entries.filter(({ mode }) => mode === "120000")) {
      const link = join(top, prefix, path);
      // A sparse worktree lacks some, and on Windows they may be plain files.
      if (!existsSync(dirname(link)) || !lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) continue;
      const target = readlinkSync(link);
      const moved = relocation.path(target);
      const shared = !moved && isAbsolute(target) && isEnvFile(link) && existsSync(target) && statSync(target).isFile();
      if (!shared && (!moved || moved === target)) continue;
      remove(link);
      if (moved) symlinkSync(moved, link);
      else copyFileSync(target, link);
    }
  }
}
