/** The open change, as the evidence engine takes it. */
import { join } from "node:path";
import type { Change } from "../../evidence/kind.ts";
import { MAX_TEXT_BYTES } from "../../proof/snapshot/texts.ts";
import { graft, treeOfCommit } from "../../proof/snapshot/trees.ts";
import { unlessFault } from "../../system/fault.ts";
import type { Project } from "../../system/project.ts";
import { readOptional } from "../../system/storage/files.ts";
import type { Position } from "../journal/sync.ts";
import type { Work } from "../journal/work.ts";

export async function changeOf(
  project: Project,
  { content, changes }: Position,
  work: Work,
  rest: Pick<Change, "flags" | "allow">,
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
