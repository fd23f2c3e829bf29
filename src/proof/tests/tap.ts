/** TAP amid other output, and several streams in a row, which is how a check prints it. */
import { type TestCase, testCase } from "./test-case.ts";

const POINT = /^(not )?ok(?: +(\d+))?(?: +-)?(?: +(.*))?$/;
const PLAN = /^\s*(?:TAP version \d+|1\.\.\d+(?: *#.*)?)\s*$/i;

interface Found {
  test: TestCase;
  depth: number;
}

export function readTap(lines: readonly string[]): TestCase[] {
  if (!lines.some((line) => PLAN.test(line))) return [];
  const found: Found[] = [];
  /** Vitest names a suite before its tests, and puts braces round them. */
  const braces: string[] = [];
  let yamlDepth: number | undefined;
  let last: Found | "point" | undefined;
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
    const point = pointIn(line, found.length + 1);
    if (point?.opens) braces.push(point.name);
    last = point && (point.opens ? "point" : (addPoint(found, point, depth, braces) ?? "point"));
  }
  return found.map(({ test }) => test);
}

function pointIn(line: string, ordinal: number): (Pick<TestCase, "name" | "status"> & { opens: boolean }) | undefined {
  const [whole, not, number, rest = ""] = POINT.exec(line) ?? [];
  // Go prints `ok` and a package's name, with no number.
  if (!whole || (number === undefined && line.includes("\t"))) return undefined;
  const [, described = "", directive = ""] =
    /^((?:[^\\#]|\\.|\\$|(?<=\S)#|#(?! *(?:skip|todo|time=)))*)(.*)$/i.exec(rest.slice(0, 2_000)) ?? [];
  const name = described.replace(/\\([\\#])/g, "$1").trim() || `test ${number ?? ordinal}`;
  const status = /^# *(?:skip|todo)/i.test(directive) ? "skipped" : not ? "failed" : "passed";
  return { name, status, opens: directive.endsWith("{") };
}

/** Most runners name a suite after its tests. It counts itself only when it fails and none of them did. */
function addPoint(
  found: Found[],
  { name, status }: Pick<TestCase, "name" | "status">,
  depth: number,
  braces: string[],
): Found | undefined {
  const children = found.splice(found.findLastIndex((one) => one.depth <= depth) + 1);
  for (const { test } of children) found.push({ test: testCase([name, test.name], test.status), depth });
  const explained = status !== "failed" || children.some(({ test }) => test.status === "failed");
  if (children.length > 0 && explained) return undefined;
  // Tests in braces have their whole name already, so nothing is to adopt them.
  found.push({ test: testCase([...braces, name], status), depth: braces.length > 0 ? 0 : depth });
  return found.at(-1);
}
