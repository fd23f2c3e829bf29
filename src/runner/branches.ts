/** How a slice travels between machines: as a branch, which Belay neither pushes nor fetches. */
import { belayCommits } from "../proof/commit/trailers.ts";
import { git, isAncestor } from "../system/git/git.ts";
import type { Delivery, Run } from "./context.ts";
import { recommit } from "./recommit.ts";

export function branchOf(work: string, slice: string): string {
  return `belay/${[work, slice].map((name) => name.replace(/[^\w-]+/g, "-")).join("/")}`;
}

/** The slice on a branch here or on a remote. Of several, the local one, unless another has gone on from it. */
export async function findBranch(
  { project, work }: Run,
  slice: string,
  head: string | null,
): Promise<Delivery | undefined> {
  const name = branchOf(work, slice);
  const args = ["for-each-ref", "--format=%(objectname)", `refs/heads/${name}`, `refs/remotes/*/${name}`];
  let best: Delivery | undefined;
  for (const source of new Set((await git(project.repo, args)).split("\n").filter(Boolean))) {
    const made = (await belayCommits(project, head, source)).find(
      (one) => one.work === work && one.slices.includes(slice),
    );
    if (made?.parent && (!best || (await isAncestor(project.repo, best.source, source))))
      best = { base: made.parent, source, commit: made.commit };
  }
  return best;
}

/** As one commit, whatever the worktree's history is. */
export async function leaveBranch({ project, work, ledger }: Run, slice: string, delivery: Delivery): Promise<void> {
  if (!delivery.worktree) return;
  const tree = await git(project.repo, ["rev-parse", `${delivery.source}^{tree}`]);
  const commit = await recommit(project, delivery.commit, tree, delivery.base);
  ledger.add(slice, { type: "delivering", source: delivery.source, commit });
  await git(project.repo, ["branch", "--quiet", "--force", "--no-track", branchOf(work, slice), commit], {
    detached: true,
  });
}
