import { spawn } from "node:child_process";
import { buffer } from "node:stream/consumers";
import { errorCode, Fault } from "./fault.ts";

/** Where git runs, and the environment that points it at its repository. */
export interface Repo {
  top: string;
  env: Readonly<Record<string, string>>;
}

export interface GitOptions {
  input?: string;
  env?: Readonly<Record<string, string>>;
  timeoutMs?: number;
  signal?: AbortSignal | undefined;
  /** In a process group of its own, git runs to its end and releases its locks even if Belay is killed. */
  detached?: boolean;
}

export interface GitResult {
  ok: boolean;
  stdout: Buffer;
  stderr: string;
}

export async function tryGit(repo: Repo, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
  // Run from inside a git hook, Belay would inherit that commit's temporary index.
  const { GIT_INDEX_FILE: _inherited, ...inherited } = process.env;
  const child = spawn("git", args, {
    cwd: repo.top,
    env: { ...inherited, ...repo.env, ...options.env },
    timeout: options.timeoutMs ?? 120_000,
    signal: options.signal,
    detached: options.detached && process.platform !== "win32",
    windowsHide: true,
  });
  // Git may exit without reading its input; the exit code tells why.
  child.stdin.on("error", () => {}).end(options.input);
  const ended = new Promise<number | null>((resolve, reject) => child.on("error", reject).on("close", resolve));
  try {
    const [code, stdout, stderr] = await Promise.all([ended, buffer(child.stdout), buffer(child.stderr)]);
    return { ok: code === 0, stdout, stderr: code === null ? "it was ended, or timed out" : stderr.toString().trim() };
  } catch (cause) {
    if (errorCode(cause) === "ABORT_ERR") throw new Fault("Cancelled.", { cause });
    throw new Fault("Cannot run git. Install git 2.36 or later and put it on the PATH.", { cause });
  }
}

/** Git's output without its final newline. Any failure is a fault. */
export async function git(repo: Repo, args: readonly string[], options: GitOptions = {}): Promise<string> {
  const result = await tryGit(repo, args, options);
  if (!result.ok)
    throw new Fault(`git ${args.find((arg) => /^[a-z-]+$/.test(arg) && arg[0] !== "-")} failed: ${result.stderr}`);
  return result.stdout.toString().replace(/\n$/, "");
}

/** The records of a command that was given `-z`. */
export async function gitList(repo: Repo, args: readonly string[], options: GitOptions = {}): Promise<string[]> {
  return (await git(repo, args, options)).split("\0").filter(Boolean);
}

/** Runs a command on exactly these paths, whatever characters they hold and however many they are. */
export function onPaths(args: readonly string[], paths: readonly string[]): [string[], { input: string }] {
  const input = paths.map((path) => `:(literal)${path}\0`).join("");
  return [[...args, "--pathspec-from-file=-", "--pathspec-file-nul"], { input }];
}

export async function resolveCommit(repo: Repo, revision: string): Promise<string | null> {
  const result = await tryGit(repo, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`]);
  return result.ok ? result.stdout.toString().trim() : null;
}

/** Null stands for the time before the first commit, which precedes everything. */
export async function isAncestor(repo: Repo, ancestor: string | null, commit: string | null): Promise<boolean> {
  if (ancestor === null || ancestor === commit) return true;
  return commit !== null && (await tryGit(repo, ["merge-base", "--is-ancestor", ancestor, commit])).ok;
}
