import type { Entry } from "./entries.ts";
import { unescapeText } from "./inline.ts";
import { isNoteKey, letters, readHead } from "./labels.ts";
import { HEADINGS, SECTION_NAMES } from "./render.ts";
import type { SectionName } from "./schema.ts";
import { Unreadable } from "./unreadable.ts";

export interface Section {
  /** Absent for a section of the person's own. */
  readonly name?: SectionName;
  readonly heading: Entry;
  readonly entries: Entry[];
  end: number;
}

export interface Outline {
  readonly title?: Entry;
  /** Everything above the first known section. */
  readonly preamble: Entry[];
  readonly sections: Section[];
}

const NAMES = new Map<string, SectionName>([
  ...SECTION_NAMES.map((name) => [letters(HEADINGS[name]), name] as const),
  ["goals", "goal"],
  ["rejected", "rejected"],
  ["acceptancecriteria", "criteria"],
]);

export function readOutline(entries: readonly Entry[], length: number): Outline {
  const [first, second] = entries.filter((entry) => entry.kind === "heading");
  // A plan may well be called "Users".
  const topmost = first && second && first.depth === 1 && second.depth > 1 && nameOf(second) ? first : undefined;
  const preamble: Entry[] = [];
  const sections: Section[] = [];
  for (const entry of entries) {
    const open = sections.at(-1);
    const name = entry === topmost ? undefined : nameOf(entry);
    if (!name && (!open || continues(open, entry))) {
      (open?.entries ?? preamble).push(entry);
      continue;
    }
    if (name && sections.some((section) => section.name === name)) {
      throw new Unreadable(entry.line, `This is a second "${HEADINGS[name]}" section. Merge the two.`);
    }
    if (open) open.end = entry.start;
    sections.push({ name, heading: entry, entries: [], end: length });
  }
  return { title: titleAmong(preamble), preamble, sections };
}

export function isAbandonedLine(entry: Entry): boolean {
  return entry.kind === "text" && entry.text.split(/[\r\n]/).some((line) => letters(line) === "statusabandoned");
}

export function readProse(entries: readonly Entry[]): string {
  const parts = entries.map((entry, index) => {
    const listed = entry.marker !== "" && entries[index - 1] !== undefined;
    const text = entry.kind === "code" ? entry.text : unescapeText(entry.text);
    return `${entry.adjoins || listed ? "\n" : "\n\n"}${entry.marker.replace(/[*+]/g, "-")} ${text}`;
  });
  return parts.join("");
}

export function readItems(entries: readonly Entry[]): string[] {
  const items: string[] = [];
  for (const entry of entries) {
    const before = entry.adjoins && !entry.marker ? `${items.pop() ?? ""} ` : "";
    items.push(before + (entry.kind === "code" ? entry.text : unescapeText(entry.text)));
  }
  return items;
}

function nameOf(entry: Entry): SectionName | undefined {
  return entry.kind === "heading" && !/[a-z]\d/i.test(entry.text) ? NAMES.get(letters(entry.text)) : undefined;
}

function continues(section: Section, entry: Entry): boolean {
  if (entry.kind !== "heading") return true;
  if (section.name === "slices" && readHead(entry.text)?.numbered) return true;
  return entry.depth > section.heading.depth && !isNoteKey(letters(entry.text));
}

function titleAmong(preamble: readonly Entry[]): Entry | undefined {
  return (
    preamble.findLast((entry) => entry.depth === 1) ??
    preamble.find((entry) => entry.kind === "heading") ??
    preamble.find((entry) => entry.kind === "text" && !isAbandonedLine(entry))
  );
}
