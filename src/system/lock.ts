import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { errorCode, Fault } from "./fault.ts";
import { lazily } from "./lazily.ts";

/** A holder renews its lock every second, so one this old belongs to a process that died. */
const STALE_MS = 4_000;

export class LockBusy extends Fault {}

/** Runs a job while no other process runs one for the same folder. Waits a minute at most. Not re-entrant. */
export async function withLock<T>(folder: string, job: () => Promise<T> | T, { wait = true } = {}): Promise<T> {
  mkdirSync(folder, { recursive: true });
  const { default: lockfile } = await lazily(() => import("proper-lockfile"));
  let release: () => Promise<void>;
  let lost = false;
  try {
    release = await lockfile.lock(folder, {
      lockfilePath: join(folder, "lock"),
      stale: STALE_MS,
      update: 1_000,
      retries: { retries: wait ? 600 : 0, minTimeout: 10, maxTimeout: 100 },
      // The default throws from a timer, which would end Pi. A sleeping laptop is enough to cause it.
      onCompromised: () => {
        lost = true;
      },
    });
  } catch (cause) {
    if (errorCode(cause) !== "ELOCKED") throw cause;
    throw new LockBusy(`Another Belay process has held ${join(folder, "lock")} for a minute. Try again.`, { cause });
  }
  try {
    return await job();
  } finally {
    if (!lost) await release();
  }
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0) && !isZombie(pid);
  } catch (cause) {
    return errorCode(cause) === "EPERM";
  }
}

/** A dead process answers signals until its parent reaps it, and in a container with no init nothing ever does. */
function isZombie(pid: number): boolean {
  if (process.platform !== "linux" || pid === process.pid) return false;
  try {
    // The state follows the program's name, which may itself hold a bracket.
    return /\) [ZX] [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch (cause) {
    // With no /proc to ask, it is taken to be alive.
    return errorCode(cause) === "ESRCH";
  }
}

/** When the process began, which tells it from a later one with the same id. Only Linux says. */
export function birthOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    return stat.slice(stat.lastIndexOf(")") + 2).split(" ")[19];
  } catch (cause) {
    if (errorCode(cause)) return undefined;
    throw cause;
  }
}
