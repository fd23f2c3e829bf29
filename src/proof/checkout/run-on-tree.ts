/** Checks on other content than the working tree's. */
import { join } from "node:path";
import { Type } from "typebox";
import { digest } from "../../system/digest.ts";
import type { Project } from "../../system/project.ts";
import type { Check } from "../../system/settings/schema.ts";
import { readCache, writeCache } from "../../system/storage/cache-file.ts";
import { listOf } from "../../system/text/wording.ts";
import { checkKey, isSameFailure, type Result, saveResult } from "../checks/results.ts";
import { runCheck, type Watcher } from "../checks/run.ts";
import { type Checkout, type CheckoutOrder, doubtAbout, withCheckout } from "./checkout.ts";
import { changedDependencies, firstEditTime } from "./edits.ts";
import { isNamed, lendOutput, missingOutput } from "./missing-output.ts";

/** A run, or why it says nothing about the tree. */
export type Trial = { result: Result; output: string } | { unknown: string };

/** The log and the list of tests are kept with the project, so they outlast the checkout. */
async function runInCheckout(
  project: Project,
  checkout: Checkout,
  check: Check,
  label: string,
  watcher: Watcher,
): Promise<Trial> {
  const leak = doubtAbout(checkout, true);
  if (leak) return { unknown: leak };
  const run = await runCheck({ ...project, commandEnv: checkout.commandEnv }, check, checkout.root, label, watcher);
  if (run.result.status === "passed") return run;
  const unknown = doubtAbout(checkout, false) ?? (reaches(project, checkout, run.output) && REACHED);
  return unknown ? { unknown } : run;
}

const REACHED = "the check reaches into your own checkout";

function reaches({ repo }: Project, checkout: Checkout, output: string): boolean {
  const parts = output.replaceAll(checkout.repo.top, "").split(`${repo.top}/`);
  return parts.slice(0, -1).some((before) => !/[\w.-]$/.test(before));
}

/** Runs checks on a tree in an isolated checkout, and stores no result. `where` ends the line of progress. */
export function runOnTree(
  project: Project,
  {
    tree,
    where,
    prepare,
    dependencies = true,
  }: Pick<CheckoutOrder, "tree" | "dependencies"> & { where: string; prepare?(checkout: Checkout): void },
  checks: readonly Check[],
  { signal, progress }: Watcher,
): Promise<Trial[]> {
  return withCheckout(project, { tree, dependencies, signal, progress }, async (checkout) => {
    prepare?.(checkout);
    const trials: Trial[] = [];
    for (const check of checks)
      trials.push(await runInCheckout(project, checkout, check, `${check.name} ${where}`, { signal, progress }));
    return trials;
  });
}

function unknownFile(project: Project, tree: string, check: Check): string {
  return join(project.local, "results", `${digest([project.worktree, project.prefix, tree, checkKey(check)])}.json`);
}

/** Why `tryOnTree` found no result. */
export function whyUnknown(project: Project, tree: string, check: Check): string | undefined {
  return readCache(unknownFile(project, tree, check), Type.String());
}

/** Earlier content, and when the edits to it began. */
export interface Baseline {
  tree: string;
  since: number;
}

/** Learns whether a check was failing already on earlier content. Where that cannot be told, it stores why, and tries no more unless `again`. */
export async function tryOnTree(
  project: Project,
  baseline: Baseline,
  check: Check,
  watcher: Watcher,
  { again = false } = {},
): Promise<Trial> {
  const unknown = again ? undefined : whyUnknown(project, baseline.tree, check);
  if (unknown) return { unknown };
  const trial = await tryBaseline(project, baseline, check, watcher);
  if ("unknown" in trial) writeCache(unknownFile(project, baseline.tree, check), trial.unknown);
  else saveResult(project, baseline.tree, check, trial.result, "scratch");
  return trial;
}

async function tryBaseline(project: Project, baseline: Baseline, check: Check, watcher: Watcher): Promise<Trial> {
  const { tree } = baseline;
  const order = { ...watcher, tree, dependencies: true };
  const label = `${check.name} on the baseline`;
  const { trial, missing, written } = await withCheckout(project, order, async (checkout) => {
    const first = await runInCheckout(project, checkout, check, label, watcher);
    const failed = "result" in first && first.result.status !== "passed";
    const written = [...checkout.written].flatMap(([path, time]) => (time > baseline.since ? path : []));
    return { trial: first, written, missing: failed ? await missingOutput(project, checkout) : undefined };
  });
  if ("unknown" in trial || !missing) return trial;
  const changed = await changedDependencies(project, tree, written);
  if (changed) return { unknown: changed };
  const needs = (paths: readonly string[]): Trial => ({
    unknown: `the check may need ignored files that the baseline lacks (${listOf(paths, 3)})`,
  });
  const named = missing.large.filter((path) => isNamed(path, `${check.run}\n${trial.output}`) || !trial.output.trim());
  if (named.length > 0) return needs(named);
  if (missing.small.length === 0 || trial.result.status === "timed-out") return trial;

  // The failure is the content's own if it is the same with those files, unless they carry the edits to the check.
  const since = await firstEditTime(project, tree);
  return withCheckout(project, order, async (checkout) => {
    const lent = await lendOutput(project, checkout, missing.small, since);
    const second = await runInCheckout(project, checkout, check, `${label}, with your ignored files`, watcher);
    if ("unknown" in second) return second;
    const same = isSameFailure(second.result, trial.result) && isSameFailure(trial.result, second.result);
    const read = lent.newAndRead();
    return same && read.length === 0 ? trial : needs(same ? read : missing.small);
  });
}
