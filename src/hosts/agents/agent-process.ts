/** Runs an agent's program in an empty folder of its own, where no project's hooks, servers or settings are found. */
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { signalAll, strayGroups } from "../../system/process/process-tree.ts";
import type { Launch } from "./driver.ts";

const GRACE_MS = 2_000;

export interface Exit {
  stdout: string;
  stderr: string;
  /** How it ended, unless that was with code 0. */
  failure: string | undefined;
  isMissing: boolean;
}

/** The signal ends it, and all that it started. */
export async function runAgent(program: string, launch: Launch, signal: AbortSignal): Promise<Exit> {
  const cwd = realpathSync.native(mkdtempSync(join(tmpdir(), "belay-reader-")));
  const direct = [process.env.no_proxy ?? process.env.NO_PROXY, "127.0.0.1"].filter(Boolean).join(",");
  try {
    for (const [path, text] of Object.entries(launch.files ?? {})) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), text);
    }
    const child = execa(program, launch.args, {
      cwd,
      input: launch.stdin,
      env: { ...launch.env, BELAY_READER: "1", PWD: cwd, NO_PROXY: direct, no_proxy: direct },
      reject: false,
      killDescendants: true,
      forceKillAfterDelay: GRACE_MS,
    });
    const stop = (): void => {
      const strays = child.pid ? strayGroups(child.pid) : [];
      child.kill("SIGINT");
      signalAll(strays, "SIGKILL");
      setTimeout(() => child.kill("SIGKILL"), GRACE_MS).unref();
    };
    if (signal.aborted) stop();
    else signal.addEventListener("abort", stop);
    const { stdout = "", stderr = "", failed, code, exitCode, signal: killedBy, originalMessage } = await child;
    signal.removeEventListener("abort", stop);
    child.kill("SIGKILL");
    const how = exitCode ? `exit code ${exitCode}` : (killedBy ?? originalMessage);
    return { stdout, stderr, failure: failed ? how : undefined, isMissing: code === "ENOENT" };
  } finally {
    rmSync(cwd, { recursive: true, force: true, maxRetries: 3 });
  }
}
