/** The open change, as the evidence engine takes it. */

import { join } from "node:path";
import type { Change } from "../../evidence/change.ts";
import { type Proven, provenBy } from "../../evidence/change.ts";
import type { DueCheck } from "../../proof/checks/due.ts";
import { MAX_TEXT_BYTES } from "../../proof/snapshot/texts.ts";
import { graft, treeOfCommit } from "../../proof/snapshot/trees.ts";
import { unlessFault } from "../../system/fault.ts";
import type { Project } from "../../system/project.ts";
import { readOptional } from "../../system/storage/files.ts";
import type { Position } from "../journal/sync.ts";
import type { Work } from "../journal/work.ts";
import { baselineOf } from "../journal/work.ts";
import { readLastSeen } from "../restore/last-seen.ts";

export async function changeOf(
  project: Project,
  { content, changes }: Position,
  work: Work,
  rest: Pick<Change, "flags" | "allow" | "proof">,
): Promise<Change> {
  const { head, dirty, opaque, own } = content.snapshot;
  const [theirs, unseen] = [new Set(work.usersChanges), new Set(opaque)];
  // A commit that the agent made out of sight has not made its secret an old one.
  const smuggled = changes.flatMap(({ path }) => (dirty.has(path) || theirs.has(path) || unseen.has(path) ? [] : path));
  const committed = await graft(project, await treeOfCommit(project, head), work.baseline, smuggled);
  const files = [];
  for (const path of changes.length > 0 || work.accepted ? own : []) {
    const text = await unlessFault(() => readOptional(join(project.root, path), 8 * MAX_TEXT_BYTES));
    if (typeof text === "string") files.push({ path, text });
  }
  const trees = { from: work.baseline, to: content.tree, committed };
  return { project, ...trees, files: changes, leftOut: opaque, notes: { head, files }, ...rest };
}

/** What the checks that have passed in the working tree give the evidence to go by. */
export function proofIn(
  project: Project,
  { content, changes }: Position,
  work: Work,
  checks: readonly DueCheck[],
): Proven | undefined {
  const proof = changes.length > 0 ? provenBy(checks) : undefined;
  const calls = (proof && readLastSeen(project)?.agents.calls) ?? [];
  return (
    proof && { ...proof, workingTree: { ignored: content.snapshot.ignored, since: baselineOf(work).since, calls } }
  );
}
