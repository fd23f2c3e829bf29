/** Moves files between the change and the user's own uncommitted work. No file is touched. */
import { graft, treeOfCommit } from "../proof/trees.ts";
import { pathMatcher } from "../system/globs.ts";
import { withLock } from "../system/lock.ts";
import type { Project } from "../system/project.ts";
import { openWorkLocked, type Position, positionLocked, uncommittedPaths } from "./position.ts";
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
 * become the change, or those among them that the open slice covers. With `pick`, the files that it picks do so even
 * beside the agent's changes. Returns the files that were adopted.
 */
export function adopt(project: Project, pick?: (path: string) => boolean): Promise<string[]> {
  return withLock(project.local, async () => {
    const position = await positionLocked(project);
    const { content, away, operation, changes } = position;
    const detached = content.snapshot.branch === null;
    const agentsOwn = !pick && position.work?.step.touched.length;
    if (operation || (away && detached) || agentsOwn || position.work?.step.finishing) return [];
    if (!position.work && project.hasGit && content.tree === (await treeOfCommit(project, content.snapshot.head)))
      return [];
    if (away && away.step.touched.length > 0) return [];

    const work = await openWorkLocked(project, position);
    const slice = openSlice(work);
    const covered = slice ? pathMatcher(slice.files) : () => true;
    const changed = new Set(changes.map(({ path }) => path));
    const theirs = pick
      ? (await uncommittedPaths(project, content)).filter((path) => pick(path) && !changed.has(path))
      : work.dirt;
    const paths = theirs.filter(covered);
    if (paths.length === 0) return [];
    const baseline = await graft(project, work.baseline, await treeOfCommit(project, content.snapshot.head), paths);
    recordLocked(project, work, { type: "adopted", paths, baseline });
    return paths;
  });
}
