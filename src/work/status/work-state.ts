import { join } from "node:path";
import type { Secret } from "../../evidence/secrets.ts";
import { contractOf } from "../../plan/contract.ts";
import type { Slice } from "../../plan/schema.ts";
import { type DueCheck, judgeChecks, type RememberedWaiver } from "../../proof/checks/due.ts";
import { baselineResults, readResults } from "../../proof/checks/results.ts";
import { detectChecks } from "../../proof/detect/detect.ts";
import { flagsBetween, lostChecksFlag, settingsFlag } from "../../proof/flags/between.ts";
import type { Flag } from "../../proof/flags/find.ts";
import type { Claim } from "../../proof/prover.ts";
import { diffTrees, readTexts } from "../../proof/snapshot/trees.ts";
import { readTrust, sameChecks } from "../../proof/trust.ts";
import { outside } from "../../scope/bounds.ts";
import { addSizes, NO_SIZE, type Size } from "../../scope/size.ts";
import { Fault } from "../../system/fault.ts";
import { lazily } from "../../system/lazily.ts";
import { type Project, SETTINGS_PATH } from "../../system/project.ts";
import type { Check, Settings, SettingsFile } from "../../system/settings/schema.ts";
import { mergeSettings, parseSettings, readSettingsFile } from "../../system/settings/settings.ts";
import type { Standing } from "../criteria/standing.ts";
import { readWork } from "../journal/store.ts";
import { type Position, syncWork, uncommittedPaths } from "../journal/sync.ts";
import { openSlice } from "../journal/work.ts";
import { type PlanFile, readPlanFile } from "../records/plan-file.ts";
import { checksOwedBy, historyOfChecks } from "./owed.ts";
import { secretsOf } from "./secrets.ts";
import { isCleared, sizeOf } from "./size.ts";
import { waiversFor } from "./waivers.ts";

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
  flags: Flag[];
  /** What the commit would add, and nobody has cleared. */
  secrets: Secret[];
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
}

const NO_STANDING: Standing = { faults: [], provingTests: [], flags: [] };

/** Brings the journal up to date with git and the files, which writes, and then loads the state. */
export async function syncAndLoad(project: Project, { all = false } = {}): Promise<WorkState> {
  return loadWorkState(project, await syncWork(project), all);
}

/** After the journal or a check's result has changed, and the files have not. It takes no snapshot. */
export async function reload(view: WorkState, content = view.content): Promise<WorkState> {
  const { project, away, resting, operation, all } = view;
  const work = view.work && readWork(project, view.work.id);
  const changes = work ? await diffTrees(project, work.baseline, content.tree) : [];
  return loadWorkState(project, { content, work, changes, away, resting, operation }, all);
}

