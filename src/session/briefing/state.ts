/** The start of a request: the user's new message resumes what waited for it, and the model hears where things stand. */

import { describeResults, isFailing } from "../../proof/checks/due.ts";
import { lastDuration, SHORT_RUN_MS } from "../../proof/checks/results.ts";
import { type Scope, scopeRule } from "../../scope/declared.ts";
import { type Project, SETTINGS_PATH } from "../../system/project.ts";
import { prompt } from "../../system/prompts.ts";
import { isEnabled, type RolesSettings } from "../../system/settings/roles.ts";
import { bullets, listOf } from "../../system/text/wording.ts";
import type { Actor } from "../../work/actor.ts";
import { describeRejection, settlePlan } from "../../work/approval/accept-plan.ts";
import { eventsOfRequest } from "../../work/approval/requests.ts";
import { takeUpIfNamed } from "../../work/approval/take-up.ts";
import { claim } from "../../work/authors/ownership.ts";
import { record } from "../../work/journal/store.ts";
import { isUnclaimedPlan } from "../../work/journal/work.ts";
import { describeSlice, footer } from "../../work/status/describe.ts";
import { reportOf } from "../../work/status/status.ts";
import { look, type View } from "../../work/status/work-state.ts";

export interface Message {
  said?: string | undefined;
  /** False for an agent whose edits no hook announces. */
  announces?: boolean;
}

/** Returns what the model must be told once, beyond the standing briefing. */
export async function resumeWork(
  project: Project,
  actor: Actor,
  trivial = false,
  { said = "", announces = true }: Message = {},
): Promise<string[]> {
  let view = await look(project);
  if (view.on && (await takeUpIfNamed(view, said))) view = await look(project);
  const { work } = view;
  if (!work || !view.on) return [];
  const begun = eventsOfRequest(view, trivial);
  if (begun.length > 0) await record(project, work, ...begun);
  const notes: string[] = [];
  if (work.step.parked) notes.push(prompt("session/briefing/resumed", { attempts: bullets(work.step.attempts) }));
  if (work.rejection !== undefined) notes.push(describeRejection(work.rejection, work.accepted !== undefined));
  if (notes.length > 0 || work.paused || work.question !== undefined || work.spent.files > 0)
    await record(project, work, { type: "resumed" });

  view = await claimTheirs(view, announces);
  if (actor.auto && !isUnclaimedPlan(work)) await settlePlan(view, { ...actor, dialog: undefined });
  return notes;
}

/**
 * What changed while no agent worked is the user's. Where the agent's edits are not announced it may be the agent's after
 * all, so under a plan it is left to be placed: part of the slice, or drift.
 */
export async function claimTheirs(before: View, announces: boolean): Promise<View> {
  const { project, work, planFile } = before;
  if (!work) return before;
  let view = before;
  const theirs = (path: string): boolean =>
    !work.step.touched.includes(path) && (announces || !planFile || path === SETTINGS_PATH);
  if (view.changes.some(({ path }) => theirs(path))) {
    await claim(project, "belay", theirs);
    view = await look(project);
  }
  // Files that they only verified by hand are still theirs, so the agent may not commit them unasked.
  const paths = [...(view.work?.step.adopted ?? [])];
  if (view.work && paths.length > 0) {
    await record(project, view.work, { type: "claimed", paths, baseline: view.work.baseline, by: "belay" });
  }
  return view;
}

/** Empty when there is nothing that the model could not assume. */
export function briefingOf(view: View, personPresent: boolean): string {
  if (!view.on) return prompt("session/briefing/off");
  const report = reportOf(view);
  if (isUnclaimedPlan(view.work) && view.planWaits)
    return prompt("session/briefing/plan-unclaimed", { path: view.planFile?.path ?? "" });
  if (view.away && view.content.snapshot.branch !== null) {
    return `${report.blockers[0]?.reason} Changes made here start separate work.`;
  }
  const due = view.checks.filter(({ state }) => state !== "deferred").map(({ check }) => check);
  const ms = lastDuration(view.project, due) ?? 0;
  const slow = personPresent && !view.slice && ms >= SHORT_RUN_MS ? prompt("session/briefing/slow-checks") : "";
  if (report.status.state === "idle") return slow;
  const changed =
    view.changes.length > 0 ? `Changed and not finished: ${listOf(view.changes.map(({ path }) => path))}` : "";
  const failures = describeResults(view.checks.filter(isFailing));
  return [describeSlice(view), changed, failures, slow, footer(report, ["failed"])].filter(Boolean).join("\n\n");
}

/** What binds the model beyond the usual. Empty when nothing does. */
export function rulesOf({ on, settings, work }: View, scope: Scope | undefined, trivial: boolean): string {
  const strict =
    settings.strict && (trivial || work?.trivial ? prompt("session/briefing/trivial") : strictGuide(settings.roles));
  return on ? [strict, scope && scopeRule(scope)].filter(Boolean).join("\n\n") : "";
}

function strictGuide(roles: RolesSettings): string {
  const explorer = isEnabled(roles, "explorer");
  const steps = [
    explorer && "belay_delegate to the explorer. Until then you can read only Markdown and .belay/.",
    "Clarify with belay_ask. If nothing is unclear, call belay_note with type VISION, and say the goal and why.",
    isEnabled(roles, "planner") && "belay_delegate to the planner; and again after each commit, before the next slice.",
    "belay_plan. Edit nothing until it is accepted.",
    "belay_finish for each slice, which has the change reviewed.",
  ].filter(Boolean);
  return prompt("session/briefing/strict", {
    steps: steps.map((step, index) => `${index + 1}. ${step}`).join("\n"),
    question: explorer ? "only the first step, and only to read source" : "none of this",
  });
}
