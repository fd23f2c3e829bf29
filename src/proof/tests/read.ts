/** What a check's output and reports say of its tests. These rules are pure. */
import { stripVTControlCharacters } from "node:util";
import { readJUnit } from "./junit.ts";
import { countIn, readGo, readJestJson, readLines, readNodeSpec } from "./printed.ts";
import { readTap } from "./tap.ts";
import { type TestCase, titleOf } from "./test-case.ts";

export interface TestRun {
  /** How many were run, and not skipped. */
  ran: number;
  /** Empty when the runner only counts. */
  tests: TestCase[];
}

const MAX_LINE_CHARS = 2_000;

function linesOf(text: string): string[] {
  return text.split(/\r\n?|\n/).map((line) => stripVTControlCharacters(line.slice(0, MAX_LINE_CHARS)));
}

function testsIn(text: string, lines: readonly string[]): TestCase[] {
  if (/^\s*\{/.test(text) && text.includes('"assertionResults"')) return readJestJson(text);
  const xml = readJUnit(text);
  return xml.length > 0 ? xml : [readTap(lines), readNodeSpec(lines), readGo(lines), readLines(lines)].flat();
}

/**
 * Undefined when nothing looks like a run of tests, as with a linter. A linter that finds nothing writes an empty JUnit
 * report too, so that means zero tests only where the check is `ofTests`.
 */
export function readTestRun(
  output: string,
  reports: readonly string[] = [],
  { ofTests = true } = {},
): TestRun | undefined {
  const lines = linesOf(output.replace(/^\uFEFF/, ""));
  const written = reports.map((text) => text.replace(/^\uFEFF/, "")).flatMap((text) => testsIn(text, linesOf(text)));
  // A runner may report each test both ways.
  const titles = new Set(written.map(({ name }) => titleOf(name)));
  const tests = [...written, ...testsIn(output, lines).filter(({ name }) => !titles.has(titleOf(name)))];
  const counted = countIn(lines);
  const isEmptyReport = ofTests && [output, ...reports].some((text) => /(?:^|\?>)[ \t]*<testsuites?[\s>/]/m.test(text));
  if (tests.length === 0 && counted === undefined && !isEmptyReport) return undefined;
  // Node lists a suite with nothing in it as if it were a test.
  if (counted === 0 && written.length === 0 && lines.includes("ℹ tests 0")) return { ran: 0, tests: [] };
  return { ran: Math.max(counted ?? 0, tests.filter(({ status }) => status !== "skipped").length), tests };
}

/** Node counts a file in which its filter matched nothing as one passing test. */
export function matchedNothing(command: string, { tests }: TestRun): boolean {
  const isFile = ({ name, status }: TestCase): boolean => status === "skipped" || /^\S+\.[cm]?[jt]s$/.test(name);
  return /--test-(?:name-pattern|only)\b/.test(command) && tests.length > 0 && tests.every(isFile);
}
