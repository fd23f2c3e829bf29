/** The agents of one session: those at work, those that wait for a place, and those that wait for an answer. */
import type { Project } from "../system/project.ts";
import { prompt } from "../system/prompts.ts";
import type { AgentSettings, Role } from "../system/settings/roles.ts";
import type { Models } from "./models.ts";
import { Reader, type Reading } from "./reader.ts";
import { ReaderTools, type Sight } from "./reader-tools.ts";
import { type Outcome, Relay, type Runner, type Watcher } from "./relay.ts";
import type { Assignment, RoleAgents, Run } from "./role-agents.ts";
import { FindingsSubmission, type Report } from "./submission.ts";

const MAX_AT_ONCE = 4;
const MAX_WAITING = 8;

export class Team {
  readonly #project: Project;
  readonly #tools: ReaderTools;
  readonly #closing = new AbortController();
  readonly #running = new Set<Promise<unknown>>();
  readonly #waiting = new Map<string, { role: Role; relay: Relay<Report> }>();
  #questions = 0;

  constructor(project: Project) {
    this.#project = project;
    this.#tools = new ReaderTools(project);
  }

  roleAgents(models: Models, hire: (assignment: Assignment) => Runner<Report>): RoleAgents {
    return {
      run: async (assignment) => {
        const { role, settings } = assignment;
        const runner = role === "worker" ? hire(assignment) : this.#readerFor(models, assignment);
        return this.#drive(role, new Relay(settings, models, runner), assignment);
      },
      answer: async (role, id, answer, watcher) => {
        const waiting = this.#waiting.get(id);
        if (waiting?.role !== role) return undefined;
        this.#waiting.delete(id);
        waiting.relay.runner.hear(answer);
        return this.#drive(role, waiting.relay, watcher);
      },
    };
  }

  /** A reader with instructions and a result of the caller's own. */
  read<T>(
    models: Models,
    settings: AgentSettings,
    reading: Omit<Reading<T>, "tools" | "redactor" | "mayAsk"> & Sight,
    watcher: Watcher,
  ): Promise<Outcome<T>> {
    const reader = new Reader(models, { ...reading, ...this.#equip(reading), mayAsk: false });
    return this.#inTurn(new Relay(settings, models, reader), watcher);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled(this.#running);
    for (const { relay } of this.#waiting.values()) relay.runner.close?.();
    this.#waiting.clear();
    await this.#tools.close();
  }

  #equip(sight: Sight): Pick<Reading<unknown>, "tools" | "redactor"> {
    const redactor = this.#tools.redactor();
    return { redactor, tools: this.#tools.with(sight, redactor) };
  }

  #readerFor(models: Models, { role, task, mayAsk, documents }: Assignment): Reader<Report> {
    const instructions = `${prompt(`roles/${role}`)}\n\n${prompt("roles/findings")}`;
    const submission = new FindingsSubmission(this.#project, role, documents);
    return new Reader(models, {
      name: role,
      instructions,
      task,
      ...this.#equip({ documents }),
      submission,
      mayAsk,
    });
  }

  async #drive(role: Role, relay: Relay<Report>, watcher: Watcher): Promise<Run> {
    const outcome = await this.#inTurn(relay, watcher);
    if (outcome.ended === "completed") return { ended: "completed", model: outcome.model, ...outcome.value };
    if (outcome.ended !== "asked") return outcome;
    const id = `q${++this.#questions}`;
    this.#waiting.set(id, { role, relay });
    for (const [oldest, waiting] of [...this.#waiting].slice(0, -MAX_WAITING)) {
      waiting.relay.runner.close?.();
      this.#waiting.delete(oldest);
    }
    return { ended: "asked", id, question: outcome.question };
  }

  async #inTurn<T>(relay: Relay<T>, { signal: given, progress }: Watcher): Promise<Outcome<T>> {
    const signal = AbortSignal.any([this.#closing.signal, ...(given ? [given] : [])]);
    if (this.#running.size >= MAX_AT_ONCE) {
      progress?.("waiting for its turn");
      const stopped = new Promise((resolve) => signal.addEventListener("abort", resolve, { once: true }));
      while (this.#running.size >= MAX_AT_ONCE && !signal.aborted)
        await Promise.race([...this.#running, stopped]).catch(() => {});
    }
    let outcome: Outcome<T> | undefined;
    const running: Promise<Outcome<T>> = relay
      .run({ signal, progress })
      .then((ended) => (outcome = ended))
      .finally(() => {
        this.#running.delete(running);
        if (outcome?.ended !== "asked") relay.runner.close?.();
      });
    this.#running.add(running);
    return running;
  }
}
