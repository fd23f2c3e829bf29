/** The start of a request: the user's new message resumes what waited for it, and the model hears where things stand. */

import { describeResults, isFailing } from "../../proof/checks/due.ts";
import { lastDuration, SHORT_RUN_MS } from "../../proof/checks/results.ts";
import { type Scope, scopeRule } from "../../scope/declared.ts";
import { lazily } from "../../system/lazily.ts";
import { type Project, SETTINGS_PATH } from "../../system/project.ts";
import { prompt } from "../../system/prompts.ts";
import { isEnabled, type RolesSettings } from "../../system/settings/roles.ts";
import { bullets, listOf } from "../../system/text/wording.ts";
import type { Actor } from "../../work/actor.ts";
import { eventsOfRequest } from "../../work/approval/requests.ts";
import { takeUpIfNamed } from "../../work/approval/take-up.ts";
import { claim } from "../../work/authors/ownership.ts";
import { record } from "../../work/journal/store.ts";
import { isUnclaimedPlan } from "../../work/journal/work.ts";
import { describeSlice, footer } from "../../work/status/describe.ts";
import type { Report } from "../../work/status/status.ts";
import { syncAndLoad, type WorkState } from "../../work/status/work-state.ts";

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
  let state = await syncAndLoad(project);
  if (state.on && (await takeUpIfNamed(state, said))) state = await syncAndLoad(project);
  const { work } = state;
  if (!work || !state.on) return [];
  const begun = eventsOfRequest(state, trivial);
  if (begun.length > 0) await record(project, work, ...begun);
  const notes: string[] = [];
  if (work.step.parked) notes.push(prompt("session/briefing/resumed", { attempts: bullets(work.step.attempts) }));
  const plans = () => lazily(() => import("../../work/approval/accept-plan.ts"));
  if (work.rejection !== undefined)
    notes.push((await plans()).describeRejection(work.rejection, work.accepted !== undefined));
  if (notes.length > 0 || work.paused || work.question !== undefined || work.spent.files > 0)
    await record(project, work, { type: "resumed" });

  state = await claimTheirs(state, announces);
  if (actor.auto && state.planWaits) await (await plans()).acceptByPolicy(state, actor);
  return notes;
}

/**
 * What changed while no agent worked is the user's. Where the agent's edits are not announced it may be the agent's after
 * all, so under a plan it is left to be placed: part of the slice, or drift.
 */
export async function claimTheirs(before: WorkState, announces: boolean): Promise<WorkState> {
  const { project, work, planFile } = before;
  if (!work) return before;
  let state = before;
  const theirs = (path: string): boolean =>
    !work.step.touched.includes(path) && (announces || !planFile || path === SETTINGS_PATH);
  if (state.changes.some(({ path }) => theirs(path))) {
    await claim(project, "belay", theirs);
    state = await syncAndLoad(project);
  }
  // Files that they only verified by hand are still theirs, so the agent may not commit them unasked.
  const paths = [...(state.work?.step.adopted ?? [])];
  if (state.work && paths.length > 0) {
    await record(project, state.work, { type: "claimed", paths, baseline: state.work.baseline, by: "belay" });
  }
  return state;
}

/** Empty when there is nothing that the model could not assume. */
export function briefingOf(state: WorkState, report: Report, personPresent: boolean): string {
  if (!state.on) return prompt("session/briefing/off");
  if (isUnclaimedPlan(state.work) && state.planWaits)
    return prompt("session/briefing/plan-unclaimed", { path: state.planFile?.path ?? "" });
  if (state.away && state.content.snapshot.branch !== null) {
    return `${report.blockers[0]?.reason} Changes made here start separate work.`;
  }
  const due = state.checks.filter(({ state }) => state !== "deferred").map(({ check }) => check);
  const ms = lastDuration(state.project, due) ?? 0;
  const slow = personPresent && !state.slice && ms >= SHORT_RUN_MS ? prompt("session/briefing/slow-checks") : "";
  if (report.status.state === "idle") return slow;
  const changed =
    state.changes.length > 0 ? `Changed and not finished: ${listOf(state.changes.map(({ path }) => path))}` : "";
  const failures = describeResults(state.checks.filter(isFailing));
  return [describeSlice(state), changed, failures, slow, footer(report, ["failed"])].filter(Boolean).join("\n\n");
}

/** What binds the model beyond the usual. Empty when nothing does. */
export function rulesOf({ on, settings, work }: WorkState, scope: Scope | undefined, trivial: boolean): string {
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
