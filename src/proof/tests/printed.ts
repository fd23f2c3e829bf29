/** What runners print for people, or in formats of their own: Node, Go, Cargo, Vitest, Jest, pytest and unittest. */

import { parseJson } from "../../system/json.ts";
import { type TestCase, testCase } from "./test-case.ts";

type Status = TestCase["status"];

const NODE_MARKS: Record<string, Status> = { "✔": "passed", "✖": "failed", "﹣": "skipped", "⚠": "skipped" };

export function readNodeSpec(lines: readonly string[]): TestCase[] {
  if (!lines.some((line) => /^ℹ tests \d+$/.test(line))) return [];
  const tests: TestCase[] = [];
  const suites: string[] = [];
  let repeating = false;
  for (const line of lines) {
    if (line === "✖ failing tests:") repeating = true;
    // The next run, where a check has several, begins with anything but a failure.
    else if (/^[✔▶﹣] /.test(line)) repeating = false;
    const [, indent = "", mark = "", rest = ""] = /^( *)([✔✖﹣⚠▶]) (.*)$/.exec(line) ?? [];
    if (!mark || repeating) continue;
    const depth = indent.length >> 1;
    const timed = / \([\d.]+ms\)(?= #|$)/.exec(rest);
    const title = timed ? rest.slice(0, timed.index) : rest.replace(/ # .*/, "");
    const closes = suites[depth] === title && (mark !== "▶" || timed !== null);
    suites.length = Math.min(suites.length, depth);
    if (mark === "▶" && !closes) suites[depth] = title;
    if (mark === "▶" || closes) continue;
    const excused = timed !== null && rest.length > timed.index + timed[0].length;
    tests.push(testCase([...suites, title], excused ? "skipped" : (NODE_MARKS[mark] ?? "failed")));
  }
  return tests;
}

const WORDS: Record<string, Status> = {
  ...{ pass: "passed", passed: "passed", ok: "passed", xpass: "passed" },
  ...{ fail: "failed", failed: "failed", error: "failed" },
};
const statusOf = (word = ""): Status =>
  (Object.hasOwn(WORDS, word.toLowerCase()) && WORDS[word.toLowerCase()]) || "skipped";

function parseObject(line: string): Record<string, unknown> {
  return Object(parseJson(line));
}

/** `go test -json`, or else `go test -v`. */
export function readGo(lines: readonly string[]): TestCase[] {
  const events = lines
    .filter((line) => line.startsWith("{") && /"Action": ?"(?:pass|fail|skip)"/.test(line))
    .map(parseObject);
  if (events.length > 0) {
    return events.flatMap(({ Action, Package, Test }) =>
      typeof Test === "string" ? testCase([String(Package ?? ""), ...Test.split("/")], statusOf(String(Action))) : [],
    );
  }
  // Without -v only the failures are named, and those are not the whole run.
  if (!lines.some((line) => line.startsWith("=== RUN "))) return [];
  const tests: TestCase[] = [];
  let packageStart = 0;
  for (const line of lines) {
    const [, word, name] = /^\s*--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/.exec(line) ?? [];
    if (name) tests.push(testCase(name.split("/"), statusOf(word)));
    const owner = /^(?:ok|FAIL) *\t(\S+)/.exec(line)?.[1];
    if (!owner) continue;
    for (const { name, status } of tests.splice(packageStart)) tests.push(testCase([owner, name], status));
    packageStart = tests.length;
  }
  return tests;
}

/** Each gives the result as `word`, and the name in parts. */
const LINE_FORMATS: [line: RegExp, separator: string][] = [
  // Cargo. A doc test is named by its line, which any edit moves.
  [
    /^test (?<name>\S.*?)(?: \(line \d+\))?(?: - (?:should panic|compile(?: fail)?))? \.\.\. (?<word>ok|FAILED|ignored)\b/,
    "::",
  ],
  // pytest -v
  [/^(?<name>\S+\.py::.+?) (?<word>PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)\b/, "::"],
  // python -m unittest -v
  [/^test\w* \((?<name>[\w.]+\.test\w*)\) \.\.\. (?<word>ok|FAIL|ERROR|skipped|expected failure)/, "."],
];
const VITEST_MARKS: Record<string, Status> = { "✓": "passed", "×": "failed" };

export function readLines(lines: readonly string[]): TestCase[] {
  return lines.flatMap((line) => {
    for (const [pattern, separator] of LINE_FORMATS) {
      const { name, word } = pattern.exec(line)?.groups ?? {};
      if (name) return testCase(name.split(separator), statusOf(word));
    }
    // vitest --reporter=verbose
    const [, mark = "", name] = /^ ([✓×↓□]) ((?:\|[^|]*\| )?\S+\.[cm]?[jt]sx? > .+?)(?: \d+ms)?$/.exec(line) ?? [];
    return name ? testCase([name], VITEST_MARKS[mark] ?? "skipped") : [];
  });
}

/** `jest --json`. */
export function readJestJson(text: string): TestCase[] {
  const list = (value: unknown): Record<string, unknown>[] => (Array.isArray(value) ? value.map(Object) : []);
  return list(parseObject(text).testResults).flatMap(({ name, assertionResults }) =>
    list(assertionResults).map(({ ancestorTitles, title, status }) => {
      const path = [name, ...(Array.isArray(ancestorTitles) ? ancestorTitles : []), title];
      return testCase(path.map(String), statusOf(String(status)));
    }),
  );
}

/** A line that sums up a run, with the pattern of its counts of tests that ran. */
const SUMMARIES: [line: RegExp, ran: RegExp][] = [
  [/^[ℹ#] (?:pass|fail) +\d+$/, /\d+/g],
  [/^\s*Tests:? +(?:\d+ (?:passed|failed|skipped|todo|total)|no tests)/, /\d+(?= (?:passed|failed))/g],
  [/^test result: \w+\. \d+ passed/, /\d+(?= (?:passed|failed))/g],
  [
    /^(?:=+ )?(?:\d+ (?:passed|failed|skipped|deselected|xfailed)\b.*|no tests ran) in [\d.]+s/,
    /\d+(?= (?:passed|failed))/g,
  ],
  [/^ {2}\d+ (?:passing \(\d+m?s\)|failing)$/, /^ +\d+/g],
  [/^Ran \d+ tests? in [\d.]+s$/, /(?<=Ran )\d+/g],
  [/^1\.\.0\b|^No tests? (?:files )?found|^(?:ok|\?) *\t\S+\t.*\[no test(?: files|s to run)\]$/, /^$/g],
];

/** `go test -json` wraps its summaries too. */
function printedBy(line: string): string {
  if (!line.startsWith("{") || !/"Output": ?"(?:ok|FAIL|\?) *\\t/.test(line)) return line;
  return String(parseObject(line).Output).trimEnd();
}

/** How many tests ran, by the runners' own summaries. Undefined when there is none, or one runner does not count. */
export function countIn(lines: readonly string[]): number | undefined {
  let count: number | undefined;
  for (const event of lines) {
    const line = printedBy(event);
    const ran = SUMMARIES.find(([pattern]) => pattern.test(line))?.[1];
    if (ran) count = (line.match(ran) ?? []).reduce((sum, number) => sum + Number(number), count ?? 0);
    else if (/^(?:ok|FAIL) *\t\S+\t/.test(line)) return undefined;
  }
  return count;
}
