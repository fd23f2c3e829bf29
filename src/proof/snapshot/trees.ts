/**
 * Content is named by git tree ids, so equal content has one name whatever HEAD is. The trees and their blobs go
 * to a private object store that borrows from the repository's and never writes to it.
 */

import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import QuickLRU from "quick-lru";
import { digest } from "../../system/digest.ts";
import { git, gitList, type Repo } from "../../system/git/git.ts";
import { type Project, toProjectPath, toRepoPath } from "../../system/project.ts";
import { isGenerated, isLockFile } from "../file-kinds.ts";
import { describeFile, stampOf, statOf } from "./file-content.ts";
import { type LargeFiles, readLargeFiles, rememberLargeFiles, renewObject } from "./large-files.ts";
import { isOwnFile } from "./own-files.ts";
import { filesIn, hasEdits, type Nested, type Snapshot, takeSnapshot } from "./snapshot.ts";

export interface FileChange {
  path: string;
  kind: "added" | "deleted" | "modified";
  /** Lines; both are 0 for a binary file. */
  added: number;
  deleted: number;
  /** `<mode> <object id>` on the later side, as `git update-index` takes it; mode 0 when the file is gone. */
  entry: string;
}

/** A snapshot and the tree that holds its content. */
export interface Content {
  snapshot: Snapshot;
  tree: string;
}

export function objectsFolder({ local }: Project): string {
  return join(local, "objects");
}

export function privateStore(project: Project): Repo {
  const objects = objectsFolder(project);
  mkdirSync(objects, { recursive: true });
  const shared = join(project.commonDir, "objects");
  const env = {
    ...project.repo.env,
    GIT_OBJECT_DIRECTORY: objects,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: shared.includes(delimiter) ? JSON.stringify(shared) : shared,
  };
  return { top: project.repo.top, env };
}

/** Runs a job with an index of its own, filled from a tree or commit; null is the empty tree. */
export async function withIndex<T>(
  project: Project,
  repo: Repo,
  from: string | null,
  job: (indexed: Repo) => Promise<T>,
): Promise<T> {
  const folder = join(project.local, "tmp");
  mkdirSync(folder, { recursive: true });
  const index = join(folder, `index-${randomUUID()}`);
  const indexed = { top: repo.top, env: { ...repo.env, GIT_INDEX_FILE: index } };
  try {
    await git(indexed, [...PLAIN_INDEX, "read-tree", from ?? "--empty"]);
    return await job(indexed);
  } finally {
    rmSync(index, { force: true });
  }
}

