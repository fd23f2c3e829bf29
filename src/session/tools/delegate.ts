/** `belay_delegate`. The main agent decides what to do with whatever comes back. */

import type { Run } from "../../roles/role-agents.ts";
import type { Project } from "../../system/project.ts";
import { prompt } from "../../system/prompts.ts";
import { isEnabled, type Role } from "../../system/settings/roles.ts";
import { listOf } from "../../system/text/wording.ts";
import { type Actor, done, type Outcome, refused } from "../../work/actor.ts";
import { admitChecks } from "../../work/finish/open-slice.ts";
import { consult, describeRun, recordRun, recordStandIn, whyDisabled } from "../../work/roles/consulting.ts";
import { blockerOf } from "../../work/status/blockers.ts";
import { MAX_ROUNDS, reviewOf } from "../../work/status/review.ts";
import { strictNeed } from "../../work/status/strict.ts";
import { syncAndLoad, type WorkState } from "../../work/status/work-state.ts";
import type { ChangeTracker } from "../change-tracker.ts";

export const MAX_TASK_CHARS = 20_000;

/** One agent's delegations. It remembers who waits for an answer. */
export class Delegation {
  readonly #project: Project;
  readonly #tracker: ChangeTracker;
  #waiting: { role: Role; id: string; state: WorkState; old?: true }[] = [];

  constructor(tracker: ChangeTracker) {
    this.#project = tracker.project;
    this.#tracker = tracker;
  }

  /** After a new message from the user, only a task that names a question answers it. */
  forget(): void {
    for (const one of this.#waiting) one.old = true;
  }

  async delegate(actor: Actor, role: Role, task: string): Promise<Outcome> {
    if (!task.trim() || task.length > MAX_TASK_CHARS)
      return refused(`Give a task of at most ${MAX_TASK_CHARS} characters.`);
    const asked = this.#waiting.filter((one) => one.role === role);
    const named = /^\s*(q\d+):/i.exec(task)?.[1]?.toLowerCase();
    const asker = asked.find(({ id, old }) => (named ? id === named : !old));
    this.#waiting = this.#waiting.filter((one) => one !== asker);
    const answered =
      asker && (await this.#run(role, async () => (await actor.roleAgents?.())?.answer(role, asker.id, task, actor)));
    if (asker && answered) {
      await recordRun(asker.state, role, answered);
      return this.#outcome(asker.state, role, answered);
    }

    if (named) return refused(`No ${role} waits under ${named}. Give it the whole task again, with the answer.`);

    const state = await syncAndLoad(this.#project);
    const objection =
      objectionTo(state, role) ?? (role === "worker" ? (await admitChecks(state, actor))?.text : undefined);
    if (objection) return refused(objection);
    if (!isEnabled(state.settings.roles, role)) {
      await recordStandIn(state, role);
      return done(
        `No ${role} ran, because ${whyDisabled(state.settings.roles, role)}. Do its job yourself now; Belay records that as a fallback.`,
      );
    }
    return this.#outcome(state, role, await this.#run(role, () => consult(state, actor, role, task, true)));
  }

  #run<T>(role: Role, job: () => Promise<T>): Promise<T> {
    return role === "worker" ? this.#tracker.lend(job) : job();
  }

  async #outcome(state: WorkState, role: Role, run: Run): Promise<Outcome> {
    const { changes } = role === "worker" ? await syncAndLoad(this.#project) : { changes: [] };
    const kept = changes.length > 0 ? `\nChanged, and not committed: ${listOf(changes.map(({ path }) => path))}` : "";
    switch (run.ended) {
      case "completed":
        return done(describeRun(role, run) + kept);
      case "asked":
        this.#waiting.push({ role, id: run.id, state });
        return done(prompt("session/tools/delegate-question", { role, id: run.id, question: run.question }));
      case "failed":
        return refused(`The ${role} could not finish, so this counts for nothing: ${run.reason}${kept}`);
      case "cancelled":
        return refused(`The ${role} was stopped.${kept}`);
    }
  }
}

function objectionTo(state: WorkState, role: Role): string | undefined {
  const need = strictNeed(state);
  if (role === "planner" && (need?.kind === "explorer" || need?.kind === "clarification"))
    return `The planner did not run. ${need.reason}`;
  if (role === "verifier") {
    if (state.changes.length === 0)
      return "Nothing has changed, so there is nothing to review. For a question about the code, use the explorer.";
    if ((reviewOf(state)?.rounds ?? 0) >= MAX_ROUNDS - 1) {
      return `The verifier has ${MAX_ROUNDS} rounds at most, and the last is kept for the finished change. Call belay_finish.`;
    }
  }
  if (role !== "worker") return undefined;
  if (!state.slice) return "A worker builds the open slice of an accepted plan, and there is none.";
  if (state.settings.style === "pair") return "No worker runs while you are pairing. Build the slice with the user.";
  return blockerOf(state, "delegate")?.reason;
}
