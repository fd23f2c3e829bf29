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
import { briefingOf, resumeWork, rulesOf } from "../../../session/briefing/state.ts";
import { admitCall, refuseRead } from "../../../session/guards/admit-call.ts";
import { isSourcePath } from "../../../session/guards/source-reads.ts";
import { reminderToFinish, shouldVerifyOnStop, verifyOnStop } from "../../../session/stop.ts";
import { errorText } from "../../../system/fault.ts";
import { lazily } from "../../../system/lazily.ts";
import { isUnattended, workerSlice } from "../../../system/package.ts";
import type { Project } from "../../../system/project.ts";
import { prompt } from "../../../system/prompts.ts";
import { listOf } from "../../../system/text/wording.ts";
import { mayHaveWork } from "../../../work/journal/places.ts";
import type { Request } from "../../../work/restore/track.ts";
import { footer } from "../../../work/status/describe.ts";
import { unadmittedChecks } from "../../../work/status/owed.ts";
import { isMarkedTrivial } from "../../../work/status/strict.ts";
import { MESSAGE_TYPE } from "../ui/display.ts";
import { callOf, pathRead } from "./calls.ts";
import { conclude, remark } from "./last-word.ts";
import { textOf } from "./messages.ts";
import { MannerKeeper } from "./pairing.ts";
import { Desk } from "./pi-session.ts";
import { ToolRuns } from "./tool-runs.ts";

const POLL_MS = 3_000;

export class Runtime {
  readonly tools: ToolRuns;
  readonly desk: Desk;
  readonly manner: MannerKeeper;
  readonly #verifyKey: string;
  #briefing = "";
  #rules = "";
  #poll: NodeJS.Timeout | undefined;
  #run = newRun();
  /** The tools that were to change files in this message of the model's, and failed. It has not seen that yet. */
  readonly #failed = new Set<string>();
  readonly #refused = new Set<string>();

