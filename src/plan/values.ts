/** The values of a slice's fields, with or without backticks. */
import { scanInline, spanValue, unescapeText } from "./inline.ts";
import { Unreadable } from "./unreadable.ts";
import { quote } from "./validate.ts";

const NOTHING = /^(?:none\.?|n\/a|[-–—]|)$/i;
/** Stands for a code span while the text around it is taken apart. No plan holds one: the file is refused first. */
const SPAN = "\0";

export function readFiles(text: string, line: number): string[] {
  if (NOTHING.test(text)) return [];
  const { outside, spans } = splitSpans(text, line);
  return splitCommas(outside).flatMap((item) => {
    const words = withoutRemark(item.trim()).split(/\s+/).filter(Boolean);
    const named = words.length > 1 ? words.filter((word) => word !== "and") : words;
    const quoted = named.map((word) => word.replace(/\.$/, "")).every((word) => word === SPAN);
    if (quoted) return spans.splice(0, named.length);
    if (named.length === 1 && !item.includes(SPAN)) return named.map((word) => bareFile(word, line));
    const shown = quote(item.replaceAll(SPAN, "`…`"));
    throw new Unreadable(line, `Cannot tell which files ${shown} names. Put each in backticks, with commas between.`);
  });
}

export function readNames(text: string, line: number): string[] {
  if (NOTHING.test(text)) return [];
  const { outside, spans } = splitSpans(text, line);
  const words = withoutRemark(outside)
    .replaceAll(SPAN, ` ${SPAN} `)
    .split(/[\s,;]+/);
  return words
    .map((word) => (word === SPAN ? word : unescapeText(word).replace(/^[*_]{1,2}|[*_]{0,2}\.?$/g, "")))
    .filter((word) => word !== "" && word !== "and")
    .map((word) => (word === SPAN ? (spans.shift() ?? "") : word));
}

export function readChecks(text: string, line: number): string[] {
  if (NOTHING.test(text)) return [];
  const { outside, spans } = splitSpans(text.replaceAll("\u00a0", " "), line);
  if (spans.length === 0 && !/[\r\n]/.test(outside)) return [outside];
  const between = withoutRemark(outside).replaceAll(SPAN, " ");
  if (spans.length > 0 && between.split(/[\s,;.]+/).every((word) => word === "" || word === "and")) return spans;
  throw new Unreadable(
    line,
    "Cannot tell where this check begins and ends. Put the whole command in backticks, and any remark on a `Note:` line.",
  );
}

function splitSpans(text: string, line: number): { outside: string; spans: string[] } {
  const spans: string[] = [];
  let outside = "";
  let from = 0;
  for (const { kind, start, end } of scanInline(text)) {
    if (kind === "open-code") throw new Unreadable(line, "A backtick is never closed. Add the other one.");
    if (kind !== "code") continue;
    spans.push(spanValue(text.slice(start, end)));
    outside += text.slice(from, start) + SPAN;
    from = end;
  }
  return { outside: outside + text.slice(from), spans };
}

/** Commas inside braces and brackets belong to a glob or a remark. */
function splitCommas(text: string): string[] {
  const items: string[] = [];
  let depth = 0;
  let from = 0;
  for (const { 0: char, index } of text.matchAll(/[,;{}()[\]]/g)) {
    if ("{([".includes(char)) depth++;
    else if ("})]".includes(char)) depth = Math.max(0, depth - 1);
    else if (depth === 0) {
      items.push(text.slice(from, index));
      from = index + 1;
    }
  }
  return [...items, text.slice(from)];
}

/** Drops a closing remark such as `(new)`, unless something in it is in backticks. */
function withoutRemark(text: string): string {
  const remark = /\s\([^()]*\)\.?$/.exec(text);
  return remark && !remark[0].includes(SPAN) ? text.slice(0, remark.index) : text;
}

/** Formatters escape `_` and `*` in plain text, and Windows separates folders with the same character. */
function bareFile(word: string, line: number): string {
  const path = word.replace(/^["'“‘](.+)["'”’]$/, "$1");
  if (path.includes("/") || path.startsWith("\\")) return path.replace(/\\([_*])/g, "$1");
  if (!path.includes("\\_") || /\\[^_*]/.test(path)) return path;
  throw new Unreadable(line, `Is the backslash in ${quote(path)} an escape or a folder? Put the path in backticks.`);
}
