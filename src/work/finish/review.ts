/** The verifier's part in finishing. It runs after the checks have passed. */

import { prompt } from "../../system/prompts.ts";
import { isEnabled } from "../../system/settings/roles.ts";
import { type Actor, type Outcome, refused } from "../actor.ts";
import { consult, recordStandIn, whyDisabled } from "../roles/consulting.ts";
import { findBlocker } from "../status/blockers.ts";
import { isFinal, MAX_ROUNDS, reviewOf } from "../status/review.ts";
import { isWaived } from "../status/waivers.ts";
import { look, type View } from "../status/work-state.ts";

/** Returns an outcome only when the change goes back to its author. */
export async function reviewForFinish(view: View, actor: Actor, claim: string): Promise<Outcome | undefined> {
  const review = reviewOf(view);
  const { roles } = view.settings;
  const retry = view.work?.step.reviews.at(-1)?.outcome === "failed" && (review?.rounds ?? 0) < MAX_ROUNDS;
  if (!review || (review.state !== "due" && (!retry || isWaived(view.work, "unreviewed", view.content.tree))))
    return undefined;
  if (!isEnabled(roles, "verifier")) {
    if (actor.kind === "person") return undefined;
    await recordStandIn(view, "verifier");
    return refused(prompt("work/stand-in-verifier", { reason: whyDisabled(roles, "verifier") }));
  }
  const run = await consult(view, actor, "verifier", claim);
  if (run.ended === "cancelled") return refused("The review was stopped, and nothing was committed.");
  const after = await look(view.project);
  const result = reviewOf(after);
  const goesBack = actor.kind === "model" && result?.state === "blocked" && !isFinal(result);
  return goesBack
    ? {
        ...refused(`The checks passed, and nothing was committed.\n${findBlocker(after, "findings")?.reason}`),
        covers: ["findings"],
      }
    : undefined;
}
