/** Proves merged content in an isolated checkout, by the rules of any other proof. */

import type { Change } from "../evidence/change.ts";
import { flagsIn } from "../evidence/describe.ts";
import { type Gathered, gatherEvidence } from "../evidence/engine.ts";
import type { Slice } from "../plan/schema.ts";
import { describeCheck, describeResults, isFailing } from "../proof/checks/due.ts";
import { flagFacts } from "../proof/flags/between.ts";
import type { Flag } from "../proof/flags/flag.ts";
import { prove } from "../proof/prover.ts";
import { diffTrees, treeOfCommit } from "../proof/snapshot/trees.ts";
import { readTrust } from "../proof/trust.ts";
import type { WaivedEvent } from "../proof/waiver.ts";
import type { Project } from "../system/project.ts";
import { standingOf } from "../work/criteria/standing.ts";
import { baselineFor } from "../work/finish/baseline-runs.ts";
import { NEW_STEP, type Work } from "../work/journal/work.ts";
import { describeUnmet } from "../work/status/blocker-rules.ts";
import { checksOwedBy, historyOfChecks } from "../work/status/owed.ts";
import { waivedFindings, waiversFor } from "../work/status/waivers.ts";
import type { Run } from "./context.ts";
import { dependenciesFor, runSetup, SET_UP } from "./install.ts";
import { objectionTo } from "./merge-evidence.ts";

export interface MergeOrder {
  work: Work;
  /** With the checks of the slices that have landed meanwhile. */
  slice: Slice;
  head: string;
  merged: string;
  /** The files that either side has changed since they parted. */
  met: readonly string[];
  /** The commit of a branch from another machine. */
  builtElsewhere: string | undefined;
  /** Failures that a person accepted where the slice was built. */
  waivers: readonly WaivedEvent[];
}

/** `checks` is for the commit's trailer, and absent where there are none to run. */
export type MergeProof =
  { checks: string | undefined; flags: Flag[] } | { failure: string; blame: boolean; next?: string };

export async function proveMerge(run: Run, order: MergeOrder): Promise<MergeProof> {
  const { project, signal, settings } = run;
  const { slice, head, merged, met, waivers } = order;
  const [baseline, tree] = [await treeOfCommit(project, head), await treeOfCommit(project, merged)];
  const changes = await diffTrees(project, baseline, tree);
  const work = { ...order.work, baseline, step: { ...NEW_STEP, waivers } };
  const { confirmed = [], waivers: lasting } = readTrust(project);
  const { commands, seen, removesTests: explained } = await flagFacts(project, baseline, tree, confirmed);
  const history = { range: [`${order.builtElsewhere}^!`], base: head };
  const change = {
    project,
    from: baseline,
    to: tree,
    files: changes,
    committed: baseline,
    history,
    allow: settings.evidence.allow,
  };
  // A slice of this run has been through a finish here. The settings are the user's, and never a branch's.
  const gather = async (flags?: Change["flags"]): Promise<Gathered[]> => {
    const how = { settings: settings.evidence, isWaived: waivedFindings(lasting, work, slice), thorough: true, signal };
    return order.builtElsewhere ? gatherEvidence({ ...change, ...(flags && { flags }) }, how) : [];
  };
  const objection = objectionTo(await gather());
  if (objection) return { failure: objection, blame: true };
  const facts = { project, work, slice, changes, tree, explained };

  const claim = {
    owed: checksOwedBy(facts, confirmed, met),
    history: historyOfChecks(facts, waiversFor(project, lasting, work), explained),
    baseline: baselineFor(facts, undefined),
  };
  const setUp = settings.run.setup ? (checkout: Project) => runSetup(run, slice.id, checkout) : undefined;
  const place = { kind: "checkout", order: { tree: merged, head, dependencies: dependenciesFor(run) }, setUp } as const;
  const {
    checks,
    doubt,
    unknown = [],
  } = await prove(project, claim, place, {
    signal,
    progress: (line) => run.doing(slice.id, line),
  });
  if (doubt?.kind === "set-up") return { failure: doubt.failure, blame: true };

  const tests = await standingOf({ ...facts, checks });
  const failing = checks.filter(isFailing);
  const failure = [describeResults(checks), tests.faults.length > 0 && describeUnmet({ tests })].filter(Boolean);
  if (doubt?.kind === "checkout" && (checks.length === 0 || failing.length > 0)) {
    const said = [...failure.slice(0, checks.length), `In an isolated checkout, ${doubt.reason}.`];
    return { failure: said.join("\n"), blame: false, next: `Supply that. Or: ${SET_UP}` };
  }
  if (failing.length + tests.faults.length > 0)
    return {
      failure: [...failure, ...unknown].join("\n"),
      blame: tests.faults.length > 0 || failing.some(({ inherited }) => !inherited),
    };

  const has = (wanted: string): boolean => checks.some(({ state }) => state === wanted);
  // What a setup left in the checkout is no more a part of the proof than ignored files are.
  const label = has("waived") ? "waived" : has("no-tests") ? "untested" : has("passed") ? "exact" : "unchecked";
  const trailer = [label, checks.map(describeCheck).join(", ")].filter(Boolean).join("; ");
  return {
    checks: checks.length + confirmed.length > 0 ? trailer : undefined,
    flags: flagsIn(await gather({ commands, seen: [...seen, ...tests.flags] })),
  };
}
