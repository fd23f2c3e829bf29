/** Moves files between the change and the user's own uncommitted work. No file is touched. */

import { graft, treeOfCommit } from "../../proof/snapshot/trees.ts";
import { pathMatcher } from "../../system/globs.ts";
import type { Project } from "../../system/project.ts";
import { isAlive, withLock } from "../../system/storage/lock.ts";
import type { Actor } from "../actor.ts";
import { recordLocked } from "../journal/store.ts";
import { openWorkLocked, type Position, syncLocked, uncommittedPaths } from "../journal/sync.ts";
import { openSlice, type Work } from "../journal/work.ts";
import { syncAndLoad, type WorkState } from "../status/work-state.ts";
import { claimedEvent } from "./record.ts";
import { readWriter } from "./writer.ts";

/** Takes changed files out of the change: they are not counted, and not committed. */
export function claim(
  project: Project,
  by: "person" | "belay",
  pick: (path: string, position: Position) => boolean,
): Promise<string[]> {
  return withLock(project.local, async () => {
    const position = await syncLocked(project);
    const { work, content, changes, operation } = position;
    const paths = changes.map(({ path }) => path).filter((path) => pick(path, position));
    if (!work || operation || work.step.finishing || paths.length === 0) return [];
    recordLocked(project, work, await claimedEvent(project, work, content, paths, by));
    return paths;
  });
}

/** Whether an agent is at work here whose every call Belay sees, so that any other change is someone else's. */
export function isWatched(project: Project): boolean {
  const writer = readWriter(project);
  return writer?.only !== undefined && writer.phase !== "idle" && isAlive(writer.pid);
}

/** Looks at the work, having first set aside as the user's whatever has changed by no call of the agent's. */
export async function syncAndLoadAgentsChange(project: Project, watched: boolean, all = false): Promise<WorkState> {
  const state = await syncAndLoad(project, { all });
  const isUsers = ({ step }: Work, path: string): boolean =>
    !step.touched.includes(path) && !step.adopted.includes(path);
  const { work, changes, operation } = state;
  const ours = new Set([...(work?.step.touched ?? []), ...(work?.step.adopted ?? [])]);
  if (!watched || !work || operation || changes.every(({ path }) => ours.has(path))) return state;
  await claim(project, "belay", (path, now) => !ours.has(path) && !!now.work && isUsers(now.work, path));
  return syncAndLoad(project, { all });
}

/** A person who verifies or finishes by hand means their own edits too. */
export function syncAndLoadFor(project: Project, { kind }: Actor, all = false): Promise<WorkState> {
  return syncAndLoadAgentsChange(project, kind === "model" && isWatched(project), all);
}

/**
 * For a person who verifies or finishes by hand when the agent has changed nothing: their uncommitted files
 * become the change, or those among them that the open slice covers. With `pick`, the files that it picks do so even
 * beside the agent's changes. Returns the files that were adopted.
 */
export function adopt(project: Project, pick?: (path: string) => boolean): Promise<string[]> {
  return withLock(project.local, async () => {
    const position = await syncLocked(project);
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
      : work.usersChanges;
    const paths = theirs.filter((path) => covered(path) && !content.snapshot.opaque.includes(path));
    if (paths.length === 0) return [];
    const baseline = await graft(project, work.baseline, await treeOfCommit(project, content.snapshot.head), paths);
    recordLocked(project, work, { type: "adopted", paths, baseline });
    return paths;
  });
}
