/** What a slice's worktree takes from the user's checkout besides its commit and its dependencies. */
import {
  copyFileSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
} from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { tryGit } from "../system/git/git.ts";
import { type Project, SETTINGS_PATH } from "../system/project.ts";

/** The settings count as they are in the user's checkout, committed or not. */
export function copySettings(project: Project, place: Project): void {
  const [from, to] = [join(project.root, SETTINGS_PATH), join(place.root, SETTINGS_PATH)];
  mkdirSync(dirname(to), { recursive: true });
  if (existsSync(from)) copyFileSync(from, to);
}

/** A file that the project lacks is removed. Those go first, since a folder may have taken a file's place. */
export function copyFiles(project: Project, place: Project, paths: readonly string[]): void {
  for (const path of paths) rmSync(join(place.root, path), { force: true, recursive: true });
  for (const path of paths) {
    const from = join(project.root, path);
    if (fileAt(from)) cpSync(from, join(place.root, path), { verbatimSymlinks: true });
  }
}

/** The mode and content of a file or a link. */
export function fileAt(path: string): Buffer | undefined {
  const stats = statSync(dirname(path), { throwIfNoEntry: false })?.isDirectory()
    ? lstatSync(path, { throwIfNoEntry: false })
    : undefined;
  if (!stats || stats.isDirectory()) return undefined;
  const content = stats.isSymbolicLink() ? readlinkSync(path, "buffer") : readFileSync(path);
  return Buffer.concat([Buffer.from(`${stats.mode} `), content]);
}

/** Husky and its like keep generated hooks in an ignored folder, without which git would run none. */
export async function copyHooks(project: Project, place: Project): Promise<void> {
  const path = (await tryGit(project.repo, ["config", "--path", "core.hooksPath"])).stdout.toString().trim();
  if (!path || isAbsolute(path) || path.startsWith(".git/")) return;
  const [from, to] = [join(project.repo.top, path), join(place.repo.top, path)];
  if (existsSync(from) && !existsSync(to)) cpSync(from, to, { recursive: true, dereference: true });
}
