/** Processes that outlive the one that started them. Each has a folder, with its log and a status of `key=value` lines. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { Fault } from "../fault.ts";
import { readOptional } from "../storage/files.ts";
import { birthOf, isAlive, withLock } from "../storage/lock.ts";
import { writeWhole } from "../storage/whole-writes.ts";
import { endInSteps, groupOf, JOB_MARK, type Step, sessionOf, signalAll } from "./process-tree.ts";

const FORMAT = "1";
const MAX_STATUS_BYTES = 1024 * 1024;
const STEPS: readonly Step[] = [
  ["SIGTERM", 3_000],
  ["SIGKILL", 0],
];

/** The keys are EDC's. `status` is running, success or failed. */
export type JobStatus = Record<string, string | undefined>;

export interface Program {
  file: string;
  args: readonly string[];
  /** Added to this process's environment. */
  env?: Record<string, string | undefined>;
}

export function timestamp(): string {
  return new Date().toISOString().replace(/\.\d+Z$/, "Z");
}

export function parseStatus(text: string): JobStatus {
  const pairs = text.split(/\r\n?|\n/).map((line) => /^\s*(\w+)\s*=(.*)$/s.exec(line));
  return Object.fromEntries(pairs.flatMap((pair) => (pair?.[2]?.trim() ? [[pair[1], pair[2].trim()]] : [])));
}

function readStatus(folder: string): JobStatus | undefined {
  const path = join(folder, "status");
  const status = parseStatus(readOptional(path, MAX_STATUS_BYTES) ?? "");
  if (Number(status.format) > Number(FORMAT)) throw new Fault(`${path} was written by a newer Belay. Update Belay.`);
  return status.status ? status : undefined;
}

function writeStatus(folder: string, status: JobStatus): void {
  const lines = Object.entries({ ...status, format: FORMAT }).flatMap(([key, value]) =>
    value ? `${key}=${value.replace(/\s*[\r\n]\s*/g, " ")}\n` : [],
  );
  writeWhole(join(folder, "status"), lines.join(""), { fsync: false });
}

function lives({ pid, pid_birth }: JobStatus): boolean {
  return Number(pid) > 0 && isAlive(Number(pid)) && birthOf(Number(pid)) === pid_birth;
}

/** A job whose process is gone has failed, whatever its status says. */
export function readJob(folder: string): JobStatus | undefined {
  const seen = readStatus(folder);
  if (seen?.status !== "running" || lives(seen)) return seen;
  // It may have ended well between the two looks.
  const status = readStatus(folder);
  if (status?.status !== "running" || status.run_id !== seen.run_id) return status;
  return { ...status, status: "failed", failure_kind: "died", failure_reason: "Its process ended without a result." };
}

export interface JobOrder {
  folder: string;
  /** A word for the run's id. */
  kind: string;
  cwd: string;
  log: string;
  fields: JobStatus;
  /** Called once the job is certain to start, with the run's id. */
  prepare(id: string): Program;
}

/** Starts the job, unless one is running in that folder; either way the result is the status of the one that runs. */
export function startJob(order: JobOrder): Promise<{ started: boolean; job: JobStatus }> {
  const { folder, kind, cwd, log, fields } = order;
  return withLock(folder, async () => {
    const other = readJob(folder);
    if (other?.status === "running") return { started: false, job: other };
    const started_at = timestamp();
    const run_id = `${started_at.replace(/[-:]/g, "")}-${kind}-${process.pid}`;
    const { file, args, env } = order.prepare(run_id);
    const output = openSync(log, "w", 0o600);
    const child = spawn(file, args, {
      cwd,
      env: { ...process.env, ...env, [JOB_MARK]: run_id },
      stdio: ["ignore", output, output],
      detached: true,
      windowsHide: true,
    });
    await once(child, "spawn").finally(() => closeSync(output));
    child.unref();
    const pid = child.pid ?? 0;
    const job = { status: "running", started_at, run_id, pid: String(pid), pid_birth: birthOf(pid), ...fields };
    writeStatus(folder, job);
    return { started: true, job };
  });
}

/** Changes the status of that run, if it is still the one running. Says whether it was. */
export function updateJob(folder: string, id: string | undefined, fields: JobStatus): Promise<boolean> {
  return withLock(folder, () => {
    const status = readStatus(folder);
    if (status?.status !== "running" || status.run_id !== id) return false;
    writeStatus(folder, { ...status, ...fields });
    return true;
  });
}

/** Ends the job and all that it started, or what one that died has left running. False when there was nothing to end. */
export async function stopJob(folder: string): Promise<boolean> {
  const job = readJob(folder);
  const pid = Number(job?.pid);
  if (job?.failure_kind === "died") {
    const left = (): number[] => sessionOf(pid, job.run_id ?? "");
    if (left().length === 0) return false;
    await endInSteps(
      STEPS,
      (signal) => signalAll(left(), signal),
      () => left().length > 0,
    );
    return true;
  }
  const stopped = { status: "failed", finished_at: timestamp(), failure_kind: "stopped" };
  if (job?.status !== "running") return false;
  if (!(await updateJob(folder, job.run_id, { ...stopped, failure_reason: "It was stopped." }))) return false;
  // A second SIGTERM makes many programs skip their cleaning up, so the group stands in only where no session is known.
  const send = (signal: NodeJS.Signals): void => {
    const members = sessionOf(pid);
    signalAll(members.length === 0 || signal === "SIGKILL" ? [groupOf(pid), ...members] : members, signal);
  };
  await endInSteps(STEPS, send, () => lives(job) || sessionOf(pid).length > 0);
  return true;
}
