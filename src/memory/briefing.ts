/** Words what the project remembers, within a budget, and says what it left out. */
import { listOf, plural, printable, shorten, tokensOf } from "../system/text/wording.ts";
import { asEdited, isDecision, type Note } from "./catalogue.ts";
import { bodyOf } from "./entries.ts";
import { DECISIONS_FILE, INBOX_FILE, PROJECT_FILE, WORK_FOLDER } from "./places.ts";
import { saidLines } from "./prose.ts";
import type { Purpose } from "./purpose.ts";
import { bearingOn } from "./relevance.ts";

export interface Remembered extends Purpose {
  /** Oldest first. */
  notes: readonly Note[];
  /** A line for each unfinished plan. */
  works: readonly { id: string; line: string }[];
  /** The reference files that say something. */
  references: readonly string[];
  problems: readonly string[];
}

export interface Briefing {
  text: string;
  /** The decisions in it, as `nameOf` gives them. */
  decisions: string[];
}

interface Section {
  heading: string;
  items: readonly (() => string)[];
  /** Where the rest are. */
  where: string;
  /** Its share of the budget, before the others' leavings. */
  share: number;
}

const RELEVANT = 5;
const MAX_ITEMS = 200;

export const nameOf = ({ ref, title }: Note): string => ref || title.slice(0, 80);

export function standingDecisions(notes: readonly Note[]): Note[] {
  return notes.filter((note) => isDecision(note) && !note.closed).reverse();
}

export function describeNote(note: Note, chars = 200): string {
  const entry = asEdited(note);
  const said = saidLines(
    bodyOf(entry)
      .slice(0, 4 * chars)
      .split(/^\s*(?:\*\*Evidence:|📦)/m, 1)[0] ?? "",
    { code: false },
  );
  const gist = said.map((line) => line.replace(/^- /, "")).filter((line) => !line.endsWith(entry.title));
  const label = [note.ref, note.at.slice(0, 10)].filter(Boolean).join(", ");
  const words = [shorten(entry.title, 300), shorten(gist.join(" "), chars)].filter(Boolean).join(" — ");
  return `- ${label && `[${label}] `}${words}`;
}

/** Empty when nothing is remembered. */
export function composeBriefing(known: Remembered, task: string, tokens: number): Briefing {
  const { notes, works } = known;
  const decisions = standingDecisions(notes);
  const relevant = bearingOn(task, decisions, asEdited).slice(0, RELEVANT);
  // They take turns, so that a small budget still holds some of each.
  const chosen = [...new Set(decisions.slice(0, MAX_ITEMS).flatMap((note, index) => [relevant[index] ?? note, note]))];
  const unfinished = new Set(works.map(({ id }) => id));
  const current = notes.filter(({ work, closed }) => !closed && (!work || unfinished.has(work)));
  const blockers = current.filter(({ type }) => type === "BLOCKER").reverse();
  const lines = (list: readonly string[]): Section["items"] => list.map((line) => () => shorten(line, 600));
  const noted = (list: readonly Note[]): Section["items"] => list.map((note) => () => describeNote(note));
  const logs = (list: readonly Note[]): string => listOf([...new Set(list.map(({ source }) => source.path))], 3);
  const handoff = current.findLast(({ type }) => type === "CHECKPOINT");

  const sections: Section[] = [
    { heading: "Purpose", items: lines(known.purpose), where: PROJECT_FILE, share: 0.15 },
    { heading: "Constraints", items: lines(known.constraints), where: PROJECT_FILE, share: 0.15 },
    { heading: "Open work", items: lines(works.map(({ line }) => `- ${line}`)), where: `${WORK_FOLDER}/`, share: 0.1 },
    { heading: "Blockers", items: noted(blockers), where: logs(blockers), share: 0.1 },
    { ...whereItStood(notes, handoff), share: 0.15 },
    {
      heading: "Decisions that stand, the newest and the relevant",
      items: noted(chosen),
      where: DECISIONS_FILE,
      share: 0.35,
    },
  ];
  const totals = sections.map(({ items }, index) => (index === sections.length - 1 ? decisions.length : items.length));
  const inbox = notes.filter(({ type, closed }) => type === "INBOX" && !closed).length;
  const pointers = [
    ...known.references,
    ...(known.others.length > 0 ? [`${PROJECT_FILE} (${shorten(listOf(known.others, 5), 150)})`] : []),
    ...(inbox > 0 ? [`${INBOX_FILE} (${plural(inbox, "open item")})`] : []),
  ];
  const logged = notes.filter(({ id }) => id.startsWith("LOG")).length;
  const foot = [
    pointers.length > 0 && `Read when needed: ${pointers.join(", ")}`,
    logged > 0 &&
      `The logs hold ${logged} ${logged === 1 ? "entry" : "entries"}; \`grep -rn --include=LOG.md '^### .*<word>' .belay\` finds one.`,
    known.problems.length > 0 && `Not read: ${shorten(listOf(known.problems, 3), 400)}`,
  ].filter((line) => typeof line === "string");

  const taken = fill(sections, tokens - tokensOf(foot.join("\n")));
  const parts = sections.flatMap(({ heading, where }, index) => {
    const [shown = [], rest = 0] = [taken[index], (totals[index] ?? 0) - (taken[index]?.length ?? 0)];
    return shown.length + rest === 0
      ? []
      : [`${heading}:`, ...shown, ...(rest > 0 ? [`(${rest} more in ${where})`] : [])];
  });
  return {
    text: printable([...parts, ...foot].join("\n")),
    decisions: chosen.slice(0, taken.at(-1)?.length).map(nameOf),
  };
}

