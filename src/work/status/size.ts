/** The size of a change. */

import QuickLRU from "quick-lru";
import { isGenerated, isLockFile, isTestFile } from "../../proof/file-kinds.ts";
import { readTexts } from "../../proof/snapshot/texts.ts";
import type { FileChange } from "../../proof/snapshot/trees.ts";
import { measure, type Size } from "../../scope/size.ts";
import type { Project } from "../../system/project.ts";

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
