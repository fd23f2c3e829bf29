import { setTimeout as delay } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { Fault } from "../fault.ts";
import { lazily } from "../lazily.ts";
import { type Redact, redact } from "../secrets/redact.ts";
import { findBash } from "./bash.ts";
import { endInSteps, type Step, signalAll, strayGroups, type Usage, usageOf } from "./process-tree.ts";
import { CommandLog } from "./run-command-log.ts";

export interface CommandRun {
  status: "passed" | "failed" | "timed-out" | "not-found" | "cancelled";
  exitCode: number | undefined;
  ms: number;
  /** The first 64 KB and the last 192 KB, with a marker between. */
  output: string;
  /** Measured only where there are `limits`. */
  peak: Usage;
}

export interface CommandOptions {
  cwd: string;
  /** Added to this process's environment. */
  env?: Record<string, string>;
  timeoutMs: number;
  /** Past these it is ended, as at its deadline. */
  limits?: Usage | undefined;
  logPath: string;
  /** For the log, the output and the progress. By default only what its shape gives away is withheld. */
  redact?: Redact;
  signal?: AbortSignal;
  /** The latest line of output without colours, a few times a second at most. */
  onLine?(latest: string): void;
}

const DRAIN_MS = 200;
const GRACE_MS = 1_000;
const STEPS: readonly Step[] = [
  ["SIGTERM", GRACE_MS],
  ["SIGKILL", DRAIN_MS],
];
const PROGRESS_MS = 200;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const WINDOWS = process.platform === "win32";

// Line 1: descriptor 3 closes when this process dies, even by SIGKILL, and the watcher then ends the group.
// Line 2: Node's pipes are sockets, on which `> /dev/stderr` fails under Linux, so `cat` supplies a real pipe.
const SUPERVISOR = `(trap '' TERM; read -r -u 3; kill -TERM 0; sleep 1; kill -KILL 0) >/dev/null 2>&1 &
exec 3<&-; exec > >(trap '' TERM; exec cat 2>/dev/null) 2>&1
"$BASH" -o pipefail -c -- "$1" bash
exit $?`;

/** Runs a shell command to its end or its deadline, and leaves none of its processes behind. */
export async function runCommand(command: string, options: CommandOptions): Promise<CommandRun> {
  // Loaded here because it takes 100 ms, which most of Belay's commands need not pay.
  const { execa } = await lazily(() => import("execa"));
  const bash = findBash();
  if (command.includes("\0")) throw new Fault("A command cannot contain a NUL character.");
  const peak = { bytes: 0, processes: 0 };
  const log = new CommandLog(options.logPath, options.redact ?? redact);
  if (options.signal?.aborted) return { status: "cancelled", exitCode: undefined, ms: 0, output: log.close(), peak };

  const started = performance.now();
  const args = WINDOWS ? ["-o", "pipefail", "-c", `exec 2>&1; ${command}`] : ["-c", SUPERVISOR, "bash", command];
  const child = execa(bash, args, {
    cwd: options.cwd,
    env: options.env ?? {},
    stdio: ["ignore", "pipe", "pipe", "pipe"],
    buffer: false,
    reject: false,
    killDescendants: true,
    forceKillAfterDelay: false,
  });
  if (child.pid === undefined) {
    log.close();
    const cause = await child;
    throw new Fault(`Cannot run \`${command}\` in ${options.cwd}: ${cause.originalMessage}`, { cause });
  }
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk: Buffer) => {
      log.add(chunk);
      release(chunk);
    });
  }
  const drained = new Promise((resolve) => child.stdout.once("close", resolve));
  const stopProgress = reportProgress(log, options.onLine);

  const ending = await firstEnding(child.nodeChildProcess, child.pid, options, peak);
  const ms = Math.round(performance.now() - started);
  const stopped = typeof ending === "string";
  const strays = stopped ? strayGroups(child.pid) : [];
  if (!stopped) await atMost(DRAIN_MS, drained);
  const send = (signal: NodeJS.Signals): void => {
    child.kill(signal);
    signalAll(strays, signal);
  };
  await endInSteps(STEPS, send, () => !child.stdout.closed);
  // A daemon that left the tree may hold these for ever.
  for (const stream of child.stdio) stream?.destroy();
  await atMost(GRACE_MS, child);
  stopProgress();

  const output = log.close();
  if (stopped) return { status: ending, exitCode: undefined, ms, output, peak };
  return {
    status: ending === 0 ? "passed" : ending === 127 ? "not-found" : "failed",
    exitCode: ending,
    ms,
    output,
    peak,
  };
}

/** Frees a chunk now. Left to the garbage collector, those of a noisy command pile up to 70 MB. */
function release({ buffer, length }: Buffer): void {
  // Each read from a pipe has memory of its own. Node pools only buffers of less than half the pool.
  if (buffer instanceof ArrayBuffer && length > buffer.byteLength / 2) buffer.transfer(0);
}

/** The exit code (none after a signal), or the reason to stop waiting for one. */
type Ending = number | undefined | "timed-out" | "cancelled";

function firstEnding(
  child: NodeJS.EventEmitter,
  pid: number,
  { timeoutMs, limits, signal }: CommandOptions,
  peak: Usage,
): Promise<Ending> {
  return new Promise((resolve) => {
    const end = (ending: Ending): void => {
      clearTimeout(deadline);
      clearInterval(meter);
      signal?.removeEventListener("abort", cancel);
      resolve(ending);
    };
    const cancel = (): void => end("cancelled");
    const deadline = setTimeout(end, Math.min(timeoutMs, LONGEST_TIMER_MS), "timed-out");
    const measure = ({ bytes, processes }: Usage): void => {
      const now = usageOf(pid);
      Object.assign(peak, {
        bytes: Math.max(peak.bytes, now.bytes),
        processes: Math.max(peak.processes, now.processes),
      });
      if (now.bytes > bytes || now.processes > processes) end("timed-out");
    };
    const meter = limits && setInterval(measure, PROGRESS_MS, limits);
    signal?.addEventListener("abort", cancel);
    child.once("exit", (code: number | null) => end(code ?? undefined));
  });
}

async function atMost(ms: number, event: PromiseLike<unknown>): Promise<void> {
  const timer = new AbortController();
  await Promise.race([event, delay(ms, undefined, { signal: timer.signal })]);
  timer.abort();
}

function reportProgress(log: CommandLog, onLine: CommandOptions["onLine"]): () => void {
  let shown: string | undefined;
  const report = (): void => {
    const lines = stripVTControlCharacters(log.latest()).split(/[\r\n]/);
    const latest = lines.findLast((line) => line.trim() !== "");
    if (latest !== undefined && latest !== shown)
      onLine?.(
        latest
          .replace(/\p{Cc}/gu, " ")
          .trim()
          .slice(0, 200),
      );
    shown = latest;
  };
  const timer = setInterval(report, PROGRESS_MS);
  return () => {
    clearInterval(timer);
    report();
  };
}
