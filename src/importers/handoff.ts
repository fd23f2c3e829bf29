/** Where another tool's work stood, as a checkpoint and blockers. These are notes, and prove nothing. */
import { plainLine } from "../memory/prose.ts";
import { shorten } from "../system/text/wording.ts";
import { keyOf, type OldNote } from "./pieces.ts";

export interface Handoff {
  tool: string;
  from: string;
  at: string;
  task: string;
  next: string;
  blockers: string[];
  facts: Record<string, string>;
}

const NOTHING =
  /^\W*(?:none|nothing|n\/a|no (?:\w+ )?(?:blockers?|tasks?))(?: (?:currently|yet|so far|at \w+))?(?:\W*$|\s*[-–—.(,;])/i;

export function handoffOf({ tool, from, at, task, next, blockers, facts }: Handoff): OldNote[] {
  const notes = blockers
    .filter((text) => text && !NOTHING.test(text))
    .map((text) => noteOf({ key: keyOf("blocker", from, text), from, type: "BLOCKER", at }, text));
  const active = NOTHING.test(task) ? "" : plainLine(task.split("\n", 1)[0] ?? "");
  const step = (NOTHING.test(next) ? "" : plainLine(next)) || (active && `Go on with ${active}`);
  if (!step) return notes;
  const body = [
    `Next: ${step}`,
    ...Object.entries({ Task: active && task, ...facts }).flatMap(([name, text]) =>
      text ? [`${name}:${text.includes("\n") ? "\n" : " "}${text}`] : [],
    ),
    `As ${tool} left it in \`${from}\`. Belay has proven none of it.`,
  ].join("\n\n");
  const title = shorten(`Where ${tool} stood${active && `: ${active}`}`, 200);
  return [...notes, { key: keyOf("checkpoint", from, body), from, type: "CHECKPOINT", at, title, body }];
}

/** Words too long for a title are given whole in the body. */
export function noteOf(note: Omit<OldNote, "title" | "body">, words: string, body = ""): OldNote {
  const title = shorten(words, 200);
  return { ...note, title, body: [title !== words && words, body].filter(Boolean).join("\n\n") };
}
