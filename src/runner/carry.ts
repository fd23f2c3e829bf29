/** One slice's way: built in a slice's worktree or found on a branch, then landed, and built again for as long as its merge fails. */

import type { Slice } from "../plan/schema.ts";
import { Fault } from "../system/fault.ts";
import { readWork, record } from "../work/journal/store.ts";
import { syncPlan } from "./admission.ts";
import { branchOf, findBranch, leaveBranch } from "./branches.ts";
import { awaitWorktree, type BuilderChoice, build, finishedIn } from "./build.ts";
import { type Delivery, Halt, type Hold, type queue, type Run } from "./context.ts";
import { limitsOf } from "./conversation.ts";
import { integrate } from "./integrate.ts";
import { currentWorktree, openWorktree, refreshWorktree } from "./slice-worktree.ts";

export interface Way {
  choice: BuilderChoice | undefined;
  toBranch: boolean;
  /** For whatever reads or moves the user's branch. */
  inTurn: ReturnType<typeof queue>;
}

/** `unbuilt` is for a slice that nobody has built yet, where there is no agent to do so. */
export async function carry(run: Run, slice: Slice, way: Way): Promise<"delivered" | "unbuilt" | Hold> {
  const { ledger } = run;
  for (;;) {
    const delivery = await obtain(run, slice, way);
    if (typeof delivery === "string" || "state" in delivery) return delivery;
    if (way.toBranch) {
      await leaveBranch(run, slice.id, delivery);
      run.say(slice.id, `is on the branch ${branchOf(run.work, slice.id)}`);
      return "delivered";
    }
    const result = await way.inTurn(() => integrate(run, slice, delivery));
    if (!result) return "delivered";
    if ("state" in result) return { ...result, folder: delivery.worktree?.root };
    if (!isBounced(run, slice, delivery)) ledger.add(slice.id, result);
    if (!way.choice) {
      const next = `Mend the branch and integrate again, or have the agent mend it with \`belay run\`.`;
      return { state: "failed", reason: result.reason, next };
    }
    run.say(
      slice.id,
      `failed when merged, and goes back: ${result.reason.split("\n").find((line) => !line.startsWith("Checks: ") && line)}`,
    );
  }
}

function isBounced({ ledger }: Run, { id }: Slice, { source }: Delivery): boolean {
  return ledger.bounces(id).some((bounce) => bounce.source === source);
}

async function obtain(
  run: Run,
  slice: Slice,
  { choice, inTurn }: Way,
): Promise<Delivery | Hold | "delivered" | "unbuilt"> {
  const work = await inTurn(() => syncPlan(run));
  if (!work) return "delivered";
  let worktree = await currentWorktree(run, slice.id);
  const busy = worktree && (await awaitWorktree(worktree));
  const finished = busy ?? (worktree && finishedIn(run, worktree, slice.id));
  if (finished) return finished;
  const branch = await findBranch(run, slice.id, work.head);
  if (!choice) return branch ?? "unbuilt";
  if (branch && !isBounced(run, slice, branch)) return branch;

  if (worktree) worktree = await refreshWorktree(run, worktree, work, slice);
  else {
    const { plan } = limitsOf(run, slice.id);
    if (plan) throw new Halt(plan);
    worktree = await openWorktree(run, choice.builder, work, slice);
  }
  return build(run, choice, worktree, slice);
}

/** A person's word gives a slice its attempts and its own limits afresh. The plan's limits stand. */
export async function resume(run: Run, slice: string, note: string | undefined): Promise<void> {
  const worktree = await currentWorktree(run, slice);
  if (!worktree)
    throw new Fault(`Slice ${slice} has no worktree to resume. \`belay run\` starts it, if it is not done.`);
  const work = readWork(worktree, run.work);
  if (work) await record(worktree, work, { type: "retried", by: "person", note });
  run.ledger.add(slice, { type: "resumed" });
}
