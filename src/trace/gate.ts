/** `belay ci`: a branch judged afresh. It trusts the base branch's checks, and nothing that is local or merely claimed. */

import { provenBy } from "../evidence/change.ts";
import { type Gathered, gatherEvidence, type Order } from "../evidence/engine.ts";
import { watchSince } from "../evidence/watch.ts";
import { withCheckout } from "../proof/checkout/checkout.ts";
import { type DueCheck, isFailing, owedChecks } from "../proof/checks/due.ts";
import { type Result, SHORT_RUN_MS, testsOf } from "../proof/checks/results.ts";
import type { Watcher } from "../proof/checks/run.ts";
import { detectChecks } from "../proof/detect/detect.ts";
import { flagFacts, settingsIn } from "../proof/flags/between.ts";
import { prove } from "../proof/prover.ts";
import { captureContent, changedPaths, diffTrees, treeOfCommit } from "../proof/snapshot/trees.ts";
import type { BranchWork } from "../publish/pull-request.ts";
import { Fault } from "../system/fault.ts";
import { pathMatcher } from "../system/globs.ts";
import type { Project } from "../system/project.ts";
import type { Check, Settings } from "../system/settings/schema.ts";
import { DEFAULT_SETTINGS } from "../system/settings/schema.ts";
import { listOf } from "../system/text/wording.ts";
import { flagsOfRuns } from "../work/criteria/losses.ts";
import { asRecorded, type Recorded, readRecords } from "../work/criteria/record.ts";
import { runsOf } from "../work/criteria/standing.ts";
import { type BranchPlans, branchPlans } from "./branch-plans.ts";
import { findFork } from "./fork.ts";
import { type TracedWork, traceWorks } from "./trace.ts";

export interface GateOrder {
  base?: string | undefined;
  acceptFlags?: boolean | undefined;
  requireTests?: boolean | undefined;
}

export interface GateCheck {
  check: Check;
  from: "base" | "plan";
  /** Absent when no changed file matches its paths. */
  result: Result | undefined;
  /** It finds no tests, and found none on the base. */
  noTests: boolean;
}

export interface Gate extends Pick<BranchPlans, "unfinished" | "problems"> {
  code: 0 | 1 | 3;
  base: string;
  checks: GateCheck[];
  evidence: Gathered[];
  /** That covers every finding. */
  flagsAccepted: boolean;
  works: TracedWork[];
  notes: string[];
}

export async function runGate(project: Project, order: GateOrder, watcher: Watcher): Promise<Gate> {
  const { base, tip, fork, head } = await findFork(project, order.base);
  const [from, content] = [await treeOfCommit(project, fork), await captureContent(project)];
  const { tree } = content;
  const changed = await changedPaths(project, from, tree);
  const plans = await branchPlans(project, fork, head, changed);
  const { works, unfinished, problems } = plans;
  const notes: string[] = [];
  const committed = await treeOfCommit(project, head);
  const dirty = await changedPaths(project, committed, tree);
  if (dirty.length > 0) notes.push(`Uncommitted, and checked with the rest: ${listOf(dirty, 5)}`);

  const { ofBase, settings } = await rulesAt(project, tip, base);
  const recorded = readRecords(project).flatMap(({ provingTests }) => provingTests);
  const ofPlans = checksOfPlans(works, ofBase);
  // There is no telling which check runs a plan's tests.
  const covered = works.length > 0 || changed.length === 0 ? undefined : changed;
  const owed = [
    ...owedChecks({ projectChecks: ofBase, changed: covered, end: { changed: covered, reached: true } }),
    ...ofPlans.map((check) => ({ check, owner: "slice", deferred: false }) as const),
  ];
  const wanted = (due: DueCheck, all: readonly DueCheck[]): boolean => needsRunOnBase(project, due, all, recorded);
  const baseline = changed.length > 0 ? { tree: from, since: Date.now(), wanted } : undefined;
  const proof = await prove(
    project,
    { owed, history: {}, baseline, watch: watchSince(project, settings, from) },
    { kind: "afresh", content },
    watcher,
  );
  notes.push(...(proof.unknown ?? []));
  const checks = [...ofBase, ...ofPlans].map((check): GateCheck => {
    const { result, state } = proof.checks.find((due) => due.check === check) ?? {};
    return { check, from: ofBase.includes(check) ? "base" : "plan", result, noTests: state === "no-tests" };
  });
  if (checks.length === 0 && changed.length > 0)
    problems.push(`${base} has no checks, so nothing can be proven. Add them there with \`belay init\`.`);
  const rewritten = proof.after?.moved.flatMap(({ kind, path }) => (kind === "added" ? [] : path)) ?? [];
  if (rewritten.length > 0)
    problems.push(`The checks changed ${listOf(rewritten)}, so they did not run on what was committed.`);

  const runs = runsOf(project, proof.checks);
  const files = await diffTrees(project, from, tree);
  const { commands, seen, removesTests } = await flagFacts(project, from, tree, ofBase);
  const flags = { commands, seen: [...seen, ...flagsOfRuns(runs, () => recorded, removesTests)] };
  const history = { range: [head, "--not", tip], base: tip };
  const evidence = await gatherEvidence(
    { project, from, to: tree, files, committed, history, flags, allow: settings.allow, proof: provenBy(proof.checks) },
    { ...watcher, settings, isWaived: plannedEdits(works), thorough: true, afresh: true },
  );

  const ran = checks.flatMap(({ check, result }) => (result ? { check, result } : []));
  const before = runs.flatMap((one) => one.before.tests);
  const traced = await traceWorks(project, works, {
    tree,
    since: from,
    tests: ran.flatMap(({ result }) => testsOf(project, result)),
    checks: new Map(ran.map(({ check, result }) => [asRecorded(check.run), result.status === "passed"])),
    passedBefore:
      before.length > 0 ? new Set(before.flatMap(({ name, status }) => (status === "passed" ? name : []))) : undefined,
  });
  const unmet = traced.some(({ criteria }) =>
    criteria.some(({ broken, state }) => broken || (order.requireTests && state === "uncovered")),
  );
  const untested = evidence.some(({ kind, open }) => kind.testsChange && open.length > 0);
  const failed = unmet || untested || unfinished.length + problems.length > 0 || proof.checks.some(isFailing);
  const flagsAccepted = !!order.acceptFlags;
  const code = failed ? 1 : evidence.some(({ open }) => open.length > 0) && !flagsAccepted ? 3 : 0;
  return { code, base, checks, evidence, flagsAccepted, unfinished, problems, works: traced, notes };
}

