import { type Gathered, gatherEvidence, type Order } from "../../evidence/engine.ts";
import { contractOf } from "../../plan/contract.ts";
import type { Slice } from "../../plan/schema.ts";
import { type DueCheck, judgeChecks, type RememberedWaiver } from "../../proof/checks/due.ts";
import { baselineResults, readResults } from "../../proof/checks/results.ts";
import type { Claim } from "../../proof/prover.ts";
import { diffTrees } from "../../proof/snapshot/trees.ts";
import { readTrust, sameChecks } from "../../proof/trust.ts";
import { outside } from "../../scope/bounds.ts";
import { addSizes, NO_SIZE, type Size } from "../../scope/size.ts";
import { lazily } from "../../system/lazily.ts";
import { type Project, SETTINGS_PATH } from "../../system/project.ts";
import type { Check, Settings } from "../../system/settings/schema.ts";
import { type UnprovenCriterion, unprovenAt } from "../criteria/last-plan.ts";
import type { Standing } from "../criteria/standing.ts";
import { weighed } from "../criteria/weigh.ts";
import { readWork } from "../journal/store.ts";
import { type Position, syncWork, uncommittedPaths } from "../journal/sync.ts";
import { openSlice } from "../journal/work.ts";
import { type PlanFile, readPlanFile } from "../records/plan-file.ts";
import { changeOf, proofIn } from "./change.ts";
import { inForce } from "./in-force.ts";
import { checksOwedBy, historyOfChecks } from "./owed.ts";
import { sizeOf } from "./size.ts";
import { waivedFindings, waiversFor } from "./waivers.ts";

/** Everything that the rules need to know, read once. */
export interface WorkState extends Position {
  project: Project;
  on: boolean;
  /** As they were at the baseline, for as long as a change to them stands flagged. */
  settings: Settings;
  /** Files that do not parse, each with its line and cause. */
  problems: string[];
  planFile: PlanFile | undefined;
  /** The plan's file holds a contract that nobody has accepted. */
  planWaits: boolean;
  slice: Slice | undefined;
  /** Of the agent's changes over the whole request. Measured only where there is no plan. */
  size: Size;
  drift: string[];
  /** Changed outside the scope that the conversation declared. */
  strayed: string[];
  evidence: Gathered[];
  /** Changed files that also hold uncommitted changes of the user's. */
  shared: string[];
  /** Files that differ from HEAD, and that a commit can hold. */
  uncommitted: string[];
  /** What the settings or detection ask for, when a person has yet to confirm it. */
  proposedChecks: readonly Check[] | undefined;
  confirmedChecks: readonly Check[] | undefined;
  waivers: readonly RememberedWaiver[];
  /** The confirmed checks or, until there are any, the proposed ones. */
  projectChecks: readonly Check[];
  /** Every project check is owed, whatever its `when` and `paths` say. */
  all: boolean;
  /** What the prover is asked, and how those checks stand on what is known. */
  claim: Claim;
  checks: DueCheck[];
  tests: Standing;
  unproven: readonly UnprovenCriterion[];
}

type Look = Omit<Order, "settings" | "isWaived">;

const NO_STANDING: Standing = { faults: [], provingTests: [], flags: [] };

/** Brings the journal up to date with git and the files, which writes, and then loads the state. */
export async function syncAndLoad(project: Project, { all = false } = {}): Promise<WorkState> {
  return loadWorkState(project, await syncWork(project), all);
}

/** After the journal or a check's result has changed, and the files have not. It takes no snapshot. */
export async function reload(state: WorkState, content = state.content, look?: Look): Promise<WorkState> {
  const { project, away, resting, operation, all } = state;
  const work = state.work && readWork(project, state.work.id);
  const changes = work ? await diffTrees(project, work.baseline, content.tree) : [];
  return loadWorkState(project, { content, work, changes, away, resting, operation }, all, look);
}

