import { randomUUID } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { digest } from "../system/digest.ts";
import { readOptional } from "../system/files.ts";
import {
  type GitOptions,
  type GitResult,
  git,
  gitList,
  onPaths,
  type Repo,
  resolveCommit,
  tryGit,
} from "../system/git.ts";
import { isAlive } from "../system/lock.ts";
import { type Project, toRepoPath } from "../system/project.ts";
import { excerpt } from "./excerpt.ts";
import type { Watcher } from "./run-checks.ts";
import type { Snapshot } from "./snapshot.ts";
import { withIndex } from "./trees.ts";

export const HOOK_TIMEOUT_MS = 20 * 60_000;

function complaint(result: GitResult): string | undefined {
  return result.ok ? undefined : excerpt(`${result.stdout}\n${result.stderr}`.trim()) || "(no output)";
}

/** Lets a formatting hook do its work before the checks, on an index that holds only these paths. Returns its objection. */
export function rehearseHook(
  project: Project,
  snapshot: Snapshot,
  paths: readonly string[],
  { signal }: Watcher,
): Promise<string | undefined> {
  return withStaged(project, snapshot, paths, async (repo) => {
    const args = ["hook", "run", "--ignore-missing", "pre-commit"];
    return complaint(await tryGit(repo, args, { signal, timeoutMs: HOOK_TIMEOUT_MS }));
  });
}

/** Runs a job on a temporary index that holds HEAD and these paths. */
function withStaged<T>(
  project: Project,
  { head, dirty }: Snapshot,
  paths: readonly string[],
  job: (repo: Repo) => Promise<T>,
): Promise<T> {
  return withIndex(project, project.repo, head, async (repo) => {
    const { gone = [], kept = [] } = Object.groupBy(paths, (path) =>
      dirty.get(path)?.kind === "gone" ? "gone" : "kept",
    );
    for (const [flag, list] of [
      ["--force-remove", gone],
      ["--remove", kept],
    ] as const) {
      const input = list.map((path) => `${toRepoPath(project, path)}\0`).join("");
      if (input) await git(repo, ["update-index", "--add", flag, "--replace", "-z", "--stdin"], { input });
    }
    return job(repo);
  });
}

/** Of these paths, the ones that the user's index does not know. */
export async function untrackedAmong(project: Project, paths: readonly string[]): Promise<string[]> {
  const tracked = new Set(await gitList(project.repo, ["ls-files", "-z"]));
  return paths.filter((path) => !tracked.has(toRepoPath(project, path)));
}

export interface CommitOrder {
  snapshot: Snapshot;
  paths: readonly string[];
  untracked: readonly string[];
  /** A file, because the paths arrive on standard input. */
  messageFile: string;
}

/** Commits exactly these paths with hooks on, leaving whatever else is staged. Returns git's objection. */
export async function commitOnly(project: Project, order: CommitOrder): Promise<string | undefined> {
  const inRepo = (paths: readonly string[]): string[] => paths.map((path) => toRepoPath(project, path));
  const commit = ["commit", "--quiet", "--allow-empty", "--cleanup=whitespace", `--file=${order.messageFile}`];
  // `--only` takes what is on disk, so it cannot remove a file that is now a folder or is merely no longer tracked.
  if (order.paths.some((path) => order.snapshot.dirty.get(path)?.kind === "gone" && isThere(project, path))) {
    return withStaged(project, order.snapshot, order.paths, async (repo) =>
      complaint(await writing({ ...project, repo }, tryGit, commit, { timeoutMs: HOOK_TIMEOUT_MS })),
    );
  }
  const fresh = order.untracked.filter((path) => isThere(project, path));
  if (fresh.length > 0) {
    const [args, options] = onPaths(["add", "--intent-to-add", "--force"], inRepo(fresh));
    const objection = complaint(await writing(project, tryGit, args, options));
    if (objection) return objection;
  }
  const [args, options] = onPaths([...commit, "--only"], inRepo(order.paths));
  return complaint(await writing(project, tryGit, args, { ...options, timeoutMs: HOOK_TIMEOUT_MS }));
}

