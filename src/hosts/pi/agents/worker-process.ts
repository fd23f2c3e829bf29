/** One Pi process in JSON mode, from its prompt to the end of all that it started. */
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { JsonAgentSessionEvent } from "@earendil-works/pi-coding-agent";
import { errorText } from "../../../system/fault.ts";
import { parseJson } from "../../../system/json.ts";
import { PACKAGE_ROOT } from "../../../system/package.ts";
import { groupOf, signalAll } from "../../../system/process/process-tree.ts";

/** Takes Pi's entry and arguments from `BELAY_WORKER_ARGS`. */
export const PI_ENTRY = join(PACKAGE_ROOT, "src", "hosts", "pi", "agents", "worker-start.js");

const GRACE_MS = 3_000;
const DRAIN_MS = 500;
const COMPLAINT_CHARS = 250;
const WINDOWS = process.platform === "win32";

export interface Job {
  args: readonly string[];
  cwd: string;
  /** What tells Belay there which part it plays. */
  env: Record<string, string | undefined>;
  prompt: string;
  signal: AbortSignal;
  spare?: ChildProcess | undefined;
  onEvent(event: JsonAgentSessionEvent): void;
}

function start(args: readonly string[], cwd: string, env: Job["env"]): ChildProcess {
  return spawn(process.execPath, [PI_ENTRY, ...args], {
    cwd,
    env: { ...process.env, BELAY_AUTO: undefined, ...env },
    stdio: ["pipe", "pipe", "pipe", "ipc"],
    detached: true,
    windowsHide: true,
  });
}

/** A process that has loaded these modules and waits for a job. Disconnecting it ends it. */
export function startSpare(modules: readonly string[]): ChildProcess {
  // One that did not start is not connected, and is passed over.
  return start(modules, PACKAGE_ROOT, {}).on("error", () => {});
}

/** Resolves with how the process ended, in words. */
export async function runPi({ args, cwd, env, prompt, signal, spare, onEvent }: Job): Promise<string> {
  if (process.versions.bun) return "a worker needs Pi to run on Node";
  if (signal.aborted) return "it was stopped";
  const told = { ...env, BELAY_WORKER_ARGS: JSON.stringify([...args, "--mode", "json"]) };
  const child = spare?.connected ? spare : start([], cwd, told);
  // Should it have died this instant, how it ended tells why.
  if (child === spare) child.send({ cwd, env: told }, () => {});
  const killAll = (): void => signalAll(child.pid ? [groupOf(child.pid)] : [], "SIGKILL");
  let deadline: NodeJS.Timeout | undefined;
  const stop = (): void => {
    if (child.connected) child.disconnect();
    deadline = setTimeout(killAll, GRACE_MS);
  };
  signal.addEventListener("abort", stop);

  let complaint = "";
  let rest = "";
  // Pi may exit without reading its input; how it ended tells why.
  child.stdin?.on("error", () => {}).end(prompt);
  child.stderr?.setEncoding("utf8").on("data", (text: string) => {
    complaint = (complaint + text).slice(-COMPLAINT_CHARS);
  });
  // Not readline, which also splits at separators that JSON allows inside a string.
  child.stdout?.setEncoding("utf8").on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    for (const event of lines.flatMap(parseEvent)) onEvent(event);
  });
  const drained = Promise.all(
    [child.stdout, child.stderr].map((stream) => new Promise((resolve) => stream?.once("close", resolve))),
  );
  try {
    const [code, killer] = await once(child, "exit");
    if (!WINDOWS) killAll();
    // A daemon that left the group may hold the pipes for ever.
    await Promise.race([drained, sleep(DRAIN_MS, undefined, { ref: false })]);
    return `Pi ended with ${killer ?? `code ${code}`}. ${complaint}`;
  } catch (cause) {
    return `Pi did not start: ${errorText(cause)}`;
  } finally {
    clearTimeout(deadline);
    signal.removeEventListener("abort", stop);
    for (const stream of child.stdio) stream?.destroy();
  }
}

/** An extension's own child can write anything to the same pipe. */
function parseEvent(line: string): JsonAgentSessionEvent[] {
  const event = line.startsWith('{"type"') ? parseJson(line) : undefined;
  return event ? [event as JsonAgentSessionEvent] : [];
}
