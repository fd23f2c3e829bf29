import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { git, gitList } from "./git.ts";
import type { Project } from "./project.ts";

export interface GitStatus {
  head: string | null;
  /** Null when HEAD is detached. */
  branch: string | null;
  entries: StatusEntry[];
}

export interface StatusEntry {
  kind: "changed" | "conflicted" | "untracked";
  /** From the repository's top. A nested repository ends in a slash. */
  path: string;
  /** Git's two letters for the index and the working tree, and its four for a submodule. Empty when untracked. */
  letters: string;
  submodule: string;
}

const STATUS = [
  "--no-optional-locks",
  "status",
  "--porcelain=v2",
  "-z",
  "--branch",
  "--no-ahead-behind",
  "--no-renames",
  "--untracked-files=all",
  "--ignore-submodules=none",
];

/** Each kind of record, with the number of space-separated fields that precede its path. */
const RECORDS = { "1": ["changed", 8], u: ["conflicted", 10], "?": ["untracked", 1] } as const;

/** Writes nothing to the user's repository, not even a refreshed index. */
export async function readStatus(project: Project): Promise<GitStatus> {
  if (!project.hasGit) await makeStandIn(project);
  const status: GitStatus = { head: null, branch: null, entries: [] };
  for (const record of await gitList(project.repo, STATUS)) {
    const fields = record.split(" ");
    const [mark, name = "", value = ""] = fields;
    if (mark === "#") {
      if (name === "branch.oid" && value !== "(initial)") status.head = value;
      if (name === "branch.head" && value !== "(detached)") status.branch = value;
      continue;
    }
    const [kind, skip] = RECORDS[mark as keyof typeof RECORDS];
    const [letters, submodule] = kind === "untracked" ? ["", ""] : [name, value];
    status.entries.push({ kind, path: fields.slice(skip).join(" "), letters, submodule });
  }
  return status;
}

async function makeStandIn(project: Project): Promise<void> {
  if (existsSync(join(project.gitDir, "HEAD"))) return;
  mkdirSync(project.local, { recursive: true });
  await git(project.repo, ["init", "--quiet", "--template=", "--initial-branch=main"]);
}
