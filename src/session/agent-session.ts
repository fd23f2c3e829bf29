/** One agent's conversation, from a request to its stop. Pi, the hooks and the MCP server each translate their events into this. */

import type { NoteInput } from "../memory/note-schema.ts";
import type { PlanInput } from "../plan/schema.ts";
import { lazily } from "../system/lazily.ts";
import { isUnattended, workerSlice } from "../system/package.ts";
import type { Project } from "../system/project.ts";
import { prompt } from "../system/prompts.ts";
import type { Role } from "../system/settings/roles.ts";
import { type Actor, done, type Outcome, refused } from "../work/actor.ts";
import type { AskInput } from "../work/approval/form.ts";
import type { FinishOrder } from "../work/finish/commit-prompt.ts";
import type { Finish } from "../work/finish/finish.ts";
import { workerMove } from "../work/status/describe.ts";
import { unadmittedChecks } from "../work/status/owed.ts";
import { assess, type Report } from "../work/status/status.ts";
import { isMarkedTrivial } from "../work/status/strict.ts";
import type { WorkState } from "../work/status/work-state.ts";
import { type Heard, newsOf, type Occasion } from "./briefing/news.ts";
import { resumeWork } from "./briefing/state.ts";
import { ChangeTracker, type TrackerOptions } from "./change-tracker.ts";
import { reminderToFinish, shouldVerifyOnStop, verifyOnStop } from "./stop.ts";
import type { Asked } from "./tools/ask.ts";
import type { Delegation } from "./tools/delegate.ts";

const STOP = "stop";

export class AgentSession {
  readonly project: Project;
  readonly tracker: ChangeTracker;
  /** Who gave it its task: the user, the agent that it is a worker of, or `belay run`. */
  readonly startedBy: "user" | "agent" | "run";
  /** The slice that `belay run` started it for is finished, so nothing here needs another look. */
  handedBack = false;
  readonly #guest: boolean;
  #delegation: Delegation | undefined;
  #reminded = false;

  /** `guest` is for another agent than Pi. */
  constructor(project: Project, guest?: TrackerOptions) {
    this.project = project;
    this.tracker = new ChangeTracker(project, guest);
    this.startedBy = workerSlice() ? "agent" : isUnattended(project) ? "run" : "user";
    this.#guest = guest !== undefined;
  }

  /**
   * `said` is the message that starts the request. The user's resumes what waited for them; the task of a worker or of a
   * run resumes nothing. Returns what the model must be told once.
   */
  async beginRequest(actor: Actor, said: string | undefined, { resumes = true } = {}): Promise<string[]> {
    this.#reminded = false;
    if (said === undefined || this.startedBy !== "user") return [];
    const trivial = isMarkedTrivial(said);
    this.tracker.request = { strict: false, trivial, explored: false, said };
    this.#delegation?.forget();
    return resumes ? resumeWork(this.project, actor, trivial, { said, announces: this.tracker.announces }) : [];
  }

  /** What the model has not yet heard of the rules and of where the work stands. It is added to `heard`. */
  brief(
    state: WorkState,
    actor: Actor,
    heard: Heard,
    occasion: Pick<Occasion, "present" | "pairing">,
  ): Promise<string[]> {
    const { request } = this.tracker;
    request.strict = state.on && state.settings.strict;
    const own = { report: this.report(state), trivial: request.trivial, ruled: this.startedBy === "user" };
    return newsOf(state, actor, heard, { ...occasion, ...own });
  }

  report(state: WorkState): Report {
    const report = assess(state, { guest: this.#guest });
    return this.startedBy === "agent" ? { ...report, move: workerMove(report) } : report;
  }

  async plan(actor: Actor, input: PlanInput): Promise<Outcome> {
    if (this.startedBy === "agent") return refused(prompt("session/tools/worker-plan"));
    return (await lazily(() => import("../work/approval/propose-plan.ts"))).proposePlan(this.project, actor, input);
  }

  async verify(actor: Actor): Promise<Outcome> {
    return (await lazily(() => import("../work/finish/verify.ts"))).verify(this.project, actor);
  }

  /** A worker hands its slice back, and so only verifies it. */
  async finish(actor: Actor, { summary, message, untested }: FinishOrder): Promise<Finish> {
    if (this.startedBy === "agent") return this.verify(actor);
    const { finish } = await lazily(() => import("../work/finish/finish.ts"));
    const outcome = await finish(this.project, actor, { summary, message, untested });
    this.handedBack = outcome.finished !== undefined && this.startedBy === "run";
    return outcome;
  }

  async ask(actor: Actor, input: AskInput): Promise<Asked> {
    // The process that started a worker reads its question from this call, and brings the answer.
    if (this.startedBy === "agent") return { ...done("The main agent will answer."), waits: true };
    return (await lazily(() => import("./tools/ask.ts"))).ask(this.project, actor, input);
  }

  async note(actor: Actor, input: NoteInput, needsConsent: boolean): Promise<Outcome> {
    return (await lazily(() => import("./tools/note.ts"))).note(this.project, actor, input, needsConsent);
  }

  async delegate(actor: Actor, { role, task }: { role: Role; task: string }): Promise<Outcome> {
    if (role === "worker" && this.#guest) return refused(prompt("hosts/guests/no-worker"));
    const { Delegation } = await lazily(() => import("./tools/delegate.ts"));
    this.#delegation ??= new Delegation(this.tracker);
    return this.#delegation.delegate(actor, role, task);
  }

  /** The model says that it is done, in the words of `claim`. Returns the message that sends it back, if any. */
  async stop(actor: Actor, claim: string, present: boolean): Promise<string | undefined> {
    const { tracker } = this;
    const state = await tracker.refresh();
    const inRun = this.startedBy === "run";
    const verifies = shouldVerifyOnStop(state, present);
    if (inRun ? !state.slice : !verifies) return undefined;
    if ("rival" in (await tracker.enter({ takeOver: this.#guest }))) return undefined;
    // In Pi, a model-written check can first run only inside a tool call.
    if (verifies && !actor.admit && unadmittedChecks(state).length > 0) return this.#once(prompt("session/unadmitted"));
    tracker.beginCall(STOP, true, { only: [] });
    try {
      const back = verifies ? await verifyOnStop(state, actor, claim, (after) => this.report(after)) : undefined;
      return back ?? (inRun ? this.#once(reminderToFinish(this.report(await tracker.refresh()))) : undefined);
    } finally {
      tracker.endCall(STOP);
    }
  }

  #once(reminder: string | undefined): string | undefined {
    const first = !this.#reminded;
    this.#reminded = true;
    return first ? reminder : undefined;
  }
}