/** An edited assertion in a plan's files is no flag, unless its commit says that policy accepted the plan. */
function plannedEdits(works: readonly BranchWork[]): Order["isWaived"] {
  const files = works.flatMap(({ plan, steps }) =>
    plan.slices.flatMap(({ id, files }) => (steps.get(id)?.byPolicy ? [] : files)),
  );
  const planned = pathMatcher(files.filter((file) => !file.startsWith("!")));
  return ({ id }, { path }) => id === "test-edited" && planned(path ?? "");
}

/** Neither the branch's settings nor this machine's have a say. */
async function rulesAt(
  project: Project,
  commit: string,
  name: string,
): Promise<{ ofBase: readonly Check[]; settings: Settings["evidence"] }> {
  const { checks, evidence } = await settingsIn(project, commit).catch((cause) => {
    throw cause instanceof Fault ? new Fault(`On ${name}, ${cause.message}`) : cause;
  });
  const ofBase =
    checks ?? (await withCheckout(project, { tree: commit }, async ({ root, repo }) => detectChecks(root, repo.top)));
  return { ofBase, settings: { ...DEFAULT_SETTINGS.evidence, ...evidence } };
}

function checksOfPlans(works: readonly BranchWork[], known: readonly Check[]): Check[] {
  const checks = new Map<string, Check>();
  for (const { plan, ticked } of works) {
    for (const slice of plan.slices.filter(({ id }) => ticked.includes(id)))
      for (const [at, run] of slice.checks.entries())
        if (!checks.has(run)) checks.set(run, { name: `${slice.id}#${at + 1}`, run });
  }
  return [...checks.values()].filter(({ run }) => !known.some((check) => check.run === run));
}

/** The base's own run is the measure. It is made where it is short, or where an earlier criterion's test did not run. */
function needsRunOnBase(
  project: Project,
  { owner, state, result }: DueCheck,
  all: readonly DueCheck[],
  recorded: readonly Recorded[],
): boolean {
  if (owner === "project" && result?.ran === 0) return true;
  if (owner !== "project" || state !== "passed" || result?.ran === undefined) return false;
  if (result.ms < SHORT_RUN_MS) return true;
  const tests = all.flatMap((due) => testsOf(project, due.result));
  const running = new Set(tests.flatMap(({ name, status }) => (status === "skipped" ? [] : name)));
  return !!result.tests && recorded.some(({ kind, name }) => kind === "test" && !running.has(name));
}
