import { runChecks } from "../proof/checks/bind-results.ts";
import { checkKey, lastDuration, readResults, SHORT_RUN_MS, testsOf } from "../proof/checks/results.ts";
import type { Watcher } from "../proof/checks/run.ts";
import { captureContent } from "../proof/snapshot/trees.ts";
import type { TestCase } from "../proof/tests/test-case.ts";
import { readTrust } from "../proof/trust.ts";
import { Fault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import type { Check } from "../system/settings/schema.ts";

/** What ran on the present content. */
export interface Now {
  tree: string;
  tests: readonly TestCase[];
  /** Set where every check that the works name has just run, with whether each passed, and nothing recorded is trusted. */
  checks?: ReadonlyMap<string, boolean>;
  /** Where the works began, if that is known better than their commits say. */
  since?: string;
  passedBefore?: ReadonlySet<string> | undefined;
  /** Set where every one of the project's checks has a result, and names whatever tests it ran. */
  whole?: { testsFailed: boolean } | undefined;
}

export function confirmedChecks(project: Project): readonly Check[] {
  const { confirmed } = readTrust(project);
  if (!confirmed) throw new Fault("The project's checks have not been confirmed on this machine. Run `belay trust`.");
  return confirmed;
}

/** Without `run`, only what is known already. `short` runs the confirmed checks if that will not keep anyone waiting. */
export async function testsNow(project: Project, run?: { when: "short" | "always"; watcher: Watcher }): Promise<Now> {
  const checks = run?.when === "always" ? confirmedChecks(project) : (readTrust(project).confirmed ?? []);
  const quick = checks.filter((check) => (lastDuration(project, [check]) ?? SHORT_RUN_MS) < SHORT_RUN_MS);
  if (run) await runChecks(project, run.when === "always" ? checks : quick, run.watcher);
  const { tree } = await captureContent(project);
  const results = readResults(project, tree);
  const ofChecks = checks.map((check) => results[checkKey(check)]);
  const isWhole = ofChecks.some((one) => one?.tests) && ofChecks.every((one) => one && (one.tests || !one.ran));
  return {
    tree,
    tests: Object.values(results).flatMap((result) => testsOf(project, result)),
    whole: isWhole ? { testsFailed: ofChecks.some((one) => one?.tests && one.status !== "passed") } : undefined,
  };
}
