/** What a checkout holds besides its content: installed dependencies, and other ignored files such as build output. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { gitList, type Repo } from "../../system/git/git.ts";
import type { Project } from "../../system/project.ts";
import { type Layout, repositoryAt } from "./repositories.ts";
import { foldersAbove } from "./source.ts";

const DEPENDENCY =
  /(?:^|\/)(?:node_modules|\.venv|venv|vendor|\.yarn|\.yalc|\.pnp\.[^/]+|[^/]+\.egg-info|\.env(?:\.[^/]+)?)(?:\/|$)/;
/** These count even where no rule ignores them, or where the rule ends in a slash and they are links. */
const ALWAYS = ["node_modules", ".venv", "/venv", ".env", ".env.*"].map((pattern) => `--exclude=${pattern}`);

/** Paths from the top, each a file or a whole folder. */
export interface Ignored {
  dependencies: string[];
  others: string[];
}

export function isVirtualEnvironment(folder: string): boolean {
  return existsSync(join(folder, "pyvenv.cfg"));
}

export function isDependency(top: string, path: string): boolean {
  return DEPENDENCY.test(path) || isVirtualEnvironment(join(top, path));
}

/** In the project's repository, and in those of the layout's others that it has checked out. */
export async function listIgnored({ repo }: Project, { repositories }: Layout): Promise<Ignored> {
  const listed: string[] = [];
  for (const { path } of repositories) {
    if (path && !existsSync(join(repo.top, path, ".git"))) continue;
    const inner: Repo = path ? repositoryAt(join(repo.top, path)) : repo;
    const args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", ...ALWAYS];
    for (const found of await gitList(inner, args)) listed.push(path + found.replace(/\/$/, ""));
  }
  // Git lists a folder that holds only ignored files, and those files too.
  const found = new Set(listed.filter((path) => isDependency(repo.top, path)));
  const within = (path: string): boolean => [...foldersAbove(path)].some((folder) => found.has(folder));
  const holders = new Set(listed.flatMap((path) => [...foldersAbove(path)]));
  return {
    dependencies: [...found].filter((path) => !within(path)),
    others: listed.filter((path) => !found.has(path) && !within(path) && !holders.has(path)),
  };
}
