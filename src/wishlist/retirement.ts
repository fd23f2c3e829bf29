/** Decides whether a finished work retires its gap. */
import { lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Plan } from "../plan/schema.ts";
import { withCheckout } from "../proof/checkout/checkout.ts";
import { runOnTree } from "../proof/checkout/run-on-tree.ts";
import type { Result } from "../proof/checks/results.ts";
import type { Watcher } from "../proof/checks/run.ts";
import { detectChecks } from "../proof/detect/detect.ts";
import { isTestFile } from "../proof/file-kinds.ts";
import { flagsBetween } from "../proof/flags/between.ts";
import { diffTrees, graft } from "../proof/snapshot/trees.ts";
import { sameChecks } from "../proof/trust.ts";
import { pathMatcher } from "../system/globs.ts";
import { type Project, SETTINGS_PATH } from "../system/project.ts";
import type { Check } from "../system/settings/schema.ts";
import { mergeSettings, readSettingsFile } from "../system/settings/settings.ts";
import { listOf } from "../system/text/wording.ts";
import type { Work } from "../work/journal/work.ts";
import { acceptanceChecks, beyondHarness, CHECK_SCRIPTS, contractFaults } from "./contract.ts";
import { copyHarness, keptHarness, type Selection, sameHarness } from "./selections.ts";

export interface Verdict {
  retired: boolean;
  /** Fit for the wishlist. */
  reason: string;
  /** The paths or commands behind it, which are shown once and not kept. */
  detail?: string;
}

const unmet = (reason: string, detail?: string): Verdict => ({ retired: false, reason, detail });

export async function judge(
  project: Project,
  selection: Selection,
  work: Work,
  plan: Plan,
  watcher: Watcher,
): Promise<Verdict> {
  const faults = contractFaults(plan, selection.gap, selection.venue);
  if (faults.length > 0) return unmet("the plan is not a whole contract", `It ${faults.join(", and ")}`);
  const unproven = work.finished.find(({ label }) => label !== "exact" && label !== "local");
  const before = work.finished[0]?.before;
  if (unproven || !before) return unmet(`a slice was finished as ${unproven?.label}, which is not proven`);
  const changed = work.finished.flatMap((finish) => finish.changed ?? []);
  const beyond = beyondHarness(selection.venue, changed);
  if (beyond.length > 0) return unmet("it changed more than skills, rules and checks", listOf(beyond));
  const altered = await alteredChecks(project, before, work.baseline);
  if (altered.length > 0) return unmet("it changed the checks that the project had", listOf(altered));

  // A new test that fails only for not being there shows nothing, so the old content gets the new tests.
  const runs = acceptanceChecks(plan);
  const isScript = pathMatcher(CHECK_SCRIPTS);
  const isProbe = (path: string): boolean => isTestFile(path) || isScript(path);
  // Where checks are all that the work gives, they are the improvement, and the old content must be without them.
  const givesMore =
    changed.some((path) => !isProbe(path) && path !== SETTINGS_PATH) ||
    !sameHarness(keptHarness(project, selection.id), project.root);
  const probes = changed.filter(
    (path) => isTestFile(path) || (givesMore && isScript(path) && runs.some((run) => run.includes(path))),
  );
  const grafts = probes.length > 0 && (givesMore || probes.length < changed.length);
  const old = grafts ? await graft(project, before, work.baseline, probes) : before;
  let unknown: string | undefined;
  const attempt = async (
    tree: string,
    harness: string,
    run: string,
    when: string,
  ): Promise<Result["status"] | "unknown"> => {
    const prepare = ({ root }: Project): void => {
      // Copying through a link would reach outside the checkout.
      if (lstatSync(join(root, ".belay"), { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(join(root, ".belay"));
      copyHarness(harness, root);
    };
    const order = { tree, where: `${when} the improvement`, prepare };
    const [trial] = await runOnTree(project, order, [{ name: "acceptance", run }], watcher);
    if (trial && "result" in trial) return trial.result.status;
    unknown = trial?.unknown;
    return "unknown";
  };
  let mended: string | undefined;
  for (const run of runs) {
    // Twice, so that a flaky check is not taken for one that the work mended.
    const fails = async (): Promise<boolean> =>
      (await attempt(old, keptHarness(project, selection.id), run, "before")) !== "passed";
    const failed: boolean = !mended && (await fails()) && (await fails());
    if (unknown) return unmet("an acceptance check cannot be judged in an isolated checkout", `${run}: ${unknown}`);
    // A pass that the workflow holds for this content says nothing of Belay's own files.
    if (!failed && changed.length > 0) continue;
    if ((await attempt(work.baseline, project.root, run, "after")) !== "passed")
      return unmet("an acceptance check does not pass in a clean checkout of the finished work", run);
    if (failed) mended = run;
  }
  if (!mended) return unmet("every acceptance check passes without the change too", listOf(runs));
  return { retired: true, reason: "the work is proven, and a check that failed before it passes now", detail: mended };
}

/** Adding a check is an improvement. Changing or dropping one, what it calls, or a test, is not for the work to judge. */
async function alteredChecks(project: Project, before: string, after: string): Promise<string[]> {
  const checksOn = (tree: string): Promise<readonly Check[]> =>
    withCheckout(project, { tree }, async ({ root, repo }) => {
      const files = [readSettingsFile(project.userSettings), readSettingsFile(join(root, SETTINGS_PATH))] as const;
      return mergeSettings(...files).checks ?? detectChecks(root, repo.top);
    });
  const [had, has] = [await checksOn(before), await checksOn(after)];
  const lost = had.filter((check) => !has.some((other) => sameChecks([check], [other])));
  const commands = had.map(({ run }) => run);
  const flags = await flagsBetween(project, before, after, await diffTrees(project, before, after), commands);
  const raised = flags.filter(({ kind }) => kind === "checks-changed" || kind === "test-removed");
  return [...new Set([...lost.map(({ name }) => name), ...raised.map(({ path }) => path)])];
}
