/** The size of a change, and which of its flags are cleared. */

import QuickLRU from "quick-lru";
import type { Slice } from "../../plan/schema.ts";
import { isGenerated, isLockFile, isTestFile } from "../../proof/file-kinds.ts";
import type { Flag } from "../../proof/flags/flag.ts";
import { type FileChange, readTexts } from "../../proof/snapshot/trees.ts";
import { measure, type Size } from "../../scope/size.ts";
import { pathMatcher } from "../../system/globs.ts";
import type { Project } from "../../system/project.ts";
import type { Work } from "../journal/work.ts";
import { isWaived } from "./waivers.ts";

/** Past this many files, the change is large whatever their headers say. */
const MOST_HEADERS_READ = 200;

/** By a file's mode and blob. */
const markedAsGenerated = new QuickLRU<string, boolean>({ maxSize: 10 * MOST_HEADERS_READ });

export async function sizeOf(project: Project, tree: string, changes: readonly FileChange[]): Promise<Size> {
  const isDerived = (path: string): boolean => isLockFile(path) || isGenerated(path);
  const unsure = changes.filter(({ path }) => !isTestFile(path) && !isDerived(path)).slice(0, MOST_HEADERS_READ);
  const unread = unsure.filter(({ entry }) => !markedAsGenerated.has(entry));
  const texts = await readTexts(
    project,
    tree,
    unread.map(({ path }) => path),
  );
  for (const { path, entry } of unread) markedAsGenerated.set(entry, isGenerated(path, texts.get(path)));
  return measure(
    changes.map(({ path, added, deleted, entry }) => {
      const derived = isDerived(path) || (!isTestFile(path) && markedAsGenerated.get(entry));
      return { added, deleted, role: derived ? "derived" : isTestFile(path) ? "test" : "source" };
    }),
  );
}

export function isCleared(flag: Flag, work: Work, slice: Slice | undefined): boolean {
  if (isWaived(work, "flags", flag.key)) return true;
  if (!slice) return false;
  if (flag.kind === "test-edited") return pathMatcher(slice.files)(flag.path);
  return work.acceptedByPerson?.slices.some(({ files }) => flag.path !== "." && files.includes(flag.path)) ?? false;
}
