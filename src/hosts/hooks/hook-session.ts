/** Translates one agent's hook events into the workflow's use cases. */

import { isOn } from "../../proof/trust.ts";
import { locate } from "../../scope/locate.ts";
import { type Arrival, arrivalAt } from "../../session/arrival.ts";
import { brief, notesFor, nothingHeard } from "../../session/briefing/news.ts";
import { resumeWork } from "../../session/briefing/state.ts";
import { ChangeTracker } from "../../session/change-tracker.ts";
import { judgeCommand } from "../../session/guards/admit-call.ts";
import { isAccount, isAffirmation } from "../../session/guards/pairing.ts";
import { shellRefusal } from "../../session/guards/rules.ts";
import { type Guest, isOtherHalf, writerName } from "../../session/guests.ts";
import { shouldVerifyOnStop, verifyOnStop } from "../../session/stop.ts";
import { TOOLS } from "../../session/tools/specs.ts";
import { errorText } from "../../system/fault.ts";
import { holdsHome, type Project } from "../../system/project.ts";
import { prompt } from "../../system/prompts.ts";
import type { Actor } from "../../work/actor.ts";
import { admitByApproval } from "../../work/finish/open-slice.ts";
import { mayHaveWork } from "../../work/journal/places.ts";
import { describeStatus } from "../../work/status/describe.ts";
import { assess } from "../../work/status/status.ts";
import { isMarkedTrivial } from "../../work/status/strict.ts";
import { type ToolUse, toolUseOf } from "./calls.ts";
import { type Conversation, withConversation } from "./conversation.ts";
import { type HookEvent, type HookHost, isAttended } from "./events.ts";
import { Judge, PAIRING_AGENT } from "./judge.ts";
import type { Reply } from "./reply.ts";

const STOP = "stop";
const MODEL: Actor = { kind: "model", guest: true };

export class HookSession {
  readonly project: Project;
  readonly #host: HookHost;
  readonly #self: Guest;
  readonly #tracker: ChangeTracker;
  readonly #attended: boolean | undefined;
  readonly #judge: Judge;
  /** The conversations that are writing. One OpenCode runs several at once. */
  readonly #running = new Set<string>();
  /** The content at the request, where no person is known to edit beside the agent. */
  #arrival: Arrival | undefined;

  constructor(project: Project, host: HookHost, self: Guest, id: string) {
    this.project = project;
    this.#host = host;
    this.#self = self;
    this.#tracker = new ChangeTracker(project, writerName(self, id), { byCall: true });
    this.#judge = new Judge(this.#tracker, host, self);
    this.#attended = isAttended(host, process.env);
  }

  /** A fault is thrown. bin/hook.js then shows it, and lets all but a commit go on. */
  async hear(event: HookEvent, signal: AbortSignal): Promise<Reply> {
    const { project } = this;
    if (!project.hasGit && holdsHome(project)) return {};
    switch (event.hook_event_name) {
      case "SessionStart":
        return withConversation(project, event, (conversation) => this.#start(event, conversation));
      case "UserPromptSubmit":
        return withConversation(project, event, (conversation) => this.#request(event, conversation));
      case "PreToolUse":
        return this.#before(event, toolUseOf(event));
      case "PostToolUse":
      case "PostToolUseFailure":
        return this.#after(toolUseOf(event));
      case "Stop":
        return withConversation(project, event, (conversation) => this.#stop(event, conversation, signal));
      case "StopFailure":
        if (this.#isLastToEnd(event)) await this.leave();
        return {};
      case "SessionEnd":
        await this.leave();
        return {};
      default:
        return {};
    }
  }

  /** These agents have no way to take over, so the worktree is held only while one runs. */
  leave(): Promise<void> {
    this.#running.clear();
    return this.#tracker.rest({ leaving: true });
  }

  #isLastToEnd({ session_id }: HookEvent): boolean {
    this.#running.delete(session_id);
    return this.#running.size === 0;
  }

  #start(event: HookEvent, conversation: Conversation): Promise<Reply> {
    if (event.source !== "resume") Object.assign(conversation, { heard: nothingHeard(), greeted: false });
    return this.#brief(event, conversation, []);
  }

  async #request(event: HookEvent, conversation: Conversation): Promise<Reply> {
    const tracker = this.#tracker;
    const said = event.prompt ?? "";
    // No hook says that the user interrupted the last run.
    const alone = this.#isLastToEnd(event);
    if (alone) await this.leave();
    this.#judge.newRequest();
    const trivial = isMarkedTrivial(said);
    tracker.request = { strict: false, trivial, explored: false, said };
    conversation.confirmed ||= conversation.echo !== "" && isAffirmation(said);
    const resumes = alone && mayHaveWork(this.project) && !this.#hasRival();
    return this.#brief(event, conversation, resumes ? await resumeWork(this.project, MODEL, trivial, { said }) : []);
  }

  async #brief(event: HookEvent, conversation: Conversation, notes: readonly string[]): Promise<Reply> {
    const state = await this.#tracker.refresh();
    if (!this.#attended) this.#arrival = arrivalAt(this.project, state.content);
    const { request } = this.#tracker;
    request.strict = state.on && state.settings.strict;
    conversation.pairing = state.on && (state.settings.style === "pair" || event.agent_type === PAIRING_AGENT);
    if (!conversation.pairing) Object.assign(conversation, { echo: "", confirmed: false });
    const { pairing, confirmed } = conversation;
    const [task, resumed, present] = [event.prompt ?? "", event.source === "resume", !!this.#attended];
    const news = await brief(state, conversation.heard, { task, resumed, present, pairing, confirmed, ...request });
    const greeting = state.on && !conversation.greeted ? prompt("hosts/guests/hooked") : "";
    conversation.greeted ||= state.on;
    const text = [greeting, ...notes, ...news].filter(Boolean).join("\n\n");
    return { context: text && `Belay:\n${text}` };
  }

  #hasRival(): boolean {
    const rival = this.#tracker.rival();
    return rival !== undefined && !isOtherHalf(this.#self, rival);
  }

  async #before(event: HookEvent, use: ToolUse): Promise<Reply> {
    const { project } = this;
    const verdict = await this.#judge.judge(event, use).catch(
      (fault): Reply => ({
        notice: `Belay cannot prove anything here: ${errorText(fault)}`,
        deny: this.#refusal(use),
      }),
    );
    if (verdict.deny) {
      this.#tracker.endCall(use.id);
      return verdict;
    }
    if (this.#tracker.isWatching(use.id)) this.#running.add(event.session_id);
    const touched = use.paths.map((path) => locate(project, path)).flatMap((at) => ("path" in at ? at.path : []));
    if (touched.length === 0 || !isOn(project)) return verdict;
    return {
      ...verdict,
      context: await withConversation(project, event, ({ heard }) => notesFor(project, heard, touched)),
    };
  }

  /** What is refused whatever else is wrong. */
  #refusal({ calls: [call] }: ToolUse): string | undefined {
    if (call?.kind !== "shell" || !isOn(this.project)) return undefined;
    return shellRefusal(judgeCommand(this.project, call.command, call.cwd));
  }

