/** Rewrites Belay's lines in a Markdown file and leaves a person's where they are. Each line of Belay's has a mark. */
import { digest } from "../system/digest.ts";

/** Each heading, with its lines. */
export type Sections = readonly (readonly [string, readonly string[]])[];

export interface Written {
  text: string;
  marks: string;
}

/** A formatter may change bullets, emphasis, escapes and spacing without making the line its own. */
export function markOf(line: string): string {
  return digest(line.replace(/^\s*[-+•] /, "").replace(/[\s*_\\]/g, "")).slice(0, 8);
}

/** The lines that Belay did not write, headings aside. */
export function handLines(text: string, marks = ""): string[] {
  const own = new Set(marks.split(" "));
  return linesOf(text).filter((line) => line.trim() && !/^(?:#+ |<!--.*-->$)/.test(line) && !own.has(markOf(line)));
}

export function rewrite(old: Written, sections: Sections): Written {
  const own = new Set(old.marks.split(" "));
  const before = linesOf(old.text);
  const present = new Set(before.map(markOf));
  const lines = before.filter((line) => !own.has(markOf(line)));
  const theirs = new Set(lines.map(markOf));
  // The marks of lines that a person deleted are kept, so that those lines do not come back.
  const deleted = new Set([...own].filter((mark) => mark && !present.has(mark)));
  const marks = new Set(deleted);

  for (const [heading, offered] of sections) {
    const fresh = offered.filter((line) => {
      const mark = markOf(line);
      return !theirs.has(mark) && !marks.has(mark) && marks.add(mark);
    });
    const at = lines.findIndex((line) => /^#+ /.test(line) && headingOf(line) === heading.toLowerCase());
    if (at < 0) {
      while (fresh.length > 0 && lines.at(-1)?.trim() === "") lines.pop();
      if (fresh.length > 0) lines.push("", `## ${heading}`, "", ...fresh, "");
      continue;
    }
    let next = at + 1;
    while (lines[next]?.trim() === "") next++;
    const following = lines[next];
    const isEmpty = following === undefined || /^##? /.test(following);
    if (fresh.length > 0)
      lines.splice(at + 1, next - at - 1, "", ...fresh, ...(/^[-*+] /.test(following ?? "") ? [] : [""]));
    else if (isEmpty) lines.splice(at, next - at);
  }
  const text = `${old.text.startsWith("\uFEFF") ? "\uFEFF" : ""}${lines.join("\n").trimEnd()}\n`;
  return { text: old.text.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text, marks: [...marks].sort().join(" ") };
}

/** Text from a model or a manifest, made unable to start a line of its own. */
export function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, " ").trim();
}

function headingOf(line: string): string {
  return line.replace(/[#:*]/g, "").trim().toLowerCase();
}

function linesOf(text: string): string[] {
  return text.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
}
