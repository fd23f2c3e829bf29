/** Finds rule files by their names, and reads none of them. Paths are from the repository's top. */
import { type Dirent, existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { errorCode } from "../system/fault.ts";
import { tryGit } from "../system/git/git.ts";
import type { Project } from "../system/project.ts";
import { FORMATS, formatOf } from "./tools.ts";

export interface Found {
  paths: string[];
  problems: string[];
}

const MAX_FOLDERS = 10_000;
const MAX_RULE_FOLDERS = 200;
const SEARCH_MS = 5_000;
/** Other people's code, whether or not git ignores it. */
const BORROWED = /(?:^|\/)(?:node_modules|vendor|third[-_]party|site-packages|\.?venv|\.belay|\.git)\//;
/** With no repository, nothing says what is ignored. */
const GENERATED = /(?:^|\/)(?:dist|build|target|out|__pycache__)\/$/;
const RULE_FOLDERS = new Set(FORMATS.map(({ place }) => place.split("/")[0]));

/** The rules of the project's root and of the folders above it in the repository. Here an ignored file counts too. */
export function findAtTop(project: Project): Found {
  const found: Found = { paths: [], problems: [] };
  const steps = project.prefix.match(/[^/]+\//g) ?? [];
  for (const folder of ["", ...steps.map((_, index) => steps.slice(0, index + 1).join(""))]) {
    const enters = (entry: Dirent, path: string): boolean =>
      (entry.isDirectory() || entry.isSymbolicLink()) && leadsToRules(path.slice(folder.length));
    walk(project.repo.top, folder, MAX_RULE_FOLDERS, found, enters);
  }
  return found;
}

function leadsToRules(folder: string): boolean {
  return FORMATS.some(({ place, names }) => place.startsWith(folder) || (names && folder.startsWith(`${place}/`)));
}

/** The rules in folders below the root. It is the one search that grows with the project. */
export async function findNested(project: Project): Promise<Found> {
  const found: Found = { paths: [], problems: [] };
  if (!project.hasGit) {
    const enters = (entry: Dirent, path: string): boolean =>
      entry.isDirectory() &&
      !BORROWED.test(path) &&
      !GENERATED.test(path) &&
      (!entry.name.startsWith(".") || RULE_FOLDERS.has(entry.name));
    walk(project.root, "", MAX_FOLDERS, found, enters);
    return found;
  }
  const patterns = FORMATS.map(({ place, names }) => `:(glob)**/${place}${names ? "/**" : ""}`);
  const args = ["ls-files", "-z", "--full-name", "--cached", "--others", "--exclude-standard", "--", ...patterns];
  const listed = await tryGit({ ...project.repo, top: project.root }, args, { timeoutMs: SEARCH_MS });
  if (!listed.ok) return { paths: [], problems: [`Subfolders were not searched, since git failed: ${listed.stderr}`] };
  found.paths = listed.stdout
    .toString()
    .split("\0")
    .filter((path) => formatOf(path) && !BORROWED.test(path.slice(project.prefix.length)));
  return found;
}

/** Breadth first, so that a search which is cut short has seen the shallow folders. */
function walk(
  top: string,
  from: string,
  most: number,
  found: Found,
  enters: (entry: Dirent, path: string) => boolean,
): void {
  const folders = [{ folder: from, above: [] as string[] }];
  for (const [index, { folder, above }] of folders.entries()) {
    if (index === most) {
      found.problems.push(`Only the first ${most} folders of ${from || "the project"} were searched for rules.`);
      return;
    }
    const chain = [...above];
    for (const entry of entriesOf(top, folder, found, chain)) {
      const path = folder + entry.name;
      // `.clinerules` is a file or a folder, and so may be a link to either.
      if (!entry.isDirectory() && formatOf(path) && !isFolder(join(top, path))) found.paths.push(path);
      else if (enters(entry, `${path}/`)) folders.push({ folder: `${path}/`, above: chain });
    }
  }
}

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** `chain` identifies the folders on the way here, and gains this one. */
function entriesOf(top: string, folder: string, found: Found, chain: string[]): Dirent[] {
  try {
    const { dev, ino } = statSync(join(top, folder), { bigint: true });
    // A link can lead back to a folder above it.
    if (chain.includes(`${dev}:${ino}`)) return [];
    chain.push(`${dev}:${ino}`);
    return readdirSync(join(top, folder), { withFileTypes: true });
  } catch (cause) {
    const code = errorCode(cause);
    if (code === undefined) throw cause;
    if (code === "ENOENT") found.problems.push(`${folder.slice(0, -1)} is a link that leads nowhere.`);
    else if (code !== "ENOTDIR") found.problems.push(`Cannot list ${folder} (${code}).`);
    return [];
  }
}
