/** A slice's submodules are repositories of its own, so a commit that it makes in one is nowhere else. */
import { cpSync, existsSync, lstatSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { remove } from "../proof/checkout/remove.ts";
import { type Repository, readLayout, repositoryAt } from "../proof/checkout/repositories.ts";
import { privateStore } from "../proof/snapshot/trees.ts";
import { git, tryGit } from "../system/git/git.ts";
import { type Project, toProjectPath } from "../system/project.ts";
import { listFolder } from "../system/storage/files.ts";

/** Those that Belay made. One that the setup command cloned has a `.git` file. */
async function submodulesOf(worktree: Project): Promise<Repository[]> {
  return (await readLayout(worktree, "HEAD")).repositories
    .slice(1)
    .filter(({ path }) => lstatSync(join(worktree.repo.top, path, ".git"), { throwIfNoEntry: false })?.isDirectory());
}

/** Puts their own objects in Belay's private store, where the checkout of a merge finds them. */
export async function shareSubmoduleCommits(project: Project, worktree: Project): Promise<void> {
  const store = privateStore(project).env.GIT_OBJECT_DIRECTORY as string;
  for (const { commonDir } of await submodulesOf(worktree)) {
    const objects = join(commonDir, "objects");
    for (const name of listFolder(objects).filter((one) => one !== "info"))
      cpSync(join(objects, name), join(store, name), { recursive: true, force: false });
  }
}

/** The submodules that are at a commit, or have a branch or a stash, that the user's lack. */
export async function withOwnCommits(project: Project, worktree: Project): Promise<string[]> {
  const found: string[] = [];
  for (const { path } of await submodulesOf(worktree)) {
    const own = repositoryAt(join(worktree.repo.top, path));
    const theirs = join(project.repo.top, path);
    const input = `${await git(own, ["rev-list", "--no-walk", "--all", "HEAD"])}\n`;
    const known = existsSync(join(theirs, ".git"))
      ? (await tryGit(repositoryAt(theirs), ["cat-file", "--batch-check"], { input })).stdout.toString()
      : "";
    const made =
      !(await git(own, ["count-objects"])).startsWith("0 ") ||
      listFolder(join(worktree.repo.top, path, ".git/objects/pack")).length > 0;
    if (made && (!known || known.includes(" missing"))) found.push(toProjectPath(project, path).replace(/\/$/, ""));
  }
  return found;
}

/** Git removes no worktree that has a submodule checked out. */
export async function emptySubmodules(worktree: Project): Promise<void> {
  for (const { path } of (await submodulesOf(worktree)).reverse()) {
    remove(join(worktree.repo.top, path));
    mkdirSync(join(worktree.repo.top, path));
  }
}
