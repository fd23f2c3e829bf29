/** `belay run` and `belay integrate`: which slice is taken up next, and its way from a slice's worktree or a branch to the user's. */
import { join } from "node:path";
import { WORK_FOLDER } from "../memory/places.ts";
import type { Slice } from "../plan/schema.ts";
import { pruneCheckouts } from "../proof/checkout/pool.ts";
import { Cancelled } from "../proof/checks/run.ts";
import { errorText, Fault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { listFolder } from "../system/storage/files.ts";
import { listOf } from "../system/text/wording.ts";
import type { Actor } from "../work/actor.ts";
import { journalIds, readWork, record } from "../work/journal/store.ts";
import { finishedSlices, heldSlices, remainingSlices, type Work } from "../work/journal/work.ts";
import type { WorkState } from "../work/status/work-state.ts";
import { admit, assertRunnable, claiming, type Refusal, syncPlan } from "./admission.ts";
import { branchOf } from "./branches.ts";
import type { BuilderChoice } from "./build.ts";
import { carry, resume } from "./carry.ts";
import { cleanUp, type Kept } from "./clean-up.ts";
import { Halt, type Hold, queue, type Run } from "./context.ts";
import { Ledger } from "./ledger.ts";
import { prerequisites } from "./order.ts";
import { accountOf, type RunReport, reportRun } from "./report.ts";
import { assertHistory } from "./shallow.ts";
import { takeOver } from "./take-over.ts";

export const MAX_WORKERS = 64;

export interface RunOrder {
  auto: boolean;
  acceptFlags?: boolean | undefined;
  workers: number;
  /** Absent for `belay integrate`, which builds nothing. */
  choice?: BuilderChoice | undefined;
  /** Build only this one, and leave it on a branch. */
  slice?: string | undefined;
  resume?: readonly string[] | undefined;
  message?: string | undefined;
  tell(line: string): void;
}

export async function runPlan(project: Project, actor: Actor, order: RunOrder): Promise<RunReport | Refusal> {
  assertRunnable(project);
  await assertHistory(project);
  const job = async (): Promise<RunReport | Refusal> => {
    const state = await admit(project, actor, order.auto);
    if ("code" in state) return state;
    const work = state.work?.accepted ? state.work : lastRun(project, state);
    if (work) return carryOn(state, work, actor, order);
    return listFolder(join(project.root, WORK_FOLDER)).length > 0 && state.resting.length === 0
      ? { code: 0, reason: "No plan on this branch has slices left." }
      : { code: 1, reason: "There is no plan to carry out. Ask the agent for one, or see `belay status`." };
  };
  return order.slice ? job() : claiming(project, project.worktree, job);
}

/** A kill after the last slice landed may have left its worktree, and has withheld the report. */
function lastRun(project: Project, { content }: WorkState): Work | undefined {
  const ran = new Set(listFolder(join(project.local, "runs")));
  return journalIds(project, "closed")
    .flatMap((id) => (ran.has(id) && readWork(project, id, "closed")) || [])
    .filter(
      ({ closed, prefix, head }) => closed === "done" && prefix === project.prefix && head === content.snapshot.head,
    )
    .at(-1);
}

function sliceNamed(work: Work, name: string): Slice {
  const slices = work.accepted?.plan.slices ?? [];
  const slice = slices.find(({ id }) => id.toLowerCase() === name.trim().toLowerCase());
  if (!slice)
    throw new Fault(
      `The plan has no slice ${name}. It has ${listOf(
        slices.map(({ id }) => id),
        30,
      )}.`,
    );
  return slice;
}

async function carryOn(state: WorkState, first: Work, actor: Actor, order: RunOrder): Promise<RunReport | Refusal> {
  const { project, settings } = state;
  const only = order.slice === undefined ? undefined : sliceNamed(first, order.slice);
  const missing = only?.dependsOn.filter((id) => !finishedSlices(first).includes(id)) ?? [];
  if (missing.length > 0)
    return {
      code: 1,
      reason: `${only?.id} depends on ${listOf(missing)}, which must land first. See \`belay waves\`.`,
    };

  const activities = new Map<string, string>();
  const show = (): void => actor.progress?.([...activities].map((pair) => pair.join(" ")).join(" · "));
  const run: Run = {
    project,
    settings,
    work: first.id,
    auto: order.auto,
    acceptFlags: !!order.acceptFlags,
    // A run goes on with other slices, and is not to be held up by a question.
    dialog: order.choice || order.auto ? undefined : actor.dialog,
    ledger: new Ledger(project, first.id),
    signal: actor.signal ?? new AbortController().signal,
    say: (slice, line) => order.tell(`${slice} ${line}`),
    doing(slice, activity) {
      activities.set(slice, activity);
      show();
    },
  };
  const unmoved = await takeOver(run, state, only ? undefined : order.choice?.builder);
  if (unmoved) return unmoved;
  for (const slice of (order.resume ?? []).map((name) => sliceNamed(first, name)))
    await resume(run, slice.id, order.message);
  const aside = heldSlices(first).filter(({ slice }) => !order.choice || (only && slice !== only.id));
  if (order.choice && !first.closed) await record(project, first, { type: "held", slices: aside });

  const holds = new Map<string, Hold>();
  const taken = new Set<string>();
  const kept = new Map<string, Kept[]>();
  const running = new Set<Promise<void>>();
  const inTurn = queue();
  let stop: Refusal | undefined;
  const halt = (cause: unknown): void => {
    const interrupted = run.signal.aborted || cause instanceof Cancelled;
    stop ??= interrupted
      ? { code: 1, reason: "Interrupted. Nothing is lost: run the same command to go on." }
      : { code: cause instanceof Halt ? 1 : 2, reason: errorText(cause) };
  };
  const start = (slice: Slice): void => {
    taken.add(slice.id);
    const task = claiming(project, `slice ${first.id} ${slice.id}`, async () => {
      const end = await carry(run, slice, { choice: order.choice, toBranch: !!only, inTurn });
      if (typeof end === "object") holds.set(slice.id, end);
      if (typeof end === "object")
        run.say(slice.id, { parked: "is parked", waiting: "waits for you", failed: "failed when merged" }[end.state]);
      if (end === "delivered")
        kept.set(slice.id, await cleanUp(run, slice.id, only ? branchOf(run.work, slice.id) : "HEAD"));
    })
      .catch(halt)
      .finally(() => {
        activities.delete(slice.id);
        running.delete(task);
      });
    running.add(task);
  };

  for (;;) {
    const work = stop || run.signal.aborted ? undefined : await inTurn(() => syncPlan(run)).catch(halt);
    const left = work ? remainingSlices(work) : [];
    // A branch that exists was built without regard to which slices share its files.
    const ready = order.choice
      ? [...prerequisites(left)].flatMap(([slice, before]) =>
          (only ? slice.id === only.id : before.length === 0) ? slice : [],
        )
      : left.filter(({ dependsOn }) => !left.some(({ id }) => dependsOn.includes(id)));
    for (const slice of ready.filter(({ id }) => !taken.has(id)).slice(0, order.workers - running.size)) start(slice);
    if (running.size === 0) break;
    await Promise.race(running);
  }

  const work = readWork(project, first.id) ?? readWork(project, first.id, "closed") ?? first;
  if (run.signal.aborted && !work.closed) halt(undefined);
  for (const id of only ? [] : finishedSlices(work)) if (!kept.has(id)) kept.set(id, await cleanUp(run, id, "HEAD"));
  pruneCheckouts(project);
  const held = [...holds].filter(([, { state }]) => state !== "failed").map(([slice, hold]) => accountOf(slice, hold));
  const slices = [...aside.filter(({ slice }) => !holds.has(slice)), ...held];
  if (slices.length > 0 && !work.closed) await record(project, work, { type: "held", slices });
  const delivered = [...kept.keys()].filter((id) => taken.has(id));
  return reportRun(run, work, {
    holds,
    kept: [...kept.values()].flat(),
    stop,
    only: only?.id,
    delivered,
    builds: !!order.choice,
  });
}
