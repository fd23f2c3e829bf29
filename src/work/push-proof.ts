/** Proves a commit, whatever the working tree holds. */

import { doubtAbout, withCheckout } from "../proof/checkout/checkout.ts";
import { runChecks } from "../proof/prove-content.ts";
import { checkKey, type Result, readResults } from "../proof/results.ts";
import { runWithRetry } from "../proof/run-checks.ts";
import { captureContent, changedPaths, treeOfCommit } from "../proof/trees.ts";
import { Fault } from "../system/fault.ts";
import { pathMatcher } from "../system/globs.ts";
import { type Project, SETTINGS_PATH } from "../system/project.ts";
import type { Check } from "../system/settings-schema.ts";
import type { Actor } from "./actor.ts";
import { type DueCheck, dueChecks } from "./due-checks.ts";
import type { View } from "./view.ts";

export interface CommitProof {
  checks: DueCheck[];
  /** Some ran in an isolated checkout. */
  aside: boolean;
}

/** Every confirmed check that covers a changed file is due, those marked `"when": "end"` too. */
export async function proveCommit(
  { project, confirmedChecks = [], waivers }: View,
  { commit, changed }: { commit: string; changed: readonly string[] },
  actor: Actor,
): Promise<CommitProof> {
  const owed = confirmedChecks.filter(({ paths }) => changed.some(paths ? pathMatcher(paths) : () => true));
  const tree = await treeOfCommit(project, commit);
  const results = Object.fromEntries(
    Object.entries(readResults(project, tree)).filter(([, { status }]) => status === "passed"),
  );
  const open = (): Check[] => owed.filter((check) => !results[checkKey(check)]);
  if (open().length > 0) Object.assign(results, await runInPlace(project, tree, open(), actor));
  const aside = open().length > 0;
  if (aside) {
    await withCheckout(project, { ...actor, tree: commit, head: commit, dependencies: true }, async (checkout) => {
      // The logs must outlast the checkout.
      const place = { ...checkout, local: project.local };
      const short = commit.slice(0, 7);
      const refuseIfUnknown = (passed: boolean): void => {
        const doubt = doubtAbout(checkout, passed);
        if (doubt)
          throw new Fault(
            `Not pushed. ${short} cannot be checked apart from your uncommitted files, since ${doubt}. Commit or stash those, then push again.`,
          );
      };
      refuseIfUnknown(true);
      for (const check of open()) {
        const result = await runWithRetry(place, check, `${check.name} on ${short}`, actor);
        refuseIfUnknown(result.status === "passed");
        results[checkKey(check)] = result;
      }
    });
  }
  const unplanned = { work: undefined, slice: undefined, removesTests: false, baselineResults: {} };
  return { checks: dueChecks({ ...unplanned, projectChecks: owed, changed, all: true, results, waivers }), aside };
}

/** No results unless the working tree holds just that content. Files that a check adds, such as reports, do no harm. */
async function runInPlace(
  project: Project,
  tree: string,
  checks: readonly Check[],
  actor: Actor,
): Promise<Record<string, Result>> {
  const before = await captureContent(project);
  // The settings may be uncommitted or ignored for good, and a proof names its checks itself.
  const dirty = (await changedPaths(project, tree, before.tree)).some((path) => path !== SETTINGS_PATH);
  if (dirty || before.snapshot.opaque.length > 0) return {};
  const { moved } = await runChecks(project, checks, actor);
  if (moved.some(({ kind }) => kind !== "added")) return {};
  const results = readResults(project, (await captureContent(project)).tree);
  return Object.fromEntries(Object.entries(results).filter(([key]) => checks.some((one) => checkKey(one) === key)));
}