/** Changes no journal and none of the user's files. */
export async function loadWorkState(
  project: Project,
  position: Position,
  all = false,
  look: Look = { thorough: false },
): Promise<WorkState> {
  const { work, changes, content } = position;
  const trust = readTrust(project);
  const slice = work && openSlice(work);
  const { settings, problems, wanted, flags, removesTests } = await inForce(project, position, trust, slice);
  const planFile = work && (await readPlanFile(project, work));
  if (planFile && !planFile.ok) problems.push(planFile.problem);

  const waivers = waiversFor(project, trust.waivers, work);
  const projectChecks = trust.confirmed?.length ? trust.confirmed : wanted;
  const changed = changes.map(({ path }) => path);
  const claim = {
    owed: checksOwedBy({ work, slice }, projectChecks, changed, all),
    history: historyOfChecks({ work, slice }, waivers, removesTests),
  };
  const before = work ? baselineResults(project, work.baseline) : {};
  const checks = judgeChecks(claim.owed, readResults(project, content.tree), before, claim.history);
  const facts = work && { project, work, slice, checks, changes, tree: content.tree, explained: removesTests };
  const tested = facts && checks.some(({ result }) => result && (slice || result.ran !== undefined));
  const tests = tested ? await (await lazily(() => import("../criteria/standing.ts"))).standingOf(facts) : NO_STANDING;

  const judged = {
    flags: { ...flags, seen: [...flags.seen, ...tests.flags], failures: work?.step.failures ?? [] },
    allow: settings.evidence.allow,
    proof: work && tests.faults.length === 0 ? proofIn(project, position, work, checks) : undefined,
  };
  const order = { ...look, settings: settings.evidence, isWaived: waivedFindings(waivers, work, slice) };
  const evidence = work ? await gatherEvidence(await changeOf(project, position, work, judged), order) : [];
  return {
    ...position,
    ...(await filesOf(project, position, slice)),
    project,
    on: trust.on,
    settings,
    problems,
    planFile,
    planWaits: !!planFile?.ok && contractOf(planFile.plan) !== (work?.accepted && contractOf(work.accepted.plan)),
    slice,
    evidence,
    unproven: unprovenAt(project, content.snapshot.head),
    proposedChecks: sameChecks(wanted, trust.confirmed ?? []) ? undefined : wanted,
    confirmedChecks: trust.confirmed,
    waivers,
    projectChecks,
    all,
    claim,
    checks,
    tests: { ...tests, provingTests: weighed(tests.provingTests, evidence) },
  };
}

async function filesOf(
  project: Project,
  { work, changes, content }: Position,
  slice: Slice | undefined,
): Promise<Pick<WorkState, "size" | "drift" | "strayed" | "shared" | "uncommitted">> {
  const [touched, replayed] = [new Set(work?.step.touched), new Set(work?.step.replayed)];
  const [theirs, lost] = [new Set(work?.usersChanges), new Set(work?.step.lost?.files)];
  const [strayed, opaque] = [new Set(work?.scoped.strayed), new Set(content.snapshot.opaque)];
  const authored = changes.filter(({ path }) => !replayed.has(path));
  const paths = authored.map(({ path }) => path);
  const byAgent = authored.filter(({ path }) => touched.has(path));
  return {
    size: work && !slice ? addSizes(work.spent, await sizeOf(project, content.tree, byAgent)) : NO_SIZE,
    drift: slice ? outside(slice.files, paths) : [],
    strayed: paths.filter((path) => strayed.has(path)),
    shared: changes.flatMap(({ path }) => (theirs.has(path) && !opaque.has(path) && !lost.has(path) ? path : [])),
    uncommitted: (await uncommittedPaths(project, content)).filter((path) => !opaque.has(path)),
  };
}

/** True when the project's checks have never been confirmed here, so none of them may run. */
export function awaitsTrust(state: WorkState): boolean {
  return !state.confirmedChecks?.length && !!state.proposedChecks?.length;
}

export function commits(state: WorkState): boolean {
  return state.project.hasGit && state.settings.commit !== "off";
}

/** What was checked and will not be in the commit. The settings are left out: the proof names its checks itself. */
export function omittedFiles({ uncommitted, changes, content, project }: WorkState): string[] {
  const changed = new Set(changes.map(({ path }) => path));
  const left = project.hasGit ? uncommitted.filter((path) => !changed.has(path) && path !== SETTINGS_PATH) : [];
  return [...new Set([...left, ...content.snapshot.opaque])];
}
