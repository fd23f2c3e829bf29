import { recordTrust } from "../../proof/trust.ts";
import type { Check } from "../../system/settings/schema.ts";
import type { Actor } from "../actor.ts";
import { awaitsTrust, type WorkState } from "../status/work-state.ts";
import { policyAllows } from "./policy.ts";

export function listChecks(checks: readonly Check[]): string {
  return (
    checks.map(({ name, run, when }) => `  ${name}: ${run}${when === "end" ? "  (at the end)" : ""}`).join("\n") ||
    "  (none)"
  );
}

/** Has new or changed project checks confirmed, by a person or by policy. Returns whether that happened. */
export async function confirmChecks(state: WorkState, actor: Actor): Promise<boolean> {
  const checks = state.proposedChecks;
  if (!checks) return false;
  const by = policyAllows("checks", state, actor) ? "policy" : "person";
  if (by === "person") {
    const first = awaitsTrust(state);
    const answer = await actor.dialog?.choose({
      title: first ? "Let Belay run this project's checks?" : "The project's checks changed. Use the new ones?",
      body: first
        ? listChecks(checks)
        : `Confirmed:\n${listChecks(state.confirmedChecks ?? [])}\nNow:\n${listChecks(checks)}`,
      options: { yes: "Yes, and remember", no: first ? "Not now" : "Keep the confirmed ones" },
    });
    if (answer !== "yes") return false;
  }
  await recordTrust(state.project, { type: "checks-confirmed", checks: [...checks], by });
  return true;
}

/** Said with every result that rests on older definitions than the settings or the project now give. */
export function staleTrustNote(state: WorkState): string {
  return state.proposedChecks && !awaitsTrust(state)
    ? "The project's checks have changed. The confirmed ones were used; `belay trust` confirms the new ones."
    : "";
}

/** Before an agent's first edit, which could otherwise change what it is about to be checked by. */
export async function confirmByPolicy(state: WorkState, actor: Actor): Promise<void> {
  if (state.on && awaitsTrust(state) && state.problems.length === 0 && policyAllows("checks", state, actor))
    await confirmChecks(state, actor);
}
