/** Proves merged content in a scratch checkout, by the rules of any other proof. */
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { withCheckout } from "../proof/checkout/checkout.ts";
import { copyCounts } from "../proof/results.ts";
import { readTrust, recordTrust } from "../proof/trust.ts";
import { pathMatcher } from "../system/globs.ts";
import { describeCheck } from "../work/due-checks.ts";
import { prove } from "../work/prove.ts";
import { proofOf } from "../work/status.ts";
import type { Run } from "./context.ts";
import { furnish } from "./furnish.ts";
import { copyTrust, type Seed, seedJournal } from "./seed.ts";

export type MergeProof = { checks: string } | { failure: string; blame: boolean };

/** `met` are the files that either side has changed since they parted. */
export function proveMerge(run: Run, tree: string, seed: Seed, met: readonly string[]): Promise<MergeProof> {
  const { project, signal } = run;
  const { id } = seed.slice;
  return withCheckout(project, { tree, head: seed.base }, async (checkout) => {
    const failure = await furnish(run, id, checkout);
    if (failure) return { failure, blame: true };
    await copyTrust(run, checkout);
    const checks = (readTrust(project).confirmed ?? []).map(({ paths, ...check }) =>
      !paths || met.some(pathMatcher(paths)) ? check : { ...check, paths },
    );
    await recordTrust(checkout, { type: "checks-confirmed", checks, by: "policy" });
    await seedJournal(run, checkout, seed);

    const proving = await prove(checkout, { kind: "person", signal, progress: (line) => run.doing(id, line) });
    const { label } = proofOf(proving.view);
    const results = proving.view.checks.map(describeCheck).join(", ");
    if (proving.ok) copyCounts(checkout, project);
    // What the setup left in the checkout is no more a part of the proof than ignored files are.
    if (proving.ok) return { checks: [label === "local" ? "exact" : label, results].filter(Boolean).join("; ") };
    const [logs, kept] = [join(checkout.local, "logs"), join(project.local, "logs")];
    if (existsSync(logs)) cpSync(logs, kept, { recursive: true });
    const text = proving.text.replaceAll(logs, kept).replace(/\nThe project's checks have changed\..*$/, "");
    return { failure: text.replaceAll(`${checkout.root}/`, ""), blame: proving.blame };
  });
}
