/** The flags that two runs of one check raise between them. These rules are pure. */
import { type Flag, raise } from "../../proof/flags/flag.ts";
import type { TestRun } from "../../proof/tests/read.ts";
import { type TestCase, titleOf } from "../../proof/tests/test-case.ts";
import { listOf, plural } from "../../system/wording.ts";
import { idPattern } from "./naming.ts";
import type { Recorded } from "./record.ts";

export interface Runs {
  check: string;
  before: TestRun;
  after: TestRun;
}

const namesRun = (tests: readonly TestCase[]): Set<string> =>
  new Set(tests.flatMap(({ name, status }) => (status === "skipped" ? [] : name)));

/** The tests that ran before, and now do not. */
export function goneIn({ before, after }: Runs): string[] {
  const now = namesRun(after.tests);
  return after.tests.length === 0 && after.ran > 0 ? [] : [...namesRun(before.tests)].filter((name) => !now.has(name));
}

export function fallFlag(runs: Runs): Flag[] {
  const { check, before, after } = runs;
  if (after.ran >= before.ran) return [];
  const gone = goneIn(runs);
  const which =
    gone.length > 0
      ? `; gone: ${listOf(
          gone.map((name) => `"${name}"`),
          3,
        )}`
      : "";
  const detail = `${check} runs ${plural(after.ran, "test")}, and ran ${before.ran} before${which}`;
  return [raise("test-removed", ".", detail, [check, before.ran - after.ran, gone])];
}

/** A test that was moved keeps its title, and one that was reworded keeps the criterion's id and most of its words. */
export function standsIn(name: string, { name: old, criterion }: Recorded): boolean {
  if (titleOf(name) === titleOf(old)) return true;
  const [ours = [], theirs = []] = [old, name].map(
    (one): string[] =>
      titleOf(one)
        .toLowerCase()
        .match(/[\p{L}\p{N}]+/gu) ?? [],
  );
  const id = idPattern(criterion);
  return id.test(old) && id.test(name) && 2 * ours.filter((word) => theirs.includes(word)).length > ours.length;
}

/** The recorded tests that a change has dropped. */
export function lossFlags(all: readonly Runs[], recorded: readonly Recorded[]): Flag[] {
  const [before, after] = [all.flatMap((runs) => runs.before.tests), all.flatMap((runs) => runs.after.tests)].map(
    namesRun,
  );
  const gone = new Set(all.flatMap(goneIn).filter((name) => !after?.has(name)));
  const fresh = [...(after ?? [])].filter((name) => !before?.has(name));
  const lost = recorded.filter(
    (one) => one.kind === "test" && gone.has(one.name) && !fresh.some((name) => standsIn(name, one)),
  );
  return [...Map.groupBy(lost, ({ work, criterion }) => `${criterion} of ${work}`)].map(([owner, tests]) => {
    const names = [...new Set(tests.map(({ name }) => name))];
    return raise(
      "test-removed",
      ".",
      `${owner} was proven by ${listOf(
        names.map((name) => `"${name}"`),
        3,
      )}, which no longer runs`,
      [owner, names],
    );
  });
}
