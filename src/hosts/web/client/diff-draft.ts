/** What the person has done so far. It outlives a reload. */
import type { DiffAnswer } from "../diff-page.ts";

export type Remark = DiffAnswer["comments"][number];
export type Range = NonNullable<Remark["range"]>;

interface Draft extends DiffAnswer {
  viewed: number[];
  split: boolean;
}

// The path holds the visit's token, so another diff on the same port starts afresh.
const KEY = `belay-diff-1 ${location.pathname}`;

function stored(): Partial<Draft> {
  try {
    return JSON.parse(sessionStorage.getItem(KEY) ?? "{}");
  } catch {
    return {};
  }
}

export const draft: Draft = { note: "", comments: [], viewed: [], split: false, ...stored() };
draft.comments = draft.comments.filter(({ text }) => text.trim());

const listeners: (() => void)[] = [];

export function onDraft(listener: () => void): void {
  listeners.push(listener);
  listener();
}

export function saveDraft(): void {
  for (const listener of listeners) listener();
  try {
    sessionStorage.setItem(KEY, JSON.stringify(draft));
  } catch {
    // With storage off or full, the draft lasts as long as the page.
  }
}

export const written = (): Remark[] => draft.comments.filter(({ text }) => text.trim());

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function rangeName(range: Range | undefined): string {
  if (!range) return "the whole file";
  const { side, line, endLine } = range;
  return `${side === "old" ? "old " : ""}${line === endLine ? `line ${line}` : `lines ${line}–${endLine}`}`;
}
