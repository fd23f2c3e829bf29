import { takeBack } from "../../proof/commit/commit.ts";
import { changedPaths, graft, treeOfCommit } from "../../proof/snapshot/trees.ts";
import { git, gitList, resolveCommit } from "../../system/git/git.ts";
import { type Project, toProjectPath } from "../../system/project.ts";
import { withLock } from "../../system/storage/lock.ts";
import { listOf } from "../../system/text/wording.ts";
import { done, type Outcome, refused } from "../actor.ts";
import { journalIds, readWork, recordLocked, reopenLocked } from "../journal/store.ts";
import { type Position, syncLocked } from "../journal/sync.ts";
import type { Work } from "../journal/work.ts";
import { readPlanFile, showProgress } from "../records/plan-file.ts";
import { logUndo } from "../records/slice-log.ts";

/** Takes back the last slice or small change. Its edits return to the working tree, and a ref keeps its commit. */
export function undo(project: Project): Promise<Outcome> {
  return withLock(project.local, async () => {
    const position = await syncLocked(project);
    const { content, operation, away, work: current } = position;
    if (operation || current?.step.finishing)
      return refused(`A ${operation ?? "commit"} is in progress. Let it end first.`);
    const work = away ? undefined : lastFinished(project, position);
    const last = work?.finished.at(-1);
    if (!work || !last) return refused("Nothing finished on this branch can be taken back.");

    if (current && current.id !== work.id && (await readPlanFile(project, current)))
      return refused("A plan waits for approval. Accept or reject it first, with `belay approve`.");

    const { commit, slice } = last;
    let { head } = content.snapshot;
    const objection = commit
      ? await whyNot(project, commit, head)
      : head !== work.head && "HEAD has moved since it was finished.";
    if (objection) return refused(objection);

    const parent = commit ? await resolveCommit(project.repo, `${commit}^`) : head;
    const parentTree = await treeOfCommit(project, parent);
    const changed = last.changed ?? (await changedPaths(project, parentTree, await treeOfCommit(project, head)));
    const baseline = await graft(project, current?.baseline ?? content.tree, last.before ?? parentTree, changed);
    const ref = `refs/belay/undone/${commit?.slice(0, 12)}`;
    const message = commit && (await git(project.repo, ["log", "-1", "--no-show-signature", "--format=%B", commit]));
    if (commit) {
      const names = await gitList(project.repo, [
        "diff-tree",
        "-r",
        "-z",
        "--root",
        "--name-only",
        "--no-commit-id",
        commit,
      ]);
      const staged = new Set(await gitList(project.repo, ["diff-index", "--cached", "--name-only", "-z", commit]));
      const atRisk = names.filter((name) => staged.has(name));
      if (atRisk.length > 0)
        return refused(`Undoing would lose what is staged in ${listOf(atRisk)}. Unstage it first.`);
      await git(project.repo, ["update-ref", ref, commit]);
      // HEAD moves before the journal does. After a crash between, following HEAD reopens the slice just the same.
      head = await takeBack(
        project,
        commit,
        names.map((name) => toProjectPath(project, name)),
      );
    }

    if (current && current.id !== work.id) recordLocked(project, current, { type: "closed", reason: "abandoned" });
    const dirt = project.hasGit ? await changedPaths(project, parentTree, baseline) : [];
    const { branch } = content.snapshot;
    const reopened = reopenLocked(
      project,
      work,
      { type: "undone", slice, message: message ?? undefined },
      { type: "moved", branch, head, worktree: project.worktree, baseline, dirt },
      { type: "touched", paths: [...new Set([...changed, ...(current?.step.touched ?? [])])] },
    );
    await showProgress(project, reopened);
    if (slice) await logUndo(project, reopened, slice);
    const kept = commit ? ` The commit is kept as ${ref}.` : "";
    return done(
      `Took back ${slice ? `slice ${slice}` : "the last change"}. Its edits are in the working tree, uncommitted.${kept}`,
    );
  });
}

function lastFinished(project: Project, { work, content }: Position): Work | undefined {
  if (work?.accepted || work?.finished.length) return work;
  const at = (candidate: Work): string => candidate.finished.at(-1)?.at ?? "";
  return journalIds(project, "closed")
    .flatMap((id) => readWork(project, id, "closed") ?? [])
    .filter(
      ({ prefix, branch, closed }) =>
        prefix === project.prefix && branch === content.snapshot.branch && closed === "done",
    )
    .sort((a, b) => at(a).localeCompare(at(b)))
    .at(-1);
}

async function whyNot(project: Project, commit: string, head: string | null): Promise<string | undefined> {
  const short = commit.slice(0, 7);
  const instead = `Use \`git revert ${short}\` instead.`;
  if (commit !== head) return `${short} is no longer the latest commit. ${instead}`;
  const pushed = await git(project.repo, [
    "for-each-ref",
    "--count=1",
    "--format=%(refname:short)",
    "--contains",
    commit,
    "refs/remotes",
  ]);
  return pushed ? `${short} is already on ${pushed}. ${instead}` : undefined;
}
