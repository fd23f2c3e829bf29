/** TAP amid other output, and several streams in a row, which is how a check prints it. */
import { type TestCase, testCase } from "./test-case.ts";

const POINT = /^(not )?ok(?: +(\d+))?(?: +-)?(?: +(.*))?$/;
const PLAN = /^\s*(?:TAP version \d+|1\.\.\d+(?: *#.*)?)\s*$/i;

export function readTap(lines: readonly string[]): TestCase[] {
  if (!lines.some((line) => PLAN.test(line))) return [];
  const found: { test: TestCase; depth: number }[] = [];
  /** Vitest names a suite before its tests, and puts braces round them. */
  const braces: string[] = [];
  let yamlDepth: number | undefined;
  let last: (typeof found)[number] | "point" | undefined;
  for (const whole of lines) {
    const line = whole.trim();
    const depth = whole.length - whole.trimStart().length;
    if (yamlDepth !== undefined && (depth >= yamlDepth || line === "")) {
      if (depth === yamlDepth && line === "type: 'suite'" && last === found.at(-1)) found.pop();
      if (depth === yamlDepth && line === "...") [yamlDepth, last] = [undefined, undefined];
      continue;
    }
    yamlDepth = line === "---" && last && depth > 0 ? depth : undefined;
    if (yamlDepth !== undefined) continue;
    if (line === "}") braces.pop();
    const [, not, number, rest = ""] = POINT.exec(line) ?? [];
    last = undefined;
    // Go prints `ok` and a package's name, with no number.
    if (!POINT.test(line) || (number === undefined && line.includes("\t"))) continue;
    const [, described = "", directive = ""] =
      /^((?:[^\\#]|\\.|\\$|(?<=\S)#|#(?! *(?:skip|todo|time=)))*)(.*)$/i.exec(rest.slice(0, 2_000)) ?? [];
    const name = described.replace(/\\([\\#])/g, "$1").trim() || `test ${number ?? found.length + 1}`;
    const status = /^# *(?:skip|todo)/i.test(directive) ? "skipped" : not ? "failed" : "passed";
    last = "point";
    if (directive.endsWith("{")) {
      braces.push(name);
      continue;
    }
    // Others name it after them.
    const children = found.splice(found.findLastIndex((one) => one.depth <= depth) + 1);
    for (const { test } of children) found.push({ test: testCase([name, test.name], test.status), depth });
    const explained = status !== "failed" || children.some(({ test }) => test.status === "failed");
    if (children.length > 0 && explained) continue;
    // Tests in braces have their whole name already, so nothing is to adopt them.
    last = { test: testCase([...braces, name], status), depth: braces.length > 0 ? 0 : depth };
    found.push(last);
  }
  return found.map(({ test }) => test);
}
