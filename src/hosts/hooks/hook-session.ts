/** Translates one agent's hook events into the workflow's use cases. */

import { isOn } from "../../proof/trust.ts";
import { locate } from "../../scope/locate.ts";
import { AgentSession } from "../../session/agent-session.ts";
import { type Arrival, arrivalAt } from "../../session/arrival.ts";
import { notesFor, nothingHeard, withMemoryAndNotes } from "../../session/briefing/news.ts";
import { judgeCommand } from "../../session/guards/judge-command.ts";
import { guidanceFor, isAccount, isAffirmation } from "../../session/guards/pairing.ts";
import { shellRefusal } from "../../session/guards/rules.ts";
import { type Guest, isOtherHalf, writerName } from "../../session/guests.ts";
import { TOOLS } from "../../session/tools/specs.ts";
import { errorText } from "../../system/fault.ts";
import { holdsHome, type Project } from "../../system/project.ts";
import { prompt } from "../../system/prompts.ts";
import type { Actor } from "../../work/actor.ts";
import { admitByApproval } from "../../work/finish/open-slice.ts";
import { mayHaveWork } from "../../work/journal/places.ts";
import { describeStatus, isUneventful } from "../../work/status/describe.ts";
import { type ToolUse, toolUseOf } from "./calls.ts";
import { type Conversation, withConversation } from "./conversation.ts";
import { type HookEvent, type HookHost, isAttended } from "./events.ts";
import { Judge, PAIRING_AGENT } from "./judge.ts";
import type { Reply } from "./reply.ts";

const MODEL: Actor = { kind: "model", guest: true };

export class HookSession extends AgentSession {
  readonly #host: HookHost;
  readonly #self: Guest;
  readonly #attended: boolean | undefined;
  readonly #judge: Judge;
  /** The conversations that are writing. One OpenCode runs several at once. */
  readonly #running = new Set<string>();
  /** The content at the request, where no person is known to edit beside the agent. */
  #arrival: Arrival | undefined;

  constructor(project: Project, host: HookHost, self: Guest, id: string) {
    super(project, { agent: writerName(self, id), byCall: true });
    this.#host = host;
    this.#self = self;
    this.#judge = new Judge(this.tracker, host, self);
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
    return this.tracker.rest({ leaving: true });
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
    const said = event.prompt ?? "";
    // No hook says that the user interrupted the last run.
    const alone = this.#isLastToEnd(event);
    if (alone) await this.leave();
    this.#judge.newRequest();
    conversation.confirmed ||= conversation.echo !== "" && isAffirmation(said);
    const resumes = alone && mayHaveWork(this.project) && !this.#hasRival();
    return this.#brief(event, conversation, await this.beginRequest(MODEL, said, { resumes }));
  }

  async #brief(event: HookEvent, conversation: Conversation, notes: readonly string[]): Promise<Reply> {
    const state = await this.tracker.refresh();
    if (!this.#attended) this.#arrival = arrivalAt(this.project, state.content);
    conversation.pairing = state.on && (state.settings.style === "pair" || event.agent_type === PAIRING_AGENT);
    if (!conversation.pairing) Object.assign(conversation, { echo: "", confirmed: false });
    const { heard } = conversation;
    const occasion = { present: !!this.#attended, pairing: guidanceFor({ ...conversation, discussing: false }) };
    const request = { task: event.prompt ?? "", resumed: event.source === "resume" };
    const news = await withMemoryAndNotes(state, heard, request, await this.brief(state, MODEL, heard, occasion));
    const greeting = state.on && !conversation.greeted ? prompt("hosts/guests/hooked") : "";
    conversation.greeted ||= state.on;
    const text = [greeting, ...notes, ...news].filter(Boolean).join("\n\n");
    return { context: text && `Belay:\n${text}` };
  }

  #hasRival(): boolean {
    const rival = this.tracker.rival();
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
      this.tracker.endCall(use.id);
      return verdict;
    }
    if (this.tracker.isWatching(use.id)) this.#running.add(event.session_id);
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
    const tracker = this.tracker;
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
    const tracker = this.tracker;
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
      const wasParked = (await tracker.current()).work?.step.parked;
      back = await this.stop(
        { ...MODEL, signal, admit: admitByApproval(project, { signal }) },
        claim,
        !!this.#attended,
      );
      if (back) return { back };
      const state = await tracker.refresh();
      // `claude -p` prints the model's last words and no notice, so those words must not be the false claim.
      if (this.#host === "claude" && this.#attended === false && !wasParked && state.work?.step.parked) {
        back = prompt("hosts/guests/parked");
        return { back };
      }
      const { status, blockers } = this.report(state);
      return isUneventful(status) || blockers[0]?.code === "paused" ? {} : { notice: describeStatus(status) };
    } finally {
      if (!back) await this.leave();
    }
  }

  /** For a tool that no hook announced. */
  async #takeInUnseenEdits(): Promise<void> {
    const tracker = this.tracker;
    const state = this.#arrival && (await tracker.refresh());
    if (!state?.on || state.content.tree === this.#arrival?.tree) return;
    tracker.arrival = this.#arrival;
    await tracker.enter({ takeOver: true }).finally(() => {
      tracker.arrival = undefined;
    });
    await tracker.observe();
  }
}
