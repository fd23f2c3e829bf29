/** The baseline of an agent whose edits Belay does not see coming. It is kept in memory until there is work to open. */

import { statSync } from "node:fs";
import { detectChecks } from "../proof/detect/detect.ts";
import { type Content, captureContent, changedPaths, graft, treeOfCommit } from "../proof/snapshot/trees.ts";
import { type Project, SETTINGS_PATH } from "../system/project.ts";
import { withLock } from "../system/storage/lock.ts";
import type { EventNamed } from "../work/journal/events.ts";
import { journalIds, journalPath, readWork } from "../work/journal/store.ts";
import { syncLocked } from "../work/journal/sync.ts";
import { beginPointLocked, type Request } from "../work/restore/track.ts";

type Opened = EventNamed<"opened">;

export interface Arrival {
  tree: string;
  head: Opened["head"];
  staged: string[];
  detected: Opened["detected"];
  at: number;
}

export function arrivalAt(project: Project, { tree, snapshot }: Content): Arrival {
  return {
    tree,
    head: snapshot.head,
    staged: [...snapshot.staged.keys()],
    detected: detectChecks(project.root, project.repo.top),
    at: Date.now(),
  };
}

export async function arrive(project: Project): Promise<Arrival> {
  return arrivalAt(project, await captureContent(project));
}

/** Such an agent's restore point cannot wait for its first change. */
export function beginPoint(project: Project, request: Request): Promise<void> {
  return withLock(project.local, async () => {
    const { content, work } = await syncLocked(project);
    await beginPointLocked(project, content.snapshot, work, request);
  });
}

/** Work that a person or another agent has ended since then left a later baseline, with its own account of whose is what. */
function latest(project: Project, arrival: Arrival): Arrival {
  const ended = journalIds(project, "closed")
    .filter((id) => statSync(journalPath(project, id, "closed")).mtimeMs > arrival.at)
    .flatMap((id) => readWork(project, id, "closed") ?? [])
    .filter(({ worktree, prefix }) => worktree === project.worktree && prefix === project.prefix)
    .sort((a, b) => b.updatedAt.localeCompare(a.updatedAt))[0];
  return ended ? { ...arrival, tree: ended.baseline, head: ended.head, detected: [...ended.detected] } : arrival;
}

/**
 * Dates new work back to the arrival. What was dirty then is the user's, unless they have since committed or reverted
 * it. The rest counts from HEAD as it is now, so that a pull or another branch is nobody's change.
 */
export async function backdate(project: Project, opened: Opened, arrival: Arrival): Promise<Opened> {
  const { tree, head, staged, detected } = latest(project, arrival);
  if (!project.hasGit) return { ...opened, baseline: tree, detected };
  const [then, now] = [await treeOfCommit(project, head), await treeOfCommit(project, opened.head)];
  const committed = new Set(await changedPaths(project, then, now));
  const stillDirty = new Set(opened.dirt);
  const dirt = [...new Set([...(await changedPaths(project, then, tree)), ...staged])].filter(
    (path) => stillDirty.has(path) && !committed.has(path),
  );
  // Settings that git ignores are in a baseline, and in no commit.
  const kept = committed.has(SETTINGS_PATH) ? dirt : [...dirt, SETTINGS_PATH];
  const baseline = await graft(project, now, tree, kept);
  return { ...opened, baseline, dirt, detected: then === now ? detected : opened.detected };
}
