/** What a person wrote between entries, in a style of their own: a bullet, a row, a paragraph or a heading for each item. */

import { fenceAfter } from "../system/text/fences.ts";
import type { Mark } from "./marks.ts";
import { isPlaceholder, plainLine, withoutComments } from "./prose.ts";

export interface LooseItem {
  title: string;
  start: number;
  bodyStart: number;
  end: number;
  closed: boolean;
  ticked: boolean;
}

const BULLET = /^\uFEFF? ?(?:[-*+•]|\d+[.)])[ \t\u00a0]+/;
/** Words that name a part of one item, and so show that the heading above them is that item. */
const PART =
  /^\W{0,6}(?:date|status|why|reason|rationale|context|decision|impact|consequences?|alternatives?)\W{0,3}(?::|$)/i;
const SETTLED = /^(?:resolved|done|closed|superseded|rejected|obsolete)(?: (?:loops|ideas|decisions|items))?$/i;
const GROUP =
  /^(?:entries|decisions?|(?:[\w-]+ )?(?:ideas|loops|decisions|log)|inbox|parking lot|notes|open|active|accepted)$/i;
const ABOUT_THE_FILE =
  /^(?:this|the|a) (?:file|document|page|log|list|record)\b|^(?:these|here|below) are\b|^(?:record|list|keep|add|write) (?:\w+ ){0,3}(?:decisions|ideas)\b/i;
const TABLE_RULE = /^\s*\|[\s|:-]*$/;

export function looseItems(text: string, from: number, to: number, marks: readonly Mark[]): LooseItem[] {
  const items = blocksOf(text, from, marks[0]?.start ?? to, false, "");
  let settledBelow = 0;
  for (let index = 0; index < marks.length; index++) {
    const mark = marks[index] as Mark;
    const next = marks[index + 1];
    const body = withoutComments(text.slice(mark.end, next?.start ?? to)).trim();
    const hasParts = body ? PART.test(body.split(/[\r\n]/, 1)[0] ?? "") : !!next && PART.test(next.text);
    const plain = mark.level === 1 || GROUP.test(mark.text) || SETTLED.test(mark.text);
    // A word or two over a list is its topic. A sentence over a list is a decision over its reasons.
    const topic = mark.text.split(/\s+/).length <= 2 && (BULLET.test(body) || body.startsWith("|"));
    if (mark.level <= settledBelow) settledBelow = 0;
    if (plain || (!hasParts && (topic || (!body && !!next && next.level > mark.level)))) {
      if (!settledBelow && SETTLED.test(mark.text)) settledBelow = mark.level;
      const label = plain ? "" : `${plainLine(mark.text)}: `;
      for (const item of blocksOf(text, mark.end, next?.start ?? to, settledBelow > 0, label)) items.push(item);
      continue;
    }
    while ((marks[index + 1]?.level ?? 0) > mark.level) index++;
    const end = marks[index + 1]?.start ?? to;
    const closed = settledBelow > 0 || isStruck(mark.text) || /^\W{0,6}status\W{1,6}superseded/im.test(body);
    const title = plainLine(mark.text);
    if (!isPlaceholder(title))
      items.push({ title, start: mark.start, bodyStart: mark.end, end, closed, ticked: false });
  }
  return items;
}

function blocksOf(text: string, from: number, to: number, settled: boolean, label: string): LooseItem[] {
  const visible = withoutComments(text.slice(from, to));
  const spans: { start: number; end: number; first: string }[] = [];
  let blankBefore = true;
  let open: string | undefined;
  for (const { 0: line, index: start } of visible.matchAll(/^.*(?:\r\n?|\n|$)/gm)) {
    const end = start + line.trimEnd().length;
    const fenced = open !== undefined;
    open = fenceAfter(open, line.trimStart());
    const fence = fenced !== (open !== undefined);
    // An underlined title and a table's header are no items.
    const underlines: boolean = !blankBefore && !fenced && (/^={3,}\s*$/.test(line) || TABLE_RULE.test(line));
    if (underlines) spans.pop();
    const last = spans.at(-1);
    const empty: boolean = underlines || /^[\s\-=*_]*$|^(?:<{7}|>{7}|\|{7})/.test(line);
    const begins = BULLET.test(line) || line.startsWith("|") || (blankBefore && /^\S/.test(line));
    if (!empty && last && (fenced || fence || !begins)) last.end = end;
    else if (!empty && !fence) spans.push({ start, end, first: line });
    blankBefore = empty;
  }
  return spans.flatMap(({ start, end, first }) => {
    const lines = visible.slice(start, end).split(/(?<=\n|\r(?!\n))/);
    const decision = lines
      .map((line) => /^\W{0,8}decision\W{0,3}:\**(.*)/i.exec(line)?.[1])
      .find((found) => found !== undefined);
    // A line that is only wrapped belongs to the title, and a nested list does not.
    const nested = lines.findIndex((line, at) => at > 0 && (BULLET.test(line.trim()) || /^\s*(?:$|```)/.test(line)));
    const own = lines.slice(0, nested < 0 ? undefined : nested).join("");
    const cells = own.split("|").map((cell) => cell.trim());
    const title = plainLine(decision ?? (own.startsWith("|") ? cells.filter(Boolean).join(" — ") : own));
    if (isPlaceholder(title) || (!BULLET.test(first) && ABOUT_THE_FILE.test(title))) return [];
    const place = { start: from + start, bodyStart: from + start + own.length, end: from + end };
    return {
      title: label + title,
      ...place,
      closed: settled || isStruck(first),
      ticked: /^\[x\]/i.test(first.replace(BULLET, "")),
    };
  });
}

function isStruck(line: string): boolean {
  return /^[\W\d]{0,20}~~.*~~|[([–—-]\s?\**superseded\b/i.test(line);
}
