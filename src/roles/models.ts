/** What the roles need from a host that has models. */
import type { TSchema } from "typebox";
import { type RoleSettings, THINKING } from "../system/settings/roles.ts";

export interface Choice {
  /** As `provider/id`. */
  model: string;
  thinking: string;
}

export interface Tool {
  name: string;
  description: string;
  parameters: TSchema;
  /** Mends harmless slips before the arguments are checked. */
  prepare?(input: unknown): unknown;
  /** What it throws is told to the model. */
  run(input: never, signal: AbortSignal): Promise<string> | string;
}

export interface Listener {
  signal: AbortSignal;
  /** The provider has sent something, and more is awaited. */
  heard(): void;
  /** A reply has ended, well or badly, at this cost. */
  replied(dollars: number): void;
  /** What the run may still cost, for a model that tells its cost only when it ends. */
  dollarsLeft(): number;
}

export type Turn = { said: string; usedTools: boolean } | { error: string; transient: boolean };

export interface Conversation {
  /** One request, and the tools that it calls. A turn that fails leaves the conversation as it was. */
  turn(choice: Choice, say: readonly string[], listener: Listener): Promise<Turn>;
  /** Lets go of what it holds between turns, such as a process. */
  end?(completed: boolean): Promise<void>;
}

export interface Models {
  main: Choice | undefined;
  /** The model's full name and its context window in tokens, or why it cannot be used. */
  find(name: string): { model: string; window: number } | { problem: string };
  converse(name: string, instructions: string, tools: readonly Tool[]): Conversation;
}

/** Ids may hold colons of their own, as in `ollama/qwen3:8b`. */
export function splitThinking(name: string): { model: string; thinking?: (typeof THINKING)[number] } {
  const colon = name.lastIndexOf(":");
  const thinking = THINKING.find((level) => colon > 0 && level === name.slice(colon + 1).toLowerCase());
  return thinking ? { model: name.slice(0, colon), thinking } : { model: name };
}

/** In the order in which they are tried. */
export function choicesOf(
  { model, thinking, fallback }: Pick<RoleSettings, "model" | "thinking" | "fallback">,
  main: Choice | undefined,
): Choice[] {
  return [model ?? main?.model ?? [], fallback]
    .flat()
    .map((name) => ({ thinking: thinking ?? main?.thinking ?? "off", ...splitThinking(name.trim()) }));
}
