/** Belay as a Pi extension, with a clock around each of its `tool_call` handlers. */
import { appendFileSync } from "node:fs";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import belay from "../../src/hosts/pi/belay.ts";

type Handler = (event: { toolName: string; toolCallId: string }, ctx: unknown) => Promise<unknown>;

export default function timedBelay(pi: ExtensionAPI): void {
  const register = pi.on as (name: string, handler: Handler) => unknown;
  const timed =
    (handler: Handler): Handler =>
    async (event, ctx) => {
      const began = performance.now();
      const verdict = await handler(event, ctx);
      const decision = {
        id: event.toolCallId,
        tool: event.toolName,
        ms: performance.now() - began,
        blocked: verdict !== undefined,
      };
      appendFileSync(String(process.env.BENCH_DECISIONS), `${JSON.stringify(decision)}\n`);
      return verdict;
    };
  const on = (name: string, handler: Handler): unknown =>
    register(name, name === "tool_call" ? timed(handler) : handler);
  belay({ ...pi, on } as ExtensionAPI);
}
