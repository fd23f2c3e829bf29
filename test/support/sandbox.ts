import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { onTestFinished, TestRunner } from "vitest";
import { BELAY_BIN, PI_BIN, scratchEnvironment } from "./environment.ts";
import { afterFile } from "./file-end.ts";
import { type Exit, killGroup, type Piped, type Place, type Running, startProcess } from "./processes.ts";
import { type Answer, RpcSession } from "./rpc.ts";
import { type Script, type ScriptedModel, type Step, startScriptedModel } from "./scripted-model.ts";
import type { ChatRequest } from "./transcript.ts";
import { startWarm, type WarmRun } from "./warm.ts";

export interface SandboxOptions {
  files?: Record<string, string>;
  git?: boolean;
  commit?: boolean;
}

/** `cwd` is relative to the project. `env` is laid over the sandbox's, and undefined removes a variable. */
export type RunOptions = Partial<Place>;

export interface AgentOptions extends RunOptions {
  prompt?: string;
  /** Defaults to `--auto` for a headless Belay, and to nothing otherwise. */
  args?: readonly string[];
  /** Plain Pi, without the launcher. */
  bare?: boolean;
}

export interface RpcOptions extends Omit<AgentOptions, "prompt"> {
  answer?: Answer;
}

export interface CommandResult extends Exit {
  /** Stdout parsed, or undefined when it does not start like a JSON document. */
  json: ReturnType<typeof JSON.parse>;
}

export interface AgentResult extends Exit {
  requests: ChatRequest[];
  results: string[];
  told: string;
}

/** A project, a home and a scripted model, all thrown away after the test. */
export class Sandbox {
  readonly dir: string;
  readonly home: string;
  readonly agentDir: string;
  readonly env: Record<string, string>;
  /** Holds the project and the home, and has room for anything that belongs in neither. */
  readonly root: string;
  readonly model: ScriptedModel;
  readonly #usualEnv: Record<string, string>;
  readonly #started: Running[] = [];
  readonly #warm: WarmRun[] = [];

  static async create(): Promise<Sandbox> {
    const root = realpathSync.native(mkdtempSync(join(tmpdir(), "belay-test-")));
    const scratch = scratchEnvironment(root);
    return new Sandbox(root, scratch, await startScriptedModel(scratch.agentDir));
  }

  private constructor(root: string, scratch: ReturnType<typeof scratchEnvironment>, model: ScriptedModel) {
    this.root = root;
    this.dir = join(root, "project");
    this.home = scratch.home;
    this.agentDir = scratch.agentDir;
    this.env = scratch.env;
    this.#usualEnv = { ...scratch.env };
    this.model = model;
    mkdirSync(this.dir);
  }