function isThere(project: Project, path: string): boolean {
  return lstatSync(join(project.root, path), { throwIfNoEntry: false }) !== undefined;
}

/** Makes the index agree with HEAD for these paths only. The working tree is not touched. */
export async function unstage(project: Project, paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  const repoPaths = paths.map((path) => toRepoPath(project, path));
  const [args, { input }] = onPaths(["reset", "--quiet"], repoPaths);
  // In a file, because a git that Belay died too soon to feed would read no paths, and reset the whole index.
  const list = join(project.local, "tmp", `paths-${randomUUID()}`);
  mkdirSync(dirname(list), { recursive: true });
  writeFileSync(list, input);
  try {
    await writing(project, git, [...args, `--pathspec-from-file=${list}`]);
  } finally {
    rmSync(list, { force: true });
  }
}

/** Moves the branch from its tip back to the parent. The files keep the commit's content. */
export async function takeBack(project: Project, commit: string, paths: readonly string[]): Promise<string | null> {
  const parent = await resolveCommit(project.repo, `${commit}^`);
  const move = parent ? ["HEAD", parent, commit] : ["-d", "HEAD", commit];
  await writing(project, git, ["update-ref", "-m", "reset: taken back by Belay", ...move]);
  await unstage(project, paths);
  return parent;
}

const MAX_TRACE_BYTES = 256 * 1024 * 1024;
/** Git takes a lock within this long of a line in its trace. */
const TRACE_GAP_MS = 2_000;

function tracePath(project: Project): string {
  return join(project.local, "tmp", `trace-${digest(project.worktree)}`);
}

/**
 * Runs a command that locks the user's index or branch. It outlives Belay, and its trace tells a later process
 * whether it still runs, has ended or was killed: git's locks do not name their owner.
 */
async function writing<T>(
  project: Project,
  run: (repo: Repo, args: readonly string[], options: GitOptions) => Promise<T>,
  args: readonly string[],
  options: GitOptions = {},
): Promise<T> {
  const trace = tracePath(project);
  mkdirSync(dirname(trace), { recursive: true });
  clearAfterGit(project);
  const env = { GIT_TRACE2_EVENT: trace, GIT_TRACE2_PARENT_SID: "" };
  try {
    return await run(project.repo, args, { ...options, env, detached: true });
  } finally {
    clearAfterGit(project);
  }
}

/** Removes the locks of a git that Belay started and that was killed. Returns false while that git still runs. */
export function clearAfterGit(project: Project): boolean {
  const path = tracePath(project);
  const lastSign = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
  if (lastSign === undefined) return true;
  const trace = readOptional(path, MAX_TRACE_BYTES) ?? "";
  // A session id ends in the process id. Those of the commands that hooks run hold a slash.
  const [, session, hex] = /"sid":"([^"/]+-P([0-9a-f]{8}))"/.exec(trace) ?? [];
  if (hex && !trace.includes(`"event":"atexit","sid":"${session}"`)) {
    const pid = Number.parseInt(hex, 16);
    // The age guards against a reused process id.
    if (isAlive(pid) && Date.now() - lastSign < HOOK_TIMEOUT_MS) return false;
    for (const lock of locksOf(project, pid)) {
      // A later lock belongs to some other command, which may be running now.
      const taken = statSync(lock, { throwIfNoEntry: false })?.mtimeMs;
      if (taken !== undefined && taken <= lastSign + TRACE_GAP_MS) rmSync(lock, { force: true });
    }
  }
  rmSync(path, { force: true });
  return true;
}

function locksOf({ gitDir, commonDir }: Project, pid: number): string[] {
  const branch = /^ref: (refs\/.+)/.exec(readOptional(join(gitDir, "HEAD"), 4096) ?? "")?.[1];
  const locked = ["index", `next-index-${pid}`, "HEAD"].map((name) => join(gitDir, name));
  return [...locked, ...(branch ? [join(commonDir, branch)] : [])].map((file) => `${file}.lock`);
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
