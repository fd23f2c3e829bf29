/**
 * The one prover. A finish, `belay push`, `belay ci` and the merges of `run` and `integrate` each say what they owe and
 * where it is to run. It runs that, tries the baseline where that is worth it, and says how each check stands.
 */
import type { Project } from "../system/project.ts";
import type { Check } from "../system/settings/schema.ts";
import { type Checkout, type CheckoutOrder, doubtAbout, withCheckout } from "./checkout/checkout.ts";
import { type Baseline, tryOnTree } from "./checkout/run-on-tree.ts";
import { type ChecksRun, runChecks } from "./checks/bind-results.ts";
import { type DueCheck, type History, judgeChecks, type OwedCheck, type Results } from "./checks/due.ts";
import { baselineResults, checkKey, type Result, readResults } from "./checks/results.ts";
import { runWithRetry, type Watcher } from "./checks/run.ts";
import { type Content, captureContent, diffTrees, type FileChange } from "./snapshot/trees.ts";

export interface Claim {
  owed: readonly OwedCheck[];
  history: History;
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
}

export async function prove(project: Project, claim: Claim, place: Place, watcher: Watcher): Promise<Proof> {
  if (place.kind === "checkout") return proveInCheckout(project, claim, place, watcher);
  if (place.kind === "afresh") {
    const results = await runEach(project, dueIn(claim), "", watcher);
    const content = await captureContent(project);
    const after = { content, moved: await diffTrees(project, place.content.tree, content.tree) };
    return { checks: await compare(project, claim, results, {}, watcher), after };
  }
  const run = await runChecks(project, dueIn(claim), watcher, place);
  const settled = (run.moves.length > 0 && (await place.afterWrites?.(run))) || claim;
  const [results, after] = [readResults(project, run.content.tree), { content: run.content, moved: run.moved }];
  if (run.restless.length > 0)
    return {
      checks: judgeChecks(settled.owed, results, {}, settled.history),
      after,
      doubt: { kind: "restless", paths: run.restless },
    };
  return { checks: await compare(project, settled, results, knownBefore(project, settled), watcher), after };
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
    const results = { ...known, ...(await runEach(there, open, " in an isolated checkout", watcher)) };
    // What a setup command has installed is in the checkout alone, and the baseline needs it too.
    const checks = await compare(setUp ? there : project, claim, results, knownBefore(project, claim), watcher);
    return { checks, ...doubt(Object.values(results).every(({ status }) => status === "passed")) };
  });
}

function dueIn({ owed }: Claim): Check[] {
  return owed.flatMap(({ check, deferred }) => (deferred ? [] : check));
}

function knownBefore(project: Project, { baseline }: Claim): Results {
  return baseline ? baselineResults(project, baseline.tree) : {};
}

async function runEach(project: Project, checks: readonly Check[], where: string, watcher: Watcher): Promise<Results> {
  const results: Record<string, Result> = {};
  for (const check of checks)
    results[checkKey(check)] = await runWithRetry(project, check, check.name + where, watcher);
  return results;
}

async function compare(
  project: Project,
  { owed, history, baseline }: Claim,
  results: Results,
  known: Results,
  watcher: Watcher,
): Promise<DueCheck[]> {
  const before = { ...known };
  const first = judgeChecks(owed, results, before, history);
  for (const due of first) {
    if (!baseline || !due.result || !(await baseline.wanted(due, first)) || due.baseline) continue;
    const result = await tryOnTree(project, baseline, due.check, watcher);
    if (result) before[due.key] = result;
  }
  return judgeChecks(owed, results, before, history);
}
