/** Whether a rewind may move the branch, and how far. */

import { belayCommits } from "../../proof/commit/trailers.ts";
import { isOwnFile } from "../../proof/snapshot/own-files.ts";
import type { Snapshot } from "../../proof/snapshot/snapshot.ts";
import { git, gitList, isAncestor, resolveCommit } from "../../system/git/git.ts";
import { holding } from "../../system/globs.ts";
import { type Project, toProjectPath } from "../../system/project.ts";
import { quoteShell } from "../../system/shell/syntax.ts";
import { type Point, pathsOf } from "./points.ts";

export interface Commits {
  /** Where HEAD ends up. */
  head: string | null;
  /** The short id and subject of each commit that leaves the branch, newest first. */
  dropped: string[];
}

/** `points` run from the one to go back to. A string says why that cannot be done. */
export async function commitsToRewind(
  project: Project,
  { head, branch }: Snapshot,
  points: readonly Point[],
): Promise<Commits | string> {
  const [first] = points;
  const edits = points.flatMap((point) => point.edits);
  if (!first) return { head, dropped: [] };
  if (branch !== first.branch && !edits.some(({ branched }) => branched === branch)) return otherBranch(first, branch);
  const target = first.head;
  if (head === target) return { head, dropped: [] };
  if (target && !(await resolveCommit(project.repo, target)))
    return `The commit ${target.slice(0, 7)} that it began on is gone.`;

  const moves = edits.flatMap(({ moved }) => moved ?? []);
  const kept = await Promise.all(moves.map(({ to }) => isAncestor(project.repo, target, to)));
  if (!(await isAncestor(project.repo, target, head)) && kept.every(Boolean))
    return `The branch has been reset or rebased since, and no longer holds ${target?.slice(0, 7)}. A rewind moves only past the agent's commits.`;

  const range = await commitsBetween(project, target, head);
  const agents = new Set<string>();
  for (const { from, to } of moves)
    for (const { commit } of await commitsBetween(project, from, to)) agents.add(commit);
  const belays = new Set((await belayCommits(project, target, head)).map(({ commit }) => commit));
  const isEdited = holding(pathsOf({ edits }));
  const theirs: { name: string; overlaps: boolean }[] = [];
  for (const { commit, name } of range.filter(({ commit }) => !agents.has(commit))) {
    const paths = await pathsIn(project, commit);
    const source = paths.filter((path) => !isOwnFile(path));
    // With `belay finish`, a person may commit the agent's change, or only their own.
    if (!belays.has(commit) || (source.length > 0 && !source.some(isEdited)))
      theirs.push({ name, overlaps: source.some(isEdited) });
  }
  // Commits that have nothing to do with it simply stay.
  if (moves.length === 0 && theirs.length === range.length && !theirs.some(({ overlaps }) => overlaps))
    return { head, dropped: [] };
  const [stranger] = theirs;
  if (stranger)
    return `The commit ${stranger.name} is not the agent's, and a rewind never moves past someone else's commit.`;

  const unpushed = new Set(
    (await commitsBetween(project, target, head, ["--not", "--remotes"])).map(({ commit }) => commit),
  );
  const pushed = range.find(({ commit }) => !unpushed.has(commit));
  if (pushed)
    return `The commit ${pushed.name} is on a remote already. Use \`git revert ${pushed.commit.slice(0, 7)}\` instead.`;
  return { head: target, dropped: range.map(({ name }) => name) };
}

export function otherBranch({ branch, head }: Pick<Point, "branch" | "head">, now: string | null): string {
  const way = branch === null ? `--detach ${head?.slice(0, 12)}` : quoteShell(branch);
  return `That was on ${branch ?? "a detached HEAD"}, and you are on ${now ?? "a detached HEAD"}. A rewind never changes branch: run \`git switch ${way}\` first.`;
}

async function commitsBetween(
  project: Project,
  since: string | null,
  head: string | null,
  more: readonly string[] = [],
): Promise<{ commit: string; name: string }[]> {
  if (!head) return [];
  const args = [
    "log",
    "-z",
    "--no-show-signature",
    "--ignore-missing",
    "--format=%H %s",
    head,
    ...(since ? [`^${since}`] : []),
    ...more,
    "--",
  ];
  return (await gitList(project.repo, args)).map((record) => {
    const commit = record.split(" ", 1)[0] ?? "";
    return { commit, name: `${commit.slice(0, 7)} "${record.slice(commit.length + 1)}"` };
  });
}

async function pathsIn(project: Project, commit: string): Promise<string[]> {
  const args = ["diff-tree", "-r", "-z", "-m", "--root", "--name-only", "--no-commit-id", commit];
  return (await gitList(project.repo, args)).map((path) => toProjectPath(project, path));
}

/** A ref keeps the commits that leave the branch, as for `belay undo`. */
export async function moveHead(project: Project, from: string | null, to: string | null): Promise<void> {
  if (from === to) return;
  if (from) await git(project.repo, ["update-ref", `refs/belay/undone/${from.slice(0, 12)}`, from]);
  const move = to ? ["HEAD", to, from ?? ""] : ["-d", "HEAD", from ?? ""];
  await git(project.repo, ["update-ref", "-m", "reset: rewound by Belay", ...move], { detached: true });
}
