/** The Markdown under a plan: its blocks, once front matter and comments are out of the way. Offsets never shift. */
import type { Code, Heading, Nodes, Paragraph } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { scanInline } from "./inline.ts";
import { LINE_BREAK, sizeProblem } from "./limits.ts";
import { Unreadable } from "./unreadable.ts";

export interface Block {
  readonly node: Code | Heading | Paragraph;
  readonly line: number;
  readonly start: number;
  readonly end: number;
}

// Indented code, HTML, quotes and link definitions would hide lines that a person meant as part of the plan.
// Inline syntax is off because text is read from the source.
const BLOCK_SYNTAX = ["codeIndented", "htmlFlow", "blockQuote", "definition"];
const INLINE_SYNTAX = [
  "attention",
  "autolink",
  "codeText",
  "htmlText",
  "labelStartImage",
  "labelStartLink",
  "labelEnd",
];
const ESCAPES = ["characterEscape", "characterReference", "hardBreakEscape"];
const OPTIONS = { extensions: [{ disable: { null: [...BLOCK_SYNTAX, ...INLINE_SYNTAX, ...ESCAPES] } }] };

/** `visible` is the text with spaces in place of its BOM, front matter and comments. */
export function readMarkdown(text: string): { visible: string; blocks: Block[] } {
  refuseDamage(text);
  const body = blank(text.slice(0, bodyStart(text))) + text.slice(bodyStart(text));
  const blocks = blocksOf(body);
  const visible = body.includes("<!--") ? withoutComments(body, blocks) : body;
  if (visible === body) return { visible, blocks };
  refuseDamage(visible);
  return { visible, blocks: blocksOf(visible) };
}

/** The offset after the BOM and the front matter. */
export function bodyStart(text: string): number {
  const frontMatter = /^\uFEFF?(---|\+\+\+)[ \t]*[\r\n]+(?=[\w"'-]+ *[:=])[\s\S]*?[\r\n]\1[ \t]*(?:\r\n?|\n|$)/;
  return frontMatter.exec(text)?.[0].length ?? (text.startsWith("\uFEFF") ? 1 : 0);
}

export function lineStart(text: string, offset: number): number {
  let start = offset;
  while (start > 0 && !"\r\n".includes(text.charAt(start - 1))) start--;
  return start === 0 && offset > 0 && text.startsWith("\uFEFF") ? 1 : start;
}

export function lineEnd(text: string, offset: number): number {
  let end = offset;
  while (end < text.length && !"\r\n".includes(text.charAt(end))) end++;
  return end;
}

function refuseDamage(text: string): void {
  const size = sizeProblem(text);
  if (size) throw new Unreadable(size.line, size.cause);
  for (const [index, line] of text.split(LINE_BREAK).entries()) {
    if (line.includes("\0"))
      throw new Unreadable(index + 1, "This line holds a NUL byte. Save the file as UTF-8 text.");
    if (/^\uFEFF?(?:<{7}|>{7}|\|{7})(?:\s|$)/.test(line)) {
      throw new Unreadable(index + 1, "This is a merge conflict marker. Resolve the conflict.");
    }
  }
}

function blocksOf(text: string): Block[] {
  const leaves = (node: Nodes): Block[] => {
    if (node.type !== "code" && node.type !== "heading" && node.type !== "paragraph") {
      return "children" in node ? node.children.flatMap(leaves) : [];
    }
    const { start, end } = node.position ?? {};
    return [{ node, line: start?.line ?? 1, start: start?.offset ?? 0, end: end?.offset ?? 0 }];
  };
  return leaves(fromMarkdown(text.replaceAll("\u00a0", " "), OPTIONS));
}

function withoutComments(text: string, blocks: readonly Block[]): string {
  let visible = "";
  for (const block of blocks) {
    if (block.node.type === "code") continue;
    const from = Math.max(block.start, visible.length);
    for (const token of scanInline(text.slice(from, block.end))) {
      if (token.kind !== "comment" && token.kind !== "open-comment") continue;
      const start = from + token.start;
      // As in Markdown, only a comment that begins its line can reach past its paragraph.
      if (token.kind === "open-comment" && !beginsLine(text, start)) continue;
      const close = text.indexOf("-->", start);
      if (close < 0 || text.slice(start + 4, close).includes("<!--")) {
        throw new Unreadable(text.slice(0, start).split(LINE_BREAK).length, "This comment never ends. Add `-->`.");
      }
      visible += text.slice(visible.length, start) + blank(text.slice(start, close + 3));
      if (token.kind === "open-comment") break;
    }
  }
  return visible + text.slice(visible.length);
}

function beginsLine(text: string, offset: number): boolean {
  let before = offset - 1;
  while (text[before] === " " || text[before] === "\t") before--;
  return "\r\n".includes(text.charAt(before));
}

function blank(text: string): string {
  return text.replace(/[^\r\n]/g, " ");
}
