/** Moves work that has ended out of the way, whole. */
import { existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { ARCHIVE_FOLDER, HISTORY_FILE, WORK_FOLDER } from "../../memory/places.ts";
import { assertInside, readMemory } from "../../memory/reading.ts";
import { appendBlock, withMemory } from "../../memory/writing.ts";
import { Fault } from "../../system/fault.ts";
import type { Project } from "../../system/project.ts";
import { listOf, plural, shorten } from "../../system/text/wording.ts";
import { type ListedWork, listWorks } from "./list-works.ts";

export interface Archived {
  id: string;
  title: string;
  state: ListedWork["state"];
  path: string;
}

/** With no ids, every work that is finished or abandoned. If one cannot move, none does. */
export function archiveWorks(project: Project, ids: readonly string[], dryRun: boolean): Promise<Archived[]> {
  return withMemory(project, async () => {
    const works = await listWorks(project);
    const chosen =
      ids.length > 0 ? [...new Set(ids.map((id) => named(works, id)))] : works.filter(({ state }) => state !== "open");
    const history = readMemory(project, HISTORY_FILE) ?? "";
    for (const { id, state } of chosen) {
      if (state === "open") throw new Fault(`${id} is not finished. Finish it, or end it with \`belay abandon\`.`);
      for (const folder of [WORK_FOLDER, ARCHIVE_FOLDER]) assertInside(project, `${folder}/${id}`);
      if (existsSync(join(project.root, ARCHIVE_FOLDER, id))) {
        throw new Fault(
          `${ARCHIVE_FOLDER}/${id} exists already. Join it with ${WORK_FOLDER}/${id} by hand; nothing was moved.`,
        );
      }
    }
    for (const work of dryRun ? [] : chosen) {
      // The line comes first, so that a run that is cut short is completed by the next.
      if (!history.includes(linkTo(work.id))) appendBlock(project, HISTORY_FILE, "History", historyLine(work));
      mkdirSync(join(project.root, ARCHIVE_FOLDER), { recursive: true });
      renameSync(join(project.root, WORK_FOLDER, work.id), join(project.root, ARCHIVE_FOLDER, work.id));
    }
    return chosen.map(({ id, plan, state }) => ({
      id,
      title: plan?.title ?? id,
      state,
      path: `${ARCHIVE_FOLDER}/${id}`,
    }));
  });
}

function named(works: readonly ListedWork[], word: string): ListedWork {
  const id = word.replace(/\/$/, "").split("/").at(-1);
  const work = works.find((one) => one.id === id);
  if (!work) throw new Fault(`There is no work ${word}. These are: ${listOf(works.map(({ id }) => id)) || "none"}.`);
  return work;
}

const linkTo = (id: string): string => `(archive/${encodeURIComponent(id)}/)`;

function historyLine({ id, plan, state, done }: ListedWork): string {
  const oneLine = (text: string): string => shorten(text.replace(/\s+/g, " ").replace(/[[\]<]/g, "\\$&"), 200);
  const slices = plural(plan?.slices.length ?? 0, "slice");
  const outcome =
    state === "finished" ? `finished, ${slices}` : plan ? `abandoned after ${done.length} of ${slices}` : "abandoned";
  const today = new Date().toISOString().slice(0, 10);
  return `- ${today} [${oneLine(plan?.title ?? id)}]${linkTo(id)}: ${outcome}. ${oneLine(plan?.goal ?? "")}`.trim();
}
