/** How a criterion names its tests, and which tests answer to that. These rules are pure. */

import { SEPARATOR, type TestCase, titleOf } from "../proof/tests/test-case.ts";
import { REDACTED, redact, sameOnceRedacted } from "../system/secrets/redact.ts";
import { codeSpan } from "../system/text/markdown.ts";

const QUOTED = String.raw`(?:\x60\x60 .+? \x60\x60|\x60[^\x60]+\x60|"[^"]+"|“[^”]+”)`;
const NAMING = new RegExp(String.raw`\btests?\**:[\s*+•-]*(${QUOTED}(?:(?:[\s,;*+•-]|and\b)*${QUOTED})*)`, "gi");

/** "Test: `npm test`" says how to run the tests, and names none. */
const COMMAND =
  /^(?:(?:npm|pnpm|yarn|bun|go|cargo|make|mvn|gradle|dotnet|deno) test(?:$|:| [-./])|(?:npm|pnpm|yarn|bun|uv|poetry) run |npx |(?:node|python3?|bash|sh) (?:-|\S+\.\w+(?: |$))|(?:pytest|vitest|jest)(?:$| run\b| -| \S*[./]))/;

/** The names are part of the criterion's text, as in "It rings. Tests: `rings at zero`", so acceptance covers them. */
export function testsNamedIn(text: string): string[] {
  const lists = [...text.matchAll(NAMING)].flatMap(([, list = ""]) => list.match(new RegExp(QUOTED, "g")) ?? []);
  return [
    ...new Set(lists.map((name) => (name.startsWith("``") ? name.slice(2, -2) : name.slice(1, -1)).trim())),
  ].filter((name) => name && !COMMAND.test(name));
}

export function withTestsNamed(text: string, tests: readonly string[]): string {
  const known = testsNamedIn(text);
  const added = [...new Set(tests)].filter((name) => name && !known.includes(name));
  return added.length > 0 ? `${text} Tests: ${added.map(codeSpan).join(", ")}` : text;
}

export function withoutTestsNamed(text: string): string {
  const bare = text.replace(NAMING, (list) => (testsNamedIn(list).length > 0 ? "" : list));
  return bare.replace(/(?<![\s*])[\s*]+$/, "");
}

/** Runners respell names: Go turns spaces into underscores, and pytest turns a path into a dotted class. */
function wordsOf(text: string): string {
  const bare = text.replace(/\.(?:py|rs|go|java|[cm]?[jt]sx?)\b/g, " ").toLowerCase();
  return ` ${bare.match(/[\p{L}\p{N}]+/gu)?.join(" ") ?? bare} `;
}

interface Index {
  byTitle: Map<string, TestCase[]>;
  /** The titles from which something was withheld. */
  redacted: string[];
  words: string[];
  lowered: string[];
}

const indexes = new WeakMap<readonly TestCase[], Index>();

/** Hundreds of criteria may each search tens of thousands of tests, so a list's names are prepared once. */
function indexOf(tests: readonly TestCase[]): Index {
  const index = indexes.get(tests) ?? {
    byTitle: Map.groupBy(tests, ({ name }) => titleOf(name)),
    redacted: [...new Set(tests.flatMap(({ name }) => (name.includes(REDACTED) ? titleOf(name) : [])))],
    words: tests.map(({ name }) => wordsOf(name)),
    lowered: tests.map(({ name }) => name.toLowerCase()),
  };
  indexes.set(tests, index);
  return index;
}

export function testsTitled(tests: readonly TestCase[], title: string): TestCase[] {
  const { byTitle, redacted } = indexOf(tests);
  const alike = (): string[] =>
    (title.includes(REDACTED) ? [...byTitle.keys()] : redacted).filter((other) => sameOnceRedacted(title, other));
  return byTitle.get(title) ?? alike().flatMap((other) => byTitle.get(other) ?? []);
}

/** A test of exactly that title, else all whose full name holds it, such as those of a suite or a file. */
export function testsCalled(tests: readonly TestCase[], wanted: string): TestCase[] {
  const endingIn = (end: string): TestCase[] => {
    const depth = end.split(SEPARATOR).length;
    const endOf = (name: string): string => name.split(SEPARATOR).slice(-depth).join(SEPARATOR);
    return testsTitled(tests, titleOf(end)).filter(({ name }) => sameOnceRedacted(endOf(name), end));
  };
  const exact = endingIn(wanted);
  if (exact.length > 0) return exact;
  const [{ words }, sought] = [indexOf(tests), wordsOf(redact(wanted))];
  const found = tests.filter((_, at) => words[at]?.includes(sought));
  // Some runners do not say which file a test is in.
  const [, title] = /^\S+\.\w+(?: > |::|: )(.+)$/.exec(wanted) ?? [];
  return found.length === 0 && title ? endingIn(title) : found;
}

export function testsBearing(tests: readonly TestCase[], id: string): TestCase[] {
  const [{ lowered }, pattern] = [indexOf(tests), idPattern(id)];
  const piece = id.toLowerCase().split(/[._-]/).at(-1) ?? "";
  return tests.filter(({ name }, at) => lowered[at]?.includes(piece) && pattern.test(name));
}

/** Finds `C1` in `C1: rings`, `[c1]`, `test_c1_rings` and `TestC1Rings`, but not in `C10`, `ABC1` or `C1.2`. */
export function idPattern(id: string): RegExp {
  // A bare word or number turns up in titles by chance, so it counts only in brackets or before a colon.
  const isCode = /[a-z]/i.test(id) && /\d/.test(id);
  const any = (letter: string): string => `[${letter.toLowerCase()}${letter.toUpperCase()}]`;
  const spelt = id.replace(/[a-z]|[._-]/gi, (sign) => (/[a-z]/i.test(sign) ? any(sign) : "[._-]"));
  return isCode
    ? new RegExp(`(?:(?<![A-Za-z\\d])|(?<=[a-z])(?=[A-Z]))${spelt}(?![a-z\\d]|[.-]\\d)`)
    : new RegExp(`\\[${spelt}\\]|(?:^|(?<=["'\`]|> ))${spelt}:`);
}

/** Whether this line of source could be where that test, which bears the id, gets it. */
export function declares(line: string, id: RegExp, { name }: TestCase): boolean {
  const literal = line.match(/"[^"]*"|'[^']*'|`[^`]*`|\w+/g)?.find((one) => id.test(one));
  if (literal && name.includes(REDACTED) && sameOnceRedacted(titleOf(name), literal.slice(1, -1))) return true;
  const words = wordsOf(name);
  const fixed = literal?.split(/\$\{[^}]*\}|\{\w*\}|%\w|\$\w+|\\./) ?? [];
  return (
    literal !== undefined && fixed.every((piece) => !/[\p{L}\p{N}]/u.test(piece) || words.includes(wordsOf(piece)))
  );
}
