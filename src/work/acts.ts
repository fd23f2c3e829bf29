/** What only a person may do. No tool reaches these. */

import { join } from "node:path";
import { describeSecret } from "../evidence/secrets.ts";
import { waiveSecrets } from "../evidence/waived-secrets.ts";
import { stampFormat } from "../memory/format.ts";
import { detectChecks } from "../proof/detect.ts";
import { describeFlag } from "../proof/flags/flag.ts";
import { takeSnapshot } from "../proof/snapshot.ts";
import { captureContent } from "../proof/trees.ts";
import { readTrust, recordTrust, sameChecks } from "../proof/trust.ts";
import { blocks, describeFinding } from "../roles/findings.ts";
import { reconcileSkills } from "../skills/slices.ts";
import { Fault, unlessFault } from "../system/fault.ts";
import { pathMatcher } from "../system/globs.ts";
import { DamagedJournal } from "../system/journal.ts";
import { lazily } from "../system/lazily.ts";
import { withLock } from "../system/lock.ts";
import { type Project, SETTINGS_PATH } from "../system/project.ts";
import { mergeSettings, readSettingsFile } from "../system/settings.ts";
import { writeChecks } from "../system/settings-edit.ts";
import type { Check } from "../system/settings-schema.ts";
import { bullets, listOf } from "../system/wording.ts";
import { type Actor, done, type Outcome, refused } from "./actor.ts";
import { rejectPlan, reviewPlan } from "./approval.ts";
import { NO_LOSS, namesOf } from "./authors.ts";
import { listChecks } from "./confirm-checks.ts";
import { isFailing } from "./due-checks.ts";
import type { WorkEvent } from "./events.ts";
import { firstOf } from "./obstacles.ts";
import { claim } from "./ownership.ts";
import { contractOf } from "./plan/contract.ts";
import { readPlanFile, writePlanFile } from "./plan-file.ts";
import { positionLocked } from "./position.ts";
import { rememberWaiver } from "./prove.ts";
import { reviewOf } from "./review.ts";
import { openWorksLocked, record, recordLocked, setAsideLocked } from "./store.ts";
import { takeUp } from "./take-up.ts";
import { look } from "./view.ts";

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
  let view = await look(project);
  const chosen = work ?? (view.resting.length === 1 ? view.resting[0] : undefined);
  if (chosen) view = await takeUp(project, chosen).then(() => look(project));
  if (view.resting.length > 0) throw new Fault(`Name the plan to take up: ${listOf(view.resting, 30)}.`);
  const stop = firstOf(view, ["problem", "away"]);
  if (stop) return refused(stop.reason);
  if (!view.planWaits) return done("No plan waits for approval.");
  if (contract !== undefined && view.planFile?.ok && contractOf(view.planFile.plan) !== contract)
    return refused("The plan has changed since it was shown, so nothing was decided. Read it again.");
  const verdict = await (rejection === undefined ? reviewPlan(view, actor) : rejectPlan(view, rejection));
  // A verdict is worded for the model, and the person knows what they answered.
  if (verdict.answer === "accepted") return done(actor.dialog ? "The plan is accepted." : verdict.text);
  if (verdict.answer === "rejected") {
    const notes = verdict.kept ? ` Your notes are kept in ${verdict.kept}, and go into the next plan.` : "";
    return done(`The plan is rejected. The agent hears why with your next message.${notes}`);
  }
  return verdict.answer === "none" ? refused("The plan still waits.") : verdict;
}

/**
 * With no targets, accepts the flags, the review and the failures that were there before the first edit. A target is a
 * check's name, a kind of flag, `lost`, or a path: its flags and secrets are accepted, or else it is claimed as the user's.
 */
