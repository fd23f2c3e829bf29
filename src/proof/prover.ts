/**
 * The one prover. A finish, `belay push`, `belay ci` and the merges of `run` and `integrate` each say what they owe and
 * where it is to run. It runs that, tries the baseline where that is worth it, and says how each check stands.
 */

import type { Project } from "../system/project.ts";
import type { Check } from "../system/settings/schema.ts";
import { type Checkout, type CheckoutOrder, doubtAbout, withCheckout } from "./checkout/checkout.ts";
import { type Baseline, runOnTree, type Trial, tryOnTree } from "./checkout/run-on-tree.ts";
import { type ChecksRun, runChecks } from "./checks/bind-results.ts";
import { type DueCheck, type History, judgeChecks, type OwedCheck, type Results } from "./checks/due.ts";
import { baselineResults, checkKey, type Result, readResults } from "./checks/results.ts";
import { runWithRetry, type Watcher } from "./checks/run.ts";
import type { Watch, Watching } from "./coverage/record.ts";
import { type Content, captureContent, diffTrees, type FileChange } from "./snapshot/trees.ts";

export interface Claim {
  owed: readonly OwedCheck[];
  history: History;
  watch?: Watching | undefined;
  /** The content before the change. `wanted` says whether a check's run there would tell anything. */
  baseline?: (Baseline & { wanted(due: DueCheck, all: readonly DueCheck[]): Promise<boolean> | boolean }) | undefined;
}

export type Place =
  /** Results are bound to the content and stored, and passes are reused unless `again`. */
  | { kind: "working-tree"; content: Content; again?: boolean; afterWrites?(run: ChecksRun): Promise<Claim> }
  /** The working tree too, with nothing that is stored on this machine believed. */
  | { kind: "afresh"; content: Content }
  /** `known` are passes that need not be run again. `setUp` returns its failure, and makes up for what a checkout lacks. */
  | {
      kind: "checkout";
      order: Omit<CheckoutOrder, keyof Watcher>;
      known?: Results;
      setUp?: ((checkout: Checkout) => Promise<string | undefined>) | undefined;
    };

/** Why the results say nothing of the content. */
export type Doubt =
  | { kind: "restless"; paths: readonly string[] }
  | { kind: "set-up"; failure: string }
  | { kind: "checkout"; reason: string };

export interface Proof {
  checks: DueCheck[];
  /** The working tree as the checks left it, and what they changed there. Absent for a checkout. */
  after?: { content: Content; moved: FileChange[] };
  doubt?: Doubt;
  /** A line for each check whose run on the baseline said nothing. */
  unknown?: string[];
}

export async function prove(project: Project, claim: Claim, place: Place, watcher: Watcher): Promise<Proof> {
  if (place.kind === "checkout") return proveInCheckout(project, claim, place, watcher);
  if (place.kind === "afresh") {
    const results = await runEach(project, dueIn(claim), "", watcher, await claim.watch?.(place.content.tree));
    const content = await captureContent(project);
    const after = { content, moved: await diffTrees(project, place.content.tree, content.tree) };
    const tryAfresh: Attempt = async ({ tree }, check) =>
      (await runOnTree(project, { tree, where: "on the base" }, [check], watcher))[0] as Trial;
    return { ...(await compare(claim, results, {}, tryAfresh)), after };
  }
  const run = await runChecks(project, dueIn(claim), watcher, { ...place, watch: claim.watch });
  const settled = (run.moves.length > 0 && (await place.afterWrites?.(run))) || claim;
  const [results, after] = [readResults(project, run.content.tree), { content: run.content, moved: run.moved }];
  if (run.restless.length > 0)
    return {
      checks: judgeChecks(settled.owed, results, {}, settled.history),
      after,
      doubt: { kind: "restless", paths: run.restless },
    };
  const attempt: Attempt = (baseline, check) => tryOnTree(project, baseline, check, watcher);
  return { ...(await compare(settled, results, knownBefore(project, settled), attempt)), after };
}

function proveInCheckout(
  project: Project,
  claim: Claim,
  { order, known = {}, setUp }: Place & { kind: "checkout" },
  watcher: Watcher,
): Promise<Proof> {
  return withCheckout(project, { ...order, signal: watcher.signal, progress: watcher.progress }, async (checkout) => {
    const doubt = (passed: boolean): Pick<Proof, "doubt"> => {
      const reason = setUp ? undefined : doubtAbout(checkout, passed);
      return reason ? { doubt: { kind: "checkout", reason } } : {};
    };
    if (doubt(true).doubt) return { checks: [], ...doubt(true) };
    const failure = await setUp?.(checkout);
    if (failure) return { checks: [], doubt: { kind: "set-up", failure } };
    // The logs and the results must outlast the checkout.
    const there = { ...checkout, local: project.local };
    const open = dueIn(claim).filter((check) => !known[checkKey(check)]);
    const watch = await claim.watch?.(order.tree);
    const results = { ...known, ...(await runEach(there, open, " in an isolated checkout", watcher, watch)) };
    // What a setup command has installed is in the checkout alone, and the baseline needs it too.
    const attempt: Attempt = (baseline, check) =>
      tryOnTree(setUp ? there : project, baseline, check, watcher, { again: true });
    const compared = await compare(claim, results, knownBefore(project, claim), attempt);
    return { ...compared, ...doubt(Object.values(results).every(({ status }) => status === "passed")) };
  });
}

function dueIn({ owed }: Claim): Check[] {
  return owed.flatMap(({ check, deferred }) => (deferred ? [] : check));
}

function knownBefore(project: Project, { baseline }: Claim): Results {
  return baseline ? baselineResults(project, baseline.tree) : {};
}

async function runEach(
  project: Project,
  checks: readonly Check[],
  where: string,
  watcher: Watcher,
  watch?: Watch,
): Promise<Results> {
  const results: Record<string, Result> = {};
  for (const check of checks)
    results[checkKey(check)] = await runWithRetry(project, check, check.name + where, watcher, watch);
  return results;
}

type Attempt = (baseline: Baseline, check: Check) => Promise<Trial>;

async function compare(
  { owed, history, baseline }: Claim,
  results: Results,
  known: Results,
  attempt: Attempt,
): Promise<Proof> {
  const [before, unknown] = [{ ...known }, [] as string[]];
  const first = judgeChecks(owed, results, before, history);
  for (const due of first) {
    if (!baseline || !due.result || !(await baseline.wanted(due, first)) || due.baseline) continue;
    const trial = await attempt(baseline, due.check);
    if ("result" in trial) before[due.key] = trial.result;
    else unknown.push(`Whether ${due.check.name} failed before the first edit is unknown: ${trial.unknown}.`);
  }
  return { checks: judgeChecks(owed, results, before, history), unknown };
}
