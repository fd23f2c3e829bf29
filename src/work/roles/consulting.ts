/** Runs a role and records what came of it. Only a run that completed is a checkpoint. */

import { contractOf } from "../../plan/contract.ts";
import { describeFinding } from "../../roles/findings.ts";
import type { Run } from "../../roles/role-agents.ts";
import type { Role, RolesSettings } from "../../system/settings/roles.ts";
import { withLock } from "../../system/storage/lock.ts";
import { bullets, shorten } from "../../system/text/wording.ts";
import type { Actor } from "../actor.ts";
import type { EventNamed } from "../journal/events.ts";
import { recordLocked } from "../journal/store.ts";
import { openWorkLocked, syncLocked } from "../journal/sync.ts";
import { isStrict } from "../status/strict.ts";
import type { WorkState } from "../status/work-state.ts";
import { assignmentFor } from "./assignments.ts";

type Consulted = EventNamed<"consulted">;

export async function consult(state: WorkState, actor: Actor, role: Role, task: string, mayAsk = false): Promise<Run> {
  const run: Run = actor.roleAgents
    ? await (await actor.roleAgents()).run(await assignmentFor(state, actor, role, task, mayAsk))
    : { ended: "failed", reason: "no model is at hand outside Pi" };
  await recordRun(state, role, run);
  return run;
}

/** `state` is from when the run began, since that is what the role saw. */
export async function recordRun(state: WorkState, role: Role, run: Run): Promise<void> {
  if (run.ended === "completed")
    await recordFor(state, role, {
      outcome: "completed",
      model: run.model,
      findings: run.findings,
      dropped: run.dropped,
    });
  if (run.ended === "failed") await recordFor(state, role, { outcome: "failed", reason: shorten(run.reason, 500) });
}

export function whyDisabled(roles: RolesSettings, role: Role): string {
  return roles.enabled ? `the ${role} is switched off` : "roles are switched off";
}

export function recordStandIn(state: WorkState, role: Role): Promise<void> {
  return recordFor(state, role, { outcome: "fallback", reason: whyDisabled(state.settings.roles, role) });
}

function recordFor(
  state: WorkState,
  role: Role,
  facts: Pick<Consulted, "outcome" | "model" | "reason" | "findings" | "dropped">,
): Promise<void> {
  const { project, planFile, content } = state;
  const of = role === "plan-reviewer" ? (planFile?.ok ? contractOf(planFile.plan) : "") : content.tree;
  return withLock(project.local, async () => {
    const position = await syncLocked(project);
    // A question needs no state, unless strict will ask for this checkpoint.
    const work =
      position.work ?? (isStrict(state) && !position.away ? await openWorkLocked(project, position) : undefined);
    const after = state.work?.finished.length ?? 0;
    const sameStep = work?.finished.length === after && (!state.work?.accepted || work.id === state.work.id);
    if (work && sameStep) recordLocked(project, work, { type: "consulted", role, of, after, ...facts });
  });
}

/** For the main agent. */
export function describeRun(
  role: Role,
  { report, findings, dropped, model }: Extract<Run, { ended: "completed" }>,
): string {
  return [
    `The ${role} (${model}) reports:`,
    report,
    findings.length > 0
      ? bullets(findings.map(describeFinding), 30)
      : !report && dropped.length === 0 && "No findings.",
    dropped.length > 0 && `Dropped, because the files do not bear them out:\n${bullets(dropped, 10)}`,
  ]
    .filter(Boolean)
    .join("\n");
}
