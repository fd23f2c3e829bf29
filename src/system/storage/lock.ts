import {
  accessSync,
  constants,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmdirSync,
  rmSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, Fault, ifPossible } from "../fault.ts";
import { lazily } from "../lazily.ts";
import { statFields } from "../process/process-tree.ts";
import { cannotWrite } from "./files.ts";

/** A holder renews its lock every second, so one this old belongs to a process that died, perhaps on another machine. */
const STALE_MS = 4_000;

/** A lock may vanish while it is being looked at. Windows refuses to make one that is still being removed. */
const CONTENDED = ["ELOCKED", "ENOENT", ...(process.platform === "win32" ? ["EPERM", "EBUSY"] : [])];

export class LockBusy extends Fault {}

/** Runs a job while no other process runs one for the same folder. Waits a minute at most. Not re-entrant. */
export async function withLock<T>(folder: string, job: () => Promise<T> | T, { wait = true } = {}): Promise<T> {
  const { default: lockfile } = await lazily(() => import("proper-lockfile"));
  const lockfilePath = join(folder, "lock");
  let release: (() => Promise<void>) | undefined;
  let lost = false;
  // The default throws from a timer, which would end Pi. A sleeping laptop is enough to cause it.
  const onCompromised = (): void => {
    lost = true;
  };
  // The library's own retries would also wait out a failure that lasts, such as a read-only folder.
  for (let tries = 0; !release; tries++) {
    try {
      mkdirSync(folder, { recursive: true });
      release = await lockfile.lock(folder, { lockfilePath, stale: STALE_MS, update: 1_000, onCompromised });
    } catch (cause) {
      const lasting = whyReadOnly(folder) ?? (CONTENDED.includes(errorCode(cause) ?? "") ? undefined : cause);
      if (lasting) throw cannotWrite(folder, lasting);
      if (freeFromDeadHolder(lockfilePath)) continue;
      if (!wait || tries >= 600)
        throw new LockBusy(`Another Belay process has held ${lockfilePath} for a minute. Try again.`, { cause });
      await sleep(Math.min(100, 10 * 2 ** tries));
    }
  }
  try {
    // Without the holder's file, a lock is simply waited for.
    ifPossible(() => writeFileSync(holderFile(lockfilePath), `${nameOfLock(lockfilePath)} ${process.pid}`));
    return await job();
  } finally {
    if (!lost) ifPossible(() => rmSync(holderFile(lockfilePath)));
    if (!lost) await release();
  }
}

const holderFile = (lock: string): string => `${lock}-holder`;

/** Tells this lock from an earlier one in its place, and this machine's process ids from another's. */
function nameOfLock(lock: string): string {
  const { ino, birthtimeNs } = statSync(lock, { bigint: true });
  const namespace = process.platform === "linux" ? readlinkSync("/proc/self/ns/pid") : "";
  return [hostname(), namespace, ino, birthtimeNs].join(":");
}

/** Spares the wait for the lock to go stale. Only one of several waiters can remove the holder's file. */
function freeFromDeadHolder(lock: string): boolean {
  return !!ifPossible(() => {
    const [name, pid] = readFileSync(holderFile(lock), "utf8").split(" ");
    if (!pid || isAlive(Number(pid)) || name !== nameOfLock(lock)) return false;
    unlinkSync(holderFile(lock));
    if (name === nameOfLock(lock)) rmdirSync(lock);
    return true;
  });
}

/** Asks the nearest folder that exists, since making several at once reports a read-only disk as a missing folder. */
function whyReadOnly(folder: string): unknown {
  try {
    return accessSync(folder, constants.W_OK);
  } catch (cause) {
    return errorCode(cause) === "ENOENT" && dirname(folder) !== folder ? whyReadOnly(dirname(folder)) : cause;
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
  return statFields(pid)[19];
}
