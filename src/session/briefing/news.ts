/** Tells a conversation what it does not know yet: the rules, the state and, for another agent than Pi, memory and module notes. */

import { type Static, Type } from "typebox";
import { offerNotes } from "../../context/offer.ts";
import { notesFolder } from "../../context/places.ts";
import { mayHaveMemory } from "../../memory/places.ts";
import { errorText } from "../../system/fault.ts";
import { lazily } from "../../system/lazily.ts";
import type { Project } from "../../system/project.ts";
import { prompt } from "../../system/prompts.ts";
import type { Actor } from "../../work/actor.ts";
import type { Report } from "../../work/status/status.ts";
import type { WorkState } from "../../work/status/work-state.ts";
import { briefingOf, rulesOf } from "./state.ts";

/** Claude Code puts anything over 10,000 characters in a file, and shows the model only its beginning. */
const NOTE_TOKENS = 2_000;

export const HeardSchema = Type.Object({
  memory: Type.Object({ digest: Type.Optional(Type.String()), decisions: Type.Array(Type.String()) }),
  notes: Type.Array(Type.String()),
  rules: Type.String(),
  state: Type.String(),
  /** The guidance for pairing. */
  manner: Type.String(),
});

export type Heard = Static<typeof HeardSchema>;

export function nothingHeard(): Heard {
  return { memory: { decisions: [] }, notes: [], rules: "", state: "", manner: "" };
}

export interface Occasion {
  report: Report;
  /** False for a worker or a run's agent, which `strict` and the user's scope do not address. */
  ruled: boolean;
  trivial: boolean;
  present: boolean;
  /** The guidance for pairing or discussing, if there is any. */
  pairing: string;
}

export async function newsOf(state: WorkState, actor: Actor, heard: Heard, occasion: Occasion): Promise<string[]> {
  const { report, ruled, trivial, present, pairing } = occasion;
  const news = (key: "rules" | "state" | "manner", text: string, lapsed: string): string => {
    const changed = heard[key] !== text;
    heard[key] = text;
    return changed ? text || prompt(`session/briefing/${lapsed}`) : "";
  };
  const standing = news("state", briefingOf(state, report, present), "on");
  const hints = standing && state.on && state.slice && (await lazily(() => import("../../work/records/plan-hints.ts")));
  return [
    ruled ? news("rules", rulesOf(state, actor.scoping?.scope, trivial), "unbound") : "",
    hints ? await hints.adviceForSlice(state, actor) : "",
    standing,
    news("manner", pairing, "drive"),
  ];
}

/** Pi has feeds of its own for these. `resumed`: the conversation has been away, so memory may have changed. */
export async function withMemoryAndNotes(
  { project, on }: WorkState,
  heard: Heard,
  { task, resumed }: { task: string; resumed: boolean },
  news: readonly string[],
): Promise<string[]> {
  return [await memoryFor(project, heard, task, resumed), ...news, on ? await notesFor(project, heard, []) : ""];
}

async function memoryFor(project: Project, heard: Heard, task: string, resumed: boolean): Promise<string> {
  if (!mayHaveMemory(project)) return "";
  try {
    const { recall } = await lazily(() => import("../../work/records/recall.ts"));
    const found = await recall(project, task, heard.memory, resumed);
    if (!found) return "";
    const { digest = heard.memory.digest, decisions } = found.told;
    heard.memory = { ...(digest && { digest }), decisions: [...heard.memory.decisions, ...decisions] };
    return [found.text, ...found.problems.map((problem) => `Belay's memory was not read: ${problem}`)].join("\n");
  } catch (fault) {
    return `Belay's memory was not read: ${errorText(fault)}`;
  }
}

/** The index or a pointer to it and, in inject mode, the notes on the modules that hold these paths. */
export async function notesFor(project: Project, heard: Heard, touched: readonly string[]): Promise<string> {
  try {
    const notes = notesFolder(project) && (await lazily(() => import("../../context/notes.ts"))).openNotes(project);
    if (!notes) return "";
    const stale = async (): Promise<string[]> =>
      (await lazily(() => import("../../context/staleness.ts"))).staleModules(project, notes);
    const offer = await offerNotes(notes, { told: heard.notes, touched, stale, tokens: NOTE_TOKENS });
    heard.notes.push(...(offer?.told ?? []));
    return offer?.text ?? "";
  } catch (fault) {
    const text = `The module notes were not read: ${errorText(fault)}`;
    if (heard.notes.includes(text)) return "";
    heard.notes.push(text);
    return text;
  }
}
