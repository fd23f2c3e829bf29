/** Translates Pi's events into the workflow's use cases. */

import type {
  AgentBeforeSettleEvent,
  BeforeAgentStartEventResult,
  BoundaryResult,
  ExtensionAPI,
  ExtensionContext,
  ToolCallEvent,
  ToolCallEventResult,
  ToolExecutionEndEvent,
  ToolResultEvent,
  ToolResultEventResult,
} from "@earendil-works/pi-coding-agent";
import { nothingHeard } from "../../../session/briefing/news.ts";
import { admitCall, refuseRead } from "../../../session/guards/admit-call.ts";
import { isSourcePath } from "../../../session/guards/source-reads.ts";
import { errorText } from "../../../system/fault.ts";
import { lazily } from "../../../system/lazily.ts";
import type { Project } from "../../../system/project.ts";
import { prompt } from "../../../system/prompts.ts";
import { listOf } from "../../../system/text/wording.ts";
import { mayHaveWork } from "../../../work/journal/places.ts";
import type { Request } from "../../../work/restore/track.ts";
import { footer } from "../../../work/status/describe.ts";
import { MESSAGE_TYPE } from "../ui/display.ts";
import { callOf, pathRead } from "./calls.ts";
import { conclude, remark } from "./last-word.ts";
import { textOf } from "./messages.ts";
import { PiPairing } from "./pairing.ts";
import { PiSession } from "./pi-session.ts";
import { ToolRuns } from "./tool-runs.ts";

const POLL_MS = 3_000;

export class Runtime {
  readonly tools: ToolRuns;
  readonly session: PiSession;
  readonly pairing: PiPairing;
  readonly #verifyKey: string;
  #heard = nothingHeard();
  #poll: NodeJS.Timeout | undefined;
  #run = newRun();
  /** The tools that were to change files in this message of the model's, and failed. It has not seen that yet. */
  readonly #failed = new Set<string>();
  readonly #refused = new Set<string>();

