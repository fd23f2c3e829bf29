/** Translates Pi's events into the workflow's use cases. */

import type {
  AgentBeforeSettleEvent,
  BeforeAgentStartEventResult,
  BoundaryResult,
  ExtensionAPI,
  ExtensionContext,
  ToolCallEvent,
  ToolCallEventResult,
  ToolResultEvent,
  ToolResultEventResult,
} from "@earendil-works/pi-coding-agent";
import { errorText } from "../../system/fault.ts";
import { lazily } from "../../system/lazily.ts";
import type { Project } from "../../system/project.ts";
import { prompt } from "../../system/prompts.ts";
import { briefingOf, resumeWork } from "../../work/briefing.ts";
import { describeStatus, footer } from "../../work/describe.ts";
import { admitCall, type Call } from "../../work/gate.ts";
import { mayHaveWork } from "../../work/places.ts";
import type { Report } from "../../work/status.ts";
import { shouldVerifyOnStop, verifyOnStop } from "../../work/stop.ts";
import { resolveAsPi } from "./conversation.ts";
import { Desk } from "./desk.ts";
import { inPi, MESSAGE_TYPE } from "./display.ts";
import { MannerKeeper } from "./manner-keeper.ts";
import { textOf } from "./messages.ts";
import { ToolRuns } from "./tool-runs.ts";

const POLL_MS = 3_000;

export class Runtime {
  readonly tools: ToolRuns;
  readonly desk: Desk;
  readonly manner: MannerKeeper;
  readonly #verifyKey: string;
  #briefing = "";
  #poll: NodeJS.Timeout | undefined;
  #run = newRun();

  constructor(pi: ExtensionAPI, project: Project, options: { auto: boolean; verifyKey: string }) {
    this.desk = new Desk(pi, project, options.auto);
    this.#verifyKey = options.verifyKey;
    this.manner = new MannerKeeper(this.desk);
    this.tools = new ToolRuns(this.desk, this.manner);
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
    const notes = said !== undefined ? await resumeWork(desk.project, desk.actor("model", ctx)).catch(() => []) : [];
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
    if (!("fault" in view)) this.manner.begin(ctx, view.on && view.settings.style === "pair", said);
    const state = this.#briefing === before ? "" : this.#briefing || prompt("on");
    const opens = state && !("fault" in view) && view.on && view.slice;
    const advice =
      opens &&
      (await (await lazily(() => import("../../work/plan-hints.ts"))).adviceForSlice(view, desk.actor("model", ctx)));
    return [advice, state, this.manner.news(ctx)].filter(Boolean).join("\n\n");
  }

  forgetBriefing(): void {
    this.#briefing = "";
    this.manner.forget();
  }

  /** Compaction drops injected messages. Between runs, the next request brings the briefing back. */
  async afterCompaction(willRetry: boolean, ctx: ExtensionContext): Promise<void> {
    this.forgetBriefing();
    if (!willRetry && !ctx.signal) return;
    const content = await this.#newBriefing(ctx);
    if (content) this.desk.pi.sendMessage({ customType: MESSAGE_TYPE, content: `Belay:\n${content}`, display: false });
  }

  async guard(event: ToolCallEvent, ctx: ExtensionContext): Promise<ToolCallEventResult | undefined> {
    const desk = this.desk;
    try {
      const call = this.#callOf(event, ctx.cwd);
      const held = call && (await this.manner.hold(ctx, call));
      if (held) return { block: true, reason: held };
      const reason = call && (await admitCall(desk.watch, desk.actor("model", ctx, ctx.signal), call));
      this.#run.shutOut ||= reason !== undefined && desk.watch.rival() !== undefined;
      return reason === undefined ? undefined : { block: true, reason };
    } catch (fault) {
      this.#run.fault = errorText(fault);
      desk.show(ctx, { fault });
      return undefined;
    }
  }

