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
import { look, type View } from "../../work/status/work-state.ts";
import type { Watch } from "../change-tracker.ts";

export const MAX_TASK_CHARS = 20_000;

/** One agent's delegations. It remembers who waits for an answer. */
export class Delegation {
  readonly #project: Project;
  readonly #watch: Watch;
  #waiting: { role: Role; id: string; view: View; old?: true }[] = [];

  constructor(watch: Watch) {
    this.#project = watch.project;
    this.#watch = watch;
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
      asker && (await this.#run(role, async () => (await actor.crew?.())?.answer(role, asker.id, task, actor)));
    if (asker && answered) {
      await recordRun(asker.view, role, answered);
      return this.#outcome(asker.view, role, answered);
    }

    if (named) return refused(`No ${role} waits under ${named}. Give it the whole task again, with the answer.`);

    const view = await look(this.#project);
    const objection =
      objectionTo(view, role) ?? (role === "worker" ? (await admitChecks(view, actor))?.text : undefined);
    if (objection) return refused(objection);
    if (!isEnabled(view.settings.roles, role)) {
      await recordStandIn(view, role);
      return done(
        `No ${role} ran, because ${whyDisabled(view.settings.roles, role)}. Do its job yourself now; Belay records that as a fallback.`,
      );
    }
    return this.#outcome(view, role, await this.#run(role, () => consult(view, actor, role, task, true)));
  }

  #run<T>(role: Role, job: () => Promise<T>): Promise<T> {
    return role === "worker" ? this.#watch.lend(job) : job();
  }

  async #outcome(view: View, role: Role, run: Run): Promise<Outcome> {
    const { changes } = role === "worker" ? await look(this.#project) : { changes: [] };
    const kept = changes.length > 0 ? `\nChanged, and not committed: ${listOf(changes.map(({ path }) => path))}` : "";
    switch (run.ended) {
      case "completed":
        return done(describeRun(role, run) + kept);
      case "asked":
        this.#waiting.push({ role, id: run.id, view });
        return done(prompt("session/tools/delegate-question", { role, id: run.id, question: run.question }));
      case "failed":
        return refused(`The ${role} could not finish, so this counts for nothing: ${run.reason}${kept}`);
      case "cancelled":
        return refused(`The ${role} was stopped.${kept}`);
    }
  }
}

function objectionTo(view: View, role: Role): string | undefined {
  const need = strictNeed(view);
  if (role === "planner" && (need?.kind === "explorer" || need?.kind === "clarification"))
    return `The planner did not run. ${need.reason}`;
  if (role === "verifier") {
    if (view.changes.length === 0)
      return "Nothing has changed, so there is nothing to review. For a question about the code, use the explorer.";
    if ((reviewOf(view)?.rounds ?? 0) >= MAX_ROUNDS - 1) {
      return `The verifier has ${MAX_ROUNDS} rounds at most, and the last is kept for the finished change. Call belay_finish.`;
    }
  }
  if (role !== "worker") return undefined;
  if (!view.slice) return "A worker builds the open slice of an accepted plan, and there is none.";
  if (view.settings.style === "pair") return "No worker runs while you are pairing. Build the slice with the user.";
  return blockerOf(view, "delegate")?.reason;
}
