/** The worker: one conversation, carried on by a new Pi process after each question and each change of model. */
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { AssistantMessage, Usage } from "@earendil-works/pi-ai";
import type { JsonAgentSessionEvent } from "@earendil-works/pi-coding-agent";
import type { Choice } from "../../../roles/models.ts";
import { activity } from "../../../roles/reader.ts";
import type { Leg, Meter, Runner } from "../../../roles/relay.ts";
import type { Assignment } from "../../../roles/role-agents.ts";
import { MAX_REPORT_CHARS, type Report } from "../../../roles/submission.ts";
import type { Project } from "../../../system/project.ts";
import { prompt } from "../../../system/prompts.ts";
import { shorten } from "../../../system/text/wording.ts";
import { textOf } from "../session/messages.ts";
import type { Bill } from "./reader-models.ts";
import type { Launch } from "./worker-launch.ts";
import { runPi } from "./worker-process.ts";

export class Worker implements Runner<Report> {
  readonly #assignment: Assignment;
  readonly #launch: Launch;
  readonly #bill: Bill;
  readonly #session: string;
  /** What its conversation does not hold yet. */
  #unsent: string | undefined;

  constructor(project: Project, assignment: Assignment, launch: Launch, bill: Bill) {
    this.#assignment = assignment;
    this.#launch = launch;
    this.#bill = bill;
    this.#session = join(project.local, "tmp", `worker-${randomUUID()}.jsonl`);
    this.#unsent = assignment.task;
  }

  hear(answer: string): void {
    this.#unsent = prompt("roles/answer", { answer });
  }

  close(): void {
    rmSync(this.#session, { force: true });
  }

  async run(choice: Choice, meter: Meter): Promise<Leg<Report>> {
    const { task, slice = "slice", scoped = false, mayAsk } = this.#assignment;
    mkdirSync(dirname(this.#session), { recursive: true });
    const say = this.#unsent ?? prompt("roles/resume");
    const turn = new WorkerTurn(choice, meter, this.#bill);
    meter.progress(`starting on ${choice.model}`);
    const exit = await runPi({
      args: [...(await this.#launch.args(choice)), "--session", this.#session],
      cwd: this.#launch.cwd,
      env: { BELAY_WORKER: slice, BELAY_WORKER_SCOPED: scoped ? "1" : undefined },
      prompt: say === task || existsSync(this.#session) ? say : `${task}\n\n${say}`,
      signal: AbortSignal.any([meter.signal, turn.stopped.signal]),
      onEvent: (event) => turn.see(event),
    });
    if (turn.gotPrompt) this.#unsent = undefined;
    const leg = turn.result(exit);
    return leg.ended === "asked" && !mayAsk ? { ended: "spent", reason: `stopped to ask: ${leg.question}` } : leg;
  }
}

/** What the events of one process amount to. */
class WorkerTurn {
  readonly stopped = new AbortController();
  gotPrompt = false;
  readonly #choice: Choice;
  readonly #meter: Meter;
  readonly #bill: Bill;
  readonly #questions = new Map<string, string>();
  #verdict: Leg<Report> | undefined;
  #last: AssistantMessage | undefined;
  #words = "";
  #settled = false;

  constructor(choice: Choice, meter: Meter, bill: Bill) {
    this.#choice = choice;
    this.#meter = meter;
    this.#bill = bill;
  }

  see(event: JsonAgentSessionEvent): void {
    const meter = this.#meter;
    switch (event.type) {
      case "turn_start": {
        const spent = meter.spent();
        if (spent) this.#verdict ??= { ended: "spent", reason: spent };
        if (this.#verdict) this.stopped.abort();
        else meter.heard();
        this.#settled = false;
        break;
      }
      case "message_update":
        meter.heard();
        break;
      case "message_end":
        if (event.message.role === "assistant") this.#reply(event.message);
        else if (event.message.role === "user") this.gotPrompt = true;
        else if (event.message.role === "toolResult") this.#charge(event.message.usage);
        break;
      case "tool_execution_start":
        meter.progress(activity(event.toolName, event.args ?? {}));
        if (event.toolName === "belay_ask") this.#questions.set(event.toolCallId, questionOf(event.args ?? {}));
        break;
      case "tool_execution_end": {
        const question = this.#questions.get(event.toolCallId);
        if (question && !event.isError) this.#verdict ??= { ended: "asked", question };
        break;
      }
      case "auto_retry_start":
        this.#verdict ??= { ended: "faltered", reason: `failed: ${event.errorMessage}`, transient: true };
        this.stopped.abort();
        break;
      case "entry_appended":
        if (event.entry.type === "usage") this.#charge(event.entry.usage, event.entry);
        break;
      case "compaction_end":
        this.#charge(event.result?.usage);
        break;
      case "agent_settled":
        this.#settled = !event.aborted && !meter.signal.aborted;
        break;
    }
  }

  result(exit: string): Leg<Report> {
    if (this.#verdict) return this.#verdict;
    const last = this.#last;
    if (last?.stopReason === "error") return { ended: "faltered", reason: `failed: ${last.errorMessage}` };
    if (last?.stopReason === "length") return { ended: "faltered", reason: "was cut off at its limit of output" };
    if (!last || !this.#settled) return { ended: "faltered", reason: `did not finish: ${exit}` };
    return { ended: "completed", value: { report: shorten(this.#words, MAX_REPORT_CHARS), findings: [], dropped: [] } };
  }

  #reply(message: AssistantMessage): void {
    this.#bill("worker", message);
    // A request that was broken off here is no turn of the worker's.
    if (this.stopped.signal.aborted) this.#meter.charge(message.usage.cost.total);
    else this.#meter.replied(message.usage.cost.total);
    this.#last = message;
    this.#words = textOf(message.content).trim() || this.#words;
  }

  #charge(usage: Usage | undefined, to?: { provider: string; model: string }): void {
    if (!usage) return;
    const [provider = "", ...id] = this.#choice.model.split("/");
    this.#bill("worker", { provider: to?.provider ?? provider, model: to?.model ?? id.join("/"), usage });
    this.#meter.charge(usage.cost.total);
  }
}

function questionOf({ question, options }: { question?: unknown; options?: unknown }): string {
  const choices = Array.isArray(options) ? options.map((option, index) => `  ${index + 1}. ${option}`) : [];
  return [question, ...choices].join("\n");
}
