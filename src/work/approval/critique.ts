/** The plan-reviewer's look at a plan, before a person's. */

import { contractOf } from "../../plan/contract.ts";
import type { Plan } from "../../plan/schema.ts";
import { blocks } from "../../roles/findings.ts";
import { isEnabled } from "../../system/settings/roles.ts";
import { type Actor, type Outcome, refused } from "../actor.ts";
import { consult, describeRun, recordStandIn } from "../roles/consulting.ts";
import { MAX_ROUNDS } from "../status/review.ts";
import { hasCheckpoint, isStrict } from "../status/strict.ts";
import type { WorkState } from "../status/work-state.ts";

const DELICATE =
  /auth(?!or(?!i[sz]))|log-?in|passw|secret|token|credential|crypt|permission|secur|payment|billing|migrat|schema|delet|concurren|deploy|breaking|public api|\.github\/workflows/i;

/** Why a plan is worth a second look, if it is. */
export function riskOf({ title, goal, criteria, slices }: Plan): string | undefined {
  const files = new Set(slices.flatMap((slice) => slice.files));
  if (slices.length > 3 || files.size > 10) return "it is large";
  if (files.has("**") || files.has(".")) return "it may touch any file";
  const words = [title, goal, ...criteria.map(({ text }) => text), ...slices.map((slice) => slice.title), ...files];
  return DELICATE.test(words.join("\n")) ? "it touches security, money, stored data or a release" : undefined;
}

/** Sends the model back once for serious findings. After that the findings go to whoever approves. */
export async function critiquePlan(state: WorkState, actor: Actor): Promise<Outcome | undefined> {
  const { work, planFile, settings } = state;
  const { critique } = settings.roles;
  if (!work || !planFile?.ok || critique === "off" || !isEnabled(settings.roles, "plan-reviewer")) return undefined;
  // An amendment is critiqued only when it is what makes the plan risky.
  const risk = work.accepted && riskOf(work.accepted.plan) ? undefined : riskOf(planFile.plan);
  const rounds = work.critiques.filter(({ outcome }) => outcome === "completed");
  const seen = rounds.some(({ of }) => of === contractOf(planFile.plan));
  if (seen || rounds.length >= MAX_ROUNDS || (critique === "risk-based" && !risk)) return undefined;

  const run = await consult(
    state,
    actor,
    "plan-reviewer",
    `Critique this plan before the user sees it${risk ? `; ${risk}` : ""}.`,
  );
  if (run.ended === "cancelled") return refused("The plan is saved. Its critique was stopped.");
  if (run.ended !== "completed" || rounds.length > 0 || !run.findings.some(blocks)) return undefined;
  return refused(
    `The plan is saved, and not yet put to the user.\n${describeRun("plan-reviewer", run)}\nCall belay_plan again: revised where you agree, or unchanged.`,
  );
}

/** Under `strict`, whoever sends a plan has stood in for the roles that are switched off. */
export async function noteStandIns(state: WorkState): Promise<void> {
  for (const role of isStrict(state) ? (["explorer", "planner"] as const) : []) {
    if (!isEnabled(state.settings.roles, role) && !hasCheckpoint(state, role)) await recordStandIn(state, role);
  }
}
