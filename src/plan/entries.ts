/**
 * A plan as a flat run of headings, items and code blocks. What an entry means is decided by its words and its column,
 * not by the list Markdown puts it in: one stray space changes that, and nobody sees it in an editor.
 */
import { startsEntry } from "./labels.ts";
import { LINE_BREAK } from "./limits.ts";
import { type Block, lineStart, readMarkdown } from "./markdown.ts";
import { Unreadable } from "./unreadable.ts";

export interface Entry {
  readonly kind: "heading" | "text" | "code";
  /** Of a heading; 0 otherwise. */
  readonly depth: number;
  /** The bullet or number, if it has one. */
  readonly marker: string;
  readonly indent: number;
  /** Whether a line break alone parts it from the entry before. */
  readonly adjoins: boolean;
  readonly line: number;
  /** `start` to `end` holds the whole entry, `textStart` to `textEnd` its text. */
  readonly start: number;
  readonly textStart: number;
  textEnd: number;
  end: number;
  text: string;
}

const MARKERS = /^\s*(?:(?:[-+*]|\d{1,9}[.)])(?:\s+|(?=\[[ xX]\])|$)|•\s*)*/;

export function readEntries(text: string): Entry[] {
  const { visible, blocks } = readMarkdown(text);
  return blocks.flatMap((block) => {
    if (block.node.type === "code") return [codeEntry(text, block, block.node.value)];
    if (block.node.type === "paragraph") return textEntries(text, visible, block);
    return headingEntries(text, visible, block, block.node.depth);
  });
}

function textEntries(text: string, visible: string, block: Block): Entry[] {
  const entries: Entry[] = [];
  const from = lineStart(text, block.start);
  for (const [index, match] of [...visible.slice(from, block.end).matchAll(/[^\r\n]+/g)].entries()) {
    const line = match[0];
    const prefix = MARKERS.exec(line)?.[0] ?? "";
    const words = line.slice(prefix.length).trimEnd();
    if (words === "" && prefix.trim() === "") continue;
    const textStart = from + match.index + prefix.length;
    const end = textStart + words.length;
    const open = entries.at(-1);
    // A wrapped line may begin with `2024.` or a lone dash; Markdown has already split off the real list items.
    if (open && !startsEntry(words) && !prefix.includes("•")) {
      open.end = open.textEnd = end;
      continue;
    }
    const place = { line: block.line + index, start: from + match.index, textStart, textEnd: end, end };
    const marker = prefix.trim();
    entries.push({ kind: "text", depth: 0, marker, indent: indentOf(line), adjoins: index > 0, text: "", ...place });
  }
  for (const entry of entries) entry.text = visible.slice(entry.textStart, entry.textEnd);
  return entries;
}

function headingEntries(text: string, visible: string, block: Block, depth: number): Entry[] {
  const lines = visible.slice(block.start, block.end).split(LINE_BREAK);
  const first = lines[0] ?? "";
  const underlined = lines.length > 1;
  const start = lineStart(text, block.start);
  // A rule drawn under the last line of a slice makes it a heading in Markdown. The person meant no such thing.
  if (
    underlined &&
    (lines.length > 2 ||
      (/:\s*\S/.test(first) && startsEntry(first)) ||
      visible.slice(start, block.start).trim() !== "")
  ) {
    return textEntries(text, visible, { ...block, end: lineStart(text, block.end) });
  }
  const hashes = underlined ? 0 : (/^#+\s*/.exec(first)?.[0].length ?? 0);
  const words = first.slice(hashes).trimEnd().replace(/\s#+$/, "").trimEnd();
  const textStart = block.start + hashes;
  const place = { line: block.line, start, textStart, textEnd: textStart + words.length, end: block.end };
  return [{ kind: "heading", depth, marker: "", indent: 0, adjoins: false, text: words, ...place }];
}

function codeEntry(text: string, block: Block, value: string): Entry {
  const [opening = "", ...rest] = text.slice(block.start, block.end).split(LINE_BREAK);
  const fence = /^(?:`+|~+)/.exec(opening)?.[0] ?? "```";
  // An unclosed fence ends with its list item, or runs on to the end of the next block and swallows what lies between.
  const closing = rest.findIndex((line) => line.trim().startsWith(fence));
  if (closing < 0 || closing !== rest.length - 1 || /[^`~\s]/.test(rest[closing] ?? "")) {
    throw new Unreadable(block.line, `This code block never ends. Close it with ${fence}, and indent all of it alike.`);
  }
  // The parser saw spaces in place of non-breaking ones; a command needs its own bytes.
  const lines = value.split(LINE_BREAK).map((line, index) => {
    const written = rest[index]?.slice(-line.length) ?? "";
    return written.replaceAll("\u00a0", " ") === line ? written : line;
  });
  const start = lineStart(text, block.start);
  const place = { line: block.line, start, textStart: block.start, textEnd: block.end, end: block.end };
  const indent = indentOf(text.slice(start, block.start));
  return { kind: "code", depth: 0, marker: "", indent, adjoins: false, text: lines.join("\n"), ...place };
}

function indentOf(line: string): number {
  const space = line.slice(0, line.length - line.trimStart().length);
  return [...space].reduce((column, char) => (char === "\t" ? column + 4 - (column % 4) : column + 1), 0);
}
