/**
 * Where a note goes, so that branches merge with every entry whole. Two branches that add to one file conflict on a host
 * that ignores `.gitattributes`, as GitHub does, so only the base branch adds to the shared files.
 */
import { hostname } from "node:os";
import { join } from "node:path";
import { digest } from "../system/digest.ts";
import { unlessFault } from "../system/fault.ts";
import { findBase } from "../system/git/base-branch.ts";
import { gitList, tryGit } from "../system/git/git.ts";
import { isSliceWorktree, type Project, toProjectPath, toRepoPath } from "../system/project.ts";
import { readSettings } from "../system/settings/settings.ts";
import { readOptional } from "../system/storage/files.ts";
import { appendWhole } from "../system/storage/whole-writes.ts";
import { isDecision } from "./catalogue.ts";
import { type Entry, entriesOf } from "./entries.ts";
import { BRANCHES_FOLDER, DECISIONS_FILE, INBOX_FILE, isDecisionsFile, logPath, NOTE_FILES } from "./places.ts";

/** The files that take a new entry: a log, and for a decision its copy after that. */
export async function prepareNoteFiles(project: Project, type: string, work: string | undefined): Promise<string[]> {
  const usual = type === "INBOX" ? [INBOX_FILE] : [logPath(work), ...(isDecision({ type }) ? [DECISIONS_FILE] : [])];
  if (!project.hasGit || (work && type === "EXEC")) return usual;
  await installMergeDriver(project);
  const folder = await branchFolder(project);
  return usual.map((path) => (folder ? path.replace(/^\.belay(?=\/\w+\.md$)/, folder) : path));
}

/** Undefined on the base branch, and where the repository does not say which that is. */
async function branchFolder(project: Project): Promise<string | undefined> {
  const { repo, commonDir } = project;
  // A slice of a run is built on a detached HEAD, for the branch of the main checkout.
  const checkout = isSliceWorktree(project) ? [`--git-dir=${commonDir}`] : [];
  const branch = (await tryGit(repo, [...checkout, "branch", "--show-current"])).stdout.toString().trim() || "detached";
  const base = await unlessFault(() => findBase(repo, readSettings(project).baseBranch, branch));
  if (typeof base !== "string" || base.replace(/^(?:origin|upstream)\//, "") === branch) return undefined;
  // Two clones may each have a branch called `fix`.
  const clone = digest([hostname(), commonDir, branch]).slice(0, 6);
  return `${BRANCHES_FOLDER}/${branch
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, 40)}-${clone}`;
}

const DRIVER = "belay-notes";

/**
 * Two clones of one branch do add to one file. Git's own union merge then writes the lines that their entries share only
 * once, which mixes the entries; in diff3 style it keeps each side in one piece. A driver can only be set up locally.
 */
async function installMergeDriver(project: Project): Promise<void> {
  const file = join(project.commonDir, "info", "attributes");
  const old = readOptional(file, 1024 * 1024) ?? "";
  if (old.includes(`merge=${DRIVER}`)) return;
  const paths = NOTE_FILES.map((name) => toRepoPath(project, `.belay/${name}`));
  const answers = await gitList(project.repo, ["check-attr", "-z", "merge", "--", ...paths]);
  // A driver that the user chose stays.
  const names = NOTE_FILES.filter((_, at) => ["union", "unspecified"].includes(answers[3 * at + 2] ?? ""));
  const command = "git merge-file --union --diff3 %A %O %B";
  if (names.length === 0 || !(await tryGit(project.repo, ["config", `merge.${DRIVER}.driver`, command])).ok) return;
  const lines = names.map((name) => `**/.belay/**/${name} merge=${DRIVER}\n`);
  appendWhole(file, (/[^\n]$/.test(old) ? "\n" : "") + lines.join(""));
}

/** The decisions that a commit holds, those of its merged branches included. */
export async function decisionsAt(project: Project, commit: string): Promise<Entry[]> {
  const places = [DECISIONS_FILE, BRANCHES_FOLDER].map((path) => toRepoPath(project, path));
  const listed = await gitList(project.repo, ["ls-tree", "-r", "-z", "--name-only", commit, "--", ...places]);
  const entries: Entry[] = [];
  for (const name of listed) {
    const path = toProjectPath(project, name);
    if (!isDecisionsFile(path)) continue;
    const { stdout } = await tryGit(project.repo, ["show", `${commit}:${name}`]);
    for (const entry of entriesOf({ path, text: stdout.toString() })) entries.push(entry);
  }
  return entries;
}
