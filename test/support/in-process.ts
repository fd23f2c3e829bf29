/** An agent that calls Belay's use cases in this process, in a host's order. Git and the shell are real. */

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished, vi } from "vitest";
import { AgentSession } from "../../src/session/agent-session.ts";
import { admitCall, type Call } from "../../src/session/guards/admit-call.ts";
import { findProject, type Project } from "../../src/system/project.ts";
import { writeCache } from "../../src/system/storage/cache-file.ts";
import type { Actor } from "../../src/work/actor.ts";
import { proposePlan } from "../../src/work/approval/propose-plan.ts";
import { HEARTBEAT_MS, readWriter, writerPath } from "../../src/work/authors/writer.ts";
import { finish } from "../../src/work/finish/finish.ts";
import { type Order, rewind } from "../../src/work/restore/rewind.ts";
import { assess } from "../../src/work/status/status.ts";
import { syncAndLoad } from "../../src/work/status/work-state.ts";
import type { Sandbox } from "./sandbox.ts";

const ENDED_PID = spawnSync("git", ["--version"]).pid;

export class InProcessAgent {
  readonly box: Sandbox;
  readonly project: Project;
  /** Set for a person who is present. It picks an answer by its key. */
  answer: ((question) => string | undefined) | undefined;
  onProgress: (line: string) => void = () => {};
  #session: AgentSession;
  #inRun = false;

  static async in(box: Sandbox) {
    for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());
    return new InProcessAgent(box, await findProject(box.dir, box.agentDir));
  }

  private constructor(box: Sandbox, project: Project) {
    this.box = box;
    this.project = project;
    this.#session = new AgentSession(project);
  }

  actor(kind: Actor["kind"] = "model"): Actor {
    const { answer } = this;
    const dialog = answer && {
      choose: async (question) => answer(question) as never,
      input: async () => undefined,
      edit: async () => undefined,
      show() {},
    };
    return { kind, auto: kind === "model" && !dialog, dialog, progress: (line) => this.onProgress(line) };
  }

  async request(said = "Do the task.") {
    await this.#session.tracker.rest();
    await this.#session.beginRequest(this.actor(), said);
    this.#inRun = true;
  }

  /** Resolves to what the model would read: a refusal, or the result and Belay's note. */
  async #call(call: Call, job: () => unknown, { killed = false } = {}): Promise<string> {
    if (!this.#inRun) await this.request();
    const refusal = await admitCall(this.#session.tracker, this.actor(), call);
    if (refusal) return refusal;
    const result = await job();
    if (killed) return this.#die();
    const note = await this.#session.tracker.observe();
    this.#session.tracker.endCall(call.id);
    return [Object(result).text, note].filter(Boolean).join("\n");
  }

  /** Its lock stays behind, in the name of a process that has ended. */
  async #die() {
    const writer = readWriter(this.project);
    this.#session.tracker.endCall("call");
    writeCache(writerPath(this.project), { ...writer, pid: ENDED_PID });
    this.#session = new AgentSession(this.project);
    this.#inRun = false;
    // What changes within two heartbeats of its death is still taken for its own.
    await sleep(3 * HEARTBEAT_MS);
    return "";
  }

  write(path: string, text: string, options = {}) {
    return this.#call(
      { id: "call", kind: "write", path: join(this.box.dir, path) },
      () => this.box.write(path, text),
      options,
    );
  }

  shell(command: string, options = {}) {
    const run = () => spawnSync("bash", ["-c", command], { cwd: this.box.dir, env: this.box.env });
    return this.#call({ id: "call", kind: "shell", command, cwd: this.box.dir }, run, options);
  }

  /** A call of some tool that changes any number of files. */
  change(job: () => unknown) {
    return this.#call({ id: "call", kind: "unknown" }, job);
  }

  /** Runs a command where no guard can read it. */
  script(command: string, options = {}) {
    this.box.write(`${this.box.root}/script.sh`, command);
    return this.shell(`bash ${this.box.root}/script.sh`, options);
  }

  plan(input) {
    return this.#call({ id: "call", kind: "workflow", tool: "belay_plan" }, () =>
      proposePlan(this.project, this.actor(), input),
    );
  }

  finish(message = "Make the change", untested?: string) {
    const order = { summary: message, message, untested };
    return this.#call({ id: "call", kind: "workflow", tool: "belay_finish" }, () =>
      finish(this.project, this.actor(), order),
    );
  }

  /** The model says that it is done, once. Resolves to the exit code of a headless run. */
  async stop() {
    if (!this.#inRun) return (await this.report()).exitCode;
    await this.#session.stop(this.actor(), "Done", false);
    const { exitCode } = assess(await this.#session.tracker.refresh());
    await this.#session.tracker.rest();
    this.#inRun = false;
    return exitCode;
  }

  async report() {
    return assess(await syncAndLoad(this.project));
  }

  /** The person stops the agent and rewinds. */
  async rewind(order: Order = {}) {
    await this.#session.tracker.rest();
    this.#inRun = false;
    return rewind(this.project, order, { carryOut: true });
  }
}