  constructor(pi: ExtensionAPI, project: Project, options: { auto: boolean; verifyKey: string }) {
    this.session = new PiSession(pi, project, options.auto);
    this.#verifyKey = options.verifyKey;
    this.pairing = new PiPairing(this.session);
    this.tools = new ToolRuns(this.session, this.pairing);
    pi.on("turn_start", () => this.#failed.clear());
  }

  /** Keeps the status line true while the user edits or commits between requests. */
  async start(ctx: ExtensionContext): Promise<void> {
    const session = this.session;
    clearTimeout(this.#poll);
    if (session.closed) return;
    const began = Date.now();
    if (ctx.isIdle() && !session.job) await session.refresh(ctx);
    if (session.closed || ctx.mode !== "tui" || session.state === "idle") return;
    clearTimeout(this.#poll);
    // In a huge repository, look seldom enough to stay under a twentieth of a core.
    this.#poll = setTimeout(() => this.start(ctx), Math.max(POLL_MS, 20 * (Date.now() - began))).unref();
  }

  /** `said` is the user's message, when that is what starts the request. */
  async beginRequest(
    ctx: ExtensionContext,
    said: string | undefined,
  ): Promise<BeforeAgentStartEventResult | undefined> {
    const session = this.session;
    this.#run = newRun();
    if (session.tracker.rival()) return undefined;
    const notes = await session.beginRequest(session.actor("model", ctx), said).catch(() => []);
    if (said !== undefined && session.startedBy === "user") await session.scoping.begin();
    const content = [...notes, await this.#newBriefing(ctx, said)].filter(Boolean).join("\n\n");
    return content
      ? { message: { customType: MESSAGE_TYPE, content: `Belay:\n${content}`, display: false } }
      : undefined;
  }

  /** The standing briefing, if it differs from the last one that the model saw. */
  async #newBriefing(ctx: ExtensionContext, said?: string): Promise<string> {
    const session = this.session;
    const state = await session.tracker.refresh().catch((fault: unknown) => ({ fault }));
    const report = session.show(ctx, state);
    if ("fault" in state) {
      const before = this.#heard.state;
      this.#heard.state = footer(report);
      return this.#heard.state === before ? "" : this.#heard.state;
    }
    this.pairing.begin(ctx, state.on && state.settings.style === "pair", said);
    const occasion = { present: ctx.hasUI, pairing: this.pairing.guidance(ctx) };
    return (await session.brief(state, session.actor("model", ctx), this.#heard, occasion))
      .filter(Boolean)
      .join("\n\n");
  }

  /** Takes up what the conversation's branch holds. */
  restore(ctx: ExtensionContext): void {
    this.#forgetBriefing();
    this.session.sessionScope.restore(ctx);
  }

  #forgetBriefing(): void {
    this.#heard = nothingHeard();
    this.pairing.forget();
  }

  /** Compaction drops injected messages. Between runs, the next request brings the briefing back. */
  async afterCompaction(willRetry: boolean, ctx: ExtensionContext): Promise<void> {
    this.#forgetBriefing();
    if (!willRetry && !ctx.signal) return;
    const content = await this.#newBriefing(ctx);
    if (content)
      this.session.pi.sendMessage({ customType: MESSAGE_TYPE, content: `Belay:\n${content}`, display: false });
  }

  async guard(event: ToolCallEvent, ctx: ExtensionContext): Promise<ToolCallEventResult | undefined> {
    const session = this.session;
    try {
      const call = callOf(session.pi, event, ctx.cwd);
      const { commandRun } = this.tools;
      if (commandRun && !commandRun.interrupted && call?.kind === "write")
        return { block: true, reason: prompt("hosts/pi/commit-no-edits", { command: `/${commandRun.command}` }) };
      // A person who types /commit has asked for the finish, also while pairing or discussing.
      const asked = commandRun?.commit && event.toolName === "belay_finish";
      const held = call && !asked && (await this.pairing.hold(ctx, call));
      if (held) return { block: true, reason: held };
      if (event.toolName === "belay_finish" && this.#failed.size > 0)
        return { block: true, reason: prompt("hosts/pi/finish-after-failure", { failed: listOf([...this.#failed]) }) };
      if (call && !session.tracker.writing)
        Object.assign(session.tracker.request, commandRun ? { said: `/${commandRun.command}` } : lastRequest(ctx));
      if (call) await session.scoping.betweenCalls();
      const reason = call && (await admitCall(session.tracker, session.actor("model", ctx, ctx.signal), call));
      if (reason !== undefined) this.#refused.add(event.toolCallId);
      this.#run.shutOut ||= reason !== undefined && session.tracker.rival() !== undefined;
      if (call && session.tracker.isWatching(call.id))
        await session.scoping.beforeCall(call.id, call.kind === "write" ? call.path : undefined);
      return reason === undefined ? undefined : { block: true, reason };
    } catch (fault) {
      session.scoping.doubt(fault);
      this.#run.fault = errorText(fault);
      session.show(ctx, { fault });
      return undefined;
    }
  }

  /** For Pi's own reading tools, which only `strict` ever holds back. A fault never does. */
  async guardRead(event: ToolCallEvent, ctx: ExtensionContext): Promise<ToolCallEventResult | undefined> {
    const { tracker, project } = this.session;
    const isSource = (): boolean => {
      const path = pathRead(event, ctx.cwd);
      return path !== undefined && isSourcePath(project, path);
    };
    const reason = await refuseRead(tracker, isSource).catch(() => undefined);
    return reason === undefined ? undefined : { block: true, reason };
  }

  async afterTool(event: ToolResultEvent, ctx: ExtensionContext): Promise<ToolResultEventResult | undefined> {
    const session = this.session;
    if (event.parentToolCallId) this.tools.noteNestedResult(event.parentToolCallId);
    if (!session.tracker.isWatching(event.toolCallId) || this.session.handedBack) return undefined;
    await session.scoping.afterCall(event.toolCallId, event.isError);
    // Belay's own tools end with a look at the state, and say what it holds.
    if (event.toolName.startsWith("belay_")) return void session.tracker.markAsTold();
    const note = await session.tracker
      .observe()
      .catch((fault) => `Belay cannot prove anything now: ${errorText(fault)}`);
    session.show(ctx, await session.tracker.current().catch((fault: unknown) => ({ fault })));
    if (!note) return undefined;
    return {
      content: [...event.content, { type: "text", text: `\n\n${note}` }],
      structuredContent: event.structuredContent,
    };
  }

  endTool({ toolCallId: id, toolName, isError, parentToolCallId }: ToolExecutionEndEvent): void {
    // A script or one of Belay's tools has seen the result of a call that it made itself.
    const writes =
      toolName === "write" || toolName === "edit" || this.session.tracker.isWatching(id) || this.#refused.delete(id);
    if (isError && writes && !parentToolCallId && !toolName.startsWith("belay_")) this.#failed.add(toolName);
    this.session.tracker.endCall(id);
    this.session.scoping.endCall(id);
  }

  async beforeSettle(event: AgentBeforeSettleEvent, ctx: ExtensionContext): Promise<BoundaryResult | undefined> {
    const session = this.session;
    if (this.#hasNothingToSettle() || this.tools.commandRun) return undefined;
    // With a person present, a reply that changed nothing is just conversation.
    if (
      event.outcome !== "completed" ||
      event.continue ||
      session.tracker.rival() ||
      (ctx.hasUI && !session.tracker.writing)
    )
      return undefined;
    try {
      await session.scoping.betweenCalls();
      const content = await session.cancellable(ctx, (signal) =>
        session.stop(session.actor("model", ctx, signal), lastWords(event), ctx.hasUI),
      );
      if (!content) return undefined;
      await session.refresh(ctx);
      return {
        entries: [...event.entries, { type: "custom_message", customType: MESSAGE_TYPE, content, display: true }],
        continue: true,
      };
    } catch (cause) {
      session.tell(ctx, `Belay: ${errorText(cause)}`, "warning");
      return undefined;
    }
  }

  async settled(aborted: boolean, ctx: ExtensionContext): Promise<void> {
    const session = this.session;
    const wrote = session.tracker.writing;
    this.pairing.checkpointWanted = false;
    if (!ctx.hasUI && this.pairing.waits && !wrote) {
      session.tell(ctx, `Belay: you are pairing, so ${this.pairing.waits}`);
      process.exitCode = 3;
      return;
    }
    if (this.#hasNothingToSettle()) return;
    const report = await session.refresh(ctx);
    await session.tracker.rest().catch((fault: unknown) => session.show(ctx, { fault }));
    session.scoping.rest();
    if (!ctx.hasUI) conclude(session, ctx, report, { ...this.#run, wrote });
    else if (wrote && !aborted && !this.tools.commandRun) remark(session, ctx, report, this.#verifyKey);
    if (ctx.mode === "tui" && session.state !== "idle") void this.start(ctx);
  }

  #hasNothingToSettle(): boolean {
    const { tracker, state, project } = this.session;
    if (this.session.handedBack) return true;
    return !tracker.writing && !this.#run.fault && !this.#run.shutOut && state === "idle" && !mayHaveWork(project);
  }

  async command(args: string, ctx: ExtensionContext): Promise<void> {
    await (await lazily(() => import("../commands/slash.ts"))).runSlash(this.session, args, ctx);
    if (ctx.hasUI) await this.start(ctx);
  }

  async shutdown(): Promise<void> {
    clearTimeout(this.#poll);
    await this.session.close();
    // If this fails, the lock is recovered once this process is gone.
    if (!this.session.handedBack) await this.session.tracker.rest({ leaving: true }).catch(() => {});
  }
}

function newRun(): { fault?: string; shutOut: boolean } {
  return { shutOut: false };
}

function lastRequest({ sessionManager }: ExtensionContext): Request {
  const entry = sessionManager.getBranch().findLast((one) => one.type === "message" && one.message.role === "user");
  const said = entry?.type === "message" && entry.message.role === "user" ? textOf(entry.message.content) : "";
  return { said, entry: entry?.id };
}

function lastWords({ context }: AgentBeforeSettleEvent): string {
  const last = context.contextMessages.findLast((message) => message.role === "assistant");
  return textOf(last?.content ?? "");
}
