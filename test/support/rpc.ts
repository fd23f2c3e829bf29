import { EventEmitter, once } from "node:events";
import type { Exit, Piped } from "./processes.ts";
import type { Script, Step } from "./scripted-model.ts";
import type { ChatRequest } from "./transcript.ts";

export interface Dialog {
  method: "select" | "confirm" | "input" | "editor";
  title: string;
  message?: string;
  options?: string[];
  prefill?: string;
}

/** A string picks the first option that starts with it, or is typed in. Undefined dismisses the dialog. */
type Choice = string | boolean | undefined;
export type Answer = (dialog: Dialog) => Choice | Promise<Choice>;

export interface RpcRecord {
  type: string;
  [field: string]: unknown;
}

const DIALOG_METHODS = new Set<unknown>(["select", "confirm", "input", "editor"]);

/** A person at Pi's RPC interface. */
export class RpcSession {
  readonly dialogs: Dialog[] = [];
  readonly notices: string[] = [];
  /** Every text set in the status line; a cleared status is "". */
  readonly statuses: string[] = [];
  /** Every record Pi wrote. */
  readonly events: RpcRecord[] = [];
  readonly #running: Piped;
  readonly #script: Script;
  readonly #answer: Answer | undefined;
  readonly #arrivals = new EventEmitter();
  #failure: unknown;
  #sent = 0;

  constructor(running: Piped, script: Script, answer?: Answer) {
    this.#running = running;
    this.#script = script;
    this.#answer = answer;
    let partial = "";
    // Not readline, which also splits on U+2028 inside a JSON string.
    running.child.stdout.on("data", (text: string) => {
      const lines = (partial + text).split("\n");
      partial = lines.pop() ?? "";
      for (const line of lines) this.#receive(line).catch((cause) => this.#fail(cause));
    });
    running.done.then(
      ({ code, signal, stderr }) => this.#fail(new Error(`Pi ended with ${signal ?? code}.\n${stderr}`)),
      (cause) => this.#fail(cause),
    );
  }

  get requests(): ChatRequest[] {
    return this.#script.requests;
  }

  get results(): string[] {
    return this.#script.results;
  }

  get told(): string {
    return this.#script.told;
  }

  push(...steps: Step[]): void {
    this.#script.push(...steps);
  }

  /** Sends a command, and resolves with Pi's response to it. */
  send(command: RpcRecord): Promise<RpcRecord> {
    const id = `command-${++this.#sent}`;
    const from = this.events.length;
    this.#write({ ...command, id });
    return this.#waitFor(from, (record) => record.type === "response" && record.id === id);
  }

  /** Resolves when Pi is idle again, whether or not the text started a run. */
  async prompt(message: string): Promise<void> {
    const response = await this.send({ type: "prompt", message });
    if (!response.success) throw new Error(`Pi refused the prompt: ${response.error}`);
    for (;;) {
      const from = this.events.length;
      const { data } = await this.send({ type: "get_state" });
      if (!(data as { isStreaming: boolean }).isStreaming && this.#runsEnded()) return;
      await this.#waitFor(from, (record) => record.type === "agent_settled");
    }
  }

  close(): Promise<Exit> {
    this.#running.child.stdin.end();
    return this.#running.done;
  }

  /** Pi stops streaming before the extensions' `agent_settled` handlers have run, and sends the event after them. */
  #runsEnded(): boolean {
    return (
      this.events.findLast(({ type }) => type === "agent_start" || type === "agent_settled")?.type !== "agent_start"
    );
  }

  async #waitFor(from: number, matches: (record: RpcRecord) => boolean): Promise<RpcRecord> {
    for (;;) {
      const found = this.events.slice(from).find(matches);
      if (found) return found;
      if (this.#failure) throw this.#failure;
      await once(this.#arrivals, "change");
    }
  }

  async #receive(line: string): Promise<void> {
    const record = JSON.parse(line) as RpcRecord;
    this.events.push(record);
    this.#arrivals.emit("change");
    if (record.type !== "extension_ui_request") return;
    const { type, id, ...request } = record;
    if (request.method === "notify") this.notices.push(String(request.message));
    if (request.method === "setStatus") this.statuses.push(String(request.statusText ?? ""));
    if (!DIALOG_METHODS.has(request.method)) return;
    const dialog = request as unknown as Dialog;
    this.dialogs.push(dialog);
    this.#write({ type: "extension_ui_response", id, ...dialogResponse(dialog, await this.#answer?.(dialog)) });
  }

  #write(record: RpcRecord): void {
    this.#running.child.stdin.write(`${JSON.stringify(record)}\n`);
  }

  #fail(cause: unknown): void {
    this.#failure ??= cause;
    this.#arrivals.emit("change");
  }
}

function dialogResponse(dialog: Dialog, choice: Choice): object {
  if (choice === undefined) return { cancelled: true };
  if (dialog.method === "confirm" && typeof choice === "boolean") return { confirmed: choice };
  if (dialog.method !== "confirm" && typeof choice === "string") {
    const value = dialog.options ? dialog.options.find((option) => option.startsWith(choice)) : choice;
    if (value !== undefined) return { value };
  }
  throw new Error(`${JSON.stringify(choice)} does not answer ${JSON.stringify(dialog)}`);
}
