import { isTestFile } from "../proof/file-kinds.ts";
import type { TestCase } from "../proof/tests/test-case.ts";
import { plural } from "../system/text/wording.ts";
import { isTested } from "./change.ts";
import type { ChangedTest } from "./code/changed-tests.ts";
import type { ReachedFile } from "./code/reach.ts";
import { type EvidenceKind, testing, unavailable, verdict } from "./kind.ts";

export const newTests: EvidenceKind = {
  ...testing("new-tests", "No test that this change adds has run"),
  stage: "checks",
  asks: "Where the change adds tests, did any of them run and pass?",
  applies: (change) => isTested(change) && change.files.some(({ path }) => isTestFile(path) || path.endsWith(".rs")),
  async collect(change, { lab }) {
    const added = (await lab().tests()).tests.filter(({ isNew }) => isNew);
    if (added.length === 0) return undefined;
    const code = await lab().code();
    const namesAll =
      !change.proof?.partial && !!change.proof?.runs.every(({ result }) => !!result.tests || !result.ran);
    const fates = added.map((test) => {
      const file = code.find(({ path }) => path === test.path);
      return {
        test,
        fate: fateOf(
          test,
          lab().resultsOf(test),
          file,
          namesAll && !!change.proof?.runs.some(({ result }) => result.tests),
        ),
      };
    });
    const ran = fates.filter(({ fate }) => fate === "ran").length;
    const findings = fates.flatMap(({ test: { path, title }, fate }) =>
      fate && fate !== "ran" ? { path, message: `the test "${title}" ${fate}` } : [],
    );
    if (ran === 0 && findings.length < added.length) return unavailable("the checks do not say which tests they ran");
    const summary =
      ran === added.length ? `${plural(ran, "new test")} ran` : `${ran} of ${plural(added.length, "new test")} ran`;
    return verdict(change, ran > 0, summary, findings);
  },
};

/** Undefined where that is unknown. `named` says that the checks name every test that they ran. */
export function fateOf(
  test: ChangedTest,
  results: readonly TestCase[],
  file: Pick<ReachedFile, "statements" | "loaded" | "unseen"> | undefined,
  named: boolean,
): "ran" | "was skipped" | "did not run" | undefined {
  if (results.some(({ status }) => status === "passed")) return "ran";
  if (results.length > 0 || test.skipped) return "was skipped";
  // Its title may be made at run time, or the runner may only count.
  if (file?.statements.some(({ ran }) => ran)) return "ran";
  if (file && !file.unseen && (!file.loaded || file.statements.some(({ ran }) => ran === false))) return "did not run";
  return named && /^[\w ]+$/.test(test.title) && !file?.loaded && /\.(?:go|rs)$/.test(test.path)
    ? "did not run"
    : undefined;
}