  async #after({ id, calls: [call] }: ToolUse): Promise<Reply> {
    const tracker = this.#tracker;
    if (!tracker.isWatching(id)) return {};
    try {
      const note = await tracker.observe({ finishing: call?.kind === "workflow" && call.tool === TOOLS.finish.name });
      // Belay's own results end with the state.
      return call?.kind === "workflow" ? {} : { context: note };
    } finally {
      tracker.endCall(id);
    }
  }

  async #stop(event: HookEvent, conversation: Conversation, signal: AbortSignal): Promise<Reply> {
    const { project } = this;
    const tracker = this.#tracker;
    const claim = event.last_assistant_message ?? "";
    if (conversation.pairing && !conversation.confirmed && isAccount(claim)) conversation.echo = claim;
    // Its subagents are still editing, and it will be woken when they end.
    if (event.background_tasks?.some(({ type }) => type === "subagent" || type === "workflow")) return {};
    if (!this.#isLastToEnd(event) || this.#hasRival()) return {};
    if (!tracker.writing) await this.#takeInUnseenEdits();
    // With a person present, a reply that changed nothing is just conversation.
    if (!tracker.writing && (this.#attended || !mayHaveWork(project))) return {};

    let back: string | undefined;
    try {
      const state = await tracker.refresh();
      if (shouldVerifyOnStop(state, !!this.#attended)) {
        await tracker.enter({ takeOver: true });
        tracker.beginCall(STOP, true, { only: [] });
        back = await verifyOnStop(state, { ...MODEL, signal, admit: admitByApproval(project, { signal }) }, claim);
        // `claude -p` prints the model's last words and no notice, so those words must not be the false claim.
        const mute = this.#host === "claude" && this.#attended === false;
        if (!back && mute && (await tracker.refresh()).work?.step.parked) back = prompt("hosts/guests/parked");
      }
      if (back) return { back };
      const { status } = assess(await tracker.refresh(), { guest: true });
      const quiet = !status.on || status.state === "idle" || (status.state === "working" && !status.proof);
      return quiet || status.obstacles[0]?.code === "paused" ? {} : { notice: describeStatus(status) };
    } finally {
      tracker.endCall(STOP);
      if (!back) await this.leave();
    }
  }

  /** For a tool that no hook announced. */
  async #takeInUnseenEdits(): Promise<void> {
    const tracker = this.#tracker;
    const state = this.#arrival && (await tracker.refresh());
    if (!state?.on || state.content.tree === this.#arrival?.tree) return;
    tracker.arrival = this.#arrival;
    await tracker.enter({ takeOver: true }).finally(() => {
      tracker.arrival = undefined;
    });
    await tracker.observe();
  }
}
