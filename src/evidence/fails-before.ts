import { isLockFile, isManifest, isTestFile } from "../proof/file-kinds.ts";
import { plural } from "../system/text/wording.ts";
import { isTested } from "./change.ts";
import { type EvidenceKind, testing, unavailable, verdict } from "./kind.ts";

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
    const changed = (await lab().tests()).tests.filter(({ skipped }) => !skipped);
    if (changed.length === 0) return undefined;
    const suite = await lab().trials.suite("nearest");
    if (typeof suite === "string") return unavailable(suite);
    const old = await suite.run(
      await lab().earlierFiles((path) => !goesWithTests(path)),
      "the tests on the old source",
    );
    if (old.outcome === "late") return unavailable(lab().trials.late);

    // A test that cannot load or compile there is not listed, and so fails.
    const passes = new Set(old.tests.flatMap(({ name, status }) => (status === "passed" ? name : [])));
    const passing = suite.tests.filter(({ status }) => status === "passed");
    const tried = changed.map((test) => ({
      test,
      names: lab()
        .resultsOf(test, passing)
        .map(({ name }) => name),
    }));
    const names = [...new Set(tried.flatMap((one) => one.names))];
    const tests = {
      telling: names.filter((name) => !passes.has(name)),
      silent: names.filter((name) => passes.has(name)),
    };
    const count = tried.filter((one) => one.names.some((name) => !passes.has(name))).length;
    const fails = count > 0 || (old.outcome !== "passed" && tried.some((one) => one.names.length === 0));
    const noun = changed.every(({ isNew }) => isNew) ? "new test" : "new or changed test";
    const which = !fails
      ? `no ${noun} fails`
      : count > 0
        ? `${plural(count, noun)} fail${count === 1 ? "s" : ""}`
        : `a ${noun} fails`;
    const findings = changed.map(({ path, title }) => ({
      path,
      message: `the test "${title}" passes without the change too`,
    }));
    return { ...verdict(change, fails, `${which} without the change`, fails ? [] : findings), tests };
  },
};
