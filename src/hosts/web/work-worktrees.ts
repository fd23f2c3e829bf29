/** What `belay run` has begun in its worktrees. Only journals are read, since a run may remove a worktree at any time. */
import { Ledger } from "../../runner/ledger.ts";
import { laneAt, laneFolder } from "../../runner/worktrees.ts";
import type { Project } from "../../system/project.ts";
import { printable } from "../../system/text/wording.ts";
import { readWork } from "../../work/journal/store.ts";
import { remainingSlices, type Work } from "../../work/journal/work.ts";

export interface LaneData {
  slice: string;
  touched: string[];
  /** The commands that have failed in this slice, though they may pass by now. */
  failed: string[];
}

export async function lanesOf(project: Project, work: Work): Promise<LaneData[]> {
  const ledger = new Ledger(project, work.id);
  const read = async (slice: string): Promise<LaneData[]> => {
    const lane = await laneAt(project, laneFolder(project, work.id, slice, ledger.bounces(slice).length));
    const step = lane && readWork(lane, work.id)?.step;
    const listed = (all: readonly string[]): string[] => [...new Set(all)].map(printable);
    return step ? [{ slice, touched: listed(step.touched), failed: listed(step.failed) }] : [];
  };
  return (await Promise.all(remainingSlices(work).map(({ id }) => read(id).catch(() => [])))).flat();
}
