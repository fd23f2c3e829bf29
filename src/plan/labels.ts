/** What a line begins with: a checkbox, an id such as `S1:`, or a key such as `Files:`. */
import type { SliceField } from "./schema.ts";

const FIELDS = new Map<string, SliceField>([
  ["files", "files"],
  ["file", "files"],
  ["criteria", "criteria"],
  ["criterion", "criteria"],
  ["check", "checks"],
  ["checks", "checks"],
  ["dependson", "dependsOn"],
  ["depends", "dependsOn"],
  ["dependencies", "dependsOn"],
  ["skills", "skills"],
  ["skill", "skills"],
]);
const SYNONYMS =
  /^(?:tests?|verify|verification|run|commands?|paths?|scope|acceptance|covers|after|needs|requires|deps)$/;
const NOTE = /^(?:notes?|todo|nb|comments?)$/i;

export interface Checkbox {
  /** What stands between the brackets. */
  readonly mark: string;
  readonly ticked: boolean;
}

export function readCheckbox(text: string): Checkbox | undefined {
  const mark = /^\[( {0,3}[^\d[\]]? {0,3})\](?![([./])|^\[([a-z]{2,12})\](?=\s)/iu.exec(text)?.slice(1).join("");
  return mark === undefined ? undefined : { mark, ticked: mark.trim().toLowerCase() === "x" };
}

export interface Head {
  readonly id: string;
  readonly text: string;
  readonly checkbox?: Checkbox;
  /** Shaped like `S1` or `AC-2.1`, and so unlikely to be the first word of a sentence. */
  readonly numbered: boolean;
  /** Followed by a colon or a dash, not only by a space. */
  readonly separated: boolean;
}

export function readHead(line: string): Head | undefined {
  const checkbox = readCheckbox(line);
  const text = unwrap(line.slice(checkbox ? checkbox.mark.length + 2 : 0).trim(), /^(\*\*|__|[*_`])(?=\w)/);
  const id = /^[a-z\d](?:[\w.-]*[a-z\d])?/i.exec(text)?.[0];
  if (!id) return undefined;
  const rest = text.slice(id.length);
  const numbered = /^[a-z]{1,12}[-_]?\d[\d.]*[a-z]?$/i.test(id);
  const separator = /^(?:\s*[:：–—]|\s+--?\s|[.)]\s)/.exec(rest)?.[0];
  if (!separator && !(numbered && /^(?:\s|$)/.test(rest))) return undefined;
  return { id, text: rest.slice(separator?.length).trim(), checkbox, numbered, separated: separator !== undefined };
}

export interface Label {
  readonly key: string;
  readonly value: string;
  readonly field?: SliceField;
  readonly note: boolean;
}

export function readLabel(line: string): Label | undefined {
  const text = unwrap(line, /^(\*\*|__|[*_])(?=\w)/);
  const match = /^([a-z][a-z()\s_-]{0,30})[:：]/i.exec(text);
  if (!match?.[1]) return undefined;
  const key = match[1].trim();
  return { key, value: text.slice(match[0].length).trim(), field: FIELDS.get(letters(key)), note: isNoteKey(key) };
}

export function isNoteKey(key: string): boolean {
  return NOTE.test(key);
}

/** Whether an unknown key was probably meant as a field. */
export function resemblesField(key: string): boolean {
  const word = letters(key);
  if (SYNONYMS.test(word) || key.split(/[\s_-]+/).some((part) => FIELDS.has(letters(part)))) return true;
  return [...FIELDS.keys()].some((known) => withinEdits(word, known, known.length > 6 ? 2 : 1));
}

/** Whether a line in the middle of a paragraph starts something new instead of continuing a wrapped line. */
export function startsEntry(line: string): boolean {
  const label = readLabel(line);
  if (label && (label.note || label.value.startsWith("`") || resemblesField(label.key))) return true;
  if (/^(?:Files?|Checks?)\s+`/.test(line)) return true;
  const head = readHead(line);
  return /^(?:>\s|\|\s.*\|$)/.test(line) || head?.checkbox !== undefined || Boolean(head?.numbered && head.separated);
}

export function letters(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}]/gu, "");
}

/** Removes the emphasis that a line opens with: `**S1:** Title`, `**S1**: Title` or `**S1: Title**`. */
function unwrap(text: string, opener: RegExp): string {
  const mark = opener.exec(text)?.[1];
  return mark ? text.slice(mark.length).replace(mark, "") : text;
}

function withinEdits(a: string, b: string, edits: number): boolean {
  if (a === b) return true;
  if (a[0] === b[0]) return withinEdits(a.slice(1), b.slice(1), edits);
  if (edits === 0) return false;
  const skipping = (inA: number, inB: number) => withinEdits(a.slice(inA), b.slice(inB), edits - 1);
  return skipping(1, 1) || skipping(1, 0) || skipping(0, 1) || (a[0] === b[1] && a[1] === b[0] && skipping(2, 2));
}