export async function waive(project: Project, targets: readonly { word: string; path: string }[]): Promise<Outcome> {
  const view = await look(project);
  const stop = firstOf(view, ["problem", "away"]);
  if (stop) return refused(stop.reason);
  const { work } = view;
  const words = new Set(targets.map(({ word }) => word));
  const failing = view.checks.filter(isFailing);
  const review = firstOf(view, ["findings", "unreviewed"]) && reviewOf(view);
  const reviewNames = review ? ["review", "findings", "verifier"] : [];
  const lost = work?.step.lost;
  const names = new Set([
    ...(lost ? ["lost"] : []),
    ...failing.map(({ check }) => check.name),
    ...view.flags.map(({ kind }) => kind),
    ...reviewNames,
  ]);
  const paths = targets.filter(({ word }) => !names.has(word));
  const covers = pathMatcher(paths.map(({ path }) => path));
  const changed = [...new Set([...view.changes, ...view.secrets].map(({ path }) => path))];
  const unknown = paths.filter(({ path }) => !changed.some(pathMatcher([path]))).map(({ word }) => word);
  if (unknown.length > 0) {
    throw new Fault(
      `Not a failing check, a flag or a changed file: ${listOf(unknown)}. These are: ${listOf([...names, ...changed], 20) || "none"}.`,
    );
  }

  const everything = targets.length === 0;
  const checks = failing.filter(
    ({ check, inherited }) => words.has(check.name) || (everything && (inherited || !work)),
  );
  const flags = view.flags.filter(({ kind, path }) => everything || words.has(kind) || covers(path));
  for (const due of checks.filter(({ inherited }) => inherited || !work)) await rememberWaiver(project, due);
  const events: WorkEvent[] = checks.flatMap(({ key, result, inherited }) =>
    result && !inherited ? { type: "check-waived", check: key, status: result.status, marks: result.marks } : [],
  );
  // Only the file's own name clears a secret: never a folder, a glob or a bare `waive`.
  const secrets = view.secrets.filter(
    (secret) => paths.some(({ path }) => path === secret.path) && !view.drift.includes(secret.path),
  );
  if (secrets.length > 0) await waiveSecrets(project, secrets);
  const letGo = lost && words.has("lost") ? lost : undefined;
  if (letGo) events.push(NO_LOSS);
  if (flags.length > 0) events.push({ type: "flags-cleared", keys: flags.map(({ key }) => key) });
  const waivesReview = review && (everything || reviewNames.some((name) => words.has(name)));
  if (waivesReview) events.push({ type: "review-waived", round: review.rounds, tree: view.content.tree });
  if (work && checks.length > 0) events.push({ type: "attempt-passed" });
  if (work && events.length > 0) await record(project, work, ...events);
  const flagged = new Set([...flags, ...secrets].map(({ path }) => path).filter((path) => !view.drift.includes(path)));
  const claimed = paths.length > 0 ? await claim(project, "person", (path) => covers(path) && !flagged.has(path)) : [];

  const lines = [
    ...checks.map(({ check }) => `${check.name} is waived. It will never be shown as passed.`),
    ...flags.map((flag) => `Accepted: ${describeFlag(flag)}`),
    ...secrets.map((secret) => `Will be committed: ${describeSecret(secret)}`),
    ...(letGo ? [`Let go: ${listOf(namesOf(letGo), 20)}`] : []),
    ...(waivesReview
      ? [
          review.state === "blocked"
            ? `Waived: ${review.findings.filter(blocks).map(describeFinding).join("\n  ")}`
            : "The change may finish unreviewed.",
        ]
      : []),
    ...claimed.map((path) => `${path} is yours, and stays out of the commit.`),
  ];
  if (lines.length > 0) return done(bullets(lines, 100));
  const named = [
    ...failing.map(({ check }) => check.name),
    ...view.drift,
    ...new Set(view.secrets.map(({ path }) => path)),
    ...(lost ? ["lost"] : []),
  ];
  return done(
    named.length > 0 ? `Nothing was waived. Name what you mean: ${listOf(named)}.` : "There is nothing to waive.",
  );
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
      const position = known ? undefined : await positionLocked(project);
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
        writePlanFile(project, work.id, (await lazily(() => import("./plan/edit.ts"))).markAbandoned(file.text));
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
