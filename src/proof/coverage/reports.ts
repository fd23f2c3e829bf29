/** Reads LCOV, Cobertura and JaCoCo files, and Go's profile. These rules are pure. */

import { Parser } from "htmlparser2";
import lcov from "lcov-parse";
import { Fault } from "../../system/fault.ts";
import type { LineHits, Point } from "./record.ts";

/** By the name that the report gives each file. */
export type Report = Map<string, LineHits>;

export function readReport(text: string): Report {
  const report: Report = new Map();
  const add = (file: string, line: number, hit: boolean): void => {
    const name = file.replaceAll("\\", "/");
    const lines = report.get(name) ?? new Map();
    report.set(name, lines.set(line, hit || !!lines.get(line)));
  };
  if (/<(?:coverage|report)[\s>]/.test(text)) readXml(text, add);
  else if (/^\s*SF:/im.test(text)) {
    // The library throws at a record of another kind that lacks a field.
    const records = text.split(/\r\n?|\n/).filter((line) => /^\s*(?:SF:|DA:|end_of_record)/i.test(line));
    lcov.source(
      [...records, "end_of_record"].join("\n").replace(/end_of_record/gi, "end_of_record"),
      (_, files = []) => {
        for (const { file, lines } of files)
          for (const { line, hit } of file ? lines.details : []) add(file, line, hit > 0);
      },
    );
  } else throw new Fault("it is not LCOV, Cobertura or JaCoCo");
  return report;
}

function readXml(text: string, add: (file: string, line: number, hit: boolean) => void): void {
  let [folder, file] = ["", ""];
  const onopentag = (tag: string, { name = "", filename, number, hits, nr, ci }: Record<string, string>): void => {
    if (tag === "package") folder = name;
    else if (tag === "class" && filename) file = filename;
    else if (tag === "sourcefile") file = folder ? `${folder}/${name}` : name;
    else if (tag === "line" && (number ?? nr)) add(file, Number(number ?? nr), Number(hits ?? ci) > 0);
  };
  new Parser({ onopentag }, { xmlMode: true }).end(text);
}

/** A report names a file by its whole path, or from some source folder. The longest match wins; a tie is no match. */
export function linesFor(report: Report, root: string, path: string): LineHits | undefined {
  const exact = report.get(`${root}/${path}`) ?? report.get(path) ?? report.get(`./${path}`);
  if (exact) return exact;
  const elsewhere = [...report.keys()].filter((name) => !name.startsWith(`${root}/`));
  const within = elsewhere.filter((name) => `/${path}`.endsWith(`/${name.replace(/^\.\//, "")}`));
  const longer = elsewhere.filter((name) => name.endsWith(`/${path}`));
  const best = within.sort((a, b) => b.length - a.length)[0] ?? (longer.length === 1 ? longer[0] : undefined);
  return best === undefined ? undefined : report.get(best);
}

/** Undefined for a statement that the report does not list. */
export function ranByLines(lines: LineHits, { line, lastLine }: Point): boolean | undefined {
  const hits = Array.from({ length: lastLine - line + 1 }, (_, at) => lines.get(line + at));
  return hits.includes(true) || (hits.includes(false) ? false : undefined);
}

export interface GoBlock {
  from: [line: number, column: number];
  to: [line: number, column: number];
  hit: boolean;
}

/** By each file's import path. Only the wanted are kept, since a profile repeats every block for each test binary. */
export function readGoProfile(text: string, wanted: ReadonlySet<string>): Map<string, GoBlock[]> {
  const blocks = new Map<string, GoBlock[]>();
  for (const [, name = "", ...fields] of text.matchAll(/^(.+):(\d+)\.(\d+),(\d+)\.(\d+) \d+ (\d+)\r?$/gm)) {
    const [a = 0, b = 0, c = 0, d = 0, count = 0] = fields.map(Number);
    const own = blocks.get(name) ?? [];
    blocks.set(name, own);
    if (wanted.has(name)) own.push({ from: [a, b], to: [c, d], hit: count > 0 });
  }
  return blocks;
}

export function ranByBlocks(blocks: readonly GoBlock[], { line, column }: Point): boolean | undefined {
  const order = ([l, c]: GoBlock["from"]): number => l - line || c - (column + 1);
  const around = blocks.filter(({ from, to }) => order(from) <= 0 && order(to) > 0);
  return around.length > 0 ? around.some(({ hit }) => hit) : undefined;
}
