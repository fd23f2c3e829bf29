/** One run of an agent within its limits, handed from model to model as they fail. */
import { setTimeout as sleep } from "node:timers/promises";
import type { AgentSettings } from "../system/settings/roles.ts";
import { plural, printable, shorten } from "../system/text/wording.ts";
import { type Choice, choicesOf, type Listener, type Models } from "./models.ts";
import type { Assignment } from "./role-agents.ts";

/** Some models think for minutes without a word, so silence ends a turn only when another model is there to try. */
const SILENCE_SECONDS = 90;
const RETRY_MS = 1_000;

export type Watcher = Pick<Assignment, "signal" | "progress">;

export interface Meter extends Listener {
  progress(line: string): void;
  /** A cost that is no turn of its own, such as a compaction. */
  charge(dollars: number): void;
  /** The limit that forbids another request. */
  spent(): string | undefined;
  /** Whether the next request is likely to be the last that the limits allow. */
  isLast(): boolean;
}

type Result<T> = { ended: "completed"; value: T } | { ended: "asked"; question: string };

/** A model that has `faltered` gives way to the next, and one that is `spent` ends the run. */
export type Leg<T> = Result<T> | { ended: "faltered" | "spent"; reason: string; transient?: boolean };

export interface Runner<T> {
  /** Goes on from where the last leg stopped, and returns soon after the meter's signal. */
  run(choice: Choice, meter: Meter): Promise<Leg<T>>;
  /** The answer to its question, for the next leg. */
  hear(answer: string): void;
  /** What is worth keeping from a run that could not end well. */
  salvage?(): T | undefined;
  close?(): void;
}

export type Outcome<T> = (Result<T> & { model: string }) | { ended: "failed"; reason: string } | { ended: "cancelled" };

export class Relay<T> {
  readonly runner: Runner<T>;
  readonly #settings: AgentSettings;
  readonly #models: Models;
  readonly #choices: Choice[];
  readonly #failures: string[] = [];
  #turns = 0;
  #dollars = 0;
  #lastDollars = 0;
  /** The time that the present model has used. */
  #ms = 0;
  /** The last model is tried again after a passing fault, but not twice in a row. */
  #retriedAt = Number.NEGATIVE_INFINITY;

  constructor(settings: AgentSettings, models: Models, runner: Runner<T>) {
    this.runner = runner;
    this.#settings = settings;
    this.#models = models;
    this.#choices = choicesOf(settings, models.main);
  }

  /** After `asked`, it may be called again. */
  async run(watcher: Watcher): Promise<Outcome<T>> {
    let model = "";
    for (let choice = this.#choices[0]; choice; choice = this.#choices[0]) {
      if (watcher.signal?.aborted) return { ended: "cancelled" };
      const found = this.#models.find(choice.model);
      model = "model" in found ? found.model : choice.model;
      const leg: Leg<T> =
        "model" in found
          ? await this.#leg({ ...choice, model }, watcher)
          : { ended: "faltered", reason: found.problem };
      if (watcher.signal?.aborted) return { ended: "cancelled" };
      if (leg.ended === "completed" || leg.ended === "asked") return { ...leg, model };
      const spent = this.#spent();
      if (leg.transient && this.#choices.length === 1 && this.#turns > this.#retriedAt + 1 && !spent) {
        this.#retriedAt = this.#turns;
        await sleep(RETRY_MS, undefined, { signal: watcher.signal }).catch(() => {});
        continue;
      }
      const failure = `${model} ${oneLine(leg.reason, 300).replace(/\.$/, "")}.`;
      this.#failures.push(failure);
      watcher.progress?.(oneLine(failure, 100));
      if (leg.ended === "spent") break;
      if (spent && this.#choices.length > 1) {
        this.#failures.push(`No other model was tried, since the run ${spent}.`);
        break;
      }
      this.#choices.shift();
      this.#ms = 0;
    }
    const value = this.runner.salvage?.();
    if (value !== undefined) return { ended: "completed", value, model };
    return { ended: "failed", reason: this.#failures.join(" ") || "No model is chosen." };
  }

  async #leg(choice: Choice, { signal, progress }: Watcher): Promise<Leg<T>> {
    const { timeoutSeconds, maxTurns, maxDollars } = this.#settings;
    const clock = new AbortController();
    const stopIn = (ms: number, reason: string): NodeJS.Timeout => setTimeout(() => clock.abort(reason), ms).unref();
    const started = performance.now();
    const allowed = timeoutSeconds * 1_000 - this.#ms;
    const deadline = stopIn(Math.max(0, allowed), `did not finish in ${timeoutSeconds} s (timeoutSeconds)`).ref();
    let silence: NodeJS.Timeout | undefined;
    let requested = started;
    let slowest = 0;
    const meter: Meter = {
      signal: signal ? AbortSignal.any([signal, clock.signal]) : clock.signal,
      progress: (line) => progress?.(oneLine(line, 100)),
      heard: () => {
        if (silence) silence.refresh();
        else {
          requested = performance.now();
          if (this.#choices.length > 1)
            silence = stopIn(SILENCE_SECONDS * 1_000, `was silent for ${SILENCE_SECONDS} s`);
        }
      },
      replied: (dollars) => {
        clearTimeout(silence);
        silence = undefined;
        slowest = Math.max(slowest, performance.now() - requested);
        this.#dollars += dollars;
        this.#lastDollars = dollars;
        this.#turns++;
      },
      dollarsLeft: () => maxDollars - this.#dollars,
      charge: (dollars) => {
        this.#dollars += dollars;
      },
      spent: () => this.#spent(),
      isLast: () =>
        this.#turns + 1 >= maxTurns ||
        this.#dollars + this.#lastDollars >= maxDollars ||
        performance.now() - started + 2 * slowest >= allowed,
    };
    try {
      const leg = await this.runner.run(choice, meter);
      return leg.ended === "faltered" && clock.signal.aborted
        ? { ended: "faltered", reason: clock.signal.reason }
        : leg;
    } finally {
      clearTimeout(deadline);
      clearTimeout(silence);
      this.#ms += performance.now() - started;
    }
  }

  #spent(): string | undefined {
    const { maxTurns, maxDollars } = this.#settings;
    if (this.#dollars >= maxDollars)
      return `cost $${this.#dollars.toFixed(2)}, and the limit is $${maxDollars} (maxDollars)`;
    return this.#turns >= maxTurns ? `reached the limit of ${plural(maxTurns, "turn")} (maxTurns)` : undefined;
  }
}

function oneLine(text: string, most: number): string {
  return shorten(
    printable(text.slice(0, 4 * most))
      .replace(/\s+/g, " ")
      .trim(),
    most,
  );
}
