import type { Evidence } from "../../evidence/kind.ts";
import { titleOf } from "../../proof/tests/test-case.ts";
import type { ProvingTest } from "./record.ts";

/** A test proves a criterion only if it depends on the change. Where the evidence does not say, its newness does. */
export function weighed(tests: readonly ProvingTest[], evidence: readonly Pick<Evidence, "tests">[]): ProvingTest[] {
  // A run of only some tests may name their files and suites in another way.
  const titles = (which: "telling" | "silent"): Set<string> =>
    new Set(evidence.flatMap((one) => one.tests?.[which] ?? []).map(titleOf));
  const [telling, silent] = [titles("telling"), titles("silent")];
  return tests.map((test) => {
    const title = test.kind === "test" ? titleOf(test.name) : "";
    return { ...test, regressionOnly: silent.has(title) || (!telling.has(title) && test.regressionOnly) };
  });
}
