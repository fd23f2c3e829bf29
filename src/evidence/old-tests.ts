/** The part of `test-edited` that takes a run: a changed input, mock or fixture, judged by the old test on the new source. */

import { isNamedAsTest, isTestFile } from "../proof/file-kinds.ts";
import { titleOf } from "../proof/tests/test-case.ts";
import { digest } from "../system/digest.ts";
import { listOf } from "../system/text/wording.ts";
import { isTested } from "./change.ts";
import { TEST_EDITED } from "./flags.ts";
import { type EvidenceKind, evidenceOf, unavailable } from "./kind.ts";

export const oldTests: EvidenceKind = {
  ...TEST_EDITED,
  stage: "deep",
  byContent: true,
  applies: (change) => isTested(change) && !!change.flags && change.files.some(({ path }) => isTestFile(path)),
  async collect({ files }, { lab, found }) {
    // A file that is flagged already, or whose flag was accepted, is expected to fail as it was.
    const flagged = new Set([...found("test-edited"), ...found("test-removed")].map(({ path }) => path));
    const paths = (await lab().tests()).reworked.filter((path) => !flagged.has(path));
    if (paths.length === 0) return undefined;
    const first = await lab().trials.suite(
      paths.every((path) => isNamedAsTest(path) && !path.endsWith("conftest.py")) ? "nearest" : "all",
    );
    const suite = typeof first === "string" ? await lab().trials.suite("nearest") : first;
    if (typeof suite === "string") return unavailable(suite);
    const old = await suite.run(
      await lab().earlierFiles((path) => paths.includes(path)),
      "the old tests on the new source",
    );
    if (old.outcome === "late") return unavailable(lab().trials.late);
    // A new test may need the new fixture, and that is no old test bent.
    const fresh = (await lab().tests()).tests.filter(({ isNew, path }) => isNew && !paths.includes(path));
    const excused = new Set(fresh.flatMap((test) => lab().resultsOf(test, old.tests)));
    const failing = old.tests.filter((test) => test.status === "failed" && !excused.has(test));
    const known = new Set(suite.tests.map(({ name }) => name));
    const bent = failing.filter(({ name }) => known.has(name)).map(({ name }) => `"${titleOf(name)}"`);
    const isUnnamed = suite.tests.length === 0 && fresh.length === 0;
    if (old.outcome !== "failed" || (bent.length === 0 && !isUnnamed)) return undefined;
    const message = `without this edit, ${listOf([...new Set(bent)], 3) || "an old test"} fails on the new source`;
    const edited = files.filter(({ path }) => paths.includes(path));
    return evidenceOf(
      edited.map(({ path, entry }) => ({ path, message, key: digest([path, entry]) })),
      "",
    );
  },
};
