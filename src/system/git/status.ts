import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Project } from "../project.ts";
import { git, gitList } from "./git.ts";

export interface GitStatus {
  head: string | null;
  /** Null when HEAD is detached. */
  branch: string | null;
  entries: StatusEntry[];
  /** Empty unless asked for. A folder that is ignored as a whole ends in a slash, and what it holds is not listed. */
  ignored: string[];
  stashes: number;
}

export interface StatusEntry {
  kind: "changed" | "conflicted" | "untracked";
  /** From the repository's top. A nested repository ends in a slash. */
  path: string;
  /** Git's two letters for the index and the working tree. Empty when untracked. */
  letters: string;
  /** For a changed file, its `<mode> <object id>` in the index; zeros when it is not there. */
  indexEntry: string;
}

const STATUS = [
  "--no-optional-locks",
  "status",
  "--porcelain=v2",
  "-z",
  "--branch",
  "--show-stash",
  "--no-ahead-behind",
  "--no-renames",
  "--untracked-files=all",
  "--ignore-submodules=none",
];

/** Each kind of record, with the number of space-separated fields that precede its path. */
const RECORDS = { "1": ["changed", 8], u: ["conflicted", 10], "?": ["untracked", 1] } as const;

/** Writes nothing to the user's repository, not even a refreshed index. */
export async function readStatus(project: Project, { ignored = false } = {}): Promise<GitStatus> {
  if (!project.hasGit) await makeStandIn(project);
  const status: GitStatus = { head: null, branch: null, entries: [], ignored: [], stashes: 0 };
  for (const record of await gitList(project.repo, ignored ? [...STATUS, "--ignored=matching"] : STATUS)) {
    const fields = record.split(" ");
    const [mark, name = "", value = ""] = fields;
    if (mark === "#") {
      if (name === "branch.oid" && value !== "(initial)") status.head = value;
      if (name === "branch.head" && value !== "(detached)") status.branch = value;
      if (name === "stash") status.stashes = Number(value);
      continue;
    }
    if (mark === "!") {
      status.ignored.push(record.slice(2));
      continue;
    }
    const [kind, skip] = RECORDS[mark as keyof typeof RECORDS];
    const letters = kind === "untracked" ? "" : name;
    const indexEntry = kind === "changed" ? `${fields[4]} ${fields[7]}` : "";
    status.entries.push({ kind, path: fields.slice(skip).join(" "), letters, indexEntry });
  }
  return status;
}

async function makeStandIn(project: Project): Promise<void> {
  if (existsSync(join(project.gitDir, "HEAD"))) return;
  mkdirSync(project.local, { recursive: true });
  await git(project.repo, ["init", "--quiet", "--template=", "--initial-branch=main"]);
}
