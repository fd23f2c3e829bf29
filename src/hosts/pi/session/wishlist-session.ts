/** What a conversation does while the wishlist is on: the tool for gaps, a count of refusals, and the end of each run. */
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import type { PlanInput } from "../../../plan/schema.ts";
import { errorText } from "../../../system/fault.ts";
import { lazily } from "../../../system/lazily.ts";
import { isSliceWorktree, type Project } from "../../../system/project.ts";
import { prompt } from "../../../system/prompts.ts";
import type { Sighting } from "../../../wishlist/collect.ts";
import type { Friction } from "../../../wishlist/friction.ts";
import { FIXES, type GapEvent, type GapReport, WEIGHTS } from "../../../wishlist/records.ts";
import { inPi, tell } from "../ui/display.ts";
import { textOf } from "./messages.ts";
import type { Runtime } from "./runtime.ts";

const TOOL = "belay_gap";
const GUARDED: Record<string, Friction> = { write: "edit", edit: "edit", bash: "command" };
const GATES: Record<string, Friction> = { belay_plan: "plan", belay_finish: "finish" };
/** Pi's own reasons for not running a call. */
const NO_REFUSAL = /^(?:Validation failed|Operation aborted|Tool \S+ not found)/;

const oneOf = <T extends string>(values: readonly string[]) => Type.Unsafe<T>({ type: "string", enum: values });

/** Set by `/harness-improvement` for the run that it starts, whose plan has to be the contract. */
export const improvementRun = { owesContract: false };

export class WishlistSession {
  readonly #pi: ExtensionAPI;
  readonly #projectOf: (ctx: ExtensionContext) => Promise<Project>;
  /** Calls that the guards before this one have let through. */
  readonly #admitted = new Set<string>();
  readonly #refusals = new Map<Friction, number>();
  #on = true;
  #task = randomUUID();
  #told = "";

  constructor(
    pi: ExtensionAPI,
    projectOf: (ctx: ExtensionContext) => Promise<Project>,
    load: (ctx: ExtensionContext) => Promise<Runtime>,
  ) {
    this.#pi = pi;
    this.#projectOf = projectOf;
    pi.registerTool({
      name: TOOL,
      label: "Gap",
      description: prompt("session/tools/gap"),
      parameters: Type.Object({
        capability: Type.String({ description: "What was missing, in a few general words" }),
        scenario: Type.String(),
        limitation: Type.String(),
        workaround: Type.Optional(Type.String()),
        impact: oneOf<GapReport["impact"]>(Object.keys(WEIGHTS)),
        suggestedFix: Type.Optional(oneOf<(typeof FIXES)[number]>(FIXES)),
      }),
      execute: async (_id, report, _signal, _update, ctx) => {
        const [event] = await this.#record(ctx, { report, task: this.#task });
        const text = event ? prompt("wishlist/recorded", { gap: event.canonicalKey }) : prompt("wishlist/known");
        return { content: [{ type: "text", text }], details: undefined };
      },
    });
    pi.on("tool_call", async ({ toolCallId, toolName, input }, ctx) => {
      if (this.#on) this.#admitted.add(toolCallId);
      if (!this.#on || toolName !== "belay_plan") return undefined;
      const reason = await this.#safely(ctx, () => this.#refusePlan(ctx, input as PlanInput));
      return reason ? { block: true, reason } : undefined;
    });
    pi.on("tool_execution_end", async ({ toolCallId, toolName, isError, result }, ctx) => {
      const kind = GATES[toolName] ?? (this.#admitted.has(toolCallId) ? undefined : GUARDED[toolName]);
      this.#admitted.delete(toolCallId);
      if (this.#on && kind && isError && !NO_REFUSAL.test(textOf(result.content)))
        await this.#safely(ctx, () => this.#countRefusal(ctx, kind));
    });
    pi.on("agent_settled", async (_event, ctx) => {
      this.#task = randomUUID();
      improvementRun.owesContract = false;
      if (this.#on) await this.#safely(ctx, () => this.#catchUp(ctx, load));
    });
  }

  switch(on: boolean): void {
    if (on === this.#on) return;
    this.#on = on;
    this.#refusals.clear();
    this.#pi.setActiveTools([...this.#pi.getActiveTools().filter((name) => name !== TOOL), ...(on ? [TOOL] : [])]);
  }

  async #record(ctx: ExtensionContext, sighting: Omit<Sighting, "session">): Promise<GapEvent[]> {
    const { recordSightings } = await lazily(() => import("../../../wishlist/collect.ts"));
    return recordSightings(await this.#projectOf(ctx), [{ ...sighting, session: ctx.sessionManager.getSessionId() }]);
  }

  /** A refusal may come with no work open, and so with no journal. They are counted for the conversation. */
  async #countRefusal(ctx: ExtensionContext, kind: Friction): Promise<void> {
    const count = (this.#refusals.get(kind) ?? 0) + 1;
    this.#refusals.set(kind, count);
    const { FRICTION, REPEATED } = await lazily(() => import("../../../wishlist/friction.ts"));
    if (count === REPEATED) await this.#record(ctx, { report: FRICTION[kind], task: "", source: "journal" });
  }

  async #refusePlan(ctx: ExtensionContext, input: PlanInput): Promise<string | undefined> {
    const { refusePlan } = await lazily(() => import("../../../wishlist/improve.ts"));
    return refusePlan(await this.#projectOf(ctx), input, improvementRun.owesContract);
  }

  async #catchUp(ctx: ExtensionContext, load: (ctx: ExtensionContext) => Promise<Runtime>): Promise<void> {
    const project = await this.#projectOf(ctx);
    if (isSliceWorktree(project) || !existsSync(project.local)) return;
    const { catchUp } = await lazily(() => import("../../../wishlist/follow.ts"));
    const news = await catchUp(project, async (job) => {
      const { session } = await load(ctx);
      return session
        .cancellable(ctx, (signal) => job(session.actor("person", ctx, signal)))
        .finally(() => session.refresh(ctx));
    });
    this.#tell(ctx, news.join("\n"));
  }

  /** The wishlist's faults must not get in the work's way. */
  #safely<T>(ctx: ExtensionContext, job: () => Promise<T>): Promise<T | undefined> {
    return job().catch((cause: unknown) => void this.#tell(ctx, errorText(cause)));
  }

  #tell(ctx: ExtensionContext, text: string): void {
    if (!text || text === this.#told) return;
    this.#told = text;
    tell(this.#pi, ctx, `Wishlist: ${ctx.hasUI ? inPi(text) : text}`);
  }
}
