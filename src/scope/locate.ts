import { dirname } from "node:path";
import { isInside, realPath } from "../system/paths.ts";
import { type Project, relativePosix } from "../system/project.ts";

export type Location = { kind: "project"; path: string } | { kind: "belay-state" } | { kind: "elsewhere" };

/** Where a write to this absolute path would really land, links followed. */
export function locate(project: Project, absolute: string): Location {
  const real = realPath(absolute);
  if (isInside(project.local, real) || isInside(userFolderOf(project), real)) {
    return { kind: "belay-state" };
  }
  if (!isInside(project.repo.top, real) || isInside(project.commonDir, real)) return { kind: "elsewhere" };
  return { kind: "project", path: relativePosix(project.root, real) };
}

const userFolders = new WeakMap<Project, string>();

/** Kept, since a guard asks at every edit. */
function userFolderOf(project: Project): string {
  const folder = userFolders.get(project) ?? realPath(dirname(project.userSettings));
  userFolders.set(project, folder);
  return folder;
}
