/** What a person may do about changes outside the slice, or outside the scope that they declared. */
import { widened, withoutFindings } from "../../scope/declared.ts";
import { listOf } from "../../system/text/wording.ts";
import type { Actor } from "../actor.ts";
import { claim } from "../authors/ownership.ts";
import type { WorkState } from "../status/work-state.ts";
import { widenSlice } from "./accept-plan.ts";

const CLAIM = "They are mine: leave them out of the commit";
const BACK = "Have the agent sort it out";

/** Each returns whether anything was settled. */
export async function settleDrift(state: WorkState, actor: Actor): Promise<boolean> {
  if (state.drift.length === 0 || state.planWaits) return false;
  const answer = await actor.dialog?.choose({
    title: `Files outside slice ${state.slice?.id} have changed.`,
    body: listOf(state.drift, 20),
    options: { widen: "Add them to this slice", claim: CLAIM, back: actor.kind === "model" ? BACK : "Cancel" },
  });
  if (answer !== "widen") return answer === "claim" && claimAll(state, state.drift);
  await acceptAll(actor, state.drift);
  return widenSlice(state, state.drift);
}

export async function settleStrays(state: WorkState, actor: Actor): Promise<boolean> {
  const { scoping } = actor;
  if (state.strayed.length === 0 || state.drift.length > 0 || state.planWaits || actor.kind === "person" || !scoping)
    return false;
  const answer = await actor.dialog?.choose({
    title: "Files outside your scope have changed.",
    body: listOf(state.strayed, 20),
    options: {
      accept: "Accept these changes",
      widen: "Accept them, and add them to the scope",
      claim: CLAIM,
      back: BACK,
    },
  });
  if (answer === "widen") await scoping.change(widened(scoping.scope, state.strayed));
  if (answer === "accept" || answer === "widen" || answer === "claim") await acceptAll(actor, state.strayed);
  return answer === "claim" ? claimAll(state, state.strayed) : answer === "accept" || answer === "widen";
}

async function claimAll({ project }: WorkState, paths: readonly string[]): Promise<boolean> {
  const claimed = new Set(paths);
  return (await claim(project, "person", (path) => claimed.has(path))).length > 0;
}

async function acceptAll({ scoping }: Actor, paths: readonly string[]): Promise<void> {
  const accepted = new Set(paths);
  if (scoping?.scope) await scoping.change(withoutFindings(scoping.scope, (path) => accepted.has(path)));
}
