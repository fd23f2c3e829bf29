/** Binds each check's result to the content that it ran on. */
import { digest } from "../../system/digest.ts";
import type { Project } from "../../system/project.ts";
import type { Check } from "../../system/settings/schema.ts";
import type { Watch, Watching } from "../coverage/record.ts";
import { type Content, captureContent, changedPaths, diffTrees, type FileChange } from "../snapshot/trees.ts";
import { isOwnDoing, watchForRewrites } from "./changed-back.ts";
import { checkKey, type Result, readResults, runsTests, saveResult } from "./results.ts";
import { runWithRetry, type Watcher } from "./run.ts";

/** Files changed while this check ran. `from` is the content that it began on. */
export interface Move {
  check: Check;
  from: string;
  paths: string[];
}

export interface ChecksRun {
  /** As the checks left it. */
  content: Content;
  /** What changed while the checks ran. */
  moved: FileChange[];
  moves: Move[];
  /** Files that moved in the last round too, so that no result describes the content. */
  restless: string[];
}

/**
 * Gives every check a result for the content as it then stands. A result is kept only if the content stood still while
 * that check ran; a pass already held for the content is reused unless `again` is set.
 */
export async function runChecks(
  project: Project,
  checks: readonly Check[],
  watcher: Watcher,
  { again = false, content: given, watch }: { again?: boolean; content?: Content; watch?: Watching | undefined } = {},
): Promise<ChecksRun> {
  let content = given ?? (await captureContent(project));
  const start = content.tree;
  const ranOn = new Map<string, string>();
  const moves: Move[] = [];
  const rewritten = new Map<string, readonly string[]>();
  const ended = async (restless: string[]): Promise<ChecksRun> => ({
    content,
    moved: await diffTrees(project, start, content.tree),
    moves,
    restless,
  });

  for (const round of [1, 2]) {
    for (const [index, check] of checks.entries()) {
      const key = checkKey(check);
      const { tree } = content;
      const watched = await watch?.(tree);
      if (ranOn.get(key) === tree || (!again && serves(check, readResults(project, tree)[key], watched))) continue;
      const label = checks.length > 1 ? `${check.name} (${index + 1}/${checks.length})` : check.name;
      const rewrites = watchForRewrites(project, content.snapshot);
      const result = await runWithRetry(project, check, label, watcher, watched);
      content = await captureContent(project);
      const changed = await changedPaths(project, tree, content.tree);
      const back = await rewrites(content.snapshot, changed);
      const doubtful = back.paths.length > 0 && !isOwnDoing(project, key, back, rewritten.get(key) ?? []);
      rewritten.set(key, [...back.paths, ...changed]);
      if (changed.length > 0) moves.push({ check, from: tree, paths: changed });
      if (changed.length === 0 && !doubtful) {
        saveResult(project, tree, check, result, "worktree");
        ranOn.set(key, tree);
      } else if (round === 2) return ended(changed.length > 0 ? changed : back.paths);
    }
  }
  return ended([]);
}

/** A pass of tests that were not watched for this change, as by `belay trace`, gives no evidence of it. */
function serves(check: Check, known: Result | undefined, watch: Watch | undefined): boolean {
  return (
    known?.status === "passed" && (!watch || !runsTests(check, known) || known.coverage?.of === digest(watch.files))
  );
}
