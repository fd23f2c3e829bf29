/** What only a person may do. No tool reaches these. */

import { join } from "node:path";
import { stampFormat } from "../../memory/format.ts";
import { contractOf } from "../../plan/contract.ts";
import { detectChecks } from "../../proof/detect/detect.ts";
import { takeSnapshot } from "../../proof/snapshot/snapshot.ts";
import { captureContent } from "../../proof/snapshot/trees.ts";
import { readTrust, recordTrust, sameChecks } from "../../proof/trust.ts";
import { reconcileSkills } from "../../skills/slices.ts";
import { Fault, unlessFault } from "../../system/fault.ts";
import { lazily } from "../../system/lazily.ts";
import { type Project, SETTINGS_PATH } from "../../system/project.ts";
import { writeChecks } from "../../system/settings/edit.ts";
import type { Check } from "../../system/settings/schema.ts";
import { mergeSettings, readSettingsFile } from "../../system/settings/settings.ts";
import { DamagedJournal } from "../../system/storage/journal.ts";
import { withLock } from "../../system/storage/lock.ts";
import { listOf } from "../../system/text/wording.ts";
import { type Actor, done, type Outcome, refused } from "../actor.ts";
import { claim } from "../authors/ownership.ts";
import type { WorkEvent } from "../journal/events.ts";
import { openWorksLocked, recordLocked, setAsideLocked } from "../journal/store.ts";
import { syncLocked } from "../journal/sync.ts";
import { readPlanFile, writePlanFile } from "../records/plan-file.ts";
import { blockerOf, refusedBy } from "../status/blockers.ts";
import { syncAndLoad } from "../status/work-state.ts";
import { rejectPlan, reviewPlan } from "./accept-plan.ts";
import { listChecks } from "./confirm-checks.ts";
import { takeUp } from "./take-up.ts";

/** An outcome that lacks only a person's yes. */
export interface Unconfirmed extends Outcome {
  waits?: true;
  /** What the yes would confirm. */
  proposed?: readonly Check[];
}

function projectChecks(project: Project): { checks: Check[]; written: boolean } {
  const file = readSettingsFile(join(project.root, SETTINGS_PATH));
  const { checks } = mergeSettings(readSettingsFile(project.userSettings), file);
  return { checks: checks ?? detectChecks(project.root, project.repo.top), written: !!file.checks?.length };
}

/** Settings that the user edited are theirs, and no part of the agent's change. False if the agent edited them too. */
export async function claimSettings(project: Project): Promise<boolean> {
  let theirs = true;
  await claim(project, "person", (path, { work }) => {
    if (path !== SETTINGS_PATH) return false;
    theirs = !work?.step.touched.includes(path);
    return theirs;
  });
  return theirs;
}

export async function trust(project: Project, actor: Actor, yes: boolean): Promise<Unconfirmed> {
  const { checks } = projectChecks(project);
  const list = listChecks(checks);
  if (checks.length === 0 && !readTrust(project).confirmed?.length) {
    return done(`No checks were found. Name them in ${SETTINGS_PATH}; \`belay init\` creates it.`);
  }
  const options = { yes: "Yes, and remember", no: "Not now" };
  const answer = yes
    ? "yes"
    : await actor.dialog?.choose({ title: "Let Belay run this project's checks?", body: list, options });
  if (answer !== "yes") {
    if (sameChecks(checks, readTrust(project).confirmed ?? [])) return done(`Confirmed already:\n${list}`);
    return {
      ...refused(`These checks were not confirmed:\n${list}\nTo confirm them, run \`belay trust --yes\`.`),
      waits: true,
      proposed: checks,
    };
  }
  await claimSettings(project);
  await recordTrust(project, { type: "checks-confirmed", checks, by: "person" });
  return done(`Confirmed on this machine:\n${list}`);
}

