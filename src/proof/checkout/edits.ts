/** What the edits since a tree may have done to the ignored files that a checkout of it takes from the user. */

import { lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { ifPossible } from "../../system/fault.ts";
import { type Project, relativePosix } from "../../system/project.ts";
import { isLockFile, isManifest } from "../file-kinds.ts";
import { readTexts } from "../snapshot/texts.ts";
import { captureContent, diffTrees, type FileChange } from "../snapshot/trees.ts";
import { isEnvFile } from "./installed-paths.ts";

async function editsSince(project: Project, tree: string): Promise<{ now: string; changes: FileChange[] }> {
  const now = (await captureContent(project)).tree;
  return { now, changes: await diffTrees(project, tree, now) };
}

/**
 * Why the dependencies that a checkout of `tree` copies may not be those that it had. `written` are those that have been
 * written since. A package that was only added leaves the old code as it ran.
 */
export async function changedDependencies(
  project: Project,
  tree: string,
  written: readonly string[],
): Promise<string | undefined> {
  const { now, changes } = await editsSince(project, tree);
  const manifests = changes.filter(({ path }) => isLockFile(path) || isManifest(path));
  const edited = written.find((path) => isEnvFile(path) || manifests.length === 0);
  if (edited) return `${relativePosix(project.root, edited)} has changed, and no commit holds what it was`;
  const paths = manifests.flatMap(({ path, kind }) =>
    kind === "modified" && (isLockFile(path) || written.length > 0) ? path : [],
  );
  const [before, after] = await Promise.all([readTexts(project, tree, paths), readTexts(project, now, paths)]);
  const linesOf = (text: string): string[] => text.split(/,?\r?\n/);
  const altered = paths.find((path) => {
    const [old, current] = [before.get(path), after.get(path)];
    const kept = new Set(linesOf(current ?? ""));
    return old === undefined || linesOf(old).some((line) => !kept.has(line));
  });
  return altered && `${altered} has changed, and the baseline's dependencies are not installed`;
}

/** When the oldest of the edited files was written. What is newer may have been built from it. */
export async function firstEditTime(project: Project, tree: string): Promise<number> {
  const timeOf = (path: string): number => ifPossible(() => lstatSync(path).ctimeMs) ?? timeOf(dirname(path));
  const { changes } = await editsSince(project, tree);
  return changes.reduce((first, { path }) => Math.min(first, timeOf(join(project.root, path))), Date.now());
}
