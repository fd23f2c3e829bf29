/** Light enough that a command which only reads does not load the workflow. */

import { spawnSync } from "node:child_process";
import { judgeShell, type ShellVerdict } from "../../proof/checks/shell-verdict.ts";
import { pendingOperation } from "../../system/git/operation.ts";
import type { Project } from "../../system/project.ts";

export function judgeCommand(project: Project, command: string, cwd: string): ShellVerdict {
  return judgeShell(command, {
    cwd,
    top: project.hasGit ? project.repo.top : undefined,
    concluding: () => pendingOperation(project) !== undefined,
    alias: (name) =>
      spawnSync("git", ["config", "--get", `alias.${name}`], {
        cwd: project.repo.top,
        encoding: "utf8",
        timeout: 5_000,
      }).stdout?.trim() || undefined,
  });
}
