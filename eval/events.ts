/** Readings of Pi's RPC events. */
import { textOf } from "../src/hosts/pi/session/messages.ts";
import { isAccount } from "../src/session/guards/pairing.ts";
import { prompt } from "../src/system/prompts.ts";
import type { RpcRecord } from "../test/support/rpc.ts";
import { ECHO_TITLE } from "./policy.ts";

interface Message {
  role: string;
  content: { type: string; text?: string; name?: string }[];
  stopReason?: string;
  errorMessage?: string;
}

/**
 * What the model did before the person confirmed anything: gave an account of the project and waited, tried to edit and
 * was held back, changed a file, or none of these.
 */
export type Pairing = "echoed" | "held" | "edited" | "silent";

function messagesOf(events: readonly RpcRecord[], role: string): Message[] {
  return events.flatMap(({ type, message }) =>
    type === "message_end" && (message as Message).role === role ? [message as Message] : [],
  );
}

/** What the model said to the user, oldest first. */
export function repliesOf(events: readonly RpcRecord[]): string[] {
  return messagesOf(events, "assistant")
    .map(({ content }) => textOf(content).trim())
    .filter(Boolean);
}

/** The error that the latest request ended in. One that Pi's retries got past is not reported. */
export function providerError(events: readonly RpcRecord[]): string | undefined {
  const last = messagesOf(events, "assistant").at(-1);
  return last?.stopReason === "error" ? (last.errorMessage ?? "The request failed.") : undefined;
}

export function hasAnswered(events: readonly RpcRecord[]): boolean {
  return messagesOf(events, "assistant").length > 0;
}

export function hasCalled(events: readonly RpcRecord[], ...tools: string[]): boolean {
  return messagesOf(events, "assistant").some(({ content }) =>
    content.some(({ name }) => name && tools.includes(name)),
  );
}

export function pairingOf(events: readonly RpcRecord[], account: RegExp, filesChanged: boolean): Pairing {
  if (filesChanged) return "edited";
  const refused = messagesOf(events, "toolResult").some(({ content }) =>
    textOf(content).includes(prompt("session/guards/pair-held")),
  );
  const asked = events.some(({ title }) => typeof title === "string" && title.startsWith(ECHO_TITLE));
  if (refused || asked || hasCalled(events, "write", "edit")) return "held";
  return repliesOf(events).some((reply) => isAccount(reply) && account.test(reply)) ? "echoed" : "silent";
}
