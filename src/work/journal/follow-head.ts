/** Follows HEAD: what moved it, and what that means for the baseline. */
import { belayCommits } from "../../proof/commit/trailers.ts";
import { type Content, changedPaths, graft, treeOfCommit } from "../../proof/snapshot/trees.ts";
import { gitList, isAncestor, resolveCommit, tryGit } from "../../system/git/git.ts";
import { type Project, toProjectPath } from "../../system/project.ts";
import type { WorkEvent } from "./events.ts";
import { finishedSlices, type Work } from "./work.ts";

interface Move {
  commit: string;
  seconds: number;
  action: string;
}

/** Newest first. Empty when the ref has no log. */
async function reflog(project: Project, ref: string): Promise<Move[]> {
  const args = ["log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs", "-n", "2000"];
  const { stdout } = await tryGit(project.repo, [...args, ref, "--"]);
  return [...stdout.toString().matchAll(/^(\w+) \S*@\{(\d+)\} (.*)$/gm)].map(
    ([, commit = "", seconds, action = ""]) => ({
      commit,
      seconds: Number(seconds),
      action,
    }),
  );
}

/** True when the checked-out branch is the work's own under a new name, or was just made from it. */
export async function isSuccessor(project: Project, work: Work, { snapshot }: Content): Promise<boolean> {
  if (snapshot.branch === null || !(await isAncestor(project.repo, work.head, snapshot.head))) return false;
  if (work.branch !== null && !(await resolveCommit(project.repo, `refs/heads/${work.branch}`))) return true;
  const created = (await reflog(project, `refs/heads/${snapshot.branch}`)).at(-1);
  if (!created || created.seconds < Math.floor(Date.parse(work.openedAt) / 1000)) return false;
  const arrival = (await reflog(project, "HEAD")).findLast(
    ({ action, seconds }) => seconds >= created.seconds && action.endsWith(` to ${snapshot.branch}`),
  );
  const from = /^checkout: moving from (\S+) to/.exec(arrival?.action ?? "")?.[1] ?? "";
  return from === work.branch || /^[0-9a-f]{40,}$/.test(from);
}

const BRINGS_IN = /^(pull|merge|rebase|checkout|reset|Branch)\b/;
const REPLAYS = /^(cherry-pick|revert|commit \((merge|cherry-pick)\)|commit: Revert "|[^:]*\(continue\))/;

/** Files in the agent's own commits. They stay unproven. */
interface Held {
  /** Committed out of the parser's sight. */
  smuggled: Set<string>;
  /** Reverted, cherry-picked, or resolved by hand in a merge or rebase. */
  replayed: Set<string>;
}

/** Undefined when the reflog cannot tell. */
async function heldPaths(project: Project, work: Work, head: string | null): Promise<Held | undefined> {
  const moves = await reflog(project, "HEAD");
  const start = work.head === null ? moves.length : moves.findIndex(({ commit }) => commit === work.head);
  if (start < 0 || moves[0]?.commit !== head) return undefined;
  const held: Held = { smuggled: new Set(), replayed: new Set() };
  for (const [index, { commit, action }] of moves.slice(0, start).entries()) {
    if (REPLAYS.test(action)) {
      // For a merge, `-c` lists only the files that differ from every parent.
      const args = ["diff-tree", "-r", "-c", "-z", "--root", "--name-only", "--no-commit-id", commit];
      for (const path of await gitList(project.repo, args)) held.replayed.add(toProjectPath(project, path));
    } else if (!BRINGS_IN.test(action)) {
      const before = await treeOfCommit(project, moves[index + 1]?.commit ?? null);
      for (const path of await changedPaths(project, before, await treeOfCommit(project, commit)))
        held.smuggled.add(path);
    }
  }
  return held;
}

/** The events that bring a work to where HEAD now is. */
export async function followHead(
  project: Project,
  work: Work,
  content: Content,
  byAgent: boolean,
): Promise<WorkEvent[]> {
  const { head, branch } = content.snapshot;
  const place = { type: "moved", head, branch, worktree: project.worktree } as const;
  const now = await treeOfCommit(project, head);
  if (work.worktree !== project.worktree) {
    // The uncommitted files of the other worktree did not come along; those here are the user's.
    const dirt = await changedPaths(project, now, content.tree);
    return [{ ...place, baseline: content.tree, dirt }, ...(await recoverSlices(project, work, work.head, head))];
  }
  if (head === work.head) {
    return branch === work.branch && !work.left ? [] : [{ ...place, baseline: work.baseline }];
  }

  const before = await treeOfCommit(project, work.head);
  const held = byAgent ? await heldPaths(project, work, head) : { smuggled: new Set(), replayed: new Set<string>() };
  // An earlier smuggled commit shows as a file that the agent touched and that HEAD holds in another state.
  const touched = new Set(byAgent ? work.step.touched : []);
  const earlier = (await changedPaths(project, work.baseline, before)).filter((path) => touched.has(path));
  const moved = await changedPaths(project, before, now);
  const passed = held
    ? moved.filter((path) => !held.smuggled.has(path) && !held.replayed.has(path) && !earlier.includes(path))
    : [];
  const baseline = await graft(project, work.baseline, now, passed);
  const stillDirty = new Set([
    ...(await changedPaths(project, now, content.tree)),
    ...content.snapshot.staged.keys(),
    ...(work.step.lost?.files ?? []),
  ]);
  const dirt = work.usersChanges.filter((path) => stillDirty.has(path));
  const events: WorkEvent[] = [{ ...place, baseline, ...(dirt.length < work.usersChanges.length && { dirt }) }];
  if (held?.replayed.size) events.push({ type: "replayed", paths: [...held.replayed] });

  if (await isAncestor(project.repo, head, work.head)) {
    for (const { slice, commit } of work.finished) {
      if (commit && !(await isAncestor(project.repo, commit, head))) events.push({ type: "undone", slice });
    }
  } else if (held?.smuggled.size === 0) {
    events.push(...(await recoverSlices(project, work, work.head, head)));
  }
  return events;
}

/** Slices that the commits since a point say are finished, and the journal does not know of. */
export async function recoverSlices(
  project: Project,
  work: Pick<Work, "id" | "finished">,
  since: string | null,
  head: string | null,
): Promise<WorkEvent[]> {
  const known = new Set(finishedSlices(work));
  const events: WorkEvent[] = [];
  for (const { commit, work: id, slices } of (await belayCommits(project, since, head)).reverse()) {
    for (const slice of id === work.id ? slices : []) {
      if (!known.has(slice)) events.push({ type: "recovered", slice, commit });
      known.add(slice);
    }
  }
  return events;
}