const PLAIN_INDEX = ["-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "core.safecrlf=false"];

const trees = new QuickLRU<string, string>({ maxSize: 500 });

function remember(key: string, tree: string): string {
  trees.set(key, tree);
  return tree;
}

export async function captureContent(project: Project): Promise<Content> {
  // If a person has deleted the store, the trees that this process remembers have gone with it.
  if (!existsSync(objectsFolder(project))) trees.clear();
  let snapshot = await takeSnapshot(project);
  for (let round = 1; ; round++) {
    const key = `${project.root}\0${snapshot.fingerprint}`;
    const known = trees.get(key);
    if (known) return { snapshot, tree: known };
    const tree = await writeTree(project, snapshot.head, snapshot.dirty);
    // Git read the files after Belay hashed them. The tree belongs to the fingerprint only if none moved between.
    if (await standsStill(project, snapshot)) return { snapshot, tree: remember(key, tree) };
    // Something such as a server's log never rests. The tree is still real content; it just gets no shortcut.
    if (round === 3) return { snapshot, tree };
    snapshot = await takeSnapshot(project);
  }
}

async function standsStill(project: Project, snapshot: Snapshot): Promise<boolean> {
  for (const [path, { kind, content, stamp }] of filesIn(snapshot)) {
    const now = kind === "gone" ? undefined : await describeFile(project, path);
    if (now && (now.content !== content || now.stamp !== stamp)) return false;
  }
  return true;
}

/** A commit's content, less Belay's own files. */
export async function treeOfCommit(project: Project, commit: string | null): Promise<string> {
  const key = `${project.root}\0commit ${commit}`;
  return trees.get(key) ?? remember(key, await writeTree(project, commit, new Map()));
}

function writeTree(project: Project, head: string | null, dirty: Snapshot["dirty"]): Promise<string> {
  return withIndex(project, privateStore(project), head, async (repo) => {
    const update = async (flags: string[], records: string[]): Promise<void> => {
      if (records.length === 0) return;
      const input = records.map((record) => `${record}\0`).join("");
      await git(repo, [...PLAIN_INDEX, "update-index", "--add", "--replace", "-z", ...flags], { input });
    };
    const underBelay = await gitList(repo, ["ls-files", "-z", "--", `:(literal)${project.prefix}.belay`]);
    const gone = underBelay.filter((path) => isOwnFile(toProjectPath(project, path)));
    const unread: string[] = [];
    const known: string[] = [];
    const large = new Map<string, Omit<LargeFiles[string], "entry">>();
    const stored = readLargeFiles(project);
    const rules = [...dirty].filter(([path]) => path.endsWith(".gitattributes")).map(([, { content }]) => content);
    const attributes = digest([head, rules]);

    for (const [path, file] of dirty) {
      const name = toRepoPath(project, path);
      const before = stored[join(project.root, path)];
      const isSame = before?.content === file.content && before.attributes === attributes;
      if (file.kind === "gone") gone.push(name);
      else if (file.kind === "submodule") known.push(`160000 ${await commitOf(file)}\t${name}`);
      else if (file.kind === "huge")
        known.push(`100644 ${await git(repo, ["hash-object", "-w", "--stdin"], { input: file.content })}\t${name}`);
      else if (isSame && renewObject(project, before.entry.slice(7))) known.push(`${before.entry}\t${name}`);
      else {
        unread.push(name);
        if (file.lasting) large.set(name, { stamp: file.stamp, content: file.content, attributes });
      }
    }
    await update(["--force-remove", "--stdin"], gone);
    await update(["--remove", "--stdin"], unread);
    await update(["--index-info"], known);
    if (large.size > 0) {
      const entries = (await gitList(repo, ["ls-files", "-z", "--stage"])).flatMap((record) => {
        const [, entry = "", name = ""] = /^(\d+ \w+) 0\t(.*)$/s.exec(record) ?? [];
        const [file, path] = [large.get(name), join(repo.top, name)];
        return file && file.stamp === stampOf(statOf(path)) ? [[path, { ...file, entry }] as const] : [];
      });
      rememberLargeFiles(project, Object.fromEntries(entries));
    }
    return git(repo, [...PLAIN_INDEX, "write-tree", "--missing-ok"]);
  });
}

/** A nested repository's HEAD. With uncommitted edits, a commit in the private store stands in: equal edits, equal id. */
async function commitOf({ project, snapshot }: Nested): Promise<string> {
  const { head, dirty } = snapshot;
  if (head && !hasEdits(snapshot)) return head;
  const signature = "Belay <> 0 +0000";
  const input = `tree ${await writeTree(project, head, dirty)}\n${head ? `parent ${head}\n` : ""}author ${signature}\ncommitter ${signature}\n\nUncommitted\n`;
  return git(privateStore(project), ["hash-object", "-w", "-t", "commit", "--stdin"], { input });
}

const diffs = new QuickLRU<string, readonly FileChange[]>({ maxSize: 20 });

/** Both are object ids, so an answer holds for good. */
export async function diffTrees(project: Project, from: string, to: string): Promise<FileChange[]> {
  if (from === to) return [];
  const key = `${project.root}\0${from} ${to}`;
  const changes = diffs.get(key) ?? (await readDiff(project, from, to));
  diffs.set(key, changes);
  return [...changes];
}

async function readDiff(project: Project, from: string, to: string): Promise<FileChange[]> {
  const args = ["diff-tree", "-r", "-z", "--raw", "--numstat", "--no-renames", "--ignore-submodules=none", from, to];
  const records = await gitList(privateStore(project), args);
  // Git prints a header and a path for every file, then a line count for every file, in the same order.
  const count = records.length / 3;
  return Array.from({ length: count }, (_, index): FileChange => {
    const [, mode, , id, letter] = (records[2 * index] ?? "").split(" ");
    const [added, deleted] = (records[2 * count + index] ?? "").split("\t");
    return {
      path: toProjectPath(project, records[2 * index + 1] ?? ""),
      kind: letter === "A" ? "added" : letter === "D" ? "deleted" : "modified",
      added: Number(added) || 0,
      deleted: Number(deleted) || 0,
      entry: `${mode} ${id}`,
    };
  });
}

export async function changedPaths(project: Project, from: string, to: string): Promise<string[]> {
  return (await diffTrees(project, from, to)).map(({ path }) => path);
}

/** The unified diff of these changes, less lock files and generated ones. Paths are from the project's root. */
export async function patchOf(
  project: Project,
  from: string,
  to: string,
  changes: readonly FileChange[],
): Promise<string> {
  const derived = changes.map(({ path }) => path).filter((path) => isLockFile(path) || isGenerated(path));
  const left = derived.slice(0, 200).map((path) => `:(exclude,literal)${toRepoPath(project, path)}`);
  const inside = changes.every(({ path }) => !path.startsWith("../"));
  const relative = project.prefix && inside ? [`--relative=${project.prefix}`] : [];
  const args = ["-c", "core.quotePath=false", "diff-tree", "-p", "-U5", "-M", "--no-ext-diff", ...relative, from, to];
  return git(privateStore(project), [...args, "--", ".", ...left]);
}

/** The tree `base`, with the given paths as they are in `source`. */
export async function graft(project: Project, base: string, source: string, paths: Iterable<string>): Promise<string> {
  const wanted = new Set(paths);
  const changes =
    wanted.size === 0 ? [] : (await diffTrees(project, base, source)).filter(({ path }) => wanted.has(path));
  if (changes.length === 0) return base;
  return withIndex(project, privateStore(project), base, async (repo) => {
    const input = changes.map(({ entry, path }) => `${entry}\t${toRepoPath(project, path)}\0`).join("");
    await git(repo, [...PLAIN_INDEX, "update-index", "--add", "--replace", "-z", "--index-info"], { input });
    return git(repo, [...PLAIN_INDEX, "write-tree", "--missing-ok"]);
  });
}
