import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { git, gitList } from "../../system/git.ts";
import type { Project } from "../../system/project.ts";
import { privateStore, withIndex } from "../trees.ts";

/** Ignored things that a check needs and only reads. Build output is left out, so the user's is never overwritten. */
const BORROWED = /(^|\/)(node_modules|\.venv|venv|vendor|\.yarn|\.pnp\.[^/]+|\.env(\.[^/]+)?)\/?$/;

/**
 * Runs a job on a tree, checked out in a temporary repository of its own, so that the user's has no trace of it.
 * That repository borrows the objects, and its HEAD is `head`.
 */
export async function withCheckout<T>(
  project: Project,
  { tree, head, dependencies }: { tree: string; head?: string | null; dependencies?: boolean },
  job: (checkout: Project) => Promise<T>,
): Promise<T> {
  const top = realpathSync.native(mkdtempSync(join(tmpdir(), "belay-checkout-")));
  try {
    const repo = { top, env: { GIT_DIR: join(top, ".git"), GIT_WORK_TREE: top } };
    const format = await git(project.repo, ["rev-parse", "--show-object-format"]);
    await git(repo, ["init", "--quiet", "--template=", `--object-format=${format}`]);
    const stores = [project.local, project.commonDir].map((folder) => `${join(folder, "objects")}\n`);
    writeFileSync(join(repo.env.GIT_DIR, "objects", "info", "alternates"), stores.join(""));
    if (head) writeFileSync(join(repo.env.GIT_DIR, "HEAD"), `${head}\n`);
    // The user's repository does the writing, since it knows the filters and line endings.
    await withIndex(project, privateStore(project), tree, (indexed) =>
      git(indexed, ["checkout-index", "--all", `--prefix=${top.replaceAll("\\", "/")}/`], { timeoutMs: 600_000 }),
    );
    await git(repo, ["read-tree", tree]);
    const root = join(top, project.prefix).replace(/[\\/]$/, "");
    mkdirSync(root, { recursive: true });
    if (dependencies) await borrowDependencies(project, top);
    const gitDir = repo.env.GIT_DIR;
    return await job({ ...project, root, repo, hasGit: true, gitDir, commonDir: gitDir, local: join(gitDir, "belay") });
  } finally {
    rmSync(top, { recursive: true, force: true, maxRetries: 3 });
  }
}

export async function borrowDependencies(project: Project, scratch: string): Promise<void> {
  const list = ["ls-files", "-z", "--others", "--directory"];
  for (const path of await gitList(project.repo, list)) {
    const link = join(scratch, path.replace(/\/$/, ""));
    if (!BORROWED.test(path) || existsSync(link)) continue;
    mkdirSync(dirname(link), { recursive: true });
    if (path.endsWith("/") || process.platform !== "win32") symlinkSync(join(project.repo.top, path), link, "junction");
  }
}
