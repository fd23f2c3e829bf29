/** What `belay run` has begun in its worktrees. Only journals are read, since a run may remove a worktree at any time. */
import { Ledger } from "../../runner/ledger.ts";
import { worktreeAt, worktreeFolder } from "../../runner/worktrees.ts";
import type { Project } from "../../system/project.ts";
import { printable } from "../../system/text/wording.ts";
import { readWork } from "../../work/journal/store.ts";
import { remainingSlices, type Work } from "../../work/journal/work.ts";

export interface WorktreeData {
  slice: string;
  touched: string[];
  /** The commands that have failed in this slice, though they may pass by now. */
  failed: string[];
}

export async function worktreesOf(project: Project, work: Work): Promise<WorktreeData[]> {
  const ledger = new Ledger(project, work.id);
  const read = async (slice: string): Promise<WorktreeData[]> => {
    const worktree = await worktreeAt(project, worktreeFolder(project, work.id, slice, ledger.bounces(slice).length));
    const step = worktree && readWork(worktree, work.id)?.step;
    const listed = (all: readonly string[]): string[] => [...new Set(all)].map(printable);
    return step ? [{ slice, touched: listed(step.touched), failed: listed(step.failed) }] : [];
  };
  return (await Promise.all(remainingSlices(work).map(({ id }) => read(id).catch(() => [])))).flat();
}
