/** Stashes that have gone: which were popped, and how to put one back. */
import { privateStore } from "../../proof/snapshot/trees.ts";
import { tryGit } from "../../system/git/git.ts";
import { type Project, toProjectPath } from "../../system/project.ts";
import type { Edits, Stash } from "./points.ts";
import { copyObjects } from "./versions.ts";

/** The files of each stash that went while all of them were written, by its commit. */
export async function poppedStashes(
  project: Project,
  { droppedStashes, files }: Edits,
  uncommitted: ReadonlySet<string>,
): Promise<Map<string, string[]>> {
  const written = new Set(files.map(({ path }) => path).filter((path) => uncommitted.has(path)));
  const popped = new Map<string, string[]>();
  for (const { commit } of written.size > 0 ? droppedStashes : []) {
    const args = ["stash", "show", "-z", "--name-only", "--no-renames", "--no-relative", "--include-untracked", commit];
    const names = (await tryGit(privateStore(project), args)).stdout.toString().split("\0").filter(Boolean);
    const paths = names.map((name) => toProjectPath(project, name));
    if (paths.length > 0 && paths.every((path) => written.has(path))) popped.set(commit, paths);
  }
  return popped;
}

export async function restoreStashes(project: Project, stashes: readonly Stash[]): Promise<void> {
  for (const { commit, subject } of stashes) {
    await copyObjects(project, "repository", [commit, `^${commit}^`]);
    await tryGit(project.repo, ["stash", "store", "--quiet", "--message", subject, commit]);
  }
}
