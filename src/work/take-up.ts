/** A person chooses which of the plans in the working tree is the open work. */
import { Fault } from "../system/fault.ts";
import { withLock } from "../system/lock.ts";
import type { Project } from "../system/project.ts";
import { listOf } from "../system/wording.ts";
import { unknownPlans } from "./places.ts";
import { adoptFoundPlan, isBlank, positionLocked } from "./position.ts";
import { discardLocked } from "./store.ts";

/** `word` is the work's id, or a part of it that no other has. */
export function takeUp(project: Project, word: string): Promise<void> {
  return withLock(project.local, async () => {
    const { work, away, content } = await positionLocked(project);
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
