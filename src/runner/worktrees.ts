/** Where worktrees are, and git's side of making and removing them. */
import { existsSync, mkdirSync, rmdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { digest } from "../system/digest.ts";
import { git, tryGit } from "../system/git/git.ts";
import { findProject, type Project, sliceWorktreeState } from "../system/project.ts";
import { listFolder } from "../system/storage/files.ts";
import { queue } from "./context.ts";

/** Git reads every worktree's files while it adds one, and fails on those that are half written. */
const inTurn = queue();

const agentDirOf = (project: Project): string => dirname(dirname(project.userSettings));

/** Outside the repository: test runners and bundlers skip every path with `.git` in it, and would find tests twice elsewhere. */
export function worktreeFolder(project: Project, work: string, slice: string, round: number): string {
  const name = `${basename(project.root).replace(/[^\w.-]+/g, "-")}-${digest([project.commonDir, work]).slice(0, 8)}`;
  const leaf = encodeURIComponent(slice) + (round > 0 ? `+${round}` : "");
  return join(agentDirOf(project), "belay-lanes", name, leaf);
}

/** The project as it is in a worktree, if that is there. */
export async function worktreeAt(project: Project, folder: string): Promise<Project | undefined> {
  if (!existsSync(join(folder, ".git"))) return undefined;
  const found = await findProject(folder, agentDirOf(project));
  const root = join(found.repo.top, project.prefix).replace(/[\\/]$/, "");
  return { ...found, root, prefix: project.prefix, local: sliceWorktreeState(found.gitDir) };
}

/** Detached, so that it makes no branch, and empty, so that git is done at once and a kill leaves nothing half made. */
export async function addWorktree(project: Project, folder: string, head: string): Promise<Project> {
  await inTurn(async () => {
    mkdirSync(dirname(folder), { recursive: true });
    const args = ["worktree", "add", "--quiet", "--detach", "--no-checkout", folder, head];
    if ((await tryGit(project.repo, args, { detached: true })).ok || existsSync(join(folder, ".git"))) return;
    // Git still lists a worktree whose folder a person has deleted.
    await tryGit(project.repo, ["worktree", "remove", folder]);
    await git(project.repo, args, { detached: true });
  });
  return (await worktreeAt(project, folder)) as Project;
}

/** Never by force. Returns git's objection. */
export function removeWorktree(project: Project, folder: string): Promise<string | undefined> {
  return inTurn(async () => {
    const args = ["-c", "status.showUntrackedFiles=normal", "worktree", "remove", folder];
    const { ok, stderr } = await tryGit(project.repo, args, { detached: true, timeoutMs: 600_000 });
    if (ok && listFolder(dirname(folder)).length === 0) rmdirSync(dirname(folder));
    return ok ? undefined : stderr;
  });
}
