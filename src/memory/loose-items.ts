/** What a person wrote between entries, in a style of their own: a bullet, a paragraph or a heading for each item. */
import type { Mark } from "./marks.ts";
import { isPlaceholder, plainLine, withoutComments } from "./prose.ts";

export interface LooseItem {
  title: string;
  start: number;
  bodyStart: number;
  end: number;
  closed: boolean;
}

const BULLET = /^\uFEFF? ?(?:[-*+•]|\d+[.)])[ \t\u00a0]+/;
/** Words that name a part of one item, and so show that the heading above them is that item. */
const PART =
  /^\W*(?:date|status|why|reason|rationale|context|decision|impact|consequences?|alternatives?)\b\W*(?::|$)/i;
const SETTLED = /resolved|done|closed|superseded|rejected|obsolete/i;
const GROUP = /^(?:entries|decisions?|(?:[\w-]+ )?(?:ideas|loops|decisions|log)|inbox|parking lot|log|notes)$/i;

export function looseItems(text: string, from: number, to: number, marks: readonly Mark[]): LooseItem[] {
  const items = paragraphsOf(text, from, marks[0]?.start ?? to, false);
  let settledBelow = 0;
  for (let index = 0; index < marks.length; index++) {
    const mark = marks[index] as Mark;
    const next = marks[index + 1];
    const body = withoutComments(text.slice(mark.end, next?.start ?? to)).trim();
    const hasParts = body ? PART.test(body.split(/[\r\n]/, 1)[0] ?? "") : !!next && PART.test(next.text);
    const groups = mark.level === 1 || GROUP.test(mark.text) || (SETTLED.test(mark.text) && mark.text.length < 20);
    if (mark.level <= settledBelow) settledBelow = 0;
    if (groups || (!hasParts && (BULLET.test(body) || (!body && !!next && next.level > mark.level)))) {
      if (!settledBelow && SETTLED.test(mark.text)) settledBelow = mark.level;
      for (const item of paragraphsOf(text, mark.end, next?.start ?? to, settledBelow > 0)) items.push(item);
      continue;
    }
    while ((marks[index + 1]?.level ?? 0) > mark.level) index++;
    const end = marks[index + 1]?.start ?? to;
    const closed = settledBelow > 0 || isStruck(mark.text) || /^\W*status\W+superseded/im.test(body);
    items.push({ title: plainLine(mark.text), start: mark.start, bodyStart: mark.end, end, closed });
  }
  return items.filter(({ title }) => !isPlaceholder(title));
}

function paragraphsOf(text: string, from: number, to: number, settled: boolean): LooseItem[] {
  const visible = withoutComments(text.slice(from, to));
  const items: LooseItem[] = [];
  let blankBefore = true;
  let fenced = false;
  for (const { 0: line, index } of visible.matchAll(/^.*(?:\r\n?|\n|$)/gm)) {
    const last = items.at(-1);
    const [start, end] = [from + index, from + index + line.trimEnd().length];
    const fence = /^\s*(?:```|~~~)/.test(line);
    if (last && /^={3,}\s*$/.test(line) && !blankBefore) items.pop();
    const empty = /^[\s\-=*_]*$|^(?:<{7}|>{7}|\|{7})/.test(line);
    if (!empty && last && (fenced || fence || !(BULLET.test(line) || (blankBefore && /^\S/.test(line)))))
      last.end = end;
    else if (!empty && !fence) {
      const closed = settled || isStruck(line) || /^\W*\[x\]/i.test(line.replace(BULLET, ""));
      items.push({ title: "", start, bodyStart: end, end, closed });
    }
    fenced = fenced !== fence;
    blankBefore = empty;
  }
  return items.map((item) => {
    const lines = visible.slice(item.start - from, item.end - from).split(/\r\n?|\n/);
    const decision = lines
      .map((line) => /^\W*decision\W*:\**(.*)/i.exec(line)?.[1])
      .find((found) => found !== undefined);
    // A line that is only wrapped belongs to the title, and a nested list does not.
    const nested = lines.findIndex((line, at) => at > 0 && (BULLET.test(line.trim()) || /^\s*(?:$|```)/.test(line)));
    const own = lines.slice(0, nested < 0 ? undefined : nested);
    const below = visible
      .slice(item.start - from, item.end - from)
      .split(/(?<=\n|\r(?!\n))/)
      .slice(0, own.length);
    return { ...item, title: plainLine(decision ?? own.join(" ")), bodyStart: item.start + below.join("").length };
  });
}

function isStruck(line: string): boolean {
  return /^[\W\d]*~~.*~~|\bsuperseded by\b/i.test(line);
}
