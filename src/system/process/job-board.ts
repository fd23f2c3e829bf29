/** A person's background commands, numbered within one repository. */

import { rmSync } from "node:fs";
import { join } from "node:path";
import { Fault } from "../fault.ts";
import { WORKER_ENTRY } from "../package.ts";
import type { Project } from "../project.ts";
import { redactorFor } from "../secrets/redact.ts";
import { listFolder, readOptional } from "../storage/files.ts";
import { withLock } from "../storage/lock.ts";
import { type JobStatus, readJob, startJob } from "./jobs.ts";

const MAX_RUNNING = 20;
const MAX_KEPT = 50;
const MAX_COMMAND_CHARS = 10_000;
const MAX_LOG_BYTES = 16 * 1024 * 1024;

export interface Listed {
  id: number;
  folder: string;
  job: JobStatus;
}

const boardOf = (project: Project): string => join(project.local, "jobs");
const idsOn = (project: Project): number[] =>
  listFolder(boardOf(project))
    .map(Number)
    .filter(Number.isInteger)
    .sort((a, b) => a - b);

export function listJobs(project: Project): Listed[] {
  return idsOn(project).flatMap((id) => {
    const folder = join(boardOf(project), String(id));
    const job = readJob(folder);
    return job ? { id, folder, job } : [];
  });
}

/** With no id, the latest. */
export function jobCalled(project: Project, word: string | undefined): Listed {
  const jobs = listJobs(project);
  const found = word === undefined ? jobs.at(-1) : jobs.find(({ id }) => String(id) === word.replace(/^#/, ""));
  if (!found)
    throw new Fault(word === undefined ? "There are no jobs." : `There is no job ${word}. \`belay jobs\` lists them.`);
  return found;
}

export function runJob(project: Project, command: string, cwd: string): Promise<Listed> {
  if (!command.trim() || command.length > MAX_COMMAND_CHARS || command.includes("\0"))
    throw new Fault(
      `Give a command of at most ${MAX_COMMAND_CHARS} characters, as in \`belay jobs run "npm run dev"\`.`,
    );
  return withLock(boardOf(project), async () => {
    const { running = [], ended = [] } = Object.groupBy(listJobs(project), ({ job }) =>
      job.status === "running" ? "running" : "ended",
    );
    if (running.length >= MAX_RUNNING)
      throw new Fault(`${MAX_RUNNING} jobs are running, which is the limit. Stop one first.`);
    const id = (idsOn(project).at(-1) ?? 0) + 1;
    for (const old of ended.slice(0, -MAX_KEPT)) rmSync(old.folder, { recursive: true, force: true });
    const folder = join(boardOf(project), String(id));
    const log = join(folder, "log");
    const { job } = await startJob({
      ...{ folder, log, cwd, kind: "job" },
      fields: { args: (await redactorFor(project))(command), log },
      prepare: (run) => ({
        file: process.execPath,
        args: [WORKER_ENTRY, "system/process/job-runner.ts", folder, run, command],
      }),
    });
    return { id, folder, job };
  });
}

export function tailOf({ folder }: Listed, lines: number): string {
  const text = ["log.1", "log"].map((name) => readOptional(join(folder, name), MAX_LOG_BYTES) ?? "").join("");
  // A progress bar redraws its line, and only the last drawing is wanted.
  const last = text.trimEnd().split("\n").slice(-lines);
  return last.map((line) => line.replace(/\r$/, "").split("\r").at(-1)?.slice(0, 2_000)).join("\n");
}
