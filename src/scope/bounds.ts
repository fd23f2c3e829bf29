import { posix } from "node:path";
import { isLockFile, isManifest } from "../proof/file-kinds.ts";
import { pathMatcher } from "../system/globs.ts";

/** The changed paths that a slice's files, or a declared scope, do not cover. */
export function outside(patterns: readonly string[], paths: readonly string[]): string[] {
  const covers = pathMatcher(patterns);
  const manifests = paths.filter((path) => isManifest(path) && covers(path));
  // A lock file follows its manifest, which in a workspace may lie further down.
  const follows = (lock: string): boolean =>
    isLockFile(lock) &&
    manifests.some((path) => !posix.relative(`/a/b/c/${lock}/..`, `/a/b/c/${path}`).startsWith(".."));
  return paths.filter((path) => !covers(path) && !follows(path));
}
