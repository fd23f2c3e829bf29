/** What happens when the model says it is done. */

import { type DueCheck, isFailing } from "../proof/checks/due.ts";
import { lastDuration, SHORT_RUN_MS } from "../proof/checks/results.ts";
import { prompt } from "../system/prompts.ts";
import type { Actor } from "../work/actor.ts";
import { lookFor } from "../work/authors/ownership.ts";
import { failAttempt } from "../work/finish/attempts.ts";
import { proveWork } from "../work/finish/verify.ts";
import { record } from "../work/journal/store.ts";
import { blockerOf } from "../work/status/blockers.ts";
import { footer } from "../work/status/describe.ts";
import { reportOf } from "../work/status/status.ts";
import { reload, type View } from "../work/status/work-state.ts";

export function shouldVerifyOnStop(view: View, personPresent: boolean): boolean {
  const isOpen = (due: DueCheck): boolean => due.state === "pending" || (isFailing(due) && !due.inherited);
  if (blockerOf(view, "stop") || view.changes.length === 0 || !view.checks.some(isOpen)) return false;
  const { verifyOnStop, style } = view.settings;
  if (verifyOnStop !== "auto") return verifyOnStop === "always";
  if (!personPresent) return true;
  const owed = view.checks.filter(({ state }) => state !== "deferred" && state !== "passed").map(({ check }) => check);
  return style !== "pair" && (lastDuration(view.project, owed) ?? SHORT_RUN_MS) < SHORT_RUN_MS;
}

/** For a model that stopped short of finishing, with nobody there to tell it to go on. */
export function reminderToFinish(view: View): string | undefined {
  const report = reportOf(view);
  const { state } = report.status;
  return state === "parked" || state === "waiting"
    ? undefined
    : prompt("runner/unfinished", { footer: footer(report) });
}

/** Runs the checks. Returns the message that sends the model back, unless they passed or the work is now parked. */
export async function verifyOnStop(view: View, actor: Actor, claim: string): Promise<string | undefined> {
  const proving = await proveWork(await lookFor(view.project, actor), actor);
  const { work } = proving.view;
  // In a lane only a finish ends the count, or a slice that passes and cannot finish would be tried for ever.
  if (proving.ok && work?.step.attempts.length && !work.lane)
    await record(view.project, work, { type: "attempt-passed" });
  if (!proving.blame) return undefined;
  const count = await failAttempt(proving.view, claim, proving.text);
  const after = await reload(proving.view);
  if (after.work?.step.parked) return undefined;
  return prompt("session/sent-back", { results: proving.text, count, footer: footer(reportOf(after), proving.covers) });
}
