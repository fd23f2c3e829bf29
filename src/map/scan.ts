/** Finds what differs between the index and the working tree, without reading any file. */
import { lstatSync, type Stats } from "node:fs";
import { join } from "node:path";
import { isTempOrCache } from "../proof/file-kinds.ts";
import { ifPossible } from "../system/fault.ts";
import { gitList } from "../system/git/git.ts";
import type { GitStatus } from "../system/git/status.ts";
import type { Project } from "../system/project.ts";
import type { Database } from "./database.ts";
import { isSource } from "./languages/names.ts";

export const MAX_FILES = 200_000;

/** What the last whole scan saw. */
export interface Scan {
  at: number;
  head: string | null;
  /** Of git's own index file. While it stands, only the files that `git status` lists can have changed. */
  stamp: string;
  dirty: string[];
  /** Of the list of commits at which a shallow clone is cut off. */
  cut: string;
  /** Files that a sparse checkout leaves out, and files past the limit. */
  absent: number;
  excess: number;
}

export interface Difference {
  scan: Scan;
  /** By path: git's object id for a clean file, and the size and times for a dirty one. */
  changed: Map<string, string>;
  removed: string[];
}

export async function findDifference(project: Project, db: Database, status: GitStatus): Promise<Difference> {
  const { top } = project.repo;
  const entries = status.entries.filter(
    ({ kind, path }) => !(kind === "untracked" && isTempOrCache(path)) && isMapped(path),
  );
  const listed = entries.map(({ path }) => path);
  // A file that git calls deleted may still be there: ignored now, or behind a link.
  const present = new Set(
    entries.flatMap(({ kind, letters, path }) => (kind === "changed" && letters.includes("D") ? [] : path)),
  );
  const stamp = stampOf(lstatOf(join(project.gitDir, "index"))) ?? "";
  const last = db.get<Scan>("scan");
  const stillDirty = new Set(listed);
  const quick = last?.stamp === stamp && last.excess === 0 && last.dirty.every((path) => stillDirty.has(path));

  const { versions, absent, unwatched } = quick
    ? { versions: new Map<string, string>(), absent: last.absent, unwatched: [] }
    : await tracked(project);
  for (const path of unwatched) present.add(path);
  const dirty = [...listed, ...unwatched];
  for (const path of dirty) {
    const version = present.has(path) && stampOf(lstatOf(join(top, path)));
    if (version) versions.set(path, version);
    else versions.delete(path);
  }
  const excess = Math.max(0, versions.size - MAX_FILES);
  if (excess > 0) {
    const lesserFirst = [...versions.keys()].sort((a, b) => Number(isSource(a)) - Number(isSource(b)));
    for (const path of lesserFirst.slice(0, excess)) versions.delete(path);
  }

  const known = quick
    ? db.rows<Known>(
        "SELECT path, version FROM files WHERE path IN (SELECT value FROM json_each(?))",
        JSON.stringify(dirty),
      )
    : db.rows<Known>("SELECT path, version FROM files");
  const removed = known.map(({ path }) => path).filter((path) => !versions.has(path));
  for (const { path, version } of known) if (versions.get(path) === version) versions.delete(path);
  const cut = stampOf(lstatOf(join(project.commonDir, "shallow"))) ?? "";
  return { scan: { at: Date.now(), head: status.head, stamp, dirty, cut, absent, excess }, changed: versions, removed };
}

interface Known {
  path: string;
  version: string;
}

interface Tracked {
  versions: Map<string, string>;
  absent: number;
  /** Marked `assume-unchanged` or `skip-worktree`, so that `git status` would not tell of an edit. */
  unwatched: string[];
}

/** Links are left out, so none can lead out of the repository or round in a loop. */
async function tracked({ repo }: Project): Promise<Tracked> {
  const versions = new Map<string, string>();
  const unwatched: string[] = [];
  let absent = 0;
  for (const record of await gitList(repo, ["ls-files", "-z", "-v", "--stage"])) {
    const tab = record.indexOf("\t");
    const [tag = "", mode = "", id = ""] = record.slice(0, tab).split(" ");
    const path = record.slice(tab + 1);
    if (!mode.startsWith("100") || !isMapped(path)) continue;
    if (/^[HM]$/.test(tag)) versions.set(path, id);
    else if (lstatOf(join(repo.top, path))) unwatched.push(path);
    else absent++;
  }
  return { versions, absent, unwatched };
}

/** Belay's memory reaches the model in other ways. */
function isMapped(path: string): boolean {
  return !path.endsWith("/") && !/(^|\/)\.belay\//.test(path);
}

function lstatOf(path: string): Stats | undefined {
  return ifPossible(() => lstatSync(path, { throwIfNoEntry: false }));
}

function stampOf(stats: Stats | undefined): string | undefined {
  return stats?.isFile() ? `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}` : undefined;
}
