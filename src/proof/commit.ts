import { existsSync, lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { listFolder } from "../system/files.ts";
import { type GitResult, git, gitList, onPaths, resolveCommit, tryGit } from "../system/git.ts";
import { isAlive } from "../system/lock.ts";
import { type Project, toRepoPath } from "../system/project.ts";
import { excerpt } from "./excerpt.ts";
import type { Watcher } from "./run-checks.ts";
import { withIndex } from "./trees.ts";

export const HOOK_TIMEOUT_MS = 20 * 60_000;

function complaint(result: GitResult): string | undefined {
  return result.ok ? undefined : excerpt(`${result.stdout}\n${result.stderr}`.trim()) || "(no output)";
}

/** Lets a formatting hook do its work before the checks, on an index that holds only these paths. Returns its objection. */
export function rehearseHook(
  project: Project,
  head: string | null,
  paths: readonly string[],
  { signal }: Watcher,
): Promise<string | undefined> {
  return withIndex(project, project.repo, head, async (repo) => {
    const input = paths.map((path) => `${toRepoPath(project, path)}\0`).join("");
    await git(repo, ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { input });
    const args = ["hook", "run", "--ignore-missing", "pre-commit"];
    return complaint(await tryGit(repo, args, { signal, timeoutMs: HOOK_TIMEOUT_MS }));
  });
}

/** Of these paths, the ones that the user's index does not know. */
export async function untrackedAmong(project: Project, paths: readonly string[]): Promise<string[]> {
  const tracked = new Set(await gitList(project.repo, ["ls-files", "-z"]));
  return paths.filter((path) => !tracked.has(toRepoPath(project, path)));
}

export interface CommitOrder {
  paths: readonly string[];
  untracked: readonly string[];
  /** A file, because the paths arrive on standard input. */
  messageFile: string;
}

/** Commits exactly these paths with hooks on, leaving whatever else is staged. Returns git's objection. */
export async function commitOnly(project: Project, order: CommitOrder): Promise<string | undefined> {
  const inRepo = (paths: readonly string[]): string[] => paths.map((path) => toRepoPath(project, path));
  const fresh = order.untracked.filter((path) => isThere(project, path));
  if (fresh.length > 0) {
    const [args, options] = onPaths(["add", "--intent-to-add", "--force"], inRepo(fresh));
    const objection = complaint(await tryGit(project.repo, args, { ...options, detached: true }));
    if (objection) return objection;
  }
  const flags = ["commit", "--quiet", "--only", "--allow-empty", "--cleanup=whitespace", `--file=${order.messageFile}`];
  const [args, options] = onPaths(flags, inRepo(order.paths));
  return complaint(await tryGit(project.repo, args, { ...options, detached: true, timeoutMs: HOOK_TIMEOUT_MS }));
}

function isThere(project: Project, path: string): boolean {
  return lstatSync(join(project.root, path), { throwIfNoEntry: false }) !== undefined;
}

/** Makes the index agree with HEAD for these paths only. The working tree is not touched. */
export async function unstage(project: Project, paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  const repoPaths = paths.map((path) => toRepoPath(project, path));
  const [args, options] = onPaths(["reset", "--quiet"], repoPaths);
  await git(project.repo, args, { ...options, detached: true });
}

/** Moves the branch from its tip back to the parent. The files keep the commit's content. */
export async function takeBack(project: Project, commit: string, paths: readonly string[]): Promise<string | null> {
  const parent = await resolveCommit(project.repo, `${commit}^`);
  const move = parent ? ["HEAD", parent, commit] : ["-d", "HEAD", commit];
  await git(project.repo, ["update-ref", "-m", "reset: taken back by Belay", ...move], { detached: true });
  await unstage(project, paths);
  return parent;
}

/**
 * True while a `git commit --only` is running. One that was killed leaves `next-index-<pid>.lock` beside
 * `index.lock`; its pid shows that both are stale, and they are removed.
 */
export function commitIsRunning(project: Project): boolean {
  for (const name of listFolder(project.gitDir)) {
    const pid = /^next-index-(\d+)\.lock$/.exec(name)?.[1];
    if (!pid) continue;
    if (isAlive(Number(pid))) return true;
    for (const lock of ["index.lock", name]) rmSync(join(project.gitDir, lock), { force: true });
  }
  return false;
}

const OPERATIONS = [
  ["rebase-merge", "rebase"],
  ["rebase-apply", "rebase"],
  ["MERGE_HEAD", "merge"],
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["REVERT_HEAD", "revert"],
] as const;

/** The git command that is waiting to be concluded, if any. */
export function pendingOperation(project: Project): string | undefined {
  return OPERATIONS.find(([file]) => existsSync(join(project.gitDir, file)))?.[1];
}
