/** `belay waves`. It runs nothing, so the plan need not be accepted. */

import { Fault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { finishedSlices } from "../work/journal/work.ts";
import { blockerOf } from "../work/status/blockers.ts";
import { syncAndLoad } from "../work/status/work-state.ts";
import { branchOf } from "./branches.ts";
import { wavesOf } from "./order.ts";
import { assertHistory } from "./shallow.ts";

export interface Waves {
  work: string | null;
  waves: string[][];
  /** The first wave, as GitHub Actions takes it. */
  matrix: { include: { slice: string; title: string; branch: string }[] };
}

export async function findWaves(project: Project): Promise<Waves> {
  await assertHistory(project);
  const state = await syncAndLoad(project);
  const broken = blockerOf(state, "decide");
  if (broken) throw new Fault(broken.reason);
  const { work, planFile } = state;
  if (!work || !planFile?.ok) return { work: null, waves: [], matrix: { include: [] } };
  const finished = finishedSlices(work);
  const waves = wavesOf(planFile.plan.slices.filter(({ id }) => !finished.includes(id)));
  return {
    work: work.id,
    waves: waves.map((wave) => wave.map(({ id }) => id)),
    matrix: { include: (waves[0] ?? []).map(({ id, title }) => ({ slice: id, title, branch: branchOf(work.id, id) })) },
  };
}
