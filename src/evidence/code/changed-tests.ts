/** The tests that a change adds or edits, as their source shows them. */

import { isSource } from "../../map/languages/names.ts";
import { isNamedAsTest, isTestFile } from "../../proof/file-kinds.ts";
import { type Outline, outline, type Unit } from "../../proof/flags/outline.ts";
import { type Placed, pairTests } from "../../proof/flags/pairing.ts";
import { surplus } from "../../proof/flags/test-changes.ts";
import { isName, isString, languageOf } from "../../proof/flags/tokens.ts";
import { readTexts } from "../../proof/snapshot/texts.ts";
import { type TestCase, titleOf } from "../../proof/tests/test-case.ts";
import type { Change } from "../change.ts";
import { LIMITS } from "./changed-code.ts";

/** An addition outside any test reaches the old ones only through such as these. */
const SETS_UP = /mock|patch|stub|spy|fake|autouse|^before|^set_?up|^env|^global|^TestMain$|^init$/i;

const IDLE =
  /^(?:assert\w*|expect|ok|to(?:Be\w*|Equal)?|(?:strict|deep)*equal|true|false|null|none|self|t|testing|pass|async|function|return)$/i;

export interface ChangedTest {
  path: string;
  title: string;
  isNew: boolean;
  /** It is skipped on no condition. */
  skipped: boolean;
  asserts: boolean;
  /** The names in it, other than those of assertions and literals. One with none can show nothing. */
  names: string[];
}

export interface ChangedTests {
  tests: ChangedTest[];
  /** The files in which something was changed that an old test may rest on: its input, a mock or a fixture. */
  reworked: string[];
  /** Files that are named as tests, and in whose source Belay finds none, as in a language that it has no outline of. */
  unread: string[];
}

export async function changedTests({ project, from, to, files }: Change): Promise<ChangedTests> {
  const own = files.filter(({ path }) => isTestFile(path) || path.endsWith(".rs")).slice(0, LIMITS.files);
  const paths = own.flatMap(({ path }) => (languageOf(path) ? path : []));
  const { tests, reworked, unread } = compareTests(
    await readTexts(project, from, paths),
    await readTexts(project, to, paths),
  );
  const data = own.filter(({ path, kind }) => kind === "modified" && !languageOf(path)).map(({ path }) => path);
  const foreign = own.filter(
    ({ path, kind }) => kind !== "deleted" && isSource(path) && isNamedAsTest(path) && !languageOf(path),
  );
  return { tests, reworked: [...reworked, ...data], unread: [...unread, ...foreign.map(({ path }) => path)] };
}

export function compareTests(before: ReadonlyMap<string, string>, after: ReadonlyMap<string, string>): ChangedTests {
  const [old, next] = [outlinesOf(before), outlinesOf(after)];
  const placed = (side: Map<string, Outline>): Placed[] =>
    [...side].flatMap(([path, { tests }]) => tests.map((unit) => ({ path, unit })));
  const now = placed(next);
  const origins = new Map([...pairTests(placed(old), now)].map(([was, is]) => [is, was.unit]));
  const tests = now.flatMap((test): ChangedTest[] => {
    const [{ path, unit }, origin] = [test, origins.get(test)];
    // In Rust, `mod tests;` stands for the tests of another file.
    if (origin?.words.join() === unit.words.join() || (path.endsWith(".rs") && unit.title === "tests")) return [];
    const names = [...new Set(unit.words)].filter((word) => isName(word) && !IDLE.test(word));
    const asserts = unit.assertions.some(({ text }) => names.some((name) => text.includes(name)));
    return [{ path, title: unit.title, isNew: !origin, skipped: isSkipped(unit), asserts, names }];
  });
  const shared = ({ rest, suites }: Outline): string[] => [rest, ...suites].flatMap(({ words }) => words);
  const isReworked = (was: string[], is: string[]): boolean =>
    surplus(was, is).length > 0 || surplus(is, was).some((word) => !word.startsWith('"') && SETS_UP.test(word));
  const reworked = [...next].flatMap(([path, is]) => {
    const was = old.get(path);
    // A new file reaches old tests only where the runner loads it unasked.
    if (!was) return /(?:^|\/)(?:conftest\.py$|__mocks__\/)/.test(path) ? path : [];
    const edited = tests.some((test) => test.path === path && !test.isNew);
    return isTestFile(path) && (edited || isReworked(shared(was), shared(is))) ? path : [];
  });
  const unread = [...next].flatMap(([path, { tests }]) =>
    tests.length === 0 && isNamedAsTest(path) && !path.endsWith("conftest.py") ? path : [],
  );
  // A row that is added to a table of cases, outside any test, is a test too.
  for (const [path, is] of next) {
    const was = old.get(path);
    const gained = was && isNamedAsTest(path) && is.tests.length > 0 ? surplus(shared(is), shared(was)) : [];
    if (gained.some(isString) && !tests.some((test) => test.path === path))
      tests.push({ path, title: "", isNew: false, skipped: false, asserts: true, names: gained });
  }
  return { tests, reworked, unread };
}

function outlinesOf(texts: ReadonlyMap<string, string>): Map<string, Outline> {
  const outlines = new Map<string, Outline>();
  for (const [path, text] of texts) {
    const language = languageOf(path);
    if (language) outlines.set(path, outline(text, language, language === "rust" && !isTestFile(path)));
  }
  return outlines;
}

function isSkipped(unit: Unit | undefined): boolean {
  return (
    !!unit && (unit.skips.some((skip) => /^(?:skip|todo|ignore|not collected)$/i.test(skip)) || isSkipped(unit.parent))
  );
}

const plain = (title: string): string => title.replace(/[\s_]+/g, " ").trim();

/** A run's tests that come of this one. A runner may add its cases, or the subtests that it starts, to the title. */
export function resultsOf({ title, path }: ChangedTest, results: readonly TestCase[]): TestCase[] {
  const wanted = plain(title);
  return results.filter(({ name }) => {
    const file = /^\S+\.[cm]?[jt]sx?(?= > )/.exec(name)?.[0];
    if (file && isNamedAsTest(path) && !path.endsWith(file)) return false;
    return plain(titleOf(name)).replace(/\[.*\]$/, "") === wanted || plain(titleOf(name)) === wanted;
  });
}
