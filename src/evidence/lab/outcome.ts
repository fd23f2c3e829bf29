/** Whether a run on altered code failed because a test noticed. These rules are pure. */

import type { Result } from "../../proof/checks/results.ts";
import type { TestCase } from "../../proof/tests/test-case.ts";

/** `broken` failed for another reason, such as a compiler or a linter. `late` did not fit in the budget. */
export type Outcome = "passed" | "failed" | "broken" | "late";

const DOES_NOT_COMPILE =
  /\b(?:Tab|Indentation)Error\b|error.{0,10} TS\d+|\[(?:build|setup) failed\]|could not compile|COMPILATION ERROR|error CS\d+|:\d+: error: /;
/** The summaries of Mocha, unittest and pytest, which may name no test. */
const COUNTS_FAILURES = /^ *\d+ failing$|^FAILED \(|\b\d+ (?:failed|errors?)\b.* in [\d.]+s/m;

export function outcomeOf(
  control: Pick<Result, "ran">,
  { status }: Pick<Result, "status">,
  tests: readonly TestCase[],
  output: string,
): Outcome {
  if (status === "passed") return "passed";
  if (status === "timed-out") return "failed";
  if (status === "not-found" || DOES_NOT_COMPILE.test(output)) return "broken";
  if (tests.some((test) => test.status === "failed") || COUNTS_FAILURES.test(output)) return "failed";
  // A plain script has only its exit code to fail with.
  return control.ran === undefined ? "failed" : "broken";
}
