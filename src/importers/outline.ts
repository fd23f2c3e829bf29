/** The parts of a Markdown file that an importer asks for: its title, sections, items and tables. */
import { marksOf } from "../memory/marks.ts";
import { withoutComments } from "../memory/prose.ts";

export interface Section {
  level: number;
  title: string;
  /** Up to the next heading of any level. */
  body: string;
}

export const BULLET = /^\s*(?:[-*+•]|\d+[.)])\s+/;

export function withoutFrontMatter(text: string): string {
  return text.replace(/^\s*---[ \t]*\n(?=[\w-]+:)[\s\S]*?\n---[ \t]*(?:\n|$)/, "");
}

/** The first section is what stands above any heading. Comments are left out. */
export function sectionsOf(source: string): Section[] {
  const text = withoutComments(withoutFrontMatter(source)).replaceAll("\u00a0", " ");
  const marks = [{ level: 0, text: "", start: 0, end: 0 }, ...marksOf(text)];
  return marks.map(({ level, text: title, end }, index) => ({
    level,
    title: title
      .replace(/\*\*|\s#+$/g, "")
      .replace(/:$/, "")
      .trim(),
    body: text.slice(end, marks[index + 1]?.start),
  }));
}

/** The last top heading above the first lesser one, less a label such as `SPEC:`. */
export function titleOf(text: string, label: RegExp): string {
  const headings = sectionsOf(text).slice(1);
  const lesser = headings.findIndex(({ level }) => level > 1);
  return (
    headings
      .slice(0, lesser < 0 ? undefined : lesser)
      .at(-1)
      ?.title.replace(label, "")
      .trim() ?? ""
  );
}

export function sectionCalled(text: string, title: RegExp): string {
  return (
    sectionsOf(text)
      .find((section) => title.test(section.title) && section.body.trim())
      ?.body.trim() ?? ""
  );
}

/** Each bullet or paragraph on one line, without its bullet. */
export function itemsOf(text: string): string[] {
  const items: string[] = [];
  let joins = false;
  for (const line of text.split("\n")) {
    const empty = /^[\s\-=*_+•]*$/.test(line);
    if (!empty && joins && !BULLET.test(line)) items[items.length - 1] += ` ${line.trim()}`;
    else if (!empty) items.push(line.replace(BULLET, "").trim());
    joins = !empty;
  }
  return items;
}

/** The rows of every table, by the letters of each column's name. */
export function rowsOf(text: string): Map<string, string>[] {
  const lines = withoutComments(text)
    .split("\n")
    .filter((line) => line.trim() !== "");
  const isRule = (line = ""): boolean => line.includes("|") && line.includes("-") && /^[\s|:-]+$/.test(line);
  const rows: Map<string, string>[] = [];
  let names: string[] = [];
  for (const [index, line] of lines.entries()) {
    if (!line.includes("|") || isRule(line)) continue;
    const cells = cellsOf(line);
    if (isRule(lines[index + 1])) names = cells.map((cell) => cell.toLowerCase().replace(/[^a-z#]/g, ""));
    else if (/^\s*\|/.test(line) || cells.length === names.length) {
      rows.push(new Map(names.map((name, column) => [name, cells[column] ?? ""])));
    }
  }
  return rows;
}

/** A pipe after a backslash or between backticks is part of its cell. */
function cellsOf(line: string): string[] {
  const cells = [""];
  for (const [token] of line
    .trim()
    .replace(/^\|/, "")
    .matchAll(/\\[\\|]|`[^`]*`|[^\\`|]+|./g)) {
    if (token === "|") cells.push("");
    else cells[cells.length - 1] += token.replace(/\\([\\|])/g, "$1");
  }
  return cells.map((cell) =>
    cell
      .replace(/\s+/g, " ")
      .trim()
      .replace(/^[-–—]$/, ""),
  );
}
