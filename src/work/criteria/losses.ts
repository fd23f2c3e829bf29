/** The flags that two runs of one check raise between them. These rules are pure. */

import { idPattern, testsBearing, testsTitled } from "../../plan/named-tests.ts";
import { type Flag, raise } from "../../proof/flags/flag.ts";
import type { TestRun } from "../../proof/tests/read.ts";
import { type TestCase, titleOf } from "../../proof/tests/test-case.ts";
import { listOf, plural } from "../../system/text/wording.ts";
import type { Recorded } from "./record.ts";

export interface Runs {
  check: string;
  before: TestRun;
  after: TestRun;
}

const namesRun = (tests: readonly TestCase[]): Set<string> =>
  new Set(tests.flatMap(({ name, status }) => (status === "skipped" ? [] : name)));

const quoted = (names: readonly string[]): string =>
  listOf(
    names.map((name) => `"${name}"`),
    3,
  );

/** The tests that ran before, and now do not. */
function goneIn({ before, after }: Runs): string[] {
  const now = namesRun(after.tests);
  return after.tests.length === 0 && after.ran > 0 ? [] : [...namesRun(before.tests)].filter((name) => !now.has(name));
}

/** Node counts a file in which no test ran, as after an exit on import, as one passing test. */
export const isBareFile = (name: string): boolean => /^\S+\.[cm]?[jt]s$/.test(name);

function fallFlag(runs: Runs): Flag[] {
  const { check, before, after } = runs;
  const gone = goneIn(runs);
  const old = namesRun(before.tests);
  const cut = gone.length > 0 && after.tests.find(({ name }) => isBareFile(name) && !old.has(name));
  if (cut)
    return [
      raise("test-removed", ".", `${cut.name} now ends before its tests run; gone: ${quoted(gone)}`, [check, gone]),
    ];
  if (after.ran >= before.ran) return [];
  const which = gone.length > 0 ? `; gone: ${quoted(gone)}` : "";
  const detail = `${check} runs ${plural(after.ran, "test")}, and ran ${before.ran} before${which}`;
  // Adding a test must not raise it afresh, once a person has accepted the loss.
  return [raise("test-removed", ".", detail, [check, gone.length > 0 ? gone : before.ran - after.ran])];
}

const wordsIn = (name: string): string[] =>
  titleOf(name)
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];

/**
 * Finds what a recorded test has become, among those that are `fresh`. One that was moved keeps its title, and one that
 * was reworded keeps the criterion's id and most of its words.
 */
export function successorAmong(fresh: readonly TestCase[]): (old: Recorded) => TestCase | undefined {
  const bearers = new Map<string, TestCase[]>();
  return ({ name, criterion }) => {
    const [moved] = testsTitled(fresh, titleOf(name));
    if (moved || !idPattern(criterion).test(name)) return moved;
    if (!bearers.has(criterion)) bearers.set(criterion, testsBearing(fresh, criterion));
    const ours = wordsIn(name);
    return bearers.get(criterion)?.find((test) => {
      const theirs = wordsIn(test.name);
      return 2 * ours.filter((word) => theirs.includes(word)).length > ours.length;
    });
  };
}

/** The recorded tests that a change has dropped. */
function lossFlags(all: readonly Runs[], recorded: readonly Recorded[]): Flag[] {
  const now = all.flatMap((runs) => runs.after.tests);
  const [before, after] = [namesRun(all.flatMap((runs) => runs.before.tests)), namesRun(now)];
  const gone = new Set(all.flatMap(goneIn).filter((name) => !after.has(name)));
  const successor = successorAmong(now.filter(({ name, status }) => status !== "skipped" && !before.has(name)));
  const lost = recorded.filter((one) => one.kind === "test" && gone.has(one.name) && !successor(one));
  return [...Map.groupBy(lost, ({ work, criterion }) => `${criterion} of ${work}`)].map(([owner, tests]) => {
    const names = [...new Set(tests.map(({ name }) => name))];
    return raise("test-removed", ".", `${owner} was proven by ${quoted(names)}, which no longer runs`, [owner, names]);
  });
}

/** `explained` means that the source itself shows a test's removal, so that a lower count is no news. */
export function flagsOfRuns(runs: readonly Runs[], recorded: () => readonly Recorded[], explained: boolean): Flag[] {
  const lost = runs.some((one) => goneIn(one).length > 0) ? lossFlags(runs, recorded()) : [];
  return lost.length > 0 || explained ? lost : runs.flatMap(fallFlag).slice(0, 1);
}
