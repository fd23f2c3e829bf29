import { type ChildProcessWithoutNullStreams, spawn, spawnSync } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { errorCode } from "../../src/system/fault.ts";

export interface Place {
  cwd: string;
  env: Record<string, string | undefined>;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

/** A command that can be talked to, and may have no process of its own. */
export interface Piped {
  child: { stdin: Writable; stdout: Readable };
  done: Promise<Exit>;
}

export interface Running<Result = Exit> {
  /** Leads its own process group, so `process.kill(-child.pid)` reaches what it started. */
  child: ChildProcessWithoutNullStreams;
  done: Promise<Result>;
}

export function startProcess(program: string, args: readonly string[], place: Place): Running {
  const child = spawn(program, args, { ...place, detached: process.platform !== "win32" });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (text: string) => {
      output[stream] += text;
    });
  }
  const done = new Promise<Exit>((resolve, reject) => {
    child.on("error", reject).on("close", (code, signal) => resolve({ code, signal, ...output }));
    child.stdin.on("error", (cause) => errorCode(cause) === "EPIPE" || reject(cause));
  });
  return { child, done };
}

export function killGroup({ pid, exitCode, signalCode }: ChildProcessWithoutNullStreams): void {
  if (pid === undefined || exitCode !== null || signalCode !== null) return;
  if (process.platform === "win32") {
    spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
    return;
  }
  try {
    process.kill(-pid, "SIGKILL");
  } catch (cause) {
    // macOS answers EPERM for a group whose members have all ended but are not yet reaped.
    if (errorCode(cause) !== "ESRCH" && errorCode(cause) !== "EPERM") throw cause;
  }
}
