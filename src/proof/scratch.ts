import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { git, gitList } from "../system/git.ts";
import type { Project } from "../system/project.ts";
import type { Check } from "../system/settings-schema.ts";
import { saveResult } from "./results.ts";
import { runCheck, type Watcher } from "./run-checks.ts";
import { privateStore, withIndex } from "./trees.ts";

/** Ignored things that a check needs and only reads. Build output is left out, so the user's is never overwritten. */
const BORROWED = /(^|\/)(node_modules|\.venv|venv|vendor|\.yarn|\.pnp\.[^/]+|\.env(\.[^/]+)?)\/?$/;

/** Runs a check on earlier content in a scratch checkout, to learn whether it was failing already. */
export async function tryInScratch(project: Project, tree: string, check: Check, watcher: Watcher): Promise<void> {
  const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), "belay-baseline-")));
  try {
    await withIndex(project, privateStore(project), tree, (repo) =>
      git(repo, ["checkout-index", "--all", `--prefix=${scratch.replaceAll("\\", "/")}/`], { timeoutMs: 600_000 }),
    );
    await borrowDependencies(project, scratch);
    const cwd = join(scratch, project.prefix).replace(/[\\/]$/, "");
    mkdirSync(cwd, { recursive: true });
    const { result, output } = await runCheck(project, check, cwd, `${check.name} on the baseline`, watcher);
    // Workspace links and editable installs lead back to the edited files, and then the run says nothing of the baseline.
    const leaked = output
      .split(`${project.repo.top}/`)
      .slice(1)
      .some((rest) => !/^\S*(node_modules|venv|vendor)\//.test(rest.slice(0, 500)));
    saveResult(project, tree, check, leaked ? { ...result, marks: [] } : result, "scratch");
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function borrowDependencies(project: Project, scratch: string): Promise<void> {
  const list = ["ls-files", "-z", "--others", "--directory"];
  for (const path of await gitList(project.repo, list)) {
    const link = join(scratch, path.replace(/\/$/, ""));
    if (!BORROWED.test(path) || existsSync(link)) continue;
    mkdirSync(dirname(link), { recursive: true });
    if (path.endsWith("/") || process.platform !== "win32") symlinkSync(join(project.repo.top, path), link, "junction");
  }
}
