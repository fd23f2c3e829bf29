import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { TOOLS } from "../../../session/tools/specs.ts";
import type { Runtime } from "./runtime.ts";

/** Each is sequential: otherwise Pi would run it alongside the edits in the same message. */
export function registerTools(pi: ExtensionAPI, load: (ctx: ExtensionContext) => Promise<Runtime>): void {
  pi.registerTool({
    ...TOOLS.plan,
    executionMode: "sequential",
    execute: async (id, input, signal, update, ctx) => (await load(ctx)).tools.plan({ id, signal, update, ctx }, input),
  });
  pi.registerTool({
    ...TOOLS.verify,
    executionMode: "sequential",
    execute: async (id, _input, signal, update, ctx) => (await load(ctx)).tools.verify({ id, signal, update, ctx }),
  });
  pi.registerTool({
    ...TOOLS.finish,
    executionMode: "sequential",
    execute: async (id, input, signal, update, ctx) =>
      (await load(ctx)).tools.finish({ id, signal, update, ctx }, input),
  });
  pi.registerTool({
    ...TOOLS.note,
    executionMode: "sequential",
    execute: async (id, input, signal, update, ctx) => (await load(ctx)).tools.note({ id, signal, update, ctx }, input),
  });
  pi.registerTool({
    ...TOOLS.ask,
    executionMode: "sequential",
    execute: async (id, input, signal, update, ctx) => (await load(ctx)).tools.ask({ id, signal, update, ctx }, input),
  });
}
