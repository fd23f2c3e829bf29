/** Reads and changes the lines of STANDARDS.md, as people write them. */
import { posix } from "node:path";
import { withoutComments } from "../memory/prose.ts";
import { fencedLines } from "../system/text/fences.ts";
import { codeSpan } from "../system/text/markdown.ts";

export interface Listed {
  path: string;
  keep: boolean;
  line: number;
  /** The line as it is written. */
  text: string;
}

const ITEM = /^(\s*(?:[-*+•]|\d+[.)])\s+)(?:\[(.?)\]\s+)?(.*)$/;
const VERB = /^\**(keep|kept|skip|skipped)\b[*:]*\s+/i;
const STRUCK = /^~~(.*?)~~/;
const SKIPPING_HEADING = /^\s*#+\s*\W*(?:skip|ignor|reject|not\b)/i;

/** A box decides; without one, a leading "keep" or "skip", a strike or the heading does. A bare path is kept. */
export function parseList(text: string): Listed[] {
  const written = text.split(/\r\n?|\n/);
  const listed: Listed[] = [];
  let skipping = false;
  const lines = withoutComments(text).split(/\r\n?|\n/);
  const fenced = fencedLines(lines);
  for (const [index, line] of lines.entries()) {
    if (fenced[index]) continue;
    if (/^\s*#+\s/.test(line)) skipping = SKIPPING_HEADING.test(line);
    const [, bullet, box, rest = ""] = ITEM.exec(line) ?? [];
    const verb = VERB.exec(rest)?.[1];
    const path = pathIn(rest.replace(VERB, "").replace(STRUCK, "$1"));
    if (!bullet || !path) continue;
    const said = verb ? /^k/i.test(verb) : box !== undefined || !skipping;
    const keep = said && !STRUCK.test(rest) && (box === undefined || /[xX✓✔]/.test(box));
    listed.push({ path, keep, line: index + 1, text: written[index] ?? line });
  }
  return listed;
}

function pathIn(item: string): string | undefined {
  const text = item.slice(0, 2_000).trim();
  const quoted = /^\**(`+)(.+?)\1(?!`)/.exec(text)?.[2]?.trim();
  // A link is relative to STANDARDS.md, though people also write it from the project's root.
  const linked = /^\[[^\]]*\]\(<?(?:\.\.\/)?([^)>]+)>?\)/.exec(text)?.[1]?.replaceAll("%20", " ");
  const bare = text.split(/\s[-–—#(]|[:,;]\s/)[0]?.replace(/^[*"']+|[*"'\s]+$/g, "");
  const path = quoted ?? linked ?? (bare && /\.\w+$/.test(bare) ? bare : undefined);
  return path && plainPath(path);
}

export function plainPath(path: string): string {
  return posix.normalize(path.replaceAll("\\", "/")).normalize();
}

/** Where two lines disagree, as after a merge, the file is skipped. */
export function choicesOf(listed: readonly Listed[]): Map<string, boolean> {
  const choices = new Map<string, boolean>();
  for (const { path, keep } of listed) choices.set(path, keep && (choices.get(path) ?? true));
  return choices;
}

export function newLine(path: string, keep: boolean): string {
  return `- [${keep ? "x" : " "}] ${codeSpan(path)}`;
}

/** The same line with the other choice. Its bullet and any remark stay. */
export function changedLine(text: string, keep: boolean): string {
  const [, bullet = "- ", , rest = ""] = ITEM.exec(text) ?? [];
  return `${bullet}[${keep ? "x" : " "}] ${rest.replace(VERB, "").replace(STRUCK, "$1")}`;
}
