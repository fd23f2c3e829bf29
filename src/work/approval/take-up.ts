/** A person chooses which of the plans in the working tree is the open work. */

import { existsSync } from "node:fs";
import { Fault } from "../../system/fault.ts";
import type { Project } from "../../system/project.ts";
import { withLock } from "../../system/storage/lock.ts";
import { listOf } from "../../system/text/wording.ts";
import { restingMark, unknownPlans } from "../journal/places.ts";
import { discardLocked, record } from "../journal/store.ts";
import { adoptFoundPlan, isBlank, passOverLocked, syncLocked } from "../journal/sync.ts";
import { isUnclaimedPlan } from "../journal/work.ts";
import { readPlanFile } from "../records/plan-file.ts";
import type { WorkState } from "../status/work-state.ts";

/** `word` is the work's id, or a part of it that no other has. */
export function takeUp(project: Project, word: string): Promise<void> {
  return withLock(project.local, async () => {
    const { work, away, content } = await syncLocked(project);
    const ids = [...unknownPlans(project), ...(work ? [work.id] : [])];
    const [id, other] = ids.includes(word) ? [word] : ids.filter((one) => one.includes(word));
    if (!id || other)
      throw new Fault(
        `${id ? "Several plans match" : "No waiting plan matches"} ${word}. These are: ${listOf(ids) || "none"}.`,
      );
    if (id === work?.id) return;
    const unbegun =
      work && ((work.found && !work.accepted && work.step.touched.length === 0) || (await isBlank(project, work)));
    if (away || (work && !unbegun)) throw new Fault("Other work is open. Finish it, or end it with `belay abandon`.");
    if (work) discardLocked(project, work);
    if (!(await adoptFoundPlan(project, content, id)).work) throw new Fault(`${id} has no unfinished plan.`);
  });
}

/** For `belay run`, which is the user's word for the one plan that there is. */
export async function takeUpSetAside(state: WorkState): Promise<boolean> {
  const { project, planFile } = state;
  const [id, other] = planFile ? [] : unknownPlans(project).filter((one) => existsSync(restingMark(project, one)));
  if (!id || other) return false;
  await takeUp(project, id);
  return true;
}

/** Leaves a plan that came with a commit to rest, since the agent was given another task. */
export function passOver(project: Project): Promise<void> {
  return withLock(project.local, async () => {
    const { work } = await syncLocked(project);
    if (work && isUnclaimedPlan(work)) passOverLocked(project, work);
  });
}

/** Takes up the plan that the user's message names by its id, which is also in its path, or by its title. */
export async function takeUpIfNamed({ project, work, resting }: WorkState, said: string): Promise<boolean> {
  const text = said.toLowerCase();
  for (const id of work ? (isUnclaimedPlan(work) ? [work.id] : []) : resting) {
    const file = await readPlanFile(project, { id });
    const title = file?.ok ? file.plan.title.toLowerCase() : "";
    // A title alone, such as "Login", may just be a word of another task.
    if (!text.includes(id.toLowerCase()) && !(title && text.includes(title) && /\bplan\b/.test(text))) continue;
    await (work ? record(project, work, { type: "plan-found" }) : takeUp(project, id));
    return true;
  }
  return false;
}
