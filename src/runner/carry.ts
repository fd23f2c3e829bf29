/** One slice's way: built in a lane or found on a branch, then landed, and built again for as long as its merge fails. */

import type { Slice } from "../plan/schema.ts";
import { Fault } from "../system/fault.ts";
import { readWork, record } from "../work/journal/store.ts";
import { lookAtPlan } from "./admission.ts";
import { branchOf, findBranch, leaveBranch } from "./branches.ts";
import { awaitLane, build, type Crew, finishedIn } from "./build.ts";
import { type Delivery, Halt, type Hold, type queue, type Run } from "./context.ts";
import { limitsOf } from "./conversation.ts";
import { integrate } from "./integrate.ts";
import { currentLane, openLane, refreshLane } from "./slice-worktree.ts";

export interface Way {
  crew: Crew | undefined;
  toBranch: boolean;
  /** For whatever reads or moves the user's branch. */
  inTurn: ReturnType<typeof queue>;
}

/** `unbuilt` is for a slice that nobody has built yet, where there is no crew to do so. */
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
    if ("state" in result) return { ...result, folder: delivery.lane?.root };
    if (!isBounced(run, slice, delivery)) ledger.add(slice.id, result);
    if (!way.crew) {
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
  { crew, inTurn }: Way,
): Promise<Delivery | Hold | "delivered" | "unbuilt"> {
  const work = await inTurn(() => lookAtPlan(run));
  if (!work) return "delivered";
  let lane = await currentLane(run, slice.id);
  const busy = lane && (await awaitLane(lane));
  const finished = busy ?? (lane && finishedIn(run, lane, slice.id));
  if (finished) return finished;
  const branch = await findBranch(run, slice.id, work.head);
  if (!crew) return branch ?? "unbuilt";
  if (branch && !isBounced(run, slice, branch)) return branch;

  if (lane) lane = await refreshLane(run, lane, work, slice);
  else {
    const { plan } = limitsOf(run, slice.id);
    if (plan) throw new Halt(plan);
    lane = await openLane(run, crew.builder, work, slice);
  }
  return build(run, crew, lane, slice);
}

/** A person's word gives a slice its attempts and its own limits afresh. The plan's limits stand. */
export async function resume(run: Run, slice: string, note: string | undefined): Promise<void> {
  const lane = await currentLane(run, slice);
  if (!lane) throw new Fault(`Slice ${slice} has no worktree to resume. \`belay run\` starts it, if it is not done.`);
  const work = readWork(lane, run.work);
  if (work) await record(lane, work, { type: "retried", by: "person", note });
  run.ledger.add(slice, { type: "resumed" });
}
