/** The scratch repository and home of one trial. */
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { scratchEnvironment } from "../test/support/environment.ts";
import type { Place } from "../test/support/processes.ts";
import type { Files, Task } from "./task.ts";

/** Its `env` holds no credentials. Only the agent's process is given those. */
export interface Workspace extends Place {
  agentDir: string;
  /** The commit that the task starts from. */
  start: string;
  git(...args: string[]): string;
  write(files: Files): void;
  /** What differs from the start, committed or not, as `git diff` with these options shows it. */
  diff(...options: string[]): string;
}

export async function inWorkspace<T>(
  task: Pick<Task, "files" | "dirty">,
  job: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  const root = realpathSync.native(mkdtempSync(join(tmpdir(), "project-")));
  try {
    const { agentDir, env } = scratchEnvironment(root);
    const cwd = join(root, "project");
    const gitWith = (more: object, args: string[]): string =>
      execFileSync("git", args, { cwd, env: { ...env, ...more }, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 });
    const git = (...args: string[]): string => gitWith({}, args).trim();
    const write = (files: Files): void => {
      for (const [path, text] of Object.entries(files)) {
        mkdirSync(dirname(join(cwd, path)), { recursive: true });
        writeFileSync(join(cwd, path), text);
      }
    };
    mkdirSync(cwd);
    write(task.files);
    git("init", "--quiet");
    git("add", "--all");
    git("commit", "--quiet", "--allow-empty", "--message", "Start");
    write(task.dirty ?? {});
    const start = git("rev-parse", "HEAD");
    const diff = (...options: string[]): string => {
      // An index of its own shows new files too, and leaves the agent's as it is.
      const index = { GIT_INDEX_FILE: join(root, "index") };
      gitWith(index, ["add", "--all"]);
      return gitWith(index, ["diff", "--cached", ...options, start]);
    };
    return await job({ cwd, env, agentDir, start, git, write, diff });
  } finally {
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** The files that the agent changed. Belay's own folder is left out. */
export function changedFiles(workspace: Workspace, task: Task): string[] {
  const paths = workspace.diff("--name-only", "--no-renames", "-z").split("\0");
  return paths.filter((path) => path && !path.startsWith(".belay/") && task.dirty?.[path] === undefined);
}
