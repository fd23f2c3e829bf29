/** Proposing a plan. */

import { assertKnownFormat } from "../../memory/format.ts";
import type { PlanInput } from "../../plan/schema.ts";
import { normalisePlan, validatePlan } from "../../plan/validate.ts";
import { lazily } from "../../system/lazily.ts";
import type { Project } from "../../system/project.ts";
import { prompt } from "../../system/prompts.ts";
import { withLock } from "../../system/storage/lock.ts";
import { bullets } from "../../system/text/wording.ts";
import { type Actor, done, type Outcome, refused } from "../actor.ts";
import { newWorkId, recordLocked, renameLocked } from "../journal/store.ts";
import { openWorkLocked, syncLocked } from "../journal/sync.ts";
import { blockerOf, refusedBy } from "../status/blockers.ts";
import { strictNeed } from "../status/strict.ts";
import { syncAndLoad } from "../status/work-state.ts";
import { companionsOf, onlyWidens, reviewAndOpen } from "./accept-plan.ts";
import { describeCritique, objectionsTo, withFinishedSlices } from "./plan-review.ts";

/** `belay_plan`: a first plan, or an amendment to the one in force. */
export async function proposePlan(project: Project, actor: Actor, input: PlanInput): Promise<Outcome> {
  const state = await syncAndLoad(project);
  const blocker = blockerOf(state, "build");
  if (blocker) return refusedBy(blocker);

  const need = state.planFile ? undefined : strictNeed(state);
  if (need && need.kind !== "plan") return refused(`The plan was not saved. ${need.reason}\n${need.move}`);

  const plan = withFinishedSlices(normalisePlan(input), state);
  if (state.work?.assignment && !onlyWidens(plan, state.work))
    return refused(prompt("runner/plan", { slice: state.work.assignment.slice }));
  const invalid = validatePlan(plan).map(({ cause }) => cause);
  const objections = invalid.length > 0 ? invalid : objectionsTo(plan, state);
  if (objections.length > 0) {
    return refused(`The plan was not saved:\n${bullets(objections)}\nCorrect that and call belay_plan again.`);
  }

  const previous = state.planFile?.ok ? state.planFile.text : undefined;
  assertKnownFormat(project);
  const { writeProposal } = await lazily(() => import("../records/plan-notes.ts"));
  await withLock(project.local, async () => {
    const opened = await openWorkLocked(project, await syncLocked(project));
    const work = previous === undefined ? renameLocked(project, opened, newWorkId(plan.title)) : opened;
    if (previous !== undefined && state.planWaits)
      recordLocked(project, work, { type: "plan-replaced", markdown: previous });
    writeProposal(project, work, opened, plan);
  });

  let proposed = await syncAndLoad(project);
  if (proposed.settings.strict || proposed.settings.roles.enabled) {
    const { critiquePlan, noteStandIns } = await lazily(() => import("./critique.ts"));
    await noteStandIns(proposed);
    const back = proposed.planWaits ? await critiquePlan(proposed, actor) : undefined;
    if (back) return back;
    proposed = await syncAndLoad(project);
  }
  const critique = describeCritique(proposed);
  if (!proposed.planWaits) return done("The plan is saved. Its contract is unchanged, so it needs no approval.");
  const outcome = await reviewAndOpen(proposed, actor);
  const hints = await companionsOf(await syncAndLoad(project));
  const advice = hints && `${hints}\nAdd one with belay_plan only if it must change.`;
  return { ...outcome, text: [outcome.text, critique, advice].filter(Boolean).join("\n\n") };
}
