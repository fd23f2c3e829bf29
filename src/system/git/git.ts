import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { closeSync, fstatSync, openSync, readSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Fault } from "../fault.ts";
import { cannotWrite } from "../storage/files.ts";
import { stopGit } from "./stop.ts";

/** Where git runs, and the environment that points it at its repository. */
export interface Repo {
  top: string;
  env: Readonly<Record<string, string>>;
}

export interface GitOptions {
  input?: string;
  /** Undefined removes a variable. */
  env?: Readonly<Record<string, string | undefined>>;
  timeoutMs?: number;
  signal?: AbortSignal | undefined;
  /**
   * In a process group of its own, git runs to its end and releases its locks even if Belay is killed. When it is
   * cancelled or times out, its hooks get time to clean up.
   */
  detached?: boolean;
  /** For a caller that must know what a cancelled git did and said. Otherwise that is a fault. */
  resultIfCancelled?: boolean;
}

export interface GitResult {
  ok: boolean;
  stdout: Buffer;
  stderr: string;
}

/** How long output may still arrive once git has ended. A job that a hook started may hold the pipes for ever. */
const DRAIN_MS = 200;
const PATHS_ON_STDIN = "--pathspec-from-file=-";
const ENDED = "it was ended, or timed out";

export async function tryGit(repo: Repo, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
  if (options.signal?.aborted) throw new Fault("Cancelled.");
  // Run from inside a git hook, Belay would inherit that commit's temporary index.
  const { GIT_INDEX_FILE: _inherited, ...inherited } = process.env;
  // Files outlast Belay, where pipes would not. Git takes a list of paths that ends early for the whole list, and a
  // hook dies when it writes to a pipe that nobody reads.
  const input = options.detached || args.includes(PATHS_ON_STDIN) ? namelessFile(options.input ?? "", "r") : "pipe";
  const [out, err] = options.detached ? [namelessFile("", "a+"), namelessFile("", "a+")] : (["pipe", "pipe"] as const);
  const detached = !!options.detached && process.platform !== "win32";
  try {
    const env = { ...inherited, ...repo.env, ...options.env };
    const child = spawn("git", args, { cwd: repo.top, env, stdio: [input, out, err], detached, windowsHide: true });
    // Git may exit without reading its input; the exit code tells why.
    child.stdin?.on("error", () => {}).end(options.input);
    const chunks: [Buffer[], Buffer[]] = [[], []];
    child.stdout?.on("data", (chunk: Buffer) => chunks[0].push(chunk));
    child.stderr?.on("data", (chunk: Buffer) => chunks[1].push(chunk));
    const code = await exitOf(child, { ...options, detached });
    if (options.signal?.aborted && !options.resultIfCancelled) throw new Fault("Cancelled.");
    const stdout = out === "pipe" ? Buffer.concat(chunks[0]) : contentOf(out);
    const stderr = err === "pipe" ? Buffer.concat(chunks[1]) : contentOf(err);
    return { ok: code === 0, stdout, stderr: `${stderr}${code === null ? `\n${ENDED}` : ""}`.trim() };
  } finally {
    for (const file of [input, out, err]) if (typeof file === "number") closeSync(file);
  }
}

async function exitOf(child: ChildProcess, { signal, timeoutMs, detached }: GitOptions): Promise<number | null> {
  let stopping: Promise<void> | undefined;
  const stop = (): void => {
    if (detached && child.pid) stopping ??= stopGit(child.pid);
    else child.kill();
  };
  const deadline = setTimeout(stop, timeoutMs ?? 120_000);
  signal?.addEventListener("abort", stop);
  const closed = new Promise((resolve) => child.on("close", resolve));
  const [code] = await once(child, "exit")
    .catch((cause) => {
      throw new Fault("Cannot run git. Install git 2.36 or later and put it on the PATH.", { cause });
    })
    .finally(() => {
      clearTimeout(deadline);
      signal?.removeEventListener("abort", stop);
    });
  // An immediate comes after the pipes have been read once more, however late the timer was.
  const drained = setTimeout(() => setImmediate(() => closePipes(child)), DRAIN_MS);
  await Promise.all([closed, stopping]);
  clearTimeout(drained);
  return code;
}

function closePipes({ stdout, stderr }: ChildProcess): void {
  stdout?.destroy();
  stderr?.destroy();
}

/** An open file that goes away when the last process closes it. */
function namelessFile(content: string, flags: "r" | "a+"): number {
  const path = join(tmpdir(), `belay-git-${randomUUID()}`);
  try {
    writeFileSync(path, content, { flag: "wx", mode: 0o600 });
    return openSync(path, flags);
  } catch (cause) {
    throw cannotWrite(path, cause);
  } finally {
    rmSync(path, { force: true });
  }
}

function contentOf(file: number): Buffer {
  const content = Buffer.alloc(fstatSync(file).size);
  return content.subarray(0, readSync(file, content, { position: 0 }));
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
  return [[...args, PATHS_ON_STDIN, "--pathspec-file-nul"], { input }];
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
