/** The processes of a job. It leads a session, which also holds those that made a group of their own, as `timeout` does. */
import { readFileSync } from "node:fs";
import { errorCode } from "../fault.ts";
import { listFolder } from "../storage/files.ts";

/** Holds the run's id in the environment of all that a job starts. */
export const JOB_MARK = "BELAY_JOB_RUN";

function procFile(pid: string, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "latin1");
  } catch {
    // It has ended, or is somebody else's.
    return "";
  }
}

/** Known on Linux only. Once the leader is gone its number may be another's, so then give the `run` that they must bear. */
export function sessionOf(leader: number, run?: string): number[] {
  if (process.platform !== "linux" || !(leader > 1)) return [];
  const belongs = (pid: string): boolean => {
    const stat = procFile(pid, "stat");
    const [state, , , session] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    if (state === "Z" || Number(session) !== leader) return false;
    return run === undefined || procFile(pid, "environ").split("\0").includes(`${JOB_MARK}=${run}`);
  };
  return listFolder("/proc")
    .filter((name) => /^\d+$/.test(name) && belongs(name))
    .map(Number);
}

export function signalAll(pids: readonly number[], name: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, name);
    } catch (cause) {
      if (errorCode(cause) !== "ESRCH" && errorCode(cause) !== "EPERM") throw cause;
    }
  }
}
