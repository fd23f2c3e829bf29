/** The text of SKILLS.md. An entry is a name with fields under it; every other line is somebody else's. */

import { fenceAfter } from "../system/text/fences.ts";
import type { Use } from "./local.ts";
import { keyOf } from "./places.ts";

export interface Entry {
  /** The skill's folder in `.belay/skills`. */
  name: string;
  source: string;
  hash: string | undefined;
  managed: boolean;
  uses: Use[];
}

export type Field = "source" | "hash" | "managed" | "usedby";

export interface Span {
  line: number;
  count: number;
}

export interface FieldText extends Span {
  /** The line up to its value. */
  lead: string;
  value: string;
}

export interface Written extends Entry {
  line: number;
  /** Its last line, notes included. */
  end: number;
  hasNotes: boolean;
  fields: Partial<Record<Field, FieldText>>;
  /** It could be read in more than one way, so its skill is never removed. */
  doubtful: boolean;
}

const BULLET = String.raw`(?:[-*+•–]|\d{1,9}[.)])\s+`;
const NAME = new RegExp(String.raw`^\s*${BULLET}[*\x60]{0,3}([a-z0-9][\w.-]{0,99})[*\x60]{0,3}:?(\s+[-–—(<].*)?$`, "i");
const FIELD = new RegExp(
  String.raw`^\s*(?:${BULLET})?[*_]{0,2}(source|hash|managed|used\s+by)[*_]{0,2}\s*:[*_]{0,2}`,
  "i",
);
const ITEM = new RegExp(String.raw`^\s*${BULLET}`);

export function linesOf(text: string): string[] {
  return text.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
}

/** The lines, with those inside a comment or a fence replaced by a note of the same indent. */
function unquoted(text: string): string[] {
  let fence: string | undefined;
  let inComment = false;
  return linesOf(text).map((line) => {
    const quoted = inComment || fence !== undefined;
    if (inComment) inComment = !line.includes("-->");
    else if (!fence && line.lastIndexOf("<!--") > line.lastIndexOf("-->")) inComment = true;
    else fence = fenceAfter(fence, line.trimStart());
    return quoted ? line.replace(/\S.*/, "> quoted") : line;
  });
}

export function parseRecord(text: string): Written[] {
  const drafts: Draft[] = [];
  let draft: Draft | undefined;
  /** The field that the line above belongs to. */
  let above: FieldText | undefined;
  let depth = 0;
  for (const [index, raw] of unquoted(text).entries()) {
    const [line, content] = [index + 1, raw.trimEnd()];
    const indent = content.search(/\S/);
    const field = FIELD.exec(content);
    const [, name, remark] = NAME.exec(content) ?? [];
    if (indent < 0) above = undefined;
    else if (draft && field) {
      const key = keyOf(field[1] ?? "") as Field;
      draft.doubtful ||= key in draft.fields;
      above = draft.fields[key] = { line, count: 1, lead: field[0], value: content.slice(field[0].length) };
      draft.end = line;
    } else if (draft && above && continues(above, content)) {
      above.value += ` ${content.replace(ITEM, ", ").trim()}`;
      above.count++;
      draft.end = line;
    } else if (draft && indent > depth && (!name || remark || Object.keys(draft.fields).length > 0)) {
      [draft.hasNotes, draft.end, above] = [true, line, undefined];
    } else {
      draft = name ? { name, line, end: line, hasNotes: Boolean(remark), fields: {}, doubtful: false } : undefined;
      if (draft) drafts.push(draft);
      [depth, above] = [indent, undefined];
    }
  }
  const entries = drafts.filter(({ fields }) => fields.hash ?? fields.managed ?? fields.usedby).map(interpret);
  const namesakes = Map.groupBy(entries, ({ name }) => keyOf(name));
  const conflicted = /^(?:<{7}|>{7})/m.test(text);
  for (const entry of entries) entry.doubtful ||= conflicted || namesakes.get(keyOf(entry.name))?.length !== 1;
  return entries;
}

/** A wrapped or nested value, as opposed to a note under the field. */
function continues({ lead, value }: FieldText, line: string): boolean {
  if (ITEM.test(line) ? line.search(/\S/) <= lead.search(/\S/) : /^\s*[#<>]/.test(line)) return false;
  return value === "" || (/used/i.test(lead) && /\/|\(done\)/i.test(line));
}

type Draft = Omit<Written, "source" | "hash" | "managed" | "uses">;

function interpret(draft: Draft): Written {
  const value = (field: Field): string => (draft.fields[field]?.value ?? "").replaceAll("`", "").trim();
  const items = value("usedby")
    .split(/[,;]/)
    .map((item) => item.trim());
  const read = items.filter((item) => !/^(?:none|-|)$/i.test(item)).map(parseUse);
  const uses = read.filter((use) => use !== undefined);
  return {
    ...draft,
    source: value("source"),
    hash: value("hash").toLowerCase() || undefined,
    managed: /^(?:yes|true)\.?$/i.test(value("managed")),
    uses,
    doubtful: draft.doubtful || uses.length < read.length,
  };
}

function parseUse(item: string): Use | undefined {
  const [, work, slice, done] = /^([^/]+)\/([\w.-]+)(\s*\(done\))?$/i.exec(item) ?? [];
  return work && slice ? { work, slice, done: Boolean(done) } : undefined;
}

export function renderUses(uses: readonly Use[]): string {
  return uses.map(({ work, slice, done }) => `${work}/${slice}${done ? " (done)" : ""}`).join(", ") || "none";
}

export function renderEntry({ name, source, hash, managed, uses }: Entry): string[] {
  return [
    `- ${name}`,
    `  - Source: \`${source.replace(/[\s`]+/g, " ").replaceAll("<", "‹")}\``,
    ...(hash ? [`  - Hash: ${hash}`] : []),
    `  - Managed: ${managed ? "yes" : "no"}`,
    `  - Used by: ${renderUses(uses)}`,
  ];
}