  #callOf({ toolName, toolCallId: id, input }: ToolCallEvent, cwd: string): Call | undefined {
    const { path, command } = input as { path?: unknown; command?: unknown };
    if (toolName === "write" || toolName === "edit") return { id, kind: "write", path: resolveAsPi(String(path), cwd) };
    if (toolName === "bash" || toolName === "powershell") return { id, kind: "shell", command: String(command), cwd };
    if (toolName.startsWith("belay_")) return { id, kind: "workflow", tool: toolName };
    const tool = this.desk.pi.getAllTools().find(({ name }) => name === toolName);
    return tool?.annotations?.readOnlyHint ? undefined : { id, kind: "unknown" };
  }

  async afterTool(event: ToolResultEvent, ctx: ExtensionContext): Promise<ToolResultEventResult | undefined> {
    const desk = this.desk;
    if (event.parentToolCallId) this.tools.noteNestedResult(event.parentToolCallId);
    if (!desk.watch.isWatching(event.toolCallId)) return undefined;
    const note = await desk.watch.observe().catch((fault) => `Belay cannot prove anything now: ${errorText(fault)}`);
    desk.show(ctx, await desk.watch.current().catch((fault: unknown) => ({ fault })));
    if (!note || event.toolName.startsWith("belay_")) return undefined;
    return {
      content: [...event.content, { type: "text", text: `\n\n${note}` }],
      structuredContent: event.structuredContent,
    };
  }

  endTool(id: string): void {
    this.desk.watch.endCall(id);
  }

  async beforeSettle(event: AgentBeforeSettleEvent, ctx: ExtensionContext): Promise<BoundaryResult | undefined> {
    const desk = this.desk;
    if (this.#wasJustTalk()) return undefined;
    // With a person present, a reply that changed nothing is just conversation.
    if (event.outcome !== "completed" || event.continue || desk.watch.rival() || (ctx.hasUI && !desk.watch.writing))
      return undefined;
    try {
      const view = await desk.watch.look();
      if (!shouldVerifyOnStop(view, ctx.hasUI) || "rival" in (await desk.watch.enter())) return undefined;
      let content: string | undefined;
      if (view.checks.some(({ admitted }) => !admitted)) {
        // A model-written check can first run only inside a tool call.
        content = this.#run.reminded ? undefined : prompt("unadmitted");
        this.#run.reminded = true;
      } else {
        content = await desk.cancellable(ctx, (signal) =>
          verifyOnStop(view, desk.actor("model", ctx, signal), lastWords(event)),
        );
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
    if (!ctx.hasUI && this.manner.waits && !wrote) {
      desk.tell(ctx, `Belay: you are pairing, so ${this.manner.waits}`);
      process.exitCode = 3;
      return;
    }
    if (this.#wasJustTalk()) return;
    const report = await desk.refresh(ctx);
    await desk.watch.rest().catch((fault: unknown) => desk.show(ctx, { fault }));
    if (!ctx.hasUI) this.#conclude(ctx, report, wrote);
    else if (wrote && !aborted) this.#remark(ctx, report);
    if (ctx.mode === "tui" && desk.state !== "idle") void this.start(ctx);
  }

  #wasJustTalk(): boolean {
    const { watch, state, project } = this.desk;
    return !watch.writing && !this.#run.fault && !this.#run.shutOut && state === "idle" && !mayHaveWork(project);
  }

  /** A headless run ends with the truth on stderr and in the exit code. */
  #conclude(ctx: ExtensionContext, { status, exitCode }: Report, wrote: boolean): void {
    const desk = this.desk;
    const { fault, shutOut } = this.#run;
    const notOurs = !wrote && (desk.watch.rival() || status.obstacles[0]?.code === "away");
    if (shutOut)
      desk.tell(
        ctx,
        'Belay: another agent is writing in this worktree. Close it, or run `belay -p "/belay takeover" "<task>"`.',
      );
    else if (fault && exitCode !== 2) desk.tell(ctx, `Belay could not follow this run's edits: ${fault}`);
    else if (!notOurs && status.state !== "idle") desk.tell(ctx, describeStatus(status));
    process.exitCode = shutOut ? 3 : fault ? 2 : notOurs ? 0 : exitCode;
  }

  /** Printed under the model's reply, so that its word is never the last on unproven work. */
  #remark(ctx: ExtensionContext, { status }: Report): void {
    const desk = this.desk;
    if (!status.on || status.state === "idle" || (status.state === "working" && !status.proof)) return;
    if (status.state === "unproven" || status.obstacles[0]?.code === "untrusted") {
      desk.tell(
        ctx,
        `Belay: not verified. Press ${this.#verifyKey} to verify, or type /belay finish to verify and commit.`,
        "warning",
      );
    } else if (!["question", "paused"].includes(status.obstacles[0]?.code ?? "")) {
      desk.tell(ctx, inPi(describeStatus(status)), status.state === "proven" ? "info" : "warning");
    }
  }

  async command(args: string, ctx: ExtensionContext): Promise<void> {
    await (await lazily(() => import("./slash.ts"))).runSlash(this.desk, args, ctx);
    if (ctx.hasUI) await this.start(ctx);
  }

  async shutdown(): Promise<void> {
    this.desk.closed = true;
    this.desk.job?.abort();
    clearTimeout(this.#poll);
    // If this fails, the lock is recovered once this process is gone.
    await this.desk.watch.rest({ leaving: true }).catch(() => {});
  }
}

function newRun(): { fault?: string; shutOut: boolean; reminded: boolean } {
  return { shutOut: false, reminded: false };
}

function lastWords({ context }: AgentBeforeSettleEvent): string {
  const last = context.contextMessages.findLast((message) => message.role === "assistant");
  return textOf(last?.content ?? "");
}
