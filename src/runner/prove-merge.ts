/** Proves merged content in an isolated checkout, by the rules of any other proof. */
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { doubtAbout, withCheckout } from "../proof/checkout/checkout.ts";
import type { Flag } from "../proof/flags/flag.ts";
import { copyCounts } from "../proof/results.ts";
import { readTrust, recordTrust } from "../proof/trust.ts";
import { pathMatcher } from "../system/globs.ts";
import { describeCheck } from "../work/due-checks.ts";
import { prove } from "../work/prove.ts";
import { proofOf } from "../work/status.ts";
import type { Run } from "./context.ts";
import { dependenciesFor, runSetup, SET_UP } from "./install.ts";
import { copyTrust, type Seed, seedJournal } from "./seed.ts";

export type MergeProof = { checks: string; flags: Flag[] } | { failure: string; blame: boolean; next?: string };

/** `met` are the files that either side has changed since they parted. */
export function proveMerge(run: Run, tree: string, seed: Seed, met: readonly string[]): Promise<MergeProof> {
  const { project, signal } = run;
  const { id } = seed.slice;
  const order = { tree, head: seed.base, dependencies: dependenciesFor(run), signal };
  return withCheckout(project, order, async (checkout) => {
    // The setup command makes up for what the checkout lacks.
    const doubt = (passed: boolean): string | undefined =>
      run.settings.run.setup ? undefined : doubtAbout(checkout, passed);
    const leak = doubt(true);
    if (leak) return { failure: `In an isolated checkout, ${leak}.`, blame: false, next: SET_UP };
    const failure = await runSetup(run, id, checkout);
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
    const trailer = [label === "local" ? "exact" : label, results].filter(Boolean).join("; ");
    if (proving.ok) return { checks: trailer, flags: proving.view.flags };
    const [logs, kept] = [join(checkout.local, "logs"), join(project.local, "logs")];
    if (existsSync(logs)) cpSync(logs, kept, { recursive: true });
    const text = proving.text.replaceAll(logs, kept).replace(/\nThe project's checks have changed\..*$/, "");
    const said = text.replaceAll(`${checkout.root}/`, "");
    const lack = doubt(false);
    if (lack)
      return { failure: `${said}\nIn that checkout, ${lack}.`, blame: false, next: `Supply that. Or: ${SET_UP}` };
    return { failure: said, blame: proving.blame };
  });
}