/** The last checkpoint, with its next step first, and anything finished since. */
function whereItStood(notes: readonly Note[], handoff: Note | undefined): Omit<Section, "share"> {
  const finished = notes.findLast(({ type, closed }) => type === "EXEC" && !closed);
  const since = finished && (!handoff || notes.lastIndexOf(finished) > notes.lastIndexOf(handoff));
  // What a checkpoint called next is no guide once more has been finished.
  const said = handoff && !since ? saidLines(bodyOf(handoff).split(/^\*\*Evidence:/m, 1)[0] ?? "") : [];
  const lines = said.flatMap((line) => line.split(/ (?=Next(?: step| action)?:)/));
  const isNext = (line: string): boolean => /^(?:- )?next\b.*:/i.test(line.slice(0, 20));
  const items = [
    ...(since ? [`- Last done: ${describeNote(finished, 0).slice(2)}`] : []),
    ...(handoff ? [`- ${since ? "Before that, checkpoint" : "Checkpoint"} ${describeNote(handoff, 0).slice(2)}`] : []),
    ...[...lines.filter(isNext), ...lines.filter((line) => !isNext(line))].map((line) => `  ${shorten(line, 400)}`),
  ];
  return {
    heading: "Where it stood",
    items: items.map((item) => () => item),
    where: (handoff ?? finished)?.source.path ?? "",
  };
}

/** Each section first takes its share, and then in turn what is left. */
function fill(sections: readonly Section[], tokens: number): string[][] {
  const frames = sections.map(({ heading, where, items }) =>
    items.length > 0 ? tokensOf(`${heading}:\n(00000 more in ${where})\n`) : 0,
  );
  const budget = tokens - frames.reduce((sum, frame) => sum + frame, 0);
  const taken = sections.map((): string[] => []);
  let left = budget;
  const take = (index: number, allowance: number): void => {
    const shown = taken[index] ?? [];
    for (const item of sections[index]?.items.slice(shown.length, MAX_ITEMS) ?? []) {
      const line = item();
      const cost = tokensOf(`${line}\n`);
      if (cost > left || (cost > allowance && shown.length > 0)) return;
      shown.push(line);
      left -= cost;
      allowance -= cost;
    }
  };
  for (const index of sections.keys()) take(index, 0);
  for (const [index, { share }] of sections.entries())
    take(index, share * budget - tokensOf(taken[index]?.join("\n") ?? ""));
  for (const index of sections.keys()) take(index, left);
  return taken;
}
