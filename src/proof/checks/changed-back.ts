/** Files that were written while a check ran and ended as they began. The check may have seen other content. */
import { join } from "node:path";
import { Type } from "typebox";
import { digest } from "../../system/digest.ts";
import { type Project, toProjectPath } from "../../system/project.ts";
import { readCache, writeCache } from "../../system/storage/cache-file.ts";
import { stampOf, statOf } from "../snapshot/file-content.ts";
import { trackedFiles } from "../snapshot/overlooked.ts";
import { isOwnFile } from "../snapshot/own-files.ts";
import { filesIn, type Snapshot } from "../snapshot/snapshot.ts";

export interface Rewrites {
  paths: string[];
  /** Git stashed, reset or switched meanwhile, so the content did differ. */
  byGit: boolean;
}

/** Call it before the check, and what it returns afterwards, with the files that did change. */
export function watchForRewrites(
  project: Project,
  before: Snapshot,
): (after: Snapshot, changed: readonly string[]) => Promise<Rewrites> {
  // File times come from a coarser clock, which runs a little behind. So one that is later than this is truly later.
  const began = Date.now();
  const reflog = (): string => stampOf(statOf(join(project.gitDir, "logs", "HEAD")));
  const logged = reflog();
  const stamps = new Map([...filesIn(before)].map(([path, { stamp }]) => [path, stamp]));
  return async (after, changed) => {
    const byGit = reflog() !== logged;
    const paths = new Set<string>();
    for (const [path, { kind, stamp }] of filesIn(after)) {
      if (stamps.has(path) && (stamps.get(path) !== stamp || (kind === "gone" && byGit && after.head === before.head)))
        paths.add(path);
    }
    for (const name of await trackedFiles(project)) {
      const stats = statOf(join(project.repo.top, name));
      if (!stats || stats.isDirectory() || Number(stats.ctimeMs) <= began) continue;
      const path = toProjectPath(project, name);
      if (!stamps.has(path) && !isOwnFile(path)) paths.add(path);
    }
    for (const path of changed) paths.delete(path);
    return { paths: [...paths], byGit };
  };
}

/** A generator or a formatter writes the same files on every run. Once a check has done so twice running, it is known for it. */
export function isOwnDoing(
  project: Project,
  check: string,
  { paths, byGit }: Rewrites,
  lastTime: readonly string[],
): boolean {
  if (byGit) return false;
  const file = join(project.local, "results", `${digest([project.prefix, "rewrites", check])}.json`);
  const known = new Set(readCache(file, Type.Array(Type.String())));
  if (paths.every((path) => known.has(path))) return true;
  const again = new Set(lastTime);
  if (!paths.every((path) => known.has(path) || again.has(path))) return false;
  writeCache(file, [...new Set([...known, ...paths])]);
  return true;
}