  write(path: string, text: string): void {
    const file = resolve(this.dir, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }

  read(path: string): string {
    return readFileSync(resolve(this.dir, path), "utf8");
  }

  exists(path: string): boolean {
    return existsSync(resolve(this.dir, path));
  }

  git(...args: string[]): string {
    return this.#output("git", args);
  }

  /** Throws at the first command that fails. */
  sh(script: string): string {
    return this.#output("bash", ["-ec", script]);
  }

  /** Starts any program with stdin open. It is killed with the sandbox. */
  spawn(program: string, args: readonly string[], { cwd = ".", env }: RunOptions = {}): Running {
    const running = startProcess(program, args, { cwd: resolve(this.dir, cwd), env: { ...this.env, ...env } });
    this.#started.push(running);
    return running;
  }

  /** Runs any program with stdin closed. */
  run(program: string, args: readonly string[], options: RunOptions = {}): Promise<Exit> {
    const { child, done } = this.spawn(program, args, options);
    child.stdin.end();
    return done;
  }

  /** Starts `belay` with stdin open, in a warm process if it can. To signal it, use `start` or `startBelay`. */
  open(args: readonly string[], { cwd = ".", env }: RunOptions = {}): Piped {
    const warm = startWarm(args, { cwd: resolve(this.dir, cwd), env: { ...this.env, ...env } }, this.#usualEnv);
    if (warm) this.#warm.push(warm);
    return warm ?? this.spawn(process.execPath, [BELAY_BIN, ...args], { cwd, env });
  }

  async belay(args: readonly string[], options: RunOptions = {}): Promise<CommandResult> {
    const { child, done } = this.open(args, options);
    child.stdin.end();
    const exit = await done;
    return { ...exit, json: /^(\{|\[\s*["{\]])/.test(exit.stdout) ? JSON.parse(exit.stdout) : undefined };
  }

  /** Scripts the model for the subcommands that follow. */
  script(steps: readonly Step[]): Script {
    return this.model.script(steps, { keyless: true });
  }

  /** A subcommand that is left running, in a process of its own. */
  startBelay(args: readonly string[], options: RunOptions = {}): Running {
    const running = this.spawn(process.execPath, [BELAY_BIN, ...args], options);
    running.child.stdin.end();
    return running;
  }

  agent(steps: readonly Step[], options: AgentOptions = {}): Promise<AgentResult> {
    if (options.bare) return this.start(steps, options).done;
    return this.#converse(steps, options, (args) => this.open(args, options)).done;
  }

  /** A conversation that is left running, in a process of its own. */
  start(steps: readonly Step[], options: AgentOptions = {}): Running<AgentResult> {
    return this.#converse(steps, options, (args) => this.#startPi(args, options));
  }

  #converse<Child extends Piped["child"]>(
    steps: readonly Step[],
    options: AgentOptions,
    begin: (args: readonly string[]) => { child: Child; done: Promise<Exit> },
  ): { child: Child; done: Promise<AgentResult> } {
    const { prompt = "Do the task.", args = options.bare ? [] : ["--auto"] } = options;
    const script = this.model.script(steps);
    const { child, done } = begin([...script.args, ...args, "-p", prompt]);
    child.stdin.end();
    return {
      child,
      done: done.then((exit) => {
        this.#throwStepError();
        return { ...exit, requests: script.requests, results: script.results, told: script.told };
      }),
    };
  }

  async rpc(steps: readonly Step[] = [], options: RpcOptions = {}): Promise<RpcSession> {
    const script = this.model.script(steps);
    const args = [...script.args, ...(options.args ?? []), "--mode", "rpc"];
    const running = options.bare ? this.#startPi(args, options) : this.open(args, options);
    const session = new RpcSession(running, script, options.answer);
    await session.send({ type: "get_state" });
    return session;
  }

  async dispose(): Promise<void> {
    for (const { child } of this.#started) killGroup(child);
    await Promise.all(this.#warm.map((run) => run.stop()));
    await this.model.close();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
    this.#throwStepError();
  }

  #throwStepError(): void {
    if (this.model.errors.length > 0) throw this.model.errors.splice(0)[0];
  }

  #startPi(args: readonly string[], options: AgentOptions): Running {
    return this.spawn(process.execPath, [options.bare ? PI_BIN : BELAY_BIN, ...args], options);
  }

  #output(program: string, args: readonly string[]): string {
    return execFileSync(program, args, { cwd: this.dir, env: this.env, encoding: "utf8", stdio: "pipe" }).trim();
  }
}

export async function sandbox({ files = {}, git = true, commit = true }: SandboxOptions = {}): Promise<Sandbox> {
  const test = TestRunner.getCurrentTest();
  const box = await Sandbox.create();
  // `onTestFinished` cannot tell concurrent tests apart, so their sandboxes, and those made in hooks, last for the file.
  if (test && !test.concurrent) onTestFinished(() => box.dispose());
  else afterFile(() => box.dispose());

  for (const [path, text] of Object.entries(files)) box.write(path, text);
  if (git) box.git("init", "--quiet");
  if (git && commit) {
    box.git("add", "--all");
    box.git("commit", "--quiet", "--allow-empty", "--message", "Start");
  }
  return box;
}
