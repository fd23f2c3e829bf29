/** What Belay has copied into a run's worktree is no content there, whether or not git ignores it. */
import { join } from "node:path";
import { Type } from "typebox";
import { within } from "../../system/globs.ts";
import { isSliceWorktree, type Project } from "../../system/project.ts";
import { readCache, writeCache } from "../../system/storage/cache-file.ts";

const fileOf = ({ local }: Project): string => join(local, "isolation", "paths.json");

/** Paths are from the repository's top. */
export function markAsCopied(worktree: Project, paths: readonly string[]): void {
  writeCache(fileOf(worktree), paths);
}

export function copiedIn(project: Project): (path: string) => boolean {
  return within((isSliceWorktree(project) && readCache(fileOf(project), Type.Array(Type.String()))) || []);
}
