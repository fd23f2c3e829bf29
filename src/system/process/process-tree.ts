/** Finds the processes that a command has started, and ends them. */
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, ifPossible } from "../fault.ts";
import { listFolder } from "../storage/files.ts";

/** Holds the run's id in the environment of all that a job starts. */
export const JOB_MARK = "BELAY_JOB_RUN";

const POLL_MS = 50;

/** A signal, and how long the processes then have to end. */
export type Step = readonly [signal: NodeJS.Signals, graceMs: number];

/** Sends each signal in turn, and waits after each for as long as the processes last. */
export async function endInSteps(
  steps: readonly Step[],
  send: (signal: NodeJS.Signals) => void,
  lasts: () => boolean,
): Promise<void> {
  for (const [signal, graceMs] of steps) {
    send(signal);
    for (const deadline = Date.now() + graceMs; Date.now() < deadline && lasts(); ) await sleep(POLL_MS);
  }
}

/** Signals processes that may have ended. A negative number names a group. */
export function signalAll(targets: readonly number[], signal: NodeJS.Signals): void {
  for (const target of targets) {
    try {
      process.kill(target, signal);
    } catch (cause) {
      if (errorCode(cause) !== "ESRCH" && errorCode(cause) !== "EPERM") throw cause;
    }
  }
}

/** The target that reaches the whole group of this leader. Windows has no groups. */
export function groupOf(leader: number): number {
  return process.platform === "win32" ? leader : -leader;
}

/** The live processes of a group. */
export function membersOf(leader: number): number[] {
  return allProcesses().flatMap(({ pid, group, dead }) => (group === leader && !dead ? pid : []));
}

/** The groups that descendants made for themselves, as `timeout` and detached servers do, as targets. */
export function strayGroups(leader: number): number[] {
  return treeOf(leader).flatMap(({ pid, group }) => (pid === group && pid !== leader ? -pid : []));
}

export interface Usage {
  bytes: number;
  processes: number;
}

/** Of a process and all that it has started. */
export function usageOf(leader: number): Usage {
  const tree = treeOf(leader);
  return { bytes: tree.reduce((sum, { bytes }) => sum + bytes, 0), processes: tree.length };
}

function treeOf(leader: number): ProcessRow[] {
  const all = allProcesses();
  const [byParent, byGroup] = [Map.groupBy(all, ({ parent }) => parent), Map.groupBy(all, ({ group }) => group)];
  const tree = new Set([leader]);
  for (const member of tree)
    for (const { pid } of [...(byParent.get(member) ?? []), ...(byGroup.get(member) ?? [])]) tree.add(pid);
  return all.filter(({ pid }) => tree.has(pid));
}

/**
 * The processes of a job. It leads a session, which also holds its stray groups. Known on Linux only.
 * Once the leader is gone its number may be another's, so then give the `run` that they must bear.
 */
export function sessionOf(leader: number, run?: string): number[] {
  if (process.platform !== "linux" || !(leader > 1)) return [];
  const bearsRun = (pid: number): boolean =>
    run === undefined || procFile(pid, "environ").split("\0").includes(`${JOB_MARK}=${run}`);
  return allProcesses().flatMap(({ pid, session, dead }) => (session === leader && !dead && bearsRun(pid) ? pid : []));
}

/** What Linux says of a process, from its state on. The name before that may itself hold spaces and brackets. */
export function statFields(pid: number): string[] {
  const stat = procFile(pid, "stat");
  return stat ? stat.slice(stat.lastIndexOf(")") + 2).split(" ") : [];
}

/** Empty when the process has ended, or is somebody else's. */
function procFile(pid: number, name: string): string {
  return ifPossible(() => readFileSync(`/proc/${pid}/${name}`, "latin1")) ?? "";
}

type ProcessRow = Record<"pid" | "parent" | "group" | "session" | "bytes", number> & { dead: boolean };

/** A container may have no `ps`, and no init to reap the dead. */
function allProcesses(): ProcessRow[] {
  const rows =
    process.platform === "linux"
      ? listFolder("/proc").flatMap((name) => (/^\d+$/.test(name) ? [[name, ...statFields(Number(name))]] : []))
      : rowsOfPs();
  return rows.map(([pid, state = "", parent, group, ...rest]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    session: Number(rest[0]),
    // Linux counts pages, and `ps` kilobytes.
    bytes: (process.platform === "linux" ? Number(rest[18]) * 4096 : Number(rest[0]) * 1024) || 0,
    dead: /^[ZX]/.test(state),
  }));
}

function rowsOfPs(): string[][] {
  if (process.platform === "win32") return [];
  const columns = ["pid=", "state=", "ppid=", "pgid=", "rss="].flatMap((column) => ["-o", column]);
  const { stdout } = spawnSync("ps", ["-A", ...columns], { encoding: "utf8", timeout: 5_000 });
  return (stdout ?? "").split("\n").map((row) => row.trim().split(/\s+/));
}
