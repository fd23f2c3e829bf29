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
import { openWorkLocked, positionLocked } from "../journal/sync.ts";
import { isStrict } from "../status/strict.ts";
import type { View } from "../status/work-state.ts";
import { assignmentFor } from "./assignments.ts";

type Consulted = EventNamed<"consulted">;

export async function consult(view: View, actor: Actor, role: Role, task: string, mayAsk = false): Promise<Run> {
  const run: Run = actor.crew
    ? await (await actor.crew()).run(await assignmentFor(view, actor, role, task, mayAsk))
    : { ended: "failed", reason: "no model is at hand outside Pi" };
  await recordRun(view, role, run);
  return run;
}

/** `view` is from when the run began, since that is what the role saw. */
export async function recordRun(view: View, role: Role, run: Run): Promise<void> {
  if (run.ended === "completed")
    await recordFor(view, role, {
      outcome: "completed",
      model: run.model,
      findings: run.findings,
      dropped: run.dropped,
    });
  if (run.ended === "failed") await recordFor(view, role, { outcome: "failed", reason: shorten(run.reason, 500) });
}

export function whyDisabled(roles: RolesSettings, role: Role): string {
  return roles.enabled ? `the ${role} is switched off` : "roles are switched off";
}

export function recordStandIn(view: View, role: Role): Promise<void> {
  return recordFor(view, role, { outcome: "fallback", reason: whyDisabled(view.settings.roles, role) });
}

function recordFor(
  view: View,
  role: Role,
  facts: Pick<Consulted, "outcome" | "model" | "reason" | "findings" | "dropped">,
): Promise<void> {
  const { project, planFile, content } = view;
  const of = role === "plan-reviewer" ? (planFile?.ok ? contractOf(planFile.plan) : "") : content.tree;
  return withLock(project.local, async () => {
    const position = await positionLocked(project);
    // A question needs no state, unless strict will ask for this checkpoint.
    const work =
      position.work ?? (isStrict(view) && !position.away ? await openWorkLocked(project, position) : undefined);
    const after = view.work?.finished.length ?? 0;
    const sameStep = work?.finished.length === after && (!view.work?.accepted || work.id === view.work.id);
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
