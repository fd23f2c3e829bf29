/** Hooks such as lint-staged and pre-commit set unstaged edits aside while they run. This notices when they stay there. */
import { Fault } from "../../system/fault.ts";
import { gitList } from "../../system/git/git.ts";
import type { Project } from "../../system/project.ts";
import { listOf } from "../../system/text/wording.ts";
import { type Snapshot, takeSnapshot } from "../snapshot/snapshot.ts";

const stashesOf = ({ repo }: Project): Promise<string[]> => gitList(repo, ["stash", "list", "-z", "--format=%h"]);

/**
 * Call it before a hook runs on `paths`. If the hook then fails or is stopped, call the result with its output: that
 * throws a fault that says where the user's other edits are, unless they are back.
 */
export async function watchHookStash(
  project: Project,
  before: Snapshot,
  paths: readonly string[],
): Promise<(output: string) => Promise<void>> {
  const committed = new Set(paths);
  const others = [...before.dirty.keys(), ...before.own].filter((path) => !committed.has(path));
  const earlier = others.length > 0 && before.stashes > 0 ? await stashesOf(project) : [];
  return async (output) => {
    if (others.length === 0) return;
    const { dirty, own } = await takeSnapshot(project);
    const missing = others.filter((path) => !dirty.has(path) && !own.includes(path));
    if (missing.length === 0) return;
    const stashes = await stashesOf(project);
    const at = stashes.findIndex((stash) => !earlier.includes(stash));
    const where =
      at < 0
        ? `They are not in git's stash. The hook may say where it kept them:\n${output}`
        : `They are in stash@{${at}}. \`git stash apply ${stashes[at]}\` brings them back.`;
    throw new Fault(`A git hook set aside the user's edits to ${listOf(missing)}, and did not put them back. ${where}`);
  };
}
