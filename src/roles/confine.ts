/** What a reader may see: the project's own files, and none that git ignores, since those hold the secrets. */
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { locate } from "../scope/locate.ts";
import { Fault } from "../system/fault.ts";
import { type GitResult, tryGit } from "../system/git/git.ts";
import { readStatus } from "../system/git/status.ts";
import { type Project, relativePosix } from "../system/project.ts";

/** The path from the project's root, links followed; empty for the root. Throws the refusal. */
export async function confine(project: Project, asked: string): Promise<string> {
  const absolute = resolve(project.root, asked);
  const place = locate(project, absolute);
  const written = relativePosix(project.root, absolute);
  if (place.kind === "belay-state" || isGits(place.kind === "project" ? place.path : written))
    throw new Fault(`${asked} is git's or Belay's own state, which you may not read.`);
  if (place.kind !== "project" || leaves(place.path)) {
    const how = leaves(written) ? "is outside the project" : "is a link that leads out of the project";
    throw new Fault(`${asked} ${how}. Give a path inside it, from its root.`);
  }
  if (place.path && (await ignoredAmong(project, [place.path])).size > 0)
    throw new Fault(`${asked} is ignored by git, so you may not read it.`);
  return place.path;
}

export function leaves(path: string): boolean {
  return path === ".." || path.startsWith("../");
}

export function isGits(path: string): boolean {
  return /(^|\/)\.git(\/|$)/i.test(path);
}

/** The paths are in one folder. */
export async function ignoredAmong(project: Project, paths: readonly string[]): Promise<Set<string>> {
  await needRepository(project);
  const ask = (top: string): Promise<GitResult> => {
    const input = paths.map((path) => `./${relativePosix(top, join(project.root, path))}\0`).join("");
    return tryGit({ top, env: project.repo.env }, ["check-ignore", "--stdin", "-z"], { input, env: { LC_ALL: "C" } });
  };
  let from = project.root;
  let result = await ask(from);
  // Only a submodule knows its own rules.
  if (result.stderr.includes("is in submodule")) {
    from = dirname(join(project.root, paths[0] ?? ""));
    if (!existsSync(from)) return new Set();
    result = await ask(from);
  }
  if (!result.ok && result.stderr && !result.stderr.startsWith("warning:"))
    throw new Fault(`Cannot tell what git ignores: ${result.stderr}`);
  const ignored = result.stdout.toString().split("\0").filter(Boolean);
  return new Set(ignored.map((path) => relativePosix(project.root, join(from, path))));
}

/** Reading the status makes the stand-in for a project that has no repository. */
export async function needRepository(project: Project): Promise<void> {
  if (!project.hasGit && !existsSync(join(project.gitDir, "HEAD"))) await readStatus(project);
}
