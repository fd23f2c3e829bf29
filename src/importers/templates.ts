/** Tells what a person wrote from what the other tools' starter files hold. */
import { posix } from "node:path";
import { marksOf } from "../memory/marks.ts";
import { isPlaceholder, plainLine, saidLines } from "../memory/prose.ts";
import { fencedLines } from "../system/text/fences.ts";
import { withoutFrontMatter } from "./outline.ts";
import { keyOf, type Original, type Passage } from "./pieces.ts";

/** The keys of the sentences in GedPi's starter files, which no shape tells from a person's. */
const STARTER_SENTENCES = new Set(
  `09a3ada9a944 0a68c513e260 0af84ab7c4ba 0eb9b9f7419d 1302eacd6233 34b43e2006c7 3b69f67d2d3a 54e47f6d054f
  75095f1f640e 820fb89051db 898827b5c6cb 920d9110f1da 9f2874475ee6 b764e7d469ba c2ec07253ff3 d4c5a3aa770c
  e7e943557f5d f6c51643e735`.split(/\s+/),
);
/** A blank item, a name in brackets, a date to fill in, and what GedPi detects by itself. */
const STARTER_SHAPE =
  /^\s*(?:[-*+]\s*(?:\[ \]\s*)?|(?:[-*+] )?\[[^\]]*\]|\W*\w+:\W*\[date\]\W*|[-*+] Detected (?:languages|frameworks|tools):.*)$/i;

export function isStarter(line: string): boolean {
  return STARTER_SHAPE.test(line) || STARTER_SENTENCES.has(keyOf(plainLine(line).toLowerCase()));
}

/** The text if it says something, and otherwise nothing. */
export function said(text: string): string {
  return text
    .split("\n")
    .filter((line) => line.trim() === "" || !(isStarter(line) || (isPlaceholder(line) && !/\w:\W*$/.test(line))))
    .join("\n")
    .trim();
}

/** A file of prose as a passage of Belay's file of the same name, less starter lines and the sections they leave empty. */
export function documentOf(original: Original | undefined, name: string): Passage[] {
  if (!original) return [];
  const text = withoutFrontMatter(original.text);
  const marks = [{ level: 0, text: "", start: 0, end: 0 }, ...marksOf(text).filter(({ level }) => level > 0)];
  const top = marks[1]?.level === 1 ? marks[1] : undefined;
  const kept: string[] = [];
  let levelBelow = 0;
  for (let index = marks.length - 1; index >= 0; index--) {
    const mark = marks[index] as (typeof marks)[number];
    const body = withoutStarters(text.slice(mark.end, marks[index + 1]?.start));
    if (!body && levelBelow <= mark.level) continue;
    kept.push(body, mark === top ? "" : text.slice(mark.start, mark.end));
    levelBelow = mark.level;
  }
  const whole = kept.reverse().filter(Boolean).join("\n\n");
  if (saidLines(whole.replace(/^#.*/gm, "")).length === 0) return [];
  const plain = posix.basename(name, ".md");
  const title = top && !isPlaceholder(top.text) ? top.text : plain.charAt(0) + plain.slice(1).toLowerCase();
  return [{ key: keyOf("document", original.path), from: original.path, to: `.belay/${name}`, title, text: whole }];
}

function withoutStarters(body: string): string {
  const all = body.split("\n");
  const fenced = fencedLines(all);
  const lines = all.filter((line, at) => fenced[at] || !isStarter(line));
  const left = lines.filter((line) => line.trim() !== "");
  const emptyTable = left.length === 2 && /^[\s|:-]+$/.test(left[1] ?? "") && left[1]?.includes("|");
  return emptyTable
    ? ""
    : lines
        .join("\n")
        .replace(/^\s*\n/, "")
        .trimEnd();
}
