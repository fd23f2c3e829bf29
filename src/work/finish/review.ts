/** The verifier's part in finishing. It runs after the checks have passed. */

import { prompt } from "../../system/prompts.ts";
import { isEnabled } from "../../system/settings/roles.ts";
import { type Actor, type Outcome, refused } from "../actor.ts";
import { consult, recordStandIn, whyDisabled } from "../roles/consulting.ts";
import { findBlocker } from "../status/blockers.ts";
import { isFinal, MAX_ROUNDS, reviewOf } from "../status/review.ts";
import { isWaived } from "../status/waivers.ts";
import { syncAndLoad, type WorkState } from "../status/work-state.ts";

/** Returns an outcome only when the change goes back to its author. */
export async function reviewForFinish(state: WorkState, actor: Actor, claim: string): Promise<Outcome | undefined> {
  const review = reviewOf(state);
  const { roles } = state.settings;
  const retry = state.work?.step.reviews.at(-1)?.outcome === "failed" && (review?.rounds ?? 0) < MAX_ROUNDS;
  if (!review || (review.state !== "due" && (!retry || isWaived(state.work, "unreviewed", state.content.tree))))
    return undefined;
  if (!isEnabled(roles, "verifier")) {
    if (actor.kind === "person") return undefined;
    await recordStandIn(state, "verifier");
    return refused(prompt("work/stand-in-verifier", { reason: whyDisabled(roles, "verifier") }));
  }
  const run = await consult(state, actor, "verifier", claim);
  if (run.ended === "cancelled") return refused("The review was stopped, and nothing was committed.");
  const after = await syncAndLoad(state.project);
  const result = reviewOf(after);
  const goesBack = actor.kind === "model" && result?.state === "blocked" && !isFinal(result);
  return goesBack
    ? {
        ...refused(`The checks passed, and nothing was committed.\n${findBlocker(after, "findings")?.reason}`),
        covers: ["findings"],
      }
    : undefined;
}
