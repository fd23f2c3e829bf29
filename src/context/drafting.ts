/** Has readers draft notes side by side. Each draft is kept as it arrives, so a run that was killed resumes. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Watcher } from "../proof/checks/run.ts";
import { isTestFile } from "../proof/file-kinds.ts";
import type { Readers, Spending } from "../roles/readers.ts";
import { digest } from "../system/digest.ts";
import { Fault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { prompt } from "../system/prompts.ts";
import { readCache, writeCache } from "../system/storage/cache-file.ts";
import { bullets, listOf, shorten } from "../system/text/wording.ts";
import { handLines } from "./authorship.ts";
import { type Draft, DraftSchema, draftSubmission } from "./draft.ts";
import { isCode } from "./propose.ts";
import type { ModuleState } from "./staleness.ts";
import { localFolder } from "./storing.ts";

const MAX_LISTED = 150;
const MAX_OLD_CHARS = 24_000;

export interface Job {
  name: string;
  files: readonly string[];
  content: string;
  uses: readonly string[];
  usedBy: readonly string[];
  /** The note as it stands, with the marks of Belay's lines, and the files whose change makes it due. */
  old?: { text: string; marks: string | undefined; changed: readonly string[] };
}

export interface Drafted {
  drafts: Map<string, Draft>;
  failed: { module: string; reason: string }[];
  resumed: number;
  spent?: Spending;
}

export async function draftNotes(
  project: Project,
  jobs: readonly Job[],
  openReaders: () => Promise<Readers>,
  watcher: Watcher,
): Promise<Drafted> {
  const drafts = new Map<string, Draft>();
  const failed: Drafted["failed"] = [];
  const open = jobs.filter((job) => {
    const kept = readCache(draftPath(project, job), DraftSchema);
    return !(kept && drafts.set(job.name, kept));
  });
  const resumed = drafts.size;
  if (open.length === 0) return { drafts, failed, resumed };

  const readers = await openReaders();
  const show = (latest: string): void =>
    watcher.progress?.(`Module notes, ${drafts.size + failed.length} of ${jobs.length}${latest}`);
  show("");
  const read = async (job: Job): Promise<void> => {
    const task = taskOf(job, Math.min(MAX_OLD_CHARS, readers.window / 2));
    const reading = {
      name: `note ${job.name}`,
      instructions: prompt("context/note"),
      task,
      submission: draftSubmission,
    };
    const result = await readers.read(reading, { signal: watcher.signal });
    if (result.ended === "cancelled") return;
    if (result.ended === "failed") failed.push({ module: job.name, reason: result.reason });
    else {
      writeCache(draftPath(project, job), result.value);
      drafts.set(job.name, result.value);
    }
    show(`: ${job.name} ${result.ended === "failed" ? "failed" : "drafted"}`);
  };
  await Promise.all(open.map(read));
  if (drafts.size + failed.length < jobs.length)
    throw new Fault("Cancelled. The notes are as they were, and the same command goes on from the finished drafts.");
  return { drafts, failed, resumed, spent: readers.spent() };
}

export function dropDrafts(project: Project, jobs: readonly Job[]): void {
  for (const job of jobs) rmSync(draftPath(project, job), { force: true });
}

function draftPath(project: Project, job: Job): string {
  return join(localFolder(project), "drafts", `${digest(job)}.json`);
}

function taskOf({ name, files, uses, usedBy, old }: Job, room: number): string {
  const rank = (path: string): number => (isTestFile(path) ? 1 : isCode(path) ? 0 : 2);
  const listed = files.toSorted((a, b) => rank(a) - rank(b));
  const kept = old ? handLines(old.text, old.marks) : [];
  const quoted = (text: string): string => shorten(text, room).replace(/<(?=\/(?:note|kept)\s*>)/gi, "<\\");
  return [
    prompt("context/task", {
      name,
      files: bullets(listed, MAX_LISTED),
      uses: listOf(uses, 30) || "none found",
      usedBy: listOf(usedBy, 30) || "none found",
    }),
    old && prompt("context/revise", { note: quoted(old.text.trim()), changed: listOf(old.changed, 40) || "not known" }),
    kept.length > 0 && prompt("context/kept", { lines: quoted(kept.join("\n")) }),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function jobOf({ name, files, content }: ModuleState, uses: ReadonlyMap<string, string[]>): Job {
  const usedBy = [...uses].flatMap(([other, used]) => (used.includes(name) ? other : []));
  return { name, files, content, uses: uses.get(name) ?? [], usedBy };
}
