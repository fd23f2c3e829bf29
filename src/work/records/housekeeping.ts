/** `/housekeeping`. Archiving needs no judgement, so Belay offers it itself; the model gets what does. */
import { describeNote, standingDecisions } from "../../memory/briefing.ts";
import { type Note, readCatalogue } from "../../memory/catalogue.ts";
import { DECISIONS_FILE, INBOX_FILE } from "../../memory/places.ts";
import type { Project } from "../../system/project.ts";
import { prompt } from "../../system/prompts.ts";
import { bullets, plural } from "../../system/text/wording.ts";
import type { Actor } from "../actor.ts";
import { archiveWorks } from "./archive.ts";

const LISTED = 40;

export async function keepHouse(project: Project, actor: Actor): Promise<{ report: string; task: string | undefined }> {
  const report = await offerArchive(project, actor);
  const { notes } = readCatalogue(project);
  const open = (type: string): Note[] => notes.filter((note) => note.type === type && !note.closed).reverse();
  const part = (heading: string, where: string, list: readonly Note[]): string[] => {
    const rest = list.length > LISTED ? [`(${list.length - LISTED} more in ${where})`] : [];
    return list.length > 0
      ? [`${heading}:`, ...list.slice(0, LISTED).map((note) => describeNote(note, 120)), ...rest]
      : [];
  };
  const lines = [
    ...part("Decisions that stand, newest first", DECISIONS_FILE, standingDecisions(notes)),
    ...part("Open blockers", "the logs", open("BLOCKER")),
    ...part("Open inbox items", INBOX_FILE, open("INBOX")),
  ];
  if (lines.length > 0)
    return { report, task: prompt("session/workflows/housekeeping", { entries: lines.join("\n") }) };
  return {
    report: `${report}\nNo decision, blocker or inbox item is open, so there is nothing to go through.`.trim(),
    task: undefined,
  };
}

async function offerArchive(project: Project, { dialog }: Actor): Promise<string> {
  const ended = await archiveWorks(project, [], true);
  if (ended.length === 0) return "";
  const count = plural(ended.length, "work");
  const answer = await dialog?.choose({
    title: `Move ${count} that ended to .belay/archive/?`,
    body: bullets(ended.map(({ title, state }) => `${title} (${state})`)),
    options: { yes: "Yes, archive", no: "Not now" },
  });
  if (answer !== "yes") return `\`belay archive\` would move ${count} to .belay/archive/.`;
  await archiveWorks(
    project,
    ended.map(({ id }) => id),
    false,
  );
  return `Moved ${count} to .belay/archive/.`;
}
