/** The project's files with git's id for what each holds, so that committing an edit changes nothing. */
import { lstatSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { isTempOrCache } from "../proof/file-kinds.ts";
import { hashFiles } from "../proof/snapshot/blobs.ts";
import { MAX_FILE_BYTES } from "../proof/snapshot/file-content.ts";
import { leaves } from "../roles/confine.ts";
import { ifPossible } from "../system/fault.ts";
import { git, gitList } from "../system/git/git.ts";
import { readStatus } from "../system/git/status.ts";
import { type Project, toProjectPath } from "../system/project.ts";
import { isToolOutput } from "./places.ts";

export type Contents = ReadonlyMap<string, string>;

export async function contentsAt(project: Project, commit: string): Promise<Map<string, string>> {
  const contents = new Map<string, string>();
  for (const record of await gitList(project.repo, ["ls-tree", "-r", "-z", "--full-tree", commit])) {
    const tab = record.indexOf("\t");
    const [, type, id = ""] = record.slice(0, tab).split(" ");
    const path = toProjectPath(project, record.slice(tab + 1));
    if (type === "blob" && counts(path)) contents.set(path, id);
  }
  return contents;
}

/** The working tree, with uncommitted edits and new files. It writes nothing. */
export async function contentsNow(project: Project): Promise<{ head: string | null; contents: Contents }> {
  const { head, entries } = await readStatus(project);
  const contents = head ? await contentsAt(project, head) : new Map<string, string>();
  const toHash = new Map<string, string>();
  for (const { kind, path: repoPath } of entries) {
    const path = toProjectPath(project, repoPath);
    if (!counts(path)) continue;
    contents.delete(path);
    if (kind === "untracked" && isTempOrCache(repoPath)) continue;
    const file = join(project.root, path);
    // A file is also gone when its folder has become a file.
    const stats = ifPossible(() => lstatSync(file));
    if (stats?.isSymbolicLink())
      contents.set(path, await git(project.repo, ["hash-object", "--stdin"], { input: readlinkSync(file) }));
    else if (stats?.isFile() && stats.size > MAX_FILE_BYTES) contents.set(path, `${stats.size} bytes`);
    else if (stats?.isFile()) toHash.set(path, repoPath);
  }
  const ids = await hashFiles(project.repo, [...toHash.values()]);
  for (const [at, path] of [...toHash.keys()].entries()) contents.set(path, ids[at] ?? "");
  return { head, contents };
}

export function changedBetween(before: Contents, after: Contents): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter((path) => before.get(path) !== after.get(path));
}

function counts(path: string): boolean {
  return !leaves(path) && !isToolOutput(path);
}
