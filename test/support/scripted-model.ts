import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { type ChatRequest, distinctMessages, textOf } from "./transcript.ts";

export interface ToolCall {
  tool: string;
  args?: object;
}

type Reply = string | ToolCall | { tools: readonly ToolCall[] };
export type Step = Reply | ((request: ChatRequest) => Step | Promise<Step>);

/** One agent's side of the conversation. Each request takes the next step; with none left the reply is "OK". */
export class Script {
  readonly requests: ChatRequest[] = [];
  readonly #name: string;
  readonly #steps: Step[];

  constructor(name: string, steps: readonly Step[]) {
    this.#name = name;
    this.#steps = [...steps];
  }

  /** The arguments that point Pi at this script. The API key names it, so several agents can share one server. */
  get args(): string[] {
    return ["--model", "scripted/scripted", "--api-key", this.#name];
  }

  /** The results of this script's tool calls, in order, as far as they were sent back to the model. */
  get results(): string[] {
    return distinctMessages(this.requests)
      .filter((message) => message.tool_call_id?.startsWith(`${this.#name}_`))
      .map(textOf);
  }

  /** All the user-role and tool text that the model got. */
  get told(): string {
    return distinctMessages(this.requests)
      .filter(({ role }) => role === "user" || role === "tool")
      .map(textOf)
      .join("\n");
  }

  push(...steps: Step[]): void {
    this.#steps.push(...steps);
  }

  async answer(request: ChatRequest): Promise<string> {
    const id = `${this.#name}_${this.requests.push(request)}`;
    let step = this.#steps.shift() ?? "OK";
    while (typeof step === "function") step = await step(request);
    return eventStream(id, request, step);
  }
}

export interface ScriptedModel {
  script(steps: readonly Step[]): Script;
  /** What step functions threw. Pi sees only a failed request, so the caller has to report these. */
  errors: unknown[];
  close(): Promise<void>;
}

/** Serves an OpenAI-compatible streaming model on loopback, and declares it in the given Pi agent folder. */
export async function startScriptedModel(agentDir: string): Promise<ScriptedModel> {
  const scripts = new Map<string, Script>();
  const errors: unknown[] = [];

  async function answer(request: IncomingMessage): Promise<string> {
    const script = scripts.get(request.headers.authorization?.replace("Bearer ", "") ?? "");
    if (!script) throw new Error("No script has this key. Start Pi with a script's args.");
    return script.answer((await json(request)) as ChatRequest);
  }

  const server = createServer(async (request, response) => {
    try {
      const body = await answer(request);
      response.writeHead(200, { "content-type": "text/event-stream" }).end(body);
    } catch (cause) {
      // An agent killed in mid-request is no fault of the script.
      if (request.complete || !request.destroyed) errors.push(cause);
      // Pi does not retry a 400.
      response.writeHead(400).end(JSON.stringify({ error: { message: "The script failed." } }));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const scripted = {
    baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    api: "openai-completions",
    apiKey: "none",
    models: [{ id: "scripted", contextWindow: 200_000, maxTokens: 8_192 }],
  };
  writeFileSync(join(agentDir, "models.json"), JSON.stringify({ providers: { scripted } }));

  return {
    errors,
    script(steps) {
      const name = `script${scripts.size + 1}`;
      const script = new Script(name, steps);
      scripts.set(name, script);
      return script;
    },
    async close() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}

function eventStream(id: string, request: ChatRequest, reply: Reply): string {
  const delta = typeof reply === "string" ? { content: reply } : { tool_calls: wireCalls(id, reply) };
  const choice = { index: 0, delta, finish_reason: typeof reply === "string" ? "stop" : "tool_calls" };
  const usage = { prompt_tokens: roughTokens(request), completion_tokens: roughTokens(delta) };
  return `data: ${JSON.stringify({ id, choices: [choice], usage })}\n\ndata: [DONE]\n\n`;
}

function wireCalls(id: string, reply: Exclude<Reply, string>): object[] {
  return ("tools" in reply ? reply.tools : [reply]).map((call, index) => ({
    index,
    id: `${id}_${index}`,
    type: "function",
    function: { name: call.tool, arguments: JSON.stringify(call.args ?? {}) },
  }));
}

function roughTokens(value: object): number {
  return Math.ceil(JSON.stringify(value).length / 4);
}
