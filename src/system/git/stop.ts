/** Stops a git that leads a process group of its own, and gives its hooks time to put back what they set aside. */
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode } from "../fault.ts";

/** pre-commit and lint-staged restore their stash on SIGINT, and die with it on anything harder. */
const STEPS = [
  ["SIGINT", 20_000],
  ["SIGTERM", 2_000],
  ["SIGKILL", 0],
] as const;

export async function stopGit(pid: number): Promise<void> {
  // Git would end at once, and delete the index that its hook is still using. It gets its signal when it goes on.
  const resume = (): void => signal(pid, "SIGCONT");
  process.once("exit", resume);
  signal(pid, "SIGSTOP");
  try {
    for (const [name, graceMs] of STEPS) {
      const hooksRun = (): boolean => membersOf(pid).some((member) => member !== pid);
      signal(-pid, name);
      for (const deadline = Date.now() + graceMs; hooksRun() && Date.now() < deadline; ) await sleep(50);
      if (!hooksRun()) return;
    }
  } finally {
    process.off("exit", resume);
    resume();
  }
}

/** Sends a signal to a process, or to a group, that may have ended. */
export function signal(target: number, name: NodeJS.Signals): void {
  try {
    process.kill(target, name);
  } catch (cause) {
    if (errorCode(cause) !== "ESRCH" && errorCode(cause) !== "EPERM") throw cause;
  }
}

/** The live processes of a group. A container may have no `ps`, and no init to reap the dead. */
function membersOf(group: number): number[] {
  const rows =
    process.platform === "linux"
      ? readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) ? rowOf(name) : []))
      : (spawnSync("ps", ["-A", "-o", "pid=,state=,ppid=,pgid="], { encoding: "utf8" }).stdout ?? "").split("\n");
  return rows.flatMap((row) => {
    const [pid, state = "", , pgid] = row.trim().split(/\s+/);
    return Number(pgid) === group && !/^[ZX]/.test(state) ? Number(pid) : [];
  });
}

function rowOf(pid: string): string {
  try {
    return readFileSync(`/proc/${pid}/stat`, "utf8").replace(/\(.*\)/s, "");
  } catch (cause) {
    if (errorCode(cause)) return "";
    throw cause;
  }
}
