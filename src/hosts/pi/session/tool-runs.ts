/** Runs the use case behind each of Belay's tools, and words its result. */

import type { AgentToolResult, AgentToolUpdateCallback, ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import type { NoteInput } from "../../../memory/note-schema.ts";
import type { PlanInput } from "../../../plan/schema.ts";
import { errorText } from "../../../system/fault.ts";
import { prompt } from "../../../system/prompts.ts";
import type { Role } from "../../../system/settings/roles.ts";
import { DEFAULT_TIMEOUT_SECONDS } from "../../../system/settings/schema.ts";
import { quoteShell } from "../../../system/shell/syntax.ts";
import { printable } from "../../../system/text/wording.ts";
import { type Actor, type Admission, done, type Outcome } from "../../../work/actor.ts";
import type { AskInput } from "../../../work/approval/form.ts";
import type { FinishOrder } from "../../../work/finish/commit-prompt.ts";
import type { CommitRequest } from "../../../work/finish/commit-request.ts";
import { footer } from "../../../work/status/describe.ts";
import type { Status } from "../../../work/status/status.ts";
import { textOf } from "./messages.ts";
import type { PiPairing } from "./pairing.ts";
import type { PiSession } from "./pi-session.ts";

export interface ToolCall {
  id: string;
  signal: AbortSignal | undefined;
  update: AgentToolUpdateCallback<unknown> | undefined;
  ctx: ExtensionToolContext;
}

type Result = Promise<AgentToolResult<Status | undefined>>;

export class ToolRuns {
  readonly #session: PiSession;
  readonly #pairing: PiPairing;
  /** The calls whose nested command has really run. Pi sends no `tool_result` for one that was blocked. */
  readonly #ranNested = new Set<string>();

  /** Set for the run that `/commit` or `/push` started, in which the model only reads until the user speaks. */
  commandRun: { command: "commit" | "push"; commit?: CommitRequest; interrupted?: true } | undefined;

  constructor(session: PiSession, pairing: PiPairing) {
    this.#session = session;
    this.#pairing = pairing;
  }

  plan(call: ToolCall, input: PlanInput): Result {
    return this.#run(call, (actor) => this.#session.plan(actor, input));
  }

  verify(call: ToolCall): Result {
    return this.#run(call, (actor) => this.#session.verify(actor));
  }

  finish(call: ToolCall, { summary, message, untested }: FinishOrder): Result {
    return this.#run(call, async (actor) => {
      const request = this.commandRun?.commit;
      const outcome = await (request && !request.committed ? request : this.#session).finish(actor, {
        summary,
        message,
        untested,
      });
      if (outcome.finished) this.#session.finished(call.ctx, outcome.finished);
      return outcome;
    });
  }

  ask(call: ToolCall, input: AskInput): Result {
    return this.#run(call, async (actor) => {
      const asked = await this.#session.ask(actor, input);
      if (asked.answer) this.#pairing.answered(call.ctx, input.question, asked.answer);
      return asked;
    });
  }

  delegate(call: ToolCall, input: { role: Role; task: string }): Result {
    return this.#run(call, (actor) => this.#session.delegate(actor, input));
  }

  note(call: ToolCall, input: NoteInput): Result {
    const needsConsent = this.#pairing.noteNeedsConsent(call.ctx, input.type);
    return this.#run(call, (actor) => this.#session.note(actor, input, needsConsent));
  }

  /** For a tool that the workflow has no part in. Its result still ends with the state. */
  other(call: ToolCall, job: () => Promise<string>): Result {
    return this.#run(call, async () => done(await job()));
  }

  noteNestedResult(parentId: string): void {
    this.#ranNested.add(parentId);
  }

  async #run(call: ToolCall, useCase: (actor: Actor) => Promise<Outcome & { waits?: true }>): Result {
    const session = this.#session;
    const actor = session.actor("model", call.ctx, call.signal, (line) =>
      call.update?.({ content: [{ type: "text", text: printable(line) }], details: undefined }),
    );
    const wasParked = session.parked;
    const outcome = await useCase({ ...actor, admit: (command) => this.#admit(call, command) }).catch(
      (cause): Outcome & { waits?: true } => ({ ok: false, text: errorText(cause) }),
    );
    // `terminate` alone holds only when every call of the message says so.
    if (session.handedBack) {
      call.ctx.abort();
      return { content: [{ type: "text", text: outcome.text }], details: undefined, terminate: true };
    }
    const report = await session.refresh(call.ctx);
    if (this.commandRun?.commit?.ending) report.move = prompt("hosts/pi/commit-next");
    const over = session.startedBy === "run" && session.parked;
    if (over) call.ctx.abort();
    return {
      content: [{ type: "text", text: `${outcome.text}\n\n${footer(report, outcome.covers)}` }],
      details: report.status,
      isError: !outcome.ok,
      // A model that was told to stop and calls again would otherwise never end.
      terminate: over || outcome.waits || (wasParked && !outcome.ok && session.parked),
    };
  }

  /** The command goes to the `bash` tool as nearly as possible as written, so that permission rules match it. */
  async #admit({ id, ctx }: ToolCall, check: string): Promise<Admission> {
    const { root } = this.#session.project;
    const setUp = [
      ...(ctx.cwd === root ? [] : [`cd ${quoteShell(root)}`]),
      ...(/[^|]\|[^|]/.test(check) ? ["set -o pipefail"] : []),
    ];
    this.#ranNested.delete(id);
    const command = [...setUp, check].join("\n");
    const { result, isError } = await ctx.executeTool("bash", { command, timeout: DEFAULT_TIMEOUT_SECONDS });
    if (this.#ranNested.delete(id)) return { ran: true, passed: !isError };
    return { ran: false, reason: textOf(result.content).slice(0, 1000) };
  }
}
