/** Tells what the checks wrote from what the user saved while they ran. */

import { withCheckout } from "../../proof/checkout/checkout.ts";
import type { ChecksRun, Move } from "../../proof/checks/bind-results.ts";
import { Cancelled, runCheck } from "../../proof/checks/run.ts";
import { isTestFile } from "../../proof/file-kinds.ts";
import { captureContent, changedPaths } from "../../proof/snapshot/trees.ts";
import { Fault, unlessFault } from "../../system/fault.ts";
import { pathMatcher } from "../../system/globs.ts";
import type { Actor } from "../actor.ts";
import { claim, isWatched } from "../authors/ownership.ts";
import { syncWork } from "../journal/sync.ts";
import type { WorkState } from "../status/work-state.ts";

/** `state` is from before the checks. */
export async function placeWrites(state: WorkState, actor: Actor, { moved, moves }: ChecksRun): Promise<void> {
  const { project, slice, changes } = state;
  // Reports and build output are not part of the change. A new test snapshot, or a file the slice names, is.
  const belongs = slice ? pathMatcher(slice.files) : isTestFile;
  const theirs = new Set(moved.flatMap(({ kind, path }) => (kind === "added" && !belongs(path) ? path : [])));
  const written = new Set(changes.map(({ path }) => path));
  const watched = actor.kind === "model" && isWatched(project);
  for (const move of watched ? moves : []) {
    const open = move.paths.filter((path) => !written.has(path) && !theirs.has(path));
    const repeated = open.length > 0 ? await writesAgain(state, actor, move) : [];
    for (const path of open) (repeated.includes(path) ? written : theirs).add(path);
  }
  if (watched && moves.length > 0) await syncWork(project, (path) => written.has(path));
  if (theirs.size > 0) await claim(project, "belay", (path) => theirs.has(path));
}

/** What the check changes in an isolated checkout, where nobody else writes. */
async function writesAgain({ project, content }: WorkState, actor: Actor, { check, from }: Move): Promise<string[]> {
  const paths = await unlessFault(() =>
    withCheckout(project, { tree: from, head: content.snapshot.head, dependencies: true }, async (checkout) => {
      const before = await captureContent(checkout);
      await runCheck(
        project,
        check,
        checkout.root,
        `${check.name} in an isolated checkout, to see what it writes`,
        actor,
      );
      return changedPaths(checkout, before.tree, (await captureContent(checkout)).tree);
    }),
  );
  if (paths instanceof Cancelled) throw paths;
  return paths instanceof Fault ? [] : paths;
}
