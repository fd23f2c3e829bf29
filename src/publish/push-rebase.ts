/** Rebases in a worktree of its own, so that a conflict or a crash never reaches the user's files or branch. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Watcher } from "../proof/checks/run.ts";
import { git, gitList, isAncestor, resolveCommit, tryGit } from "../system/git/git.ts";
import type { Project } from "../system/project.ts";
import { listOf } from "../system/text/wording.ts";
import { lastLines } from "./push-remote.ts";
import { nameOfTarget, type Target } from "./push-rules.ts";

const LONG = { timeoutMs: 600_000 };
/** With these on, a rebase would move other branches, reorder commits or reuse a resolution unseen. */
const PLAIN = ["rebase.updateRefs", "rebase.autoSquash", "rebase.autoStash", "rerere.enabled"].flatMap((key) => [
  "-c",
  `${key}=false`,
]);

export type Rebased = { commit: string } | { conflicts: string[]; reason: string };

export async function rebaseAside(
  { repo }: Project,
  target: Target,
  { ours, theirs }: { ours: string; theirs: string },
  { signal, progress }: Watcher,
): Promise<Rebased> {
  const name = nameOfTarget(target);
  if (!(await tryGit(repo, ["merge-base", ours, theirs])).ok)
    return { conflicts: [], reason: `${target.branch} and ${name} share no history in this clone.` };
  const fork = await tryGit(repo, ["merge-base", "--fork-point", `refs/remotes/${name}`, ours]);
  if (fork.ok && !(await isAncestor(repo, fork.stdout.toString().trim(), theirs)))
    return {
      conflicts: [],
      reason: `${name} was rewritten, and a rebase would bring back the commits that it dropped.`,
    };

  progress?.(`Rebasing onto ${name}`);
  const aside = { top: mkdtempSync(join(tmpdir(), "belay-rebase-")), env: {} };
  try {
    const unhooked = ["-c", `core.hooksPath=${join(aside.top, ".no-hooks")}`];
    await git(repo, [...unhooked, "worktree", "add", "--quiet", "--detach", aside.top, ours], { ...LONG, signal });
    const args = [...PLAIN, "rebase", "--rebase-merges", "--no-fork-point", theirs];
    const rebase = await tryGit(aside, args, { ...LONG, signal, detached: true, env: { GIT_EDITOR: "true" } });
    if (rebase.ok) return { commit: await git(aside, ["rev-parse", "HEAD"]) };
    const conflicts = await gitList(aside, ["diff", "-z", "--name-only", "--diff-filter=U"]);
    const reason =
      conflicts.length > 0
        ? `Your commits conflict with ${name} in ${listOf(conflicts)}.`
        : `Git could not rebase onto ${name}:\n${lastLines(rebase.stderr)}`;
    return { conflicts, reason };
  } finally {
    await tryGit(repo, ["worktree", "remove", "--force", aside.top], LONG);
    rmSync(aside.top, { recursive: true, force: true, maxRetries: 3 });
  }
}

/**
 * Moves the checked-out branch as a checkout does: staged, changed, untracked and ignored files stay as they are, and
 * git refuses if one is in the way. Returns why it did not move.
 */
export async function moveBranch(
  { repo }: Project,
  branch: string,
  from: string,
  to: string,
): Promise<string | undefined> {
  const current = (await tryGit(repo, ["symbolic-ref", "--quiet", "HEAD"])).stdout.toString().trim();
  if (current !== `refs/heads/${branch}` || (await resolveCommit(repo, "HEAD")) !== from)
    return "HEAD moved meanwhile.";
  const args = ["checkout", "--quiet", "--no-overwrite-ignore", "--no-track", "-B", branch, to];
  const { stderr } = await tryGit(repo, args, { ...LONG, detached: true, env: { LANGUAGE: "en" } });
  // The exit code may be the post-checkout hook's.
  if ((await resolveCommit(repo, "HEAD")) === to) return undefined;
  const inTheWay = [...stderr.matchAll(/^\t(.+)$/gm)].map(([, path = ""]) => path);
  return inTheWay.length > 0
    ? `The incoming commits change files that hold uncommitted work of yours: ${listOf(inTheWay)}. Commit that work or move it away.`
    : lastLines(stderr);
}
