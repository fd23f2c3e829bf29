/** The step from `git commit` to the journal. A crash anywhere in it ends in one proven commit or none. */

import { setTimeout as sleep } from "node:timers/promises";
import { takeBack, unstage } from "../../proof/commit/commit.ts";
import { clearAfterGit, HOOK_TIMEOUT_MS } from "../../proof/commit/git-locks.ts";
import { belayCommits } from "../../proof/commit/trailers.ts";
import { detectChecks } from "../../proof/detect/detect.ts";
import { isOwnFile } from "../../proof/snapshot/own-files.ts";
import { diffTrees, treeOfCommit } from "../../proof/snapshot/trees.ts";
import { isAncestor, resolveCommit } from "../../system/git/git.ts";
import { lazily } from "../../system/lazily.ts";
import type { Project } from "../../system/project.ts";
import { isAlive, withLock } from "../../system/storage/lock.ts";
import type { EventNamed } from "../journal/events.ts";
import { recordLocked } from "../journal/store.ts";
import type { Work } from "../journal/work.ts";
import { showProgress } from "../records/plan-file.ts";

type Intent = EventNamed<"finishing">;

export interface Landed {
  commit: string;
  /** Files that the commit holds in another state than was proven, because a hook changed or added them. */
  altered: string[];
}

export async function findLanded(project: Project, work: Work, intent: Intent): Promise<Landed | undefined> {
  const tip = work.branch === null ? "HEAD" : `refs/heads/${work.branch}`;
  const commit = (await belayCommits(project, work.head, tip)).find(({ parent }) => parent === work.head)?.commit;
  if (!commit) return undefined;
  const base = await treeOfCommit(project, work.head);
  const intended = new Set(intent.paths);
  const entriesOf = async (from: string, to: string): Promise<[string, string][]> =>
    (await diffTrees(project, from, to)).flatMap(({ path, entry }) => (isOwnFile(path) ? [] : [[path, entry]]));
  const expected = new Map((await entriesOf(base, intent.tree)).filter(([path]) => intended.has(path)));
  const found = new Map(await entriesOf(work.head ?? base, commit));
  const paths = [...new Set([...expected.keys(), ...found.keys()])];
  return { commit, altered: paths.filter((path) => expected.get(path) !== found.get(path)).sort() };
}

export function finishedEvent(
  project: Project,
  { slice, summary, label, tree, changed }: Pick<Intent, "slice" | "summary" | "label" | "tree" | "changed">,
  commit: string | null,
): EventNamed<"finished"> {
  const detected = detectChecks(project.root, project.repo.top);
  return { type: "finished", slice, summary, label, tree, changed, commit, detected };
}

/** The works that this process is committing now. Its id in a journal does not say so: a fault may have ended that. */
const underWay = new Set<string>();

/** Records what is about to be committed. The caller must go on to `settle`, whatever happens. */
export function intendLocked(project: Project, work: Work, intent: Intent): Work {
  const intending = recordLocked(project, work, intent);
  underWay.add(work.id);
  return intending;
}

/** If this fails, the next sync of the work settles it. `known` spares the search for a commit that was just found. */
export function settle(project: Project, work: Work, intent: Intent, known?: Landed): Promise<Work> {
  return withLock(project.local, () => settleLocked(project, work, intent, known)).finally(() =>
    underWay.delete(work.id),
  );
}

/** Records the intended commit if it landed as proven. Otherwise puts everything back as it was before. */
async function settleLocked(project: Project, work: Work, intent: Intent, known?: Landed): Promise<Work> {
  const landed = known ?? (await findLanded(project, work, intent));
  const head = await resolveCommit(project.repo, "HEAD");
  if (landed?.altered.length === 0) {
    // Git writes the index after the branch, and never takes in what a hook changed during `commit --only`.
    if (head === landed.commit) await unstage(project, intent.paths);
    return recordLocked(project, work, finishedEvent(project, intent, landed.commit));
  }
  // What the user had staged stays staged.
  const added = landed?.altered.filter((path) => !work.usersChanges.includes(path)) ?? [];
  if (landed && head === landed.commit) await takeBack(project, landed.commit, [...intent.paths, ...added]);
  else if (await isAncestor(project.repo, head, work.head)) await unstage(project, intent.untracked);
  if (intent.slice)
    await (await lazily(() => import("../records/slice-log.ts"))).unlogSlice(project, work, intent.slice);
  await showProgress(project, work);
  return recordLocked(project, work, { type: "finish-failed" });
}

/** Settles a finish that a crash or a fault cut short. One that is still under way is left to its owner. */
export async function reconcileLocked(project: Project, work: Work): Promise<Work> {
  const intent = work.step.finishing;
  if (!intent || work.worktree !== project.worktree) return work;
  // The age guards against a reused process id.
  const recent = Date.now() - Date.parse(intent.at) < 3 * HOOK_TIMEOUT_MS;
  if (intent.pid === process.pid ? underWay.has(work.id) : recent && isAlive(intent.pid)) return work;
  // Git outlives the process that started it, and may not have begun its trace yet.
  await sleep(100);
  for (let waited = 0; !clearAfterGit(project); waited += 100) {
    if (waited > 20_000) return work;
    await sleep(100);
  }
  return settleLocked(project, work, intent);
}
