/** What the tools, the events and the slash command of one Pi session share: the person and the status line. */

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { matchesKey } from "@earendil-works/pi-tui";
import type { RoleAgents } from "../../../roles/role-agents.ts";
import { AgentSession } from "../../../session/agent-session.ts";
import { Scoping } from "../../../session/scoping.ts";
import type { KnownSkill } from "../../../skills/places.ts";
import { errorText } from "../../../system/fault.ts";
import { lazily } from "../../../system/lazily.ts";
import type { Project } from "../../../system/project.ts";
import { listOf } from "../../../system/text/wording.ts";
import type { Actor } from "../../../work/actor.ts";
import type { FinishedChange } from "../../../work/finish/commit.ts";
import { besidesTheWork } from "../../../work/journal/places.ts";
import { isUnclaimedPlan } from "../../../work/journal/work.ts";
import { headline } from "../../../work/status/describe.ts";
import { reviewLabel } from "../../../work/status/review.ts";
import { faultReport, type Report, type State } from "../../../work/status/status.ts";
import type { WorkState } from "../../../work/status/work-state.ts";
import { webBrowser } from "../../web/browser.ts";
import type { PiRoleAgents } from "../agents/role-agents.ts";
import { knownSkills } from "../feeds/skills.ts";
import { dialogOf } from "../ui/dialog.ts";
import { showStatus, type Tone, tell } from "../ui/display.ts";
import { SessionScope } from "./scope.ts";

/** What a turn's cost is booked to. */
export interface Booking {
  work: string;
  slice: string | null;
}

export class PiSession extends AgentSession {
  readonly pi: ExtensionAPI;
  readonly sessionScope: SessionScope;
  readonly scoping: Scoping;
  state: State = "idle";
  /** Of the open plan. */
  title = "";
  /** The planned work and the slice that were open when this turn began. */
  turnBegan: Booking | undefined;
  #booking: Booking | undefined;
  /** Out of attempts, as opposed to parked by a switch of branch. */
  parked = false;
  /** The open work is only a plan that came with the clone. */
  unclaimedPlan = false;
  /** Set while checks run outside a tool call, where Pi offers no signal of its own. */
  job: AbortController | undefined;
  /** After shutdown, Pi's context throws when touched. */
  closed = false;
  readonly #ending = new AbortController();
  readonly closing: AbortSignal = this.#ending.signal;
  readonly #auto: boolean;
  #roleAgents: Promise<PiRoleAgents> | undefined;
  #line = "";
  #headline = "idle";
  /** The slice, which stays in view whatever else the line says. */
  #place = "";
  readonly #modes = { pairing: "", scope: "" };
  #prompting = false;
  #skippable = false;

  constructor(pi: ExtensionAPI, project: Project, auto: boolean) {
    super(project);
    this.pi = pi;
    this.sessionScope = new SessionScope(pi, project);
    this.scoping = new Scoping(project, this.sessionScope);
    this.#auto = auto;
    pi.on("turn_start", () => {
      this.turnBegan = this.#booking;
    });
    pi.on("ui_prompt_start", (_event, ctx) => {
      this.#prompting = true;
      if (this.tracker.writing || this.job) this.#status(ctx, `${this.#place}waiting for you`, "waiting");
    });
    pi.on("ui_prompt_end", (_event, ctx) => {
      this.#prompting = false;
      this.#status(ctx, this.#headline, this.state);
    });
  }

