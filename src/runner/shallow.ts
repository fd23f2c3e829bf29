/** Progress is read from the trailers of commits, so a clone that lacks them would build finished slices again. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Fault } from "../system/fault.ts";
import { resolveCommit } from "../system/git/git.ts";
import type { Project } from "../system/project.ts";
import { listOf } from "../system/text/wording.ts";
import { recoverSlices } from "../work/journal/follow-head.ts";
import { IMPORTED, unknownPlans } from "../work/journal/places.ts";
import { readPlanFile } from "../work/records/plan-file.ts";

/** Comes before the first look at the project, which takes a plan up with the history that there is then. */
export async function assertHistory(project: Project): Promise<void> {
  if (!project.hasGit || !existsSync(join(project.commonDir, "shallow"))) return;
  const head = await resolveCommit(project.repo, "HEAD");
  for (const id of unknownPlans(project).filter((name) => !name.startsWith(IMPORTED))) {
    const file = await readPlanFile(project, { id });
    if (!file?.ok || file.abandoned || file.ticked.length === file.plan.slices.length) continue;
    const found = await recoverSlices(project, { id, finished: [] }, null, head);
    const unseen = file.ticked.filter((slice) => !found.some((one) => one.type === "recovered" && one.slice === slice));
    if (unseen.length > 0) {
      throw new Fault(
        `This clone is shallow, and lacks the commits that finished ${listOf(unseen)}. Run \`git fetch --unshallow\`, then this command again.`,
      );
    }
  }
}
