/**
 * A reader's conversation, held by another agent's program. The program runs its own loop, so Belay takes turns with it
 * by holding back the results of its tool calls: a turn is the calls that it makes before it gets any of their results.
 */
import { setTimeout as sleep } from "node:timers/promises";
import { Convert } from "typebox/value";
import type { Conversation, Listener, Tool, Turn } from "../../roles/models.ts";
import type { Spending } from "../../roles/readers.ts";
import { errorText, Fault } from "../../system/fault.ts";
import { prompt } from "../../system/prompts.ts";
import { firstProblem } from "../../system/schema.ts";
import { shorten } from "../../system/text/wording.ts";
import { runAgent } from "./agent-process.ts";
import { type Driver, type Ending, SERVER, type Start } from "./driver.ts";
import { endingOf } from "./ending.ts";
import { type Call, type Reply, serveTools } from "./tool-server.ts";

/** The calls of one reply arrive one by one, as the model writes them. */
const QUIET_MS = 200;
/** A call that was written before the model was told something must not use up the turn in which it answers. */
const LONG_QUIET_MS = 2_000;
const FINISH_MS = 20_000;
const MAX_SAID_CHARS = 12_000;

export interface Hire extends Pick<Start, "model" | "probed"> {
  driver: Driver;
  bill(spent: Spending): void;
}

/** One start of the program. */
interface Run {
  stop: AbortController;
  ended: Promise<Ending>;
  arrived: Call[];
  held: { call: Call; reply: Reply }[];
  wake(): void;
}

export class AgentConversation implements Conversation {
  readonly #hire: Hire;
  readonly #instructions: string;
  readonly #tools: readonly Tool[];
  /** A program that has ended remembers nothing, so the next is told all this. */
  readonly #history: string[] = [];
  #run: Run | undefined;

  constructor(hire: Hire, instructions: string, tools: readonly Tool[]) {
    this.#hire = hire;
    this.#instructions = `${instructions}\n\n${prompt("roles/agent", { server: SERVER })}`;
    this.#tools = tools;
  }

  async turn(_choice: unknown, say: readonly string[], listener: Listener): Promise<Turn> {
    const { signal } = listener;
    if (this.#run) {
      if (say.length > 0) await this.#gather(this.#run, LONG_QUIET_MS, signal);
      release(this.#run, say);
    } else this.#history.push(...say);
    if (signal.aborted) return { error: "it was stopped", transient: false };
    listener.heard();
    this.#run ??= this.#start(listener);
    const run = this.#run;
    const woken = new Promise<undefined>((resolve) => (run.wake = () => resolve(undefined)));
    const ending = run.arrived.length > 0 ? undefined : await Promise.race([woken, run.ended]);
    if (!ending) {
      listener.replied(0);
      await this.#gather(run, QUIET_MS, signal);
      return signal.aborted ? { error: "it was stopped", transient: false } : { said: "", usedTools: true };
    }
    this.#run = undefined;
    const { error, said = "", spent } = ending;
    listener.replied(spent?.dollars ?? 0);
    if (error !== undefined) return { error, transient: false };
    this.#history.push(prompt("roles/restart", { said: shorten(said, MAX_SAID_CHARS) }));
    return { said, usedTools: false };
  }

  async end(completed: boolean): Promise<void> {
    const run = this.#run;
    this.#run = undefined;
    if (!run) return;
    const finishes = completed && this.#hire.driver.countsOnlyAtTheEnd;
    if (finishes) {
      release(run, [prompt("roles/over")]);
      run.wake = () => run.stop.abort();
    }
    const timer = setTimeout(() => run.stop.abort(), finishes ? FINISH_MS : 0);
    await run.ended;
    clearTimeout(timer);
  }

  #start({ signal, dollarsLeft }: Listener): Run {
    const { driver, model, probed, bill } = this.#hire;
    const stop = new AbortController();
    const arrived: Call[] = [];
    const carryOut = async (): Promise<Ending> => {
      const { url, token, close } = await serveTools(this.#tools, (call) => {
        arrived.push(call);
        run.wake();
      });
      try {
        const told = { instructions: this.#instructions, task: this.#history.join("\n\n") };
        const launch = driver.launch({ url, token, model, probed, dollars: dollarsLeft(), ...told });
        const ending = endingOf(driver, await runAgent(driver.program, launch, AbortSignal.any([signal, stop.signal])));
        if (ending.spent) bill(ending.spent);
        return ending;
      } finally {
        close();
      }
    };
    const ended = carryOut().catch((cause) => ({ error: errorText(cause) }));
    const run: Run = { stop, ended, arrived, held: [], wake() {} };
    return run;
  }

  async #gather({ arrived, held }: Run, quietMs: number, signal: AbortSignal): Promise<void> {
    do {
      for (const call of arrived.splice(0)) held.push({ call, reply: await this.#use(call, signal) });
      await sleep(quietMs, undefined, { signal }).catch(() => {});
    } while (arrived.length > 0 && !signal.aborted);
  }

  async #use({ name, input }: Call, signal: AbortSignal): Promise<Reply> {
    try {
      const tool = this.#tools.find((one) => one.name === name);
      if (!tool) throw new Fault(`There is no tool ${name}.`);
      const given = tool.prepare ? tool.prepare(input) : Convert(tool.parameters, input);
      const problem = firstProblem(tool.parameters, given);
      if (problem) throw new Fault(`Not run: ${problem.cause}.`);
      return { text: await tool.run(given as never, signal), isError: false };
    } catch (cause) {
      return { text: errorText(cause), isError: true };
    }
  }
}

/** While the program runs, a tool's result is the only way to tell the model anything. */
function release({ held }: Run, say: readonly string[]): void {
  for (const { call, reply } of held.splice(0)) call.answer({ ...reply, text: [reply.text, ...say].join("\n\n") });
}