/** Only reads. */
export async function loadWorkState(project: Project, position: Position, all = false): Promise<WorkState> {
  const { work, changes, content } = position;
  const changed = changes.map(({ path }) => path);
  const trust = readTrust(project);
  const slice = work && openSlice(work);
  const stands = (flag: Flag): boolean => work !== undefined && !isCleared(flag, work, slice);

  const problems: string[] = [];
  const attempt = (read: () => SettingsFile, report: string[]): SettingsFile => {
    try {
      return read();
    } catch (cause) {
      if (!(cause instanceof Fault)) throw cause;
      report.push(cause.message);
      return {};
    }
  };
  const user = attempt(() => readSettingsFile(project.userSettings), problems);
  const written = attempt(() => readSettingsFile(join(project.root, SETTINGS_PATH)), problems);
  let atBaseline = written;
  if (work && changed.includes(SETTINGS_PATH)) {
    const text = (await readTexts(project, work.baseline, [SETTINGS_PATH])).get(SETTINGS_PATH);
    atBaseline = attempt(() => parseSettings(text ?? "", SETTINGS_PATH), []);
  }
  // The user's own edit needs no flag, unless it leaves checks that they have yet to confirm.
  const vouched =
    !work?.step.touched.includes(SETTINGS_PATH) && sameChecks(written.checks ?? [], trust.confirmed ?? []);
  const flags = vouched ? [] : settingsFlag(atBaseline, written).filter(stands);
  const settings = mergeSettings(user, flags.length > 0 ? atBaseline : written);

  if (trust.styled?.over === settings.style) settings.style = trust.styled.style;

  const detected = settings.checks ? [] : detectChecks(project.root, project.repo.top);
  const earlier = settings.checks ?? work?.detected ?? [];
  let explained = false;
  if (work && changes.length > 0) {
    const commands = [...new Set([...earlier, ...(trust.confirmed ?? [])].map(({ run }) => run))];
    const raised = await flagsBetween(project, work.baseline, content.tree, changes, commands);
    const found = raised.filter(stands);
    explained = raised.some(({ kind }) => kind === "test-removed");
    const known = settings.checks || found.some(({ kind }) => kind === "checks-changed");
    flags.push(...found, ...(known ? [] : lostChecksFlag(earlier, detected).filter(stands)));
  }
  const tampered = flags.some(({ kind }) => kind === "checks-changed") && earlier.length > 0;
  const wanted = settings.checks ?? (tampered ? earlier : detected);
  const agreed = sameChecks(wanted, trust.confirmed ?? []);

  const planFile = work && (await readPlanFile(project, work));
  if (planFile && !planFile.ok) problems.push(planFile.problem);
  const accepted = work?.accepted && contractOf(work.accepted.plan);
  const touched = new Set(work?.step.touched);
  const replayed = new Set(work?.step.replayed);
  const authored = changes.filter(({ path }) => !replayed.has(path));
  const byAgent = authored.filter(({ path }) => touched.has(path));
  const dirt = new Set(work?.usersChanges);
  const strayed = new Set(work?.scoped.strayed);

  const opaque = new Set(content.snapshot.opaque);
  const uncommitted = (await uncommittedPaths(project, content)).filter((path) => !opaque.has(path));
  const secrets = work && project.hasGit ? await secretsOf(project, position, work, settings) : [];

  const waivers = waiversFor(project, trust.waivers, work);
  const projectChecks = trust.confirmed?.length ? trust.confirmed : wanted;
  const claim = {
    owed: checksOwedBy({ work, slice }, projectChecks, changed, all),
    history: historyOfChecks({ work, slice }, waivers, explained),
  };
  const before = work ? baselineResults(project, work.baseline) : {};
  const checks = judgeChecks(claim.owed, readResults(project, content.tree), before, claim.history);
  const tested = work && checks.some(({ result }) => result && (slice || result.ran !== undefined));
  const tests = tested
    ? await (await lazily(() => import("../criteria/standing.ts"))).standingOf({
        project,
        work,
        slice,
        checks,
        changes,
        tree: content.tree,
        explained,
      })
    : NO_STANDING;
  flags.push(...tests.flags.filter(stands));

  return {
    ...position,
    project,
    on: trust.on,
    settings,
    problems,
    planFile,
    planWaits: !!planFile?.ok && contractOf(planFile.plan) !== accepted,
    slice,
    size: work && !slice ? addSizes(work.spent, await sizeOf(project, content.tree, byAgent)) : NO_SIZE,
    drift: slice
      ? outside(
          slice.files,
          authored.map(({ path }) => path),
        )
      : [],
    strayed: authored.map(({ path }) => path).filter((path) => strayed.has(path)),
    flags,
    secrets,
    shared: changed.filter((path) => dirt.has(path) && !opaque.has(path) && !work?.step.lost?.files.includes(path)),
    uncommitted,
    proposedChecks: agreed ? undefined : wanted,
    confirmedChecks: trust.confirmed,
    waivers,
    projectChecks,
    all,
    claim,
    checks,
    tests,
  };
}

/** True when the project's checks have never been confirmed here, so none of them may run. */
export function awaitsTrust(view: WorkState): boolean {
  return !view.confirmedChecks?.length && !!view.proposedChecks?.length;
}

export function commits(view: WorkState): boolean {
  return view.project.hasGit && view.settings.commit !== "off";
}

/** What was checked and will not be in the commit. The settings are left out: the proof names its checks itself. */
export function omittedFiles({ uncommitted, changes, content, project }: WorkState): string[] {
  const changed = new Set(changes.map(({ path }) => path));
  const left = project.hasGit ? uncommitted.filter((path) => !changed.has(path) && path !== SETTINGS_PATH) : [];
  return [...new Set([...left, ...content.snapshot.opaque])];
}
