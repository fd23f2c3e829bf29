/** What a briefing needs of PROJECT.md. */
import { marksOf } from "./marks.ts";
import { saidLines } from "./prose.ts";

export interface Purpose {
  purpose: string[];
  constraints: string[];
  /** The headings of the other sections that say something. */
  others: string[];
}

const PURPOSE =
  /^(?:(?:project|the|our) )?(?:purpose|goals?|what (?:this|it) is|about(?: (?:this|the) project)?|overview|vision|core value|mission|summary|why)\b(?! the\b)/i;
const CONSTRAINTS = /constraint|non-?goals|^(?:\w+ )?(?:rules|principles)\b|out of scope|constitution/i;
const USERS = /^(?:users?|audience|who)\b/i;
/** A heading as people also type it: underlined, in bold, or as a label. */
const OTHER_HEADINGS =
  /^(?:(\p{L}.{0,60})\n(?:={3,}|-{3,})[ \t]*$|\*\*([\p{L} -]{3,30}):?\*\*:?[ \t]*$|\**(purpose|goal|constraints?|users)\**:\**)/gimu;
const MAX_CHARS = 200_000;

export function purposeOf(written: string): Purpose {
  const text = written
    .slice(0, MAX_CHARS)
    .replace(/\r\n?/g, "\n")
    .replace(/^\uFEFF?(?:---\n\w+:.*?\n---\n)?/s, "")
    .replace(OTHER_HEADINGS, (_all, ...names: (string | undefined)[]) => `## ${names.slice(0, 3).join("")}\n`);
  const marks = marksOf(text).filter(({ level }) => level > 0);
  const found: Purpose = { purpose: [], constraints: [], others: [] };
  const opening = saidLines(text.slice(0, marks[0]?.start));
  const users: string[] = [];
  let above: { level: number; into: string[] } | undefined;
  let first: { name: string; lines: string[] } | undefined;
  for (const [index, { level, text: heading, end }] of marks.entries()) {
    const name = heading.replace(/[*#:]+/g, "").trim();
    const lines = saidLines(text.slice(end, marks[index + 1]?.start));
    const known = CONSTRAINTS.test(name) ? found.constraints : PURPOSE.test(name) ? found.purpose : undefined;
    if (above && level <= above.level) above = undefined;
    const into = known ?? (USERS.test(name) ? users : above?.into) ?? (index === 0 ? opening : undefined);
    if (known && index > 0) above = { level, into: known };
    if (into) into.push(...lines.map((line) => (/^non|^out/i.test(name) ? `- Not: ${line.replace(/^- /, "")}` : line)));
    else if (lines.length > 0) {
      found.others.push(name);
      first ??= { name, lines };
    }
  }
  const purpose = found.purpose.length + opening.length > 0 ? [...opening, ...found.purpose] : (first?.lines ?? []);
  const whom = users.length > 0 ? [`For: ${users.map((line) => line.replace(/^- /, "")).join("; ")}`] : [];
  const others = found.others.filter((name) => purpose !== first?.lines || name !== first.name);
  return { purpose: [...purpose, ...whom], constraints: found.constraints, others };
}
