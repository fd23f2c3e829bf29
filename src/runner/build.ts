/** Gets one slice finished in its worktree. Every decision is read from disk, so a new process takes up where one was killed. */

import { setTimeout as sleep } from "node:timers/promises";
import type { Slice } from "../plan/schema.ts";
import type { Project } from "../system/project.ts";
import { quoteShell } from "../system/shell/syntax.ts";
import { plural } from "../system/text/wording.ts";
import { acceptByPolicy } from "../work/approval/accept-plan.ts";
import { rivalWriter } from "../work/authors/writer.ts";
import { failAttempt } from "../work/finish/attempts.ts";
import { readWork, record } from "../work/journal/store.ts";
import type { Work } from "../work/journal/work.ts";
import { blockerOf, blockersOf, findBlocker } from "../work/status/blockers.ts";
import { syncAndLoad, type WorkState } from "../work/status/work-state.ts";
import { type Builder, type Delivery, Halt, type Hold, type Run } from "./context.ts";
import { converse, limitsOf } from "./conversation.ts";
import { taskOf } from "./task.ts";

/** The agent of a run that was killed ends within two seconds. */
const ORPHAN_MS = 4_000;

export interface BuilderChoice {
  builder: Builder;
  model: string | undefined;
}

export async function build(
  run: Run,
  choice: BuilderChoice,
  worktree: Project,
  slice: Slice,
): Promise<Delivery | Hold> {
  const { ledger, settings } = run;
  const { id } = slice;
  const folder = worktree.root;
  const resume = `\`belay run --resume ${id}\``;
  const there = `In ${quoteShell(folder)}`;
  const parked = (reason: string, { step }: Work): Hold => {
    const next = `Run ${resume}, with --message to give advice. Or finish it in that folder with \`belay finish\`, then run \`belay run\`.`;
    return { state: "parked", reason, next, folder, attempts: [...step.earlier, ...step.attempts] };
  };

  const began = performance.now();
  for (let stopped = false; ; ) {
    const done = finishedIn(run, worktree, id);
    if (done) return done;
    const state = await syncAndLoad(worktree);
    const { work } = state;
    if (readWork(worktree, run.work, "closed")) continue;
    if (run.signal.aborted) throw new Halt("Interrupted.");
    if (work?.step.finishing && performance.now() - began < ORPHAN_MS) {
      await sleep(100);
      continue;
    }
    if (await acceptByPolicy(state, { kind: "person", auto: run.auto })) continue;
    const broken = blockerOf(state, "build");
    if (broken || !work?.accepted) {
      const next = `${there}: ${broken?.person ?? "see `belay status`."} Then run \`belay run\`.`;
      return { state: "waiting", reason: broken?.reason ?? "Its worktree has lost the plan.", next, folder };
    }

    if (work.step.parked) {
      const stronger = settings.run.strongerModel;
      if (!stronger || stronger === choice.model || work.step.escalated)
        return parked(`${plural(work.step.earlier.length + work.step.attempts.length, "attempt")} failed.`, work);
      await record(worktree, work, { type: "retried", by: "escalation" });
      run.say(id, `is stuck, and moves to ${stronger}`);
      stopped = false;
      continue;
    }
    // A kill may catch an agent with a flag that it was about to undo, so only where one stopped counts as waiting.
    const waited = ledger.of(id).at(-1)?.type === "waited";
    const [first] = blockersOf(state);
    const waits = findBlocker(state, "question") ?? ((stopped || waited) && first?.waits ? first : undefined);
    if (waits) {
      if (!waited) ledger.add(id, { type: "waited" });
      const next =
        waits.code === "question"
          ? `Answer with \`belay run --resume ${id} --message "your answer"\`.`
          : `${there}: ${waits.person} Then run \`belay run\`. Or send it back with ${resume} and --message.`;
      return { state: "waiting", reason: waits.reason, next, folder };
    }
    if (stopped) {
      await countStop(state);
      stopped = false;
      continue;
    }

    const reached = limitsOf(run, id);
    if (reached.plan) throw new Halt(reached.plan);
    if (reached.slice) return parked(reached.slice, work);
    const bounces = ledger.since(id, "resumed", "cleared").filter((event) => event.type === "bounced");
    if (bounces.length >= settings.maxAttempts)
      return parked(`${plural(bounces.length, "merge")} failed. The last:\n${bounces.at(-1)?.reason}`, work);

    const model = (work.step.escalated && settings.run.strongerModel) || choice.model;
    run.say(id, `building${model ? ` with ${model}` : ""}: ${slice.title}`);
    const prompt = taskOf(work, work.accepted.plan, slice, ledger.bounces(id).at(-1)?.reason);
    stopped = await converse(run, choice.builder, id, { worktree, model, prompt });
  }
}

/** Stopping short is a failed attempt too, or an agent that does nothing would be started for ever. */
function countStop(state: WorkState): Promise<string> {
  const [first] = blockersOf(state);
  return failAttempt(state, "", `stopped without finishing${first ? `: ${first.reason}` : ""}`);
}

/** What a slice's worktree whose journal is closed has to give. */
export function finishedIn(run: Run, worktree: Project, slice: string): Delivery | Hold | undefined {
  const work = readWork(worktree, run.work, "closed");
  if (!work?.assignment) return undefined;
  const commit = work.finished.find((one) => one.slice === slice)?.commit;
  if (commit) return { base: work.assignment.base, source: commit, commit, worktree };
  return {
    state: "parked",
    reason: work.closed === "abandoned" ? "It was abandoned in its worktree." : "It was finished there with no commit.",
    next: `Take what you need, and remove the worktree with \`git worktree remove\`. \`belay run\` then starts it afresh.`,
    folder: worktree.root,
  };
}

/** Undefined once no other agent writes in the worktree. */
export async function awaitWorktree(worktree: Project): Promise<Hold | undefined> {
  for (let waited = 0; ; waited += 50) {
    const rival = rivalWriter(worktree, "");
    if (!rival) return undefined;
    if (waited >= ORPHAN_MS) {
      const reason = `Another agent (process ${rival.pid}) is working in its worktree.`;
      return { state: "waiting", reason, next: "Close it, then run `belay run`.", folder: worktree.root };
    }
    await sleep(50);
  }
}
