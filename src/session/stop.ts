/** What happens when the model says it is done. */

import { type DueCheck, isFailing } from "../proof/checks/due.ts";
import { lastDuration, SHORT_RUN_MS } from "../proof/checks/results.ts";
import { lazily } from "../system/lazily.ts";
import { prompt } from "../system/prompts.ts";
import type { Actor } from "../work/actor.ts";
import { syncAndLoadFor } from "../work/authors/ownership.ts";
import { failAttempt } from "../work/finish/attempts.ts";
import { record } from "../work/journal/store.ts";
import { blockerOf } from "../work/status/blockers.ts";
import { footer } from "../work/status/describe.ts";
import type { Report } from "../work/status/status.ts";
import { reload, type WorkState } from "../work/status/work-state.ts";

export function shouldVerifyOnStop(state: WorkState, personPresent: boolean): boolean {
  const isOpen = (due: DueCheck): boolean => due.state === "pending" || (isFailing(due) && !due.inherited);
  if (blockerOf(state, "stop") || state.changes.length === 0 || !state.checks.some(isOpen)) return false;
  const { verifyOnStop, style } = state.settings;
  if (verifyOnStop !== "auto") return verifyOnStop === "always";
  if (!personPresent) return true;
  const owed = state.checks.filter(({ state }) => state !== "deferred" && state !== "passed").map(({ check }) => check);
  return style !== "pair" && (lastDuration(state.project, owed) ?? SHORT_RUN_MS) < SHORT_RUN_MS;
}

/** For a model that stopped short of finishing, with nobody there to tell it to go on. */
export function reminderToFinish(report: Report): string | undefined {
  const idle = ["parked", "waiting"].includes(report.status.state);
  return idle ? undefined : prompt("runner/unfinished", { footer: footer(report) });
}

/** Runs the checks. Returns the message that sends the model back, unless they passed or the work is now parked. */
export async function verifyOnStop(
  state: WorkState,
  actor: Actor,
  claim: string,
  report: (state: WorkState) => Report,
): Promise<string | undefined> {
  const { proveWork } = await lazily(() => import("../work/finish/verify.ts"));
  const proving = await proveWork(await syncAndLoadFor(state.project, actor), actor);
  const { work } = proving.state;
  // In a slice's worktree only a finish ends the count, or a slice that passes and cannot finish would be tried for ever.
  if (proving.ok && work?.step.attempts.length && !work.assignment)
    await record(state.project, work, { type: "attempt-passed" });
  if (!proving.blame) return undefined;
  const count = await failAttempt(proving.state, claim, proving.text);
  const after = await reload(proving.state);
  if (after.work?.step.parked) return undefined;
  return prompt("session/sent-back", { results: proving.text, count, footer: footer(report(after), proving.covers) });
}
