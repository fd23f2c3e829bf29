/** The planned works that a checkout holds, or that this machine has open on other branches. */
import { join } from "node:path";
import { WORK_FOLDER } from "../../memory/places.ts";
import type { Plan } from "../../plan/schema.ts";
import type { Project } from "../../system/project.ts";
import { listFolder } from "../../system/storage/files.ts";
import { journalIds, readWork } from "../journal/store.ts";
import { finishedSlices } from "../journal/work.ts";
import { readPlanFile } from "./plan-file.ts";

export interface ListedWork {
  id: string;
  state: "open" | "finished" | "abandoned";
  /** Absent when the file is missing or does not parse. */
  plan: Plan | undefined;
  /** The slices that are finished or, where there is no journal, ticked. */
  done: readonly string[];
  /** Known only for a work that is open on this machine. */
  branch?: string | null;
}

export async function listWorks(project: Project, { closed = true } = {}): Promise<ListedWork[]> {
  const open = journalIds(project, "open").flatMap((id) => readWork(project, id) ?? []);
  const journals = new Map(open.filter(({ prefix }) => prefix === project.prefix).map((work) => [work.id, work]));
  const ended = new Set(closed ? [] : journalIds(project, "closed"));
  const folders = listFolder(join(project.root, WORK_FOLDER)).filter(
    (id) =>
      !ended.has(id) && listFolder(join(project.root, WORK_FOLDER, id)).some((name) => /^(?:PLAN|LOG)\.md$/.test(name)),
  );
  const works: ListedWork[] = [];
  for (const id of new Set([...folders, ...journals.keys()])) {
    const work = journals.get(id);
    const file = await readPlanFile(project, work ?? { id });
    const plan = file?.ok ? file.plan : undefined;
    if (work) {
      if (file || folders.includes(id))
        works.push({ id, state: "open", plan, done: finishedSlices(work), branch: work.branch });
    } else if (!file?.ok) works.push({ id, state: file ? "open" : "abandoned", plan, done: [] });
    else {
      const state = file.abandoned ? "abandoned" : file.ticked.length === file.plan.slices.length ? "finished" : "open";
      works.push({ id, state, plan, done: file.ticked });
    }
  }
  return works;
}
