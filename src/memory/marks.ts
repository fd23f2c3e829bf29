/** Finds the headings of a Markdown file. A log may be tens of megabytes, which a full parser takes seconds over. */

import { countBefore } from "../system/sorted.ts";
import { fenceAfter } from "../system/text/fences.ts";

export interface Mark {
  /** 1 to 6 for a heading, and 0 for the comment that ends an entry. */
  level: number;
  text: string;
  start: number;
  /** Before the line's break. */
  end: number;
}

const LINES = /^\uFEFF? {0,3}(?:((?:```|~~~).*)|(#{1,6})(?:[ \t\u00a0]+|(?=\[))(.*)|<!-- end (\w+) -->|(<!--))/gm;

/** What lies in a fence or a comment is text. A fence that is never closed is none, so it hides nothing. */
export function marksOf(text: string): Mark[] {
  const marks: Mark[] = [];
  const lines = new RegExp(LINES);
  let fence: { run: string; hidden: Mark[] } | undefined;
  let close = 0;
  const release = (): void => {
    for (const mark of fence?.hidden ?? []) marks.push(mark);
    fence = undefined;
  };
  for (let found = lines.exec(text); found; found = lines.exec(text)) {
    const { 1: fenceLine, 2: hashes, 3: title = "", 4: key, 5: comment, index: start } = found;
    const end = lines.lastIndex;
    if (fenceLine) {
      const run = fenceAfter(fence?.run, fenceLine);
      fence = run ? (fence ?? { run, hidden: [] }) : undefined;
    } else if (hashes) (fence?.hidden ?? marks).push({ level: hashes.length, text: title.trim(), start, end });
    else if (key) {
      release();
      marks.push({ level: 0, text: key, start, end });
    } else if (comment && !fence && close >= 0) {
      if (close < end) close = text.indexOf("-->", end);
      const another = text.indexOf("<!--", end);
      // One that runs into another comment was never closed.
      if (close >= 0 && (another < 0 || another > close)) lines.lastIndex = close;
    }
  }
  release();
  return marks;
}

const breaks = new WeakMap<object, number[]>();

export function lineAt(source: { text: string }, offset: number): number {
  const all = breaks.get(source) ?? Array.from(source.text.matchAll(/\r\n?|\n/g), ({ index }) => index);
  breaks.set(source, all);
  return countBefore(all, (index) => index < offset) + 1;
}
