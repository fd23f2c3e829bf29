/** What a conversation is told of the project's past: a briefing at its start, and later the decisions that a new task meets. */

import { composeBriefing, describeNote, nameOf, type Remembered, standingDecisions } from "../../memory/briefing.ts";
import { asEdited, readCatalogue } from "../../memory/catalogue.ts";
import { PROJECT_FILE, REFERENCE_FILES } from "../../memory/places.ts";
import { saidLines } from "../../memory/prose.ts";
import { purposeOf } from "../../memory/purpose.ts";
import { readSources } from "../../memory/reading.ts";
import { bearingOn } from "../../memory/relevance.ts";
import { settingsIfOn } from "../../proof/trust.ts";
import { digest } from "../../system/digest.ts";
import { Fault } from "../../system/fault.ts";
import { lazily } from "../../system/lazily.ts";
import type { Project } from "../../system/project.ts";
import { prompt } from "../../system/prompts.ts";
import { plural, printable, tokensOf } from "../../system/text/wording.ts";
import { IMPORTED, mayHaveWork, planPath } from "../journal/places.ts";
import type { ListedWork } from "./list-works.ts";

/** What the model can still see of earlier briefings. */
export interface Told {
  /** Of everything that was remembered at the last whole briefing. */
  digest?: string | undefined;
  decisions: readonly string[];
}

export interface Recollection {
  text: string;
  told: Told;
  problems: readonly string[];
}

const LATER_DECISIONS = 3;

/** A conversation that is `resumed` is briefed again if memory changed while it was away. */
export async function recall(
  project: Project,
  task: string,
  told: Told,
  resumed: boolean,
): Promise<Recollection | undefined> {
  const tokens = settingsIfOn(project)?.memory.tokens ?? 0;
  if (tokens === 0) return undefined;
  const known = await remember(project);
  const { notes, problems, ...rest } = known;
  const now = digest([
    rest,
    notes.length,
    notes.slice(-20).map(nameOf),
    [...new Set(notes.map(({ source }) => source))].map(({ text }) => text.length),
  ]);
  if (told.digest === undefined || (resumed && told.digest !== now)) {
    const { text, decisions } = composeBriefing(known, task, tokens - tokensOf(prompt("work/memory", { memory: "" })));
    return text
      ? { text: prompt("work/memory", { memory: text }), told: { digest: now, decisions }, problems }
      : undefined;
  }
  const met = bearingOn(task, standingDecisions(notes), asEdited)
    .slice(0, LATER_DECISIONS)
    .filter((note) => !told.decisions.includes(nameOf(note)));
  if (met.length === 0) return undefined;
  const text = prompt("work/memory-more", { decisions: printable(met.map((note) => describeNote(note)).join("\n")) });
  return { text, told: { decisions: met.map(nameOf) }, problems: [] };
}

export async function remember(project: Project): Promise<Remembered> {
  const catalogue = readCatalogue(project, { archived: 5 });
  const { sources, problems } = readSources(project, [PROJECT_FILE, ...REFERENCE_FILES]);
  const saysSomething = (text: string): boolean =>
    saidLines(text.slice(0, 5_000).replace(/^\uFEFF?#.*/gm, "")).length > 0;
  return {
    ...purposeOf(sources.find(({ path }) => path === PROJECT_FILE)?.text ?? ""),
    notes: catalogue.notes,
    works: (await unfinishedWorks(project)).map((work) => ({ id: work.id, line: describeWork(work) })),
    references: sources
      .filter(({ path, text }) => path !== PROJECT_FILE && saysSomething(text))
      .map(({ path }) => path),
    problems: [...problems, ...catalogue.problems],
  };
}

async function unfinishedWorks(project: Project): Promise<ListedWork[]> {
  if (!mayHaveWork(project)) return [];
  try {
    const works = await (await lazily(() => import("./list-works.ts"))).listWorks(project, {
      closed: false,
    });
    return works.filter(({ state }) => state === "open").reverse();
  } catch (cause) {
    // The workflow reports a damaged journal, and memory is still worth having.
    if (cause instanceof Fault) return [];
    throw cause;
  }
}

function describeWork({ id, plan, done, branch }: ListedWork): string {
  if (!plan) return `${planPath(id)} cannot be read as a plan`;
  const next = plan.slices.find((slice) => !done.includes(slice.id));
  const rests = branch === undefined && done.length === 0 && id.startsWith(IMPORTED);
  if (rests) return `"${plan.title}", imported; it rests until the user runs \`belay approve ${id}\``;
  const where = branch ? ` on branch ${branch}` : "";
  return `"${plan.title}"${where}: ${done.length} of ${plural(plan.slices.length, "slice")} done; next ${next?.id}, ${next?.title} (${planPath(id)})`;
}