/** Writes the detected checks into the settings, where they can be edited and shared, and has them confirmed. */
export async function init(project: Project, actor: Actor, yes: boolean): Promise<Outcome> {
  const { checks: wanted, written } = projectChecks(project);
  const checks = wanted.length > 0 ? wanted : detectChecks(project.root, project.repo.top);
  stampFormat(project);
  // An empty list would switch detection off.
  if (!written) writeChecks(join(project.root, SETTINGS_PATH), checks.length > 0 ? checks : undefined);
  await claimSettings(project);
  const wrote = written
    ? `${SETTINGS_PATH} names its checks already, and was left as it is.`
    : `Wrote ${SETTINGS_PATH}.`;
  if (checks.length === 0) {
    const example = '"checks": [{ "name": "test", "run": "./run-tests.sh" }]';
    return done(`${wrote}\nNo checks were found. Add one, such as ${example}, then run \`belay trust\`.`);
  }
  return done(`${wrote}\n${(await trust(project, actor, yes)).text}`);
}

export async function approve(
  project: Project,
  actor: Actor,
  rejection: string | undefined,
  work?: string,
  contract?: string,
): Promise<Outcome> {
  let state = await syncAndLoad(project);
  const chosen = work ?? (state.resting.length === 1 ? state.resting[0] : undefined);
  if (chosen) state = await takeUp(project, chosen).then(() => syncAndLoad(project));
  if (state.resting.length > 0) throw new Fault(`Name the plan to take up: ${listOf(state.resting, 30)}.`);
  const blocker = blockerOf(state, "decide");
  if (blocker) return refusedBy(blocker);
  if (!state.planWaits) return done("No plan waits for approval.");
  if (contract !== undefined && state.planFile?.ok && contractOf(state.planFile.plan) !== contract)
    return refused("The plan has changed since it was shown, so nothing was decided. Read it again.");
  const verdict = await (rejection === undefined
    ? reviewPlan(state, actor, { word: true })
    : rejectPlan(state, rejection));
  // A verdict is worded for the model, and the person knows what they answered.
  if (verdict.answer === "accepted") return done(actor.dialog ? "The plan is accepted." : verdict.text);
  if (verdict.answer === "rejected") {
    const notes = verdict.kept ? ` Your notes are kept in ${verdict.kept}, and go into the next plan.` : "";
    return done(`The plan is rejected. The agent hears why with your next message.${notes}`);
  }
  return verdict.answer === "none" ? refused("The plan still waits.") : verdict;
}

/** Ends the work. Its edits and commits stay where they are. */
export function abandon(project: Project): Promise<Outcome> {
  return withLock(project.local, async () => {
    try {
      readTrust(project);
      const { branch } = await takeSnapshot(project);
      const works = openWorksLocked(project).filter(({ worktree }) => worktree === project.worktree);
      // The journal alone is enough, so work can be abandoned even when its baseline is lost.
      const known = works.find((work) => work.branch === branch);
      const position = known ? undefined : await syncLocked(project);
      const work = known ?? position?.work ?? position?.away;
      if (!work) return done("There is no open work.");
      // An agent that edits unannounced counts its next change from this baseline.
      const now = await unlessFault(() => captureContent(project));
      const theirs: WorkEvent[] =
        now instanceof Fault ? [] : [{ type: "claimed", paths: [], baseline: now.tree, by: "person" }];
      recordLocked(project, work, ...theirs, { type: "closed", reason: "abandoned" });
      await reconcileSkills(project, work.id, []);
      const file = await readPlanFile(project, { id: work.id });
      if (file?.ok)
        writePlanFile(project, work.id, (await lazily(() => import("../../plan/edit.ts"))).markAbandoned(file.text));
      return done(
        `Abandoned ${work.accepted ? `"${work.accepted.plan.title}"` : "the work"}. Its edits and commits are kept, and are now yours.`,
      );
    } catch (cause) {
      if (!(cause instanceof DamagedJournal)) throw cause;
      return done(`The damaged journal was set aside as ${setAsideLocked(cause.path)}. No other file was touched.`);
    }
  });
}

export async function switchBelay(project: Project, on: boolean): Promise<Outcome> {
  await recordTrust(project, { type: "switched", on });
  await withLock(project.local, () => {
    for (const work of openWorksLocked(project)) recordLocked(project, work, { type: "switched", on });
  });
  return done(on ? "Belay is on." : "Belay is off in this project: nothing is guarded, checked or committed.");
}
