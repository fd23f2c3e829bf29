import { isLockFile, isManifest, isTestFile } from "../proof/file-kinds.ts";
import { type TestCase, titleOf } from "../proof/tests/test-case.ts";
import { plural } from "../system/text/wording.ts";
import { isTested } from "./change.ts";
import { type EvidenceKind, testing, unavailable, verdict } from "./kind.ts";
import type { Lab } from "./lab/lab.ts";
import type { Suite } from "./lab/trials.ts";

/** The new tests may need a new script, dependency or configuration to run at all. */
const goesWithTests = (path: string): boolean =>
  isTestFile(path) || isManifest(path) || isLockFile(path) || /(?:^|\/)(?:vitest|jest)\.config\./.test(path);

export const failsBefore: EvidenceKind = {
  ...testing("fails-before", "Every new or changed test passes without the change too"),
  stage: "deep",
  byContent: true,
  defaultMode: "report",
  asks: "Does some new or changed test fail on the old source?",
  applies: (change) =>
    isTested(change) &&
    change.files.some(({ path }) => !goesWithTests(path) && !/\.(?:md|rst)$/.test(path)) &&
    change.files.some(({ path }) => isTestFile(path) || path.endsWith(".rs")),
  async collect(change, { lab }) {
    const { tests: read, unread } = await lab().tests();
    const visible = read.filter(({ skipped }) => !skipped);
    if (visible.length + unread.length === 0) return undefined;
    const suite = await lab().trials.suite("nearest");
    if (typeof suite === "string") return unavailable(suite);
    const old = await suite.run(
      await lab().earlierFiles((path) => !goesWithTests(path)),
      "the tests on the old source",
    );
    if (old.outcome === "late") return unavailable(lab().trials.late);

    const passing = suite.tests.filter(({ status }) => status === "passed");
    const tried: Tried[] = visible.map((test) => ({
      ...test,
      isIdle: test.names.length === 0,
      names: namesOf(lab().resultsOf(test, passing)),
    }));
    tried.push(
      ...(await newByName(
        unread,
        suite,
        namesOf(passing).filter((name) => !tried.some(({ names }) => names.includes(name))),
        lab(),
      )),
    );
    // A test that cannot load or compile there is not listed, and so fails. One that does nothing is no better for that.
    const passes = new Set(namesOf(old.tests.filter(({ status }) => status === "passed")));
    for (const { isIdle, names } of tried) if (isIdle) for (const name of names) passes.add(name);
    const { silent = [], telling = [] } = Object.groupBy(new Set(tried.flatMap(({ names }) => names)), (name) =>
      passes.has(name) ? "silent" : "telling",
    );

    const count = tried.filter(({ names }) => names.some((name) => !passes.has(name))).length;
    const fails = count > 0 || (old.outcome !== "passed" && tried.some(({ names }) => names.length === 0));
    const noun = tried.every(({ isNew }) => isNew) ? "new test" : "new or changed test";
    const which =
      count > 0 ? `${plural(count, noun)} fail${count === 1 ? "s" : ""}` : `${fails ? "a" : "no"} ${noun} fails`;
    const findings = tried.map(({ path, title }) => ({
      path,
      message: `${title ? `the test "${title}"` : "it"} passes without the change too`,
    }));
    return {
      ...verdict(change, fails, `${which} without the change`, fails ? [] : findings),
      tests: { telling, silent },
    };
  },
};

interface Tried {
  path: string;
  title: string;
  isNew: boolean;
  isIdle: boolean;
  /** As the runner names it. Empty where the runner names none. */
  names: string[];
}

const namesOf = (tests: readonly TestCase[]): string[] => tests.map(({ name }) => name);

/** Where the source does not show which tests are new, a run of the old tests does. */
async function newByName(
  [path]: readonly string[],
  suite: Suite,
  others: readonly string[],
  lab: Lab,
): Promise<Tried[]> {
  if (!path) return [];
  const old =
    others.length > 0 && (await suite.run(await lab.earlierFiles(() => true), "the old tests on the old source"));
  const known = new Set(old ? namesOf(old.tests) : []);
  const fresh = old && old.outcome !== "late" ? others.filter((name) => !known.has(name)) : [];
  if (fresh.length === 0) return [{ path, title: "", isNew: false, isIdle: false, names: [] }];
  return fresh.map((name) => ({ path, title: titleOf(name), isNew: true, isIdle: false, names: [name] }));
}
