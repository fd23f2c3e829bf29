/** Runs the commands that lock the user's index or branch, and clears up after one that was killed. */
import { mkdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { digest } from "../../system/digest.ts";
import { type GitOptions, type GitResult, tryGit } from "../../system/git/git.ts";
import { signalAll } from "../../system/process/process-tree.ts";
import type { Project } from "../../system/project.ts";
import { readOptional } from "../../system/storage/files.ts";
import { isAlive } from "../../system/storage/lock.ts";

export const HOOK_TIMEOUT_MS = 20 * 60_000;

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
export async function runLocking(
  project: Project,
  args: readonly string[],
  options: GitOptions = {},
): Promise<GitResult & { hookFailed: boolean }> {
  const trace = tracePath(project);
  mkdirSync(dirname(trace), { recursive: true });
  clearAfterGit(project);
  const env = { ...options.env, GIT_TRACE2_EVENT: trace, GIT_TRACE2_PARENT_SID: "" };
  try {
    const result = await tryGit(project.repo, args, { ...options, env, detached: true });
    return { ...result, hookFailed: !result.ok && endsInFailedHook(readOptional(trace, MAX_TRACE_BYTES) ?? "") };
  } finally {
    clearAfterGit(project);
  }
}

/** Git's words depend on the language, but its trace says which program it last started, and how that ended. */
function endsInFailedHook(trace: string): boolean {
  const own = trace.split("\n").filter((line) => /^\{"event":"child_(?:start|exit)","sid":"[^"/]+"/.test(line));
  const hook = own.findLastIndex((line) => line.includes('"child_class":"hook"'));
  const id = /"child_id":\d+,/.exec(own[hook] ?? "")?.[0];
  return id !== undefined && !own.slice(hook).some((line) => line.includes(id) && line.includes('"code":0,'));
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
    if (isAlive(pid) && Date.now() - lastSign < HOOK_TIMEOUT_MS) {
      // A Belay that was killed while it was stopping git left it paused.
      if (process.platform !== "win32") signalAll([pid], "SIGCONT");
      return false;
    }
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
