/** Translates one agent's hook events into the workflow's use cases. */

import { isOn } from "../../proof/trust.ts";
import { locate } from "../../scope/locate.ts";
import { type Arrival, arrivalAt } from "../../session/arrival.ts";
import { brief, notesFor, nothingHeard } from "../../session/briefing/news.ts";
import { resumeWork } from "../../session/briefing/state.ts";
import { Watch } from "../../session/change-tracker.ts";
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
import { reportOf } from "../../work/status/status.ts";
import { isMarkedTrivial } from "../../work/status/strict.ts";
import { type ToolUse, toolUseOf } from "./calls.ts";
import { type Talk, withTalk } from "./conversation.ts";
import { type HookEvent, type HookHost, isAttended } from "./events.ts";
import { Judge, PAIRING_AGENT } from "./judge.ts";
import type { Reply } from "./reply.ts";

const STOP = "stop";
const MODEL: Actor = { kind: "model", guest: true };

export class Visit {
  readonly project: Project;
  readonly #host: HookHost;
  readonly #self: Guest;
  readonly #watch: Watch;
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
    this.#watch = new Watch(project, writerName(self, id), { byCall: true });
    this.#judge = new Judge(this.#watch, host, self);
    this.#attended = isAttended(host, process.env);
  }

  /** A fault is thrown. bin/hook.js then shows it, and lets all but a commit go on. */
  async hear(event: HookEvent, signal: AbortSignal): Promise<Reply> {
    const { project } = this;
    if (!project.hasGit && holdsHome(project)) return {};
    switch (event.hook_event_name) {
      case "SessionStart":
        return withTalk(project, event, (talk) => this.#start(event, talk));
      case "UserPromptSubmit":
        return withTalk(project, event, (talk) => this.#request(event, talk));
      case "PreToolUse":
        return this.#before(event, toolUseOf(event));
      case "PostToolUse":
      case "PostToolUseFailure":
        return this.#after(toolUseOf(event));
      case "Stop":
        return withTalk(project, event, (talk) => this.#stop(event, talk, signal));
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
    return this.#watch.rest({ leaving: true });
  }

  #isLastToEnd({ session_id }: HookEvent): boolean {
    this.#running.delete(session_id);
    return this.#running.size === 0;
  }

  #start(event: HookEvent, talk: Talk): Promise<Reply> {
    if (event.source !== "resume") Object.assign(talk, { heard: nothingHeard(), greeted: false });
    return this.#brief(event, talk, []);
  }

  async #request(event: HookEvent, talk: Talk): Promise<Reply> {
    const watch = this.#watch;
    const said = event.prompt ?? "";
    // No hook says that the user interrupted the last run.
    const alone = this.#isLastToEnd(event);
    if (alone) await this.leave();
    this.#judge.newRequest();
    const trivial = isMarkedTrivial(said);
    watch.request = { strict: false, trivial, explored: false, said };
    talk.confirmed ||= talk.echo !== "" && isAffirmation(said);
    const resumes = alone && mayHaveWork(this.project) && !this.#hasRival();
    return this.#brief(event, talk, resumes ? await resumeWork(this.project, MODEL, trivial, { said }) : []);
  }

  async #brief(event: HookEvent, talk: Talk, notes: readonly string[]): Promise<Reply> {
    const view = await this.#watch.look();
    if (!this.#attended) this.#arrival = arrivalAt(this.project, view.content);
    const { request } = this.#watch;
    request.strict = view.on && view.settings.strict;
    talk.pairing = view.on && (view.settings.style === "pair" || event.agent_type === PAIRING_AGENT);
    if (!talk.pairing) Object.assign(talk, { echo: "", confirmed: false });
    const { pairing, confirmed } = talk;
    const [task, resumed, present] = [event.prompt ?? "", event.source === "resume", !!this.#attended];
    const news = await brief(view, talk.heard, { task, resumed, present, pairing, confirmed, ...request });
    const greeting = view.on && !talk.greeted ? prompt("hosts/guests/hooked") : "";
    talk.greeted ||= view.on;
    const text = [greeting, ...notes, ...news].filter(Boolean).join("\n\n");
    return { context: text && `Belay:\n${text}` };
  }

  #hasRival(): boolean {
    const rival = this.#watch.rival();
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
      this.#watch.endCall(use.id);
      return verdict;
    }
    if (this.#watch.isWatching(use.id)) this.#running.add(event.session_id);
    const touched = use.paths.map((path) => locate(project, path)).flatMap((at) => ("path" in at ? at.path : []));
    if (touched.length === 0 || !isOn(project)) return verdict;
    return { ...verdict, context: await withTalk(project, event, ({ heard }) => notesFor(project, heard, touched)) };
  }

  /** What is refused whatever else is wrong. */
  #refusal({ calls: [call] }: ToolUse): string | undefined {
    if (call?.kind !== "shell" || !isOn(this.project)) return undefined;
    return shellRefusal(judgeCommand(this.project, call.command, call.cwd));
  }

  async #after({ id, calls: [call] }: ToolUse): Promise<Reply> {
    const watch = this.#watch;
    if (!watch.isWatching(id)) return {};
    try {
      const note = await watch.observe({ finishing: call?.kind === "workflow" && call.tool === TOOLS.finish.name });
      // Belay's own results end with the state.
      return call?.kind === "workflow" ? {} : { context: note };
    } finally {
      watch.endCall(id);
    }
  }

  async #stop(event: HookEvent, talk: Talk, signal: AbortSignal): Promise<Reply> {
    const { project } = this;
    const watch = this.#watch;
    const claim = event.last_assistant_message ?? "";
    if (talk.pairing && !talk.confirmed && isAccount(claim)) talk.echo = claim;
    // Its subagents are still editing, and it will be woken when they end.
    if (event.background_tasks?.some(({ type }) => type === "subagent" || type === "workflow")) return {};
    if (!this.#isLastToEnd(event) || this.#hasRival()) return {};
    if (!watch.writing) await this.#takeInUnseenEdits();
    // With a person present, a reply that changed nothing is just conversation.
    if (!watch.writing && (this.#attended || !mayHaveWork(project))) return {};

    let back: string | undefined;
    try {
      const view = await watch.look();
      if (shouldVerifyOnStop(view, !!this.#attended)) {
        await watch.enter({ takeOver: true });
        watch.beginCall(STOP, true, { only: [] });
        back = await verifyOnStop(view, { ...MODEL, signal, admit: admitByApproval(project, { signal }) }, claim);
        // `claude -p` prints the model's last words and no notice, so those words must not be the false claim.
        const mute = this.#host === "claude" && this.#attended === false;
        if (!back && mute && (await watch.look()).work?.step.parked) back = prompt("hosts/guests/parked");
      }
      if (back) return { back };
      const { status } = reportOf(await watch.look(), { guest: true });
      const quiet = !status.on || status.state === "idle" || (status.state === "working" && !status.proof);
      return quiet || status.obstacles[0]?.code === "paused" ? {} : { notice: describeStatus(status) };
    } finally {
      watch.endCall(STOP);
      if (!back) await this.leave();
    }
  }

  /** For a tool that no hook announced. */
  async #takeInUnseenEdits(): Promise<void> {
    const watch = this.#watch;
    const view = this.#arrival && (await watch.look());
    if (!view?.on || view.content.tree === this.#arrival?.tree) return;
    watch.arrival = this.#arrival;
    await watch.enter({ takeOver: true }).finally(() => {
      watch.arrival = undefined;
    });
    await watch.observe();
  }
}
