/** Moves files between the change and the user's own uncommitted work. No file is touched. */
import { graft, treeOfCommit } from "../proof/trees.ts";
import { pathMatcher } from "../system/globs.ts";
import { withLock } from "../system/lock.ts";
import type { Project } from "../system/project.ts";
import { openWorkLocked, type Position, positionLocked } from "./position.ts";
import { openSlice } from "./state.ts";
import { recordLocked } from "./store.ts";

/** Takes changed files out of the change: they are not counted, and not committed. */
export function claim(
  project: Project,
  by: "person" | "belay",
  pick: (path: string, position: Position) => boolean,
): Promise<string[]> {
  return withLock(project.local, async () => {
    const position = await positionLocked(project);
    const { work, content, changes, operation } = position;
    const paths = changes.map(({ path }) => path).filter((path) => pick(path, position));
    if (!work || operation || work.step.finishing || paths.length === 0) return [];
    const baseline = await graft(project, work.baseline, content.tree, paths);
    recordLocked(project, work, { type: "claimed", paths, baseline, by });
    return paths;
  });
}

/**
 * For a person who verifies or finishes by hand when the agent has changed nothing: their uncommitted files
 * become the change, or those among them that the open slice covers.
 */
export function adopt(project: Project): Promise<void> {
  return withLock(project.local, async () => {
    const position = await positionLocked(project);
    const { content, away, operation } = position;
    const detached = content.snapshot.branch === null;
    if (operation || (away && detached) || position.work?.step.touched.length || position.work?.step.finishing) return;
    if (!position.work && project.hasGit && content.tree === (await treeOfCommit(project, content.snapshot.head)))
      return;
    if (away && away.step.touched.length > 0) return;

    const work = await openWorkLocked(project, position);
    const slice = openSlice(work);
    const covered = slice ? pathMatcher(slice.files) : () => true;
    const paths = work.dirt.filter(covered);
    if (paths.length === 0) return;
    const baseline = await graft(project, work.baseline, await treeOfCommit(project, content.snapshot.head), paths);
    recordLocked(project, work, { type: "adopted", paths, baseline });
  });
}
