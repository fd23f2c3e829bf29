import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { Fault } from "../../system/fault.ts";
import { type GitResult, git, onPaths, type Repo, resolveCommit, tryGit } from "../../system/git/git.ts";
import { type Project, toRepoPath } from "../../system/project.ts";
import { excerpt } from "../checks/excerpt.ts";
import { Cancelled, type Watcher } from "../checks/run.ts";
import { trackedFiles } from "../snapshot/overlooked.ts";
import type { Snapshot } from "../snapshot/snapshot.ts";
import { withIndex } from "../snapshot/trees.ts";
import { HOOK_TIMEOUT_MS, runLocking } from "./git-locks.ts";
import { watchHookStash } from "./hook-stash.ts";
import { type Committer, signingEnvironment } from "./signing.ts";

const WITH_HOOKS = { timeoutMs: HOOK_TIMEOUT_MS, resultIfCancelled: true };

function outputOf({ stdout, stderr }: GitResult): string {
  return excerpt(`${stdout}\n${stderr}`.trim()) || "(no output)";
}

/** In the usual folder, or perhaps wherever git's settings say. */
export async function hasPreCommitHook({ repo, commonDir }: Project): Promise<boolean> {
  if (existsSync(join(commonDir, "hooks", "pre-commit"))) return true;
  return (await tryGit(repo, ["config", "--get-regexp", "^(core\\.hookspath$|hook\\.)"])).ok;
}

/** Lets a formatting hook do its work before the checks, on an index that holds only these paths. Returns its objection. */
export function rehearseHook(
  project: Project,
  snapshot: Snapshot,
  paths: readonly string[],
  { signal }: Watcher,
): Promise<string | undefined> {
  return withStaged(project, snapshot, paths, async (repo) => {
    const assertRestored = await watchHookStash(project, snapshot, paths);
    const args = ["hook", "run", "--ignore-missing", "pre-commit"];
    const result = await tryGit(repo, args, { ...WITH_HOOKS, signal, detached: true });
    if (!result.ok) await assertRestored(outputOf(result));
    if (signal?.aborted) throw new Cancelled();
    return result.ok ? undefined : outputOf(result);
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
  const tracked = new Set(await trackedFiles(project));
  return paths.filter((path) => !tracked.has(toRepoPath(project, path)));
}

export interface CommitOrder {
  snapshot: Snapshot;
  paths: readonly string[];
  untracked: readonly string[];
  /** A file, because the paths arrive on standard input. */
  messageFile: string;
}

export interface CommitRefusal {
  /** `lock`: another git command held the index. `git`: anything else of git's own, such as a signature that failed. */
  by: "hook" | "lock" | "git";
  output: string;
}

/** Commits exactly these paths with hooks on, leaving whatever else is staged. */
export async function commitOnly(
  project: Project,
  order: CommitOrder,
  committer: Committer,
): Promise<CommitRefusal | undefined> {
  const assertRestored = await watchHookStash(project, order.snapshot, order.paths);
  const result = await runCommit(project, order, committer);
  if (result.ok) return undefined;
  const output = outputOf(result);
  if (result.hookFailed) await assertRestored(output);
  return { by: result.hookFailed ? "hook" : result.stderr.includes("index.lock") ? "lock" : "git", output };
}

async function runCommit(project: Project, order: CommitOrder, committer: Committer): ReturnType<typeof runLocking> {
  const inRepo = (paths: readonly string[]): string[] => paths.map((path) => toRepoPath(project, path));
  const commit = ["commit", "--quiet", "--allow-empty", "--cleanup=whitespace", `--file=${order.messageFile}`];
  const withHooks = { ...WITH_HOOKS, signal: committer.signal, env: signingEnvironment(committer) };
  // `--only` takes what is on disk, so it cannot remove a file that is now a folder or is merely no longer tracked.
  if (order.paths.some((path) => order.snapshot.dirty.get(path)?.kind === "gone" && isThere(project, path))) {
    return withStaged(project, order.snapshot, order.paths, (repo) =>
      runLocking({ ...project, repo }, commit, withHooks),
    );
  }
  const fresh = order.untracked.filter((path) => isThere(project, path));
  if (fresh.length > 0) {
    const add = ["add", "--intent-to-add", "--force", "--sparse"];
    const added = await runLocking(project, ...onPaths(add, inRepo(fresh)));
    if (!added.ok) return added;
  }
  const [args, options] = onPaths([...commit, "--only"], inRepo(order.paths));
  return runLocking(project, args, { ...options, ...withHooks });
}

function isThere(project: Project, path: string): boolean {
  return lstatSync(join(project.root, path), { throwIfNoEntry: false }) !== undefined;
}

/** Makes the index agree with HEAD for these paths only. The working tree is not touched. */
export async function unstage(project: Project, paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  const repoPaths = paths.map((path) => toRepoPath(project, path));
  await change(project, ...onPaths(["reset", "--quiet"], repoPaths));
}

async function change(...command: Parameters<typeof runLocking>): Promise<void> {
  const { ok, stderr } = await runLocking(...command);
  if (!ok) throw new Fault(`git ${command[1][0]} failed: ${stderr}`);
}

/** Moves the branch from its tip back to the parent. The files keep the commit's content. */
export async function takeBack(project: Project, commit: string, paths: readonly string[]): Promise<string | null> {
  const parent = await resolveCommit(project.repo, `${commit}^`);
  const move = parent ? ["HEAD", parent, commit] : ["-d", "HEAD", commit];
  await change(project, ["update-ref", "-m", "reset: taken back by Belay", ...move]);
  await unstage(project, paths);
  return parent;
}