  constructor(pi: ExtensionAPI, project: Project, options: { auto: boolean; verifyKey: string }) {
    this.desk = new Desk(pi, project, options.auto);
    this.#verifyKey = options.verifyKey;
    this.manner = new MannerKeeper(this.desk);
    this.tools = new ToolRuns(this.desk, this.manner);
    pi.on("turn_start", () => this.#failed.clear());
  }

  /** Keeps the status line true while the user edits or commits between requests. */
  async start(ctx: ExtensionContext): Promise<void> {
    const desk = this.desk;
    clearTimeout(this.#poll);
    if (desk.closed) return;
    const began = Date.now();
    if (ctx.isIdle() && !desk.job) await desk.refresh(ctx);
    if (desk.closed || ctx.mode !== "tui" || desk.state === "idle") return;
    clearTimeout(this.#poll);
    // In a huge repository, look seldom enough to stay under a twentieth of a core.
    this.#poll = setTimeout(() => this.start(ctx), Math.max(POLL_MS, 20 * (Date.now() - began))).unref();
  }

  /** `said` is the user's message, when that is what starts the request. */
  async beginRequest(
    ctx: ExtensionContext,
    said: string | undefined,
  ): Promise<BeforeAgentStartEventResult | undefined> {
    const desk = this.desk;
    this.#run = newRun();
    if (desk.watch.rival()) return undefined;
    // The task of a worker or of `belay run` is no message of the user's, and resumes nothing.
    const byUser = said !== undefined && !workerSlice() && !isUnattended(desk.project);
    const trivial = byUser && isMarkedTrivial(said);
    if (byUser) {
      desk.watch.request = { strict: false, trivial, explored: false };
      this.tools.forgetQuestions();
    }
    const notes = byUser
      ? await resumeWork(desk.project, desk.actor("model", ctx), trivial, { said }).catch(() => [])
      : [];
    if (byUser) await desk.scoping.begin();
    const content = [...notes, await this.#newBriefing(ctx, said)].filter(Boolean).join("\n\n");
    return content
      ? { message: { customType: MESSAGE_TYPE, content: `Belay:\n${content}`, display: false } }
      : undefined;
  }

  /** The standing briefing, if it differs from the last one that the model saw. */
  async #newBriefing(ctx: ExtensionContext, said?: string): Promise<string> {
    const desk = this.desk;
    const view = await desk.watch.look().catch((fault: unknown) => ({ fault }));
    const report = desk.show(ctx, view);
    const before = this.#briefing;
    this.#briefing = "fault" in view ? footer(report) : briefingOf(view, ctx.hasUI);
    if (!("fault" in view)) {
      this.manner.begin(ctx, view.on && view.settings.style === "pair", said);
      desk.watch.request.strict = view.settings.strict;
    }
    const told = this.#rules;
    this.#rules =
      "fault" in view || workerSlice() || isUnattended(desk.project)
        ? told
        : rulesOf(view, desk.scoping.scope, desk.watch.request.trivial);
    const rules = this.#rules === told ? "" : this.#rules || prompt("session/briefing/unbound");
    const state = this.#briefing === before ? "" : this.#briefing || prompt("session/briefing/on");
    const opens = state && !("fault" in view) && view.on && view.slice;
    const advice =
      opens &&
      (await (
        await lazily(() => import("../../../work/records/plan-hints.ts"))
      ).adviceForSlice(view, desk.actor("model", ctx)));
    return [rules, advice, state, this.manner.news(ctx)].filter(Boolean).join("\n\n");
  }

  /** Takes up what the conversation's branch holds. */
  restore(ctx: ExtensionContext): void {
    this.#forgetBriefing();
    this.desk.sessionScope.restore(ctx);
  }

  #forgetBriefing(): void {
    this.#briefing = this.#rules = "";
    this.manner.forget();
  }

  /** Compaction drops injected messages. Between runs, the next request brings the briefing back. */
  async afterCompaction(willRetry: boolean, ctx: ExtensionContext): Promise<void> {
    this.#forgetBriefing();
    if (!willRetry && !ctx.signal) return;
    const content = await this.#newBriefing(ctx);
    if (content) this.desk.pi.sendMessage({ customType: MESSAGE_TYPE, content: `Belay:\n${content}`, display: false });
  }

  async guard(event: ToolCallEvent, ctx: ExtensionContext): Promise<ToolCallEventResult | undefined> {
    const desk = this.desk;
    try {
      const call = callOf(desk.pi, event, ctx.cwd);
      const { errand } = this.tools;
      if (errand && !errand.interrupted && call?.kind === "write")
        return { block: true, reason: prompt("hosts/pi/commit-no-edits", { command: `/${errand.command}` }) };
      // A person who types /commit has asked for the finish, also while pairing or discussing.
      const asked = errand?.commit && event.toolName === "belay_finish";
      const held = call && !asked && (await this.manner.hold(ctx, call));
      if (held) return { block: true, reason: held };
      if (event.toolName === "belay_finish" && this.#failed.size > 0)
        return { block: true, reason: prompt("hosts/pi/finish-after-failure", { failed: listOf([...this.#failed]) }) };
      if (call && !desk.watch.writing)
        Object.assign(desk.watch.request, errand ? { said: `/${errand.command}` } : lastRequest(ctx));
      if (call) await desk.scoping.betweenCalls();
      const reason = call && (await admitCall(desk.watch, desk.actor("model", ctx, ctx.signal), call));
      if (reason !== undefined) this.#refused.add(event.toolCallId);
      this.#run.shutOut ||= reason !== undefined && desk.watch.rival() !== undefined;
      if (call && desk.watch.isWatching(call.id))
        await desk.scoping.beforeCall(call.id, call.kind === "write" ? call.path : undefined);
      return reason === undefined ? undefined : { block: true, reason };
    } catch (fault) {
      desk.scoping.doubt(fault);
      this.#run.fault = errorText(fault);
      desk.show(ctx, { fault });
      return undefined;
    }
  }

  /** For Pi's own reading tools, which only `strict` ever holds back. A fault never does. */
  async guardRead(event: ToolCallEvent, ctx: ExtensionContext): Promise<ToolCallEventResult | undefined> {
    const { watch, project } = this.desk;
    const isSource = (): boolean => {
      const path = pathRead(event, ctx.cwd);
      return path !== undefined && isSourcePath(project, path);
    };
    const reason = await refuseRead(watch, isSource).catch(() => undefined);
    return reason === undefined ? undefined : { block: true, reason };
  }

  async afterTool(event: ToolResultEvent, ctx: ExtensionContext): Promise<ToolResultEventResult | undefined> {
    const desk = this.desk;
    if (event.parentToolCallId) this.tools.noteNestedResult(event.parentToolCallId);
    if (!desk.watch.isWatching(event.toolCallId) || this.tools.handedBack) return undefined;
    await desk.scoping.afterCall(event.toolCallId, event.isError);
    // Belay's own tools end with a look at the state, and say what it holds.
    if (event.toolName.startsWith("belay_")) return void desk.watch.markAsTold();
    const note = await desk.watch.observe().catch((fault) => `Belay cannot prove anything now: ${errorText(fault)}`);
    desk.show(ctx, await desk.watch.current().catch((fault: unknown) => ({ fault })));
    if (!note) return undefined;
    return {
      content: [...event.content, { type: "text", text: `\n\n${note}` }],
      structuredContent: event.structuredContent,
    };
  }

  endTool({ toolCallId: id, toolName, isError, parentToolCallId }: ToolExecutionEndEvent): void {
    // A script or one of Belay's tools has seen the result of a call that it made itself.
    const writes =
      toolName === "write" || toolName === "edit" || this.desk.watch.isWatching(id) || this.#refused.delete(id);
    if (isError && writes && !parentToolCallId && !toolName.startsWith("belay_")) this.#failed.add(toolName);
    this.desk.watch.endCall(id);
    this.desk.scoping.endCall(id);
  }

  async beforeSettle(event: AgentBeforeSettleEvent, ctx: ExtensionContext): Promise<BoundaryResult | undefined> {
    const desk = this.desk;
    if (this.#hasNothingToSettle() || this.tools.errand) return undefined;
    // With a person present, a reply that changed nothing is just conversation.
    if (event.outcome !== "completed" || event.continue || desk.watch.rival() || (ctx.hasUI && !desk.watch.writing))
      return undefined;
    try {
      await desk.scoping.betweenCalls();
      const view = await desk.watch.look();
      if (isUnattended(desk.project) && !view.slice) return undefined;
      const verifies = shouldVerifyOnStop(view, ctx.hasUI);
      const unattended = isUnattended(desk.project);
      if ((!verifies && !unattended) || "rival" in (await desk.watch.enter())) return undefined;
      let content: string | undefined;
      if (verifies && unadmittedChecks(view).length > 0) {
        // A model-written check can first run only inside a tool call.
        content = this.#run.reminded ? undefined : prompt("hosts/pi/unadmitted");
        this.#run.reminded = true;
      } else if (verifies) {
        content = await desk.cancellable(ctx, (signal) =>
          verifyOnStop(view, desk.actor("model", ctx, signal), lastWords(event)),
        );
      }
      if (!content && unattended && !this.#run.reminded) {
        content = reminderToFinish(await desk.watch.look());
        this.#run.reminded = true;
      }
      if (!content) return undefined;
      await desk.refresh(ctx);
      return {
        entries: [...event.entries, { type: "custom_message", customType: MESSAGE_TYPE, content, display: true }],
        continue: true,
      };
    } catch (cause) {
      desk.tell(ctx, `Belay: ${errorText(cause)}`, "warning");
      return undefined;
    }
  }

  async settled(aborted: boolean, ctx: ExtensionContext): Promise<void> {
    const desk = this.desk;
    const wrote = desk.watch.writing;
    this.manner.checkpointWanted = false;
    if (!ctx.hasUI && this.manner.waits && !wrote) {
      desk.tell(ctx, `Belay: you are pairing, so ${this.manner.waits}`);
      process.exitCode = 3;
      return;
    }
    if (this.#hasNothingToSettle()) return;
    const report = await desk.refresh(ctx);
    await desk.watch.rest().catch((fault: unknown) => desk.show(ctx, { fault }));
    desk.scoping.rest();
    if (!ctx.hasUI) conclude(desk, ctx, report, { ...this.#run, wrote });
    else if (wrote && !aborted && !this.tools.errand) remark(desk, ctx, report, this.#verifyKey);
    if (ctx.mode === "tui" && desk.state !== "idle") void this.start(ctx);
  }

  #hasNothingToSettle(): boolean {
    const { watch, state, project } = this.desk;
    if (this.tools.handedBack) return true;
    return !watch.writing && !this.#run.fault && !this.#run.shutOut && state === "idle" && !mayHaveWork(project);
  }

  async command(args: string, ctx: ExtensionContext): Promise<void> {
    await (await lazily(() => import("../commands/slash.ts"))).runSlash(this.desk, args, ctx);
    if (ctx.hasUI) await this.start(ctx);
  }

  async shutdown(): Promise<void> {
    clearTimeout(this.#poll);
    await this.desk.close();
    // If this fails, the lock is recovered once this process is gone.
    if (!this.tools.handedBack) await this.desk.watch.rest({ leaving: true }).catch(() => {});
  }
}

function newRun(): { fault?: string; shutOut: boolean; reminded: boolean } {
  return { shutOut: false, reminded: false };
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
