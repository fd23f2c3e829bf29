import type { Project } from "../system/project.ts";
import type { Check } from "../system/settings-schema.ts";
import { checkKey, readResults, saveResult } from "./results.ts";
import { runWithRetry, type Watcher } from "./run-checks.ts";
import { type Change, captureContent, diffTrees } from "./trees.ts";

export interface ChecksRun {
  /** What the checks themselves changed. */
  moved: Change[];
  /** Files that moved in the second round too, so that no result describes the content. */
  restless: string[];
}

/**
 * Gives every check a result for the content as it then stands. A result is kept only if the content was the same
 * before and after that check; a pass already held for the content is reused unless `again` is set.
 */
export async function runChecks(
  project: Project,
  checks: readonly Check[],
  watcher: Watcher,
  again = false,
): Promise<ChecksRun> {
  const start = (await captureContent(project)).tree;
  let tree = start;
  const ranOn = new Map<string, string>();
  let restless: string[] = [];

  for (const round of [1, 2]) {
    for (const [index, check] of checks.entries()) {
      const key = checkKey(check);
      if (ranOn.get(key) === tree || (!again && readResults(project, tree)[key]?.status === "passed")) continue;
      const label = checks.length > 1 ? `${check.name} (${index + 1}/${checks.length})` : check.name;
      const result = await runWithRetry(project, check, label, watcher);
      const after = (await captureContent(project)).tree;
      if (after === tree) {
        saveResult(project, tree, check, result, "worktree");
        ranOn.set(key, tree);
      } else if (round === 2) {
        restless = (await diffTrees(project, tree, after)).map(({ path }) => path);
      }
      tree = after;
      if (restless.length > 0) break;
    }
  }
  return { moved: await diffTrees(project, start, tree), restless };
}
