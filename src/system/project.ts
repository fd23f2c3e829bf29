import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, posix, relative, resolve, sep } from "node:path";
import { digest } from "./digest.ts";
import { Fault } from "./fault.ts";
import { type Repo, tryGit } from "./git/git.ts";
import { checkOutBelayFolder } from "./git/sparse-checkout.ts";
import { isInside } from "./paths.ts";

export const SETTINGS_PATH = ".belay/settings.json";

export interface Project {
  /** Checks run here, and every path that Belay shows or stores is relative to it. */
  root: string;
  /** Without a repository, a private empty one stands in, so that snapshots work the same way. */
  repo: Repo;
  hasGit: boolean;
  gitDir: string;
  commonDir: string;
  /** The root's path inside the repository: empty, or ending in a slash. */
  prefix: string;
  /** Names this worktree among the repository's others, and stays the same when the folder is moved. */
  worktree: string;
  /** Local state: journals, locks, trust and logs. */
  local: string;
  userSettings: string;
  /** In an isolated checkout: variables for its commands, in place of inherited ones that lead to the user's files. */
  commandEnv?: Readonly<Record<string, string>>;
}

/** `belay run` makes a worktree for each slice. Its local state is its own, in its git folder. */
export function sliceWorktreeState(gitDir: string): string {
  return join(gitDir, "belay-lane");
}

export function isSliceWorktree({ local, gitDir }: Project): boolean {
  return local === sliceWorktreeState(gitDir);
}

export function defaultAgentDir(): string {
  const chosen = process.env.PI_CODING_AGENT_DIR;
  return chosen ? resolve(chosen.replace(/^~(?=$|[\\/])/, homedir())) : join(homedir(), ".pi", "agent");
}

export async function findProject(folder: string, agentDir: string = defaultAgentDir()): Promise<Project> {
  const cwd = realpathSync.native(folder);
  const userSettings = join(agentDir, "belay", "settings.json");
  const args = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"];
  const found = await tryGit({ top: cwd, env: {} }, args, { env: { LC_ALL: "C" } });

  if (!found.ok) {
    if (!found.stderr.includes("not a git repository (or any")) throw new Fault(`git failed: ${found.stderr}`);
    const root = nearestBelayFolder(cwd, undefined) ?? cwd;
    const local = join(agentDir, "belay", "projects", digest(root));
    const gitDir = join(local, "stand-in.git");
    const repo = { top: root, env: { GIT_DIR: gitDir, GIT_WORK_TREE: root } };
    return { root, repo, hasGit: false, gitDir, commonDir: gitDir, prefix: "", worktree: "", local, userSettings };
  }

  const [top = cwd, gitDir = cwd, commonDir = cwd] = found.stdout
    .toString()
    .trimEnd()
    .split("\n")
    .map((path) => realpathSync.native(path));
  await checkOutBelayFolder({ top, env: {} }, gitDir, relativePosix(top, cwd));
  const root = nearestBelayFolder(cwd, top) ?? top;
  return {
    root,
    repo: { top, env: {} },
    hasGit: true,
    gitDir,
    commonDir,
    prefix: root === top ? "" : `${relativePosix(top, root)}/`,
    worktree: relativePosix(commonDir, gitDir),
    local: existsSync(sliceWorktreeState(gitDir)) ? sliceWorktreeState(gitDir) : join(commonDir, "belay"),
    userSettings,
  };
}

function nearestBelayFolder(from: string, top: string | undefined): string | undefined {
  for (let folder = from; ; folder = dirname(folder)) {
    if (existsSync(join(folder, ".belay"))) return folder;
    if (folder === top || folder === dirname(folder)) return undefined;
  }
}

/** True of the home folder and those above it, which are too large to take in unasked. */
export function holdsHome({ repo }: Project): boolean {
  return isInside(repo.top, homedir());
}

export function relativePosix(from: string, to: string): string {
  return relative(from, to).replaceAll(sep, "/");
}

/** A project path as git names it. */
export function toRepoPath(project: Project, path: string): string {
  return project.prefix ? posix.normalize(project.prefix + path) : path;
}

/** A path from git, relative to the project root; it starts with `../` when the file lies outside that. */
export function toProjectPath(project: Project, path: string): string {
  return project.prefix ? posix.relative(`/${project.prefix}`, `/${path}`) : path;
}

/** True for an untracked file that git's ignore rules cover. */
export async function isIgnored(project: Project, path: string): Promise<boolean> {
  const input = `./${toRepoPath(project, path)}\0`;
  return (await tryGit(project.repo, ["check-ignore", "--stdin", "-z"], { input })).ok;
}
