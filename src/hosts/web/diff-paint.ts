/** A file's rows as HTML, with the syntax coloured and the changed words marked. */
import { basename, extname } from "node:path";
import { diffArrays } from "diff";
import { lazily } from "../../system/lazily.ts";
import { type Row, type Side, textOf } from "./diff-rows.ts";
import { escapeHtml } from "./markdown.ts";

/** Past these a grammar can take seconds, and inside Pi it runs on the terminal's thread. */
const MAX_COLOURED_CHARS = 500_000;
const MAX_LINE_CHARS = 2_000;
const MAX_WORD_EDITS = 60;
/** Lines that share less than this were replaced, and marks would only be noise. */
const LEAST_SHARED = 0.4;
const GRAMMARS: Record<string, string> = { vue: "xml", svelte: "xml", htm: "xml", tf: "ini", gemfile: "ruby" };
const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'" };

interface Run {
  text: string;
  scope?: string | undefined;
}
type Span = [start: number, end: number];

export async function paintRows(path: string, rows: readonly Row[]): Promise<string[]> {
  const colour = await colouring(path);
  const needs = (side: Side): boolean => side === "new" || rows.some((row) => !row.new);
  const [before, after] = (["old", "new"] as const).map((side) => (needs(side) ? colour(textOf(rows, side)) : []));
  const marks = changedWords(rows);
  const counts = { old: 0, new: 0 };
  return rows.map((row) => {
    const [old, now] = [row.old && before?.[counts.old++], row.new && after?.[counts.new++]];
    return htmlOf(now || old || [{ text: row.text }], marks.get(row) ?? []);
  });
}

/** A version is coloured whole, since a comment or a string may begin far above a hunk. */
async function colouring(path: string): Promise<(text: string) => Run[][]> {
  const name = (extname(path).slice(1) || basename(path)).toLowerCase();
  const language = Object.hasOwn(GRAMMARS, name) ? (GRAMMARS[name] ?? name) : name;
  let { default: hljs } = await lazily(() => import("highlight.js/lib/common"));
  if (!hljs.getLanguage(language)) ({ default: hljs } = await lazily(() => import("highlight.js")));
  return (text) =>
    hljs.getLanguage(language) &&
    text.length <= MAX_COLOURED_CHARS &&
    text.split("\n").every(({ length }) => length <= MAX_LINE_CHARS)
      ? runsOf(hljs.highlight(text, { language, ignoreIllegals: true }).value)
      : [];
}

/** Each line's text, in runs that carry their innermost scope. */
function runsOf(html: string): Run[][] {
  const lines: Run[][] = [[]];
  const scopes: string[] = [];
  for (const [piece, classes] of html.matchAll(/<span class="([^"]*)">|<\/span>|\n|[^<\n]+/g)) {
    if (classes !== undefined) scopes.push(/^hljs-([\w-]+)/.exec(classes)?.[1] ?? "");
    else if (piece === "</span>") scopes.pop();
    else if (piece === "\n") lines.push([]);
    else lines.at(-1)?.push({ text: piece.replace(/&[#\w]+;/g, (one) => ENTITIES[one] ?? one), scope: scopes.at(-1) });
  }
  return lines;
}

/** Pairs each removed line with the added one that the split view puts beside it. */
function changedWords(rows: readonly Row[]): Map<Row, Span[]> {
  const marks = new Map<Row, Span[]>();
  let removed: Row[] = [];
  let paired = 0;
  for (const row of rows) {
    if (row.old && (row.new || paired > 0)) [removed, paired] = [[], 0];
    if (!row.new) removed.push(row);
    const twin = row.old ? undefined : removed[paired++];
    const spans = twin && compare(twin.text, row.text);
    if (spans) marks.set(twin, spans.old).set(row, spans.new);
  }
  return marks;
}

function compare(before: string, after: string): Record<Side, Span[]> | undefined {
  if (Math.max(before.length, after.length) > MAX_LINE_CHARS) return undefined;
  const words = (text: string): string[] => text.match(/[\p{L}\p{M}\p{N}_]+|\s+|./gsu) ?? [];
  const parts = diffArrays(words(before), words(after), { maxEditLength: MAX_WORD_EDITS });
  const spans: Record<Side, Span[]> = { old: [], new: [] };
  const at = { old: 0, new: 0 };
  let shared = 0;
  for (const { added, removed, value } of parts ?? []) {
    const text = value.join("");
    if (added || removed) {
      const side = added ? "new" : "old";
      const last = spans[side].at(-1);
      if (last && at[side] - last[1] <= 1) last[1] = at[side] + text.length;
      else spans[side].push([at[side], at[side] + text.length]);
    } else shared += text.trim().length;
    if (!added) at.old += text.length;
    if (!removed) at.new += text.length;
  }
  const shorter = Math.min(before.trim().length, after.trim().length);
  return shorter > 0 && shared >= LEAST_SHARED * shorter ? spans : undefined;
}

function htmlOf(runs: readonly Run[], marks: readonly Span[]): string {
  const between = (start: number, end: number): string => {
    let at = 0;
    let html = "";
    for (const { text, scope } of runs) {
      const part = escapeHtml(text.slice(Math.max(start - at, 0), Math.max(end - at, 0)));
      if (part) html += scope ? `<span class="s-${scope}">${part}</span>` : part;
      at += text.length;
    }
    return html;
  };
  const marked = marks.map(
    ([start, end], index) => `${between(marks[index - 1]?.[1] ?? 0, start)}<mark>${between(start, end)}</mark>`,
  );
  return marked.join("") + between(marks.at(-1)?.[1] ?? 0, Number.POSITIVE_INFINITY);
}
