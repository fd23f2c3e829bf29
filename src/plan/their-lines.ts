/** Tells the lines that a person wrote in a plan from Belay's own, and keeps those that a new text has no place for. */
import { codeBlock } from "../system/text/markdown.ts";
import { LINE_BREAK } from "./limits.ts";
import { insertion, splice } from "./splice.ts";

const KEPT_HEADING = "## Your earlier notes";

/** Belay moves ticks and indents, and may comment a note out. None of that changes whose line it is. */
function keyOf(line: string): string {
  return line.trim().replace(/^([-+*]|\d+[.)]) \[[ xX]\] /, "$1 ");
}

export function lineKeys(text: string): Set<string> {
  return new Set(text.split(LINE_BREAK).map(keyOf));
}

/** The lines of `previous` that are neither Belay's `own` nor in `next`, with a blank line wherever one parted them. */
export function lostLines(previous: string, next: string, own: ReadonlySet<string>): string[] {
  const kept = lineKeys(next);
  const lost: string[] = [];
  for (const line of previous.split(LINE_BREAK)) {
    const key = keyOf(line);
    if (key !== "" && !own.has(key) && !kept.has(key)) lost.push(line);
    else if (key === "" && lost.at(-1)) lost.push("");
  }
  return lost.at(-1) === "" ? lost.slice(0, -1) : lost;
}

/** They go in a fence at the end, where nothing in them can be read as part of the plan. */
export function withLines(text: string, lines: readonly string[]): string {
  if (lines.length === 0) return text;
  // A conflict marker is refused even in a fence, unless it is indented.
  const block = lines.map((line) => line.replace(/^(?=\uFEFF?(?:<{7}|>{7}|\|{7}))/, " ")).join("\n");
  const gap = /[\r\n]$/.test(text) ? "\n" : "\n\n";
  return splice(text, [insertion(text.length, `${gap}${KEPT_HEADING}\n\n${codeBlock(block, "text")}\n`)]);
}
