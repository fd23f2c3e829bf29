/** The same isolation for a git worktree that outlasts one job, such as a slice's. Git has written its files. */

import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { gitList } from "../../system/git/git.ts";
import { realPath } from "../../system/paths.ts";
import type { Project } from "../../system/project.ts";
import { listFolder } from "../../system/storage/files.ts";
import { markAsCopied } from "../snapshot/copied-in.ts";
import { missingSubmodules } from "./checkout.ts";
import { copyAll } from "./copy.ts";
import {
  commandEnvironment,
  copyDependencies,
  type Defect,
  type Dependencies,
  findDependencies,
  type Place,
  type Wanted,
} from "./dependencies.ts";
import { isDependency } from "./ignored.ts";
import type { Move } from "./relocation.ts";
import { startsAt } from "./relocation.ts";
import { remove } from "./remove.ts";
import { type Layout, readLayout } from "./repositories.ts";
import { redirectLinks, trackedIn, writeRepository } from "./source.ts";

export interface WorktreeOrder {
  tree: string;
  dependencies: Wanted;
  /**
   * `new`: nobody has worked there. `linked`: Belay 0.1 made it, with links to the user's dependencies.
   * `isolated`: it has been through here, and what was installed in it since must stay.
   */
  state: "new" | "linked" | "isolated";
  signal?: AbortSignal;
}

export async function isolateWorktree(
  project: Project,
  worktree: Project,
  { tree, dependencies: wanted, state, signal }: WorktreeOrder,
): Promise<{ commandEnv: Record<string, string>; defects: Defect[] }> {
  const own = join(worktree.local, "isolation");
  const place = { top: worktree.repo.top, state: own, indexes: join(own, "indexes") };
  const layout = await readLayout(project, tree);
  const dependencies = await findDependencies(project, place, { layout, tracked: trackedIn(layout) }, wanted);
  const { relocation, copies } = dependencies;
  const defects = state === "new" ? missingSubmodules(layout) : [];
  if (state !== "isolated") await addSubmodules(layout, place, state === "new");
  if (state === "new") {
    redirectLinks(layout, place.top, relocation);
    defects.push(...(await copyDependencies(place, dependencies, signal)).defects);
    markAsCopied(worktree, dependencies.paths);
  } else {
    const linked = state === "linked" ? await linkedIn(project, worktree, dependencies) : [];
    const environments = copies.filter(({ to }) => startsAt(own, to) && !existsSync(to));
    await copyAll([...linked, ...environments], { relocation, outside: join(own, "outside"), signal });
  }
  const { commandEnv, defects: leaks } = await commandEnvironment(project, dependencies);
  return { commandEnv, defects: [...leaks, ...defects] };
}

/** Each is a repository of its own, so no git command in it can alter the user's. */
async function addSubmodules(layout: Layout, place: Place & { indexes: string }, again: boolean): Promise<void> {
  for (const repository of layout.repositories.slice(1)) {
    const folder = join(place.top, repository.path);
    if (existsSync(folder) && (again || listFolder(folder).length === 0))
      await writeRepository(repository, place, repository.revision);
  }
}

/** What Belay 0.1 linked or copied as it was. What an agent has installed or written there is left alone. */
async function linkedIn(project: Project, { repo }: Project, { relocation }: Dependencies): Promise<Move[]> {
  const moves: Move[] = [];
  const visit = (path: string, depth: number): void => {
    const [theirs, to] = [join(project.repo.top, path), join(repo.top, path)];
    const stats = lstatSync(to);
    const original = lstatSync(theirs, { throwIfNoEntry: false });
    // At the top, a link of the user's stands for what it leads to.
    const from = depth === 0 ? realPath(theirs) : join(realPath(join(theirs, "..")), path.replace(/.*\//, ""));
    if (stats.isSymbolicLink()) {
      const target = readlinkSync(to);
      const back = isAbsolute(target) && !startsAt(repo.top, target) && relocation.path(target) !== undefined;
      const asTheirs = original?.isSymbolicLink() && readlinkSync(theirs) === target;
      if (original && (back || asTheirs)) moves.push({ from, to });
      else if (back) remove(to);
    } else if (stats.isDirectory()) {
      if (depth === 0 || /\/(?:@[^/]+|\.bin)$/.test(path))
        for (const name of readdirSync(to)) visit(`${path}/${name}`, depth + 1);
    } else if (stats.isFile() && original?.isFile() && readFileSync(to).equals(readFileSync(theirs)))
      moves.push({ from, to });
  };
  for (const listed of await gitList(repo, ["ls-files", "-z", "--others", "--directory"]))
    for (const path of dependenciesAt(repo.top, listed.replace(/\/$/, ""))) visit(path, 0);
  return moves;
}

/** The agent may have made the folder around one untracked. */
function dependenciesAt(top: string, path: string): string[] {
  if (isDependency(top, path)) return [path];
  if (!lstatSync(join(top, path)).isDirectory()) return [];
  return readdirSync(join(top, path)).flatMap((name) => dependenciesAt(top, `${path}/${name}`));
}
