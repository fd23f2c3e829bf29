/** An agent that looks at the project and hands in one result. It knows nothing of any role. */

import { type TSchema, Type } from "typebox";
import { Fault } from "../system/fault.ts";
import { prompt } from "../system/prompts.ts";
import { firstProblem } from "../system/schema.ts";
import { shorten } from "../system/text/wording.ts";
import type { Choice, Conversation, Models, Tool } from "./models.ts";
import type { Redactor } from "./reader-files.ts";
import type { Leg, Meter, Runner } from "./relay.ts";

const MAX_MISFITS = 3;
const MAX_QUESTION_CHARS = 2_000;

export interface Submission<T> {
  schema: TSchema;
  /** Mends harmless slips before the schema is applied. */
  prepare?(input: unknown): unknown;
  /** Takes arguments that fit the schema. With `mayReturn` it can send them back, with the reason. */
  take(input: never, mayReturn: boolean): Promise<{ value: T } | { again: string }>;
  /** What held in a submission that was sent back, for when no other follows. */
  salvage?(): T | undefined;
}

export interface Reading<T> {
  /** Labels its cost. */
  name: string;
  instructions: string;
  task: string;
  tools: readonly Tool[];
  /** Stands before all that it is told, and all that it hands in. */
  redactor: Redactor;
  submission: Submission<T>;
  mayAsk: boolean;
}

export class Reader<T> implements Runner<T> {
  readonly #conversation: Conversation;
  readonly #submission: Submission<T>;
  readonly #redactor: Redactor;
  /** What it is told with the next request. */
  #say: string[];
  #meter: Meter | undefined;
  #result: Leg<T> | undefined;
  #misfits: string[] = [];
  #returned = false;

  constructor(models: Models, { name, instructions, task, tools, redactor, submission, mayAsk }: Reading<T>) {
    this.#redactor = redactor;
    this.#submission = submission;
    this.#say = [task];
    const all = [...tools, this.#submit(), ...(mayAsk ? [this.#ask()] : [])].map((tool) => this.#shown(tool));
    this.#conversation = models.converse(name, `${instructions}\n\n${prompt("roles/reader")}`, all);
  }

  hear(answer: string): void {
    this.#say.push(prompt("roles/answer", { answer }));
  }

  salvage(): T | undefined {
    return this.#submission.salvage?.();
  }

  async run(choice: Choice, meter: Meter): Promise<Leg<T>> {
    let leg: Leg<T> | undefined;
    try {
      leg = await this.#takeTurns(choice, meter);
      return leg;
    } finally {
      await this.#conversation.end?.(leg?.ended === "completed");
    }
  }

  async #takeTurns(choice: Choice, meter: Meter): Promise<Leg<T>> {
    this.#meter = meter;
    this.#misfits = [];
    const redact = await this.#redactor();
    this.#say = this.#say.map((text) => redact(text));
    let reminded = false;
    let warned = false;
    for (;;) {
      const spent = meter.spent();
      if (spent) return { ended: "spent", reason: `${spent} without a valid result` };
      const warn: boolean = !warned && meter.isLast();
      warned ||= warn;
      const turn = await this.#conversation.turn(
        choice,
        warn ? [...this.#say, prompt("roles/last-turn")] : this.#say,
        meter,
      );
      const result = this.#result;
      this.#result = undefined;
      if ("error" in turn) return { ended: "faltered", reason: `failed: ${turn.error}`, transient: turn.transient };
      this.#say = turn.usedTools ? [] : [prompt("roles/reminder")];
      if (result) return result;
      if (this.#misfits.length >= MAX_MISFITS)
        return { ended: "faltered", reason: `kept submitting what does not fit: ${this.#misfits.at(-1)}` };
      if (turn.usedTools) continue;
      if (reminded) return { ended: "faltered", reason: `never submitted. It said: ${turn.said || "nothing"}` };
      reminded = true;
    }
  }

  #submit(): Tool {
    const { schema, prepare = (input) => input } = this.#submission;
    return {
      name: "submit",
      description: "Hand in your result. This ends your work.",
      parameters: schema,
      // Checked here, since a host may turn what does not fit into something that does, such as null into no findings.
      prepare: (input) => {
        const mended = prepare(input);
        const problem = firstProblem(schema, mended);
        if (!problem) return mended;
        this.#misfits.push(problem.cause);
        throw new Fault(`Not accepted: ${problem.cause}. Call submit again.`);
      },
      run: async (input) => {
        if (this.#result?.ended === "completed") return "Only the first submission counts.";
        const redact = await this.#redactor();
        const shown = JSON.parse(JSON.stringify(input), (_, value) =>
          typeof value === "string" ? redact(value) : value,
        );
        const taken = await this.#submission.take(shown as never, !this.#returned && !this.#meter?.spent());
        if ("again" in taken) {
          this.#returned = true;
          return taken.again;
        }
        this.#result = { ended: "completed", value: taken.value };
        return "Accepted.";
      },
    };
  }

  #ask(): Tool {
    return {
      name: "ask",
      description: "Ask the main agent, only when you cannot go on and the project does not hold the answer.",
      parameters: Type.Object({ question: Type.String({ minLength: 1 }) }),
      run: ({ question }: { question: string }) => {
        if (this.#result) return "Not sent. Ask one question at a time.";
        if (this.#meter?.spent()) return "Not sent. No turn is left for an answer.";
        this.#result = { ended: "asked", question: shorten(question, MAX_QUESTION_CHARS) };
        return "Sent. The answer follows.";
      },
    };
  }

  #shown(tool: Tool): Tool {
    return {
      ...tool,
      run: (input, signal) => {
        this.#meter?.progress(activity(tool.name, input));
        return tool.run(input, signal);
      },
    };
  }
}

/** A tool call in a few words. */
export function activity(tool: string, input: Record<string, unknown> = {}): string {
  const subject = input.pattern ?? input.query ?? input.command ?? input.path ?? input.paths ?? "";
  return `${tool.replace(/^belay_/, "")} ${subject}`.trim();
}