  actor(kind: Actor["kind"], ctx: ExtensionContext, signal?: AbortSignal, alsoShow?: (line: string) => void): Actor {
    const progress = (line: string): void => {
      this.#status(
        ctx,
        `${this.#place}${line.replace(/: .*/s, "")}${ctx.mode === "tui" ? ` (esc ${this.#skippable ? "skips" : "cancels"})` : ""}`,
        "working",
      );
      alsoShow?.(line);
    };
    const dialog = dialogOf(this.pi, ctx, signal);
    const roleAgents = async (): Promise<RoleAgents> => (await this.roleAgents()).for(ctx);
    const skills = (): KnownSkill[] => knownSkills(this.pi);
    return {
      kind,
      dialog,
      browser: webBrowser((text) => this.tell(ctx, text)),
      auto: this.#auto && kind === "model",
      signal,
      progress,
      onSkip: (skip) => this.#onEscape(ctx, skip),
      skills,
      roleAgents,
      scoping: this.scoping,
    };
  }

  /** The first Escape is taken from Pi, which would end the whole turn. */
  #onEscape(ctx: ExtensionContext, skip: () => void): () => void {
    this.#skippable = true;
    const stopListening = ctx.ui.onTerminalInput((data) => {
      if (!this.#skippable || !matchesKey(data, "escape")) return undefined;
      this.#skippable = false;
      skip();
      return { consume: true };
    });
    return () => {
      this.#skippable = false;
      stopListening();
    };
  }

  roleAgents(): Promise<PiRoleAgents> {
    this.#roleAgents ??= lazily(() => import("../agents/role-agents.ts")).then(
      ({ PiRoleAgents }) => new PiRoleAgents(this.pi, this.project),
    );
    return this.#roleAgents;
  }

  async close(): Promise<void> {
    this.closed = true;
    this.#ending.abort();
    this.job?.abort();
    await (await this.#roleAgents)?.close();
  }

  tell(ctx: ExtensionContext, text: string, tone?: Tone): void {
    if (!this.closed) tell(this.pi, ctx, text, tone);
  }

  #status(ctx: ExtensionContext, line: string, state: State): void {
    if (!this.closed && line !== this.#line)
      showStatus(ctx, [line, ...Object.values(this.#modes)].filter(Boolean).join(" · "), state);
    this.#line = line;
  }

  /** Words that stay at the end of the status line. */
  showMode(ctx: ExtensionContext, kind: "pairing" | "scope", word: string): void {
    if (this.#modes[kind] === word) return;
    this.#modes[kind] = word;
    this.#line = "";
    this.#status(ctx, this.#headline, this.state);
  }

  show(ctx: ExtensionContext, source: WorkState | { fault: unknown }): Report {
    const report = "fault" in source ? faultReport(errorText(source.fault)) : this.report(source);
    this.state = report.status.state;
    this.title = report.status.work?.title ?? "";
    if (!("fault" in source))
      this.#booking = source.work && source.planFile && { work: source.work.id, slice: source.slice?.id ?? null };
    this.unclaimedPlan = !("fault" in source) && isUnclaimedPlan(source.work);
    const { scope } = this.scoping;
    this.showMode(ctx, "scope", scope ? `scope${scope.uncertain ? " uncertain" : ""}` : "");
    this.parked = report.blockers.some(({ code }) => code === "parked");
    this.#headline = "fault" in source ? "cannot prove; see /belay status" : headline(report.status);
    this.#place = report.status.work?.slice ? `${this.#headline.split(" · ")[0]} · ` : "";
    // A look that began before a command must not take its progress off the line.
    if (!this.job) this.#status(ctx, this.#headline, this.state);
    return report;
  }

  /** Looks again and updates the status line. A fault comes back as a report. */
  async refresh(ctx: ExtensionContext): Promise<Report> {
    return this.show(ctx, await this.tracker.refresh().catch((fault: unknown) => ({ fault })));
  }

  finished(ctx: ExtensionContext, { slice, size, commit, subject, proof, review, own }: FinishedChange): void {
    if (!slice) this.tracker.spent = size;
    const besides = slice ? [] : besidesTheWork(undefined, own);
    // Print mode shows only the model's last words, which prove nothing.
    if (!ctx.hasUI)
      this.tell(
        ctx,
        `Belay: ${commit ? `committed ${commit.slice(0, 7)}` : "finished, with no commit:"} ${subject} (${proof.label}${review ? `; review: ${reviewLabel(review)}` : ""})${besides.length > 0 ? `, with ${listOf(besides)}` : ""}`,
      );
  }

  /** Runs a job that Escape, `/belay cancel` or the end of the session can cancel. */
  async cancellable<T>(ctx: ExtensionContext, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const job = new AbortController();
    this.job = job;
    const stopListening = ctx.ui.onTerminalInput((data) => {
      if (!this.#prompting && !this.#skippable && matchesKey(data, "escape")) job.abort();
      return undefined;
    });
    try {
      return await work(job.signal);
    } finally {
      stopListening();
      this.job = undefined;
    }
  }
}
