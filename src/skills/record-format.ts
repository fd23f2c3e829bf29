/** The text of SKILLS.md. An entry is a name with fields under it; every other line is somebody else's. */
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
const NAME = new RegExp(String.raw`^\s*${BULLET}[*_\x60]{0,3}([a-z0-9][\w.-]{0,99})[*\x60]{0,3}:?$`, "i");
const FIELD = new RegExp(
  String.raw`^\s*(?:${BULLET})?[*_]{0,2}(source|hash|managed|used\s+by)[*_]{0,2}\s*:[*_]{0,2}`,
  "i",
);
const ITEM = new RegExp(String.raw`^\s*${BULLET}`);

export function linesOf(text: string): string[] {
  return text.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
}

export function parseRecord(text: string): Written[] {
  const drafts: Draft[] = [];
  let draft: Draft | undefined;
  let wrapping: FieldText | undefined;
  let depth = 0;
  let closer = "";
  for (const [index, raw] of linesOf(text).entries()) {
    const [line, content] = [index + 1, raw.trimEnd()];
    const indent = content.search(/\S/);
    const quoted = closer !== "";
    if (quoted) closer = content.includes(closer) ? "" : closer;
    else if (content.lastIndexOf("<!--") > content.lastIndexOf("-->")) closer = "-->";
    else closer = /^\s*(```|~~~)[^`]*$/.exec(content.replace(/^(\s*)`{4,}/, "$1```"))?.[1] ?? "";
    const field = quoted ? null : FIELD.exec(content);
    const name = quoted ? undefined : NAME.exec(content)?.[1];
    const inside = draft !== undefined && indent > depth;
    if (indent < 0) wrapping = undefined;
    else if (draft && field) {
      const key = keyOf(field[1] ?? "") as Field;
      draft.doubtful ||= key in draft.fields;
      wrapping = draft.fields[key] = { line, count: 1, lead: field[0], value: content.slice(field[0].length) };
      draft.end = line;
    } else if (draft && inside && (!name || Object.keys(draft.fields).length > 0)) {
      const under = wrapping && (!ITEM.test(content) || indent > wrapping.lead.search(/\S/));
      if (wrapping && under && wrapping === draft.fields.usedby && /^[^<]*\//.test(content)) {
        wrapping.value += ` ${content.replace(ITEM, ", ")}`;
        wrapping.count++;
      } else [draft.hasNotes, wrapping] = [true, undefined];
      draft.end = line;
    } else {
      draft = name ? { name, line, end: line, hasNotes: false, fields: {}, doubtful: false } : undefined;
      if (draft) drafts.push(draft);
      [depth, wrapping] = [indent, undefined];
    }
  }
  const entries = drafts.filter(({ fields }) => Object.keys(fields).length > 0).map(interpret);
  const namesakes = Map.groupBy(entries, ({ name }) => keyOf(name));
  const conflicted = /^(?:<{7}|>{7})/m.test(text);
  for (const entry of entries) entry.doubtful ||= conflicted || namesakes.get(keyOf(entry.name))?.length !== 1;
  return entries;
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
    `  - Source: \`${source.replace(/[\s`]+/g, " ").replaceAll("<!--", "")}\``,
    ...(hash ? [`  - Hash: ${hash}`] : []),
    `  - Managed: ${managed ? "yes" : "no"}`,
    `  - Used by: ${renderUses(uses)}`,
  ];
}
