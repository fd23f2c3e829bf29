/**
 * Pi's models, for the roles. A reader is Pi's bare agent loop on the caller's own registry: it has the caller's
 * providers and credentials, and there is nothing that could load an extension or hand it another tool.
 */
import { randomUUID } from "node:crypto";
import { Agent, type AgentMessage, type AgentTool, type ThinkingLevel } from "@earendil-works/pi-agent-core";
import {
  type Api,
  type AssistantMessage,
  clampThinkingLevel,
  isRetryableAssistantError,
  type Model,
} from "@earendil-works/pi-ai";
import type { ModelRegistry } from "@earendil-works/pi-coding-agent";
import type { Choice, Conversation, Models, Tool } from "../../../roles/models.ts";
import { textOf } from "../session/messages.ts";

/** Gets each reply, also one that failed, with the name of the agent that it was for. */
export type Bill = (name: string, reply: Pick<AssistantMessage, "provider" | "model" | "usage">) => void;

export function piModels(registry: ModelRegistry, main: Choice | undefined, bill: Bill): Models {
  return {
    main,
    find(name) {
      const model = lookUp(registry, name);
      if (!model) return { problem: "is not a model that Pi knows" };
      return registry.hasConfiguredAuth(model)
        ? { model: nameOf(model), window: model.contextWindow }
        : { problem: "has no credentials" };
    },
    converse: (name, instructions, tools) => converse(registry, instructions, tools, (reply) => bill(name, reply)),
  };
}

export function nameOf({ provider, id }: Model<Api>): string {
  return `${provider}/${id}`;
}

function lookUp(registry: ModelRegistry, name: string): Model<Api> | undefined {
  const [provider = "", ...id] = name.split("/");
  const fits = (model: Model<Api>): boolean =>
    [nameOf(model), model.id].some((one) => one.toLowerCase() === name.toLowerCase());
  return registry.find(provider, id.join("/")) ?? registry.getAvailable().find(fits);
}

function converse(
  registry: ModelRegistry,
  systemPrompt: string,
  tools: readonly Tool[],
  bill: (reply: AssistantMessage) => void,
): Conversation {
  const sessionId = randomUUID();
  let messages: AgentMessage[] = [];
  return {
    async turn(choice, say, { signal, heard, replied }) {
      const model = lookUp(registry, choice.model);
      if (!model || signal.aborted) return { error: "it was stopped", transient: false };
      const thinkingLevel = clampThinkingLevel(model, choice.thinking as ThinkingLevel);
      // Each turn has an agent of its own, so that a provider that ignores the signal can be left behind.
      const agent = new Agent({
        initialState: { systemPrompt, model, thinkingLevel, messages, tools: tools.map((one) => toolOf(one, signal)) },
        streamFn: (to, context, options) => registry.streamSimple(to, context, { ...options, maxRetries: 0 }),
        finishTurn: () => ({ action: "end" }),
        toolExecution: "sequential",
        sessionId,
      });
      let reply: AssistantMessage | undefined;
      agent.subscribe((event) => {
        if (event.type === "turn_start" || event.type === "message_update") heard();
        if (event.type !== "message_end" || event.message.role !== "assistant" || reply) return;
        reply = event.message;
        replied(reply.usage.cost.total);
        bill(reply);
      });
      const { promise: stopped, resolve } = Promise.withResolvers<void>();
      const stop = (): void => {
        agent.abort();
        // A moment for the provider to say what the broken reply cost.
        setTimeout(resolve, 100);
      };
      signal.addEventListener("abort", stop);
      await Promise.race([say.length > 0 ? agent.prompt(say.join("\n\n")) : agent.continue(), stopped]).finally(() =>
        signal.removeEventListener("abort", stop),
      );
      if (!reply || signal.aborted) return { error: "it was stopped", transient: false };
      if (reply.stopReason === "error" || reply.stopReason === "aborted")
        return { error: reply.errorMessage ?? "no reason was given", transient: isRetryableAssistantError(reply) };
      messages = agent.state.messages;
      return { said: textOf(reply.content), usedTools: reply.content.some(({ type }) => type === "toolCall") };
    },
  };
}

function toolOf({ name, description, parameters, prepare, run }: Tool, signal: AbortSignal): AgentTool {
  return {
    name,
    label: name,
    description,
    parameters,
    ...(prepare && { prepareArguments: prepare }),
    execute: async (_id, input) => ({
      content: [{ type: "text", text: await run(input as never, signal) }],
      details: undefined,
    }),
  };
}
