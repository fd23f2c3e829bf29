import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { NoteInputSchema } from "../../memory/note-schema.ts";
import { prompt } from "../../system/prompts.ts";
import { PlanInputSchema } from "../../work/plan/schema.ts";
import type { Runtime } from "./runtime.ts";

const OPTIONS = Type.Optional(Type.Array(Type.String()));

/** Each is sequential: otherwise Pi would run it alongside the edits in the same message. */
export function registerTools(pi: ExtensionAPI, load: (ctx: ExtensionContext) => Promise<Runtime>): void {
  pi.registerTool({
    name: "belay_plan",
    label: "Plan",
    description: prompt("tool-plan"),
    parameters: PlanInputSchema,
    executionMode: "sequential",
    execute: async (id, input, signal, update, ctx) => (await load(ctx)).tools.plan({ id, signal, update, ctx }, input),
  });
  pi.registerTool({
    name: "belay_verify",
    label: "Verify",
    description: prompt("tool-verify"),
    parameters: Type.Object({}),
    executionMode: "sequential",
    execute: async (id, _input, signal, update, ctx) => (await load(ctx)).tools.verify({ id, signal, update, ctx }),
  });
  pi.registerTool({
    name: "belay_finish",
    label: "Finish",
    description: prompt("tool-finish"),
    parameters: Type.Object({
      summary: Type.String({ description: "What you changed and why, in a sentence" }),
      message: Type.String({ description: "Commit message, in the repository's style" }),
    }),
    executionMode: "sequential",
    execute: async (id, input, signal, update, ctx) =>
      (await load(ctx)).tools.finish({ id, signal, update, ctx }, input),
  });
  pi.registerTool({
    name: "belay_note",
    label: "Note",
    description: prompt("tool-note"),
    parameters: NoteInputSchema,
    executionMode: "sequential",
    execute: async (id, input, signal, update, ctx) => (await load(ctx)).tools.note({ id, signal, update, ctx }, input),
  });
  pi.registerTool({
    name: "belay_ask",
    label: "Ask",
    description: prompt("tool-ask"),
    parameters: Type.Object({
      question: Type.String(),
      options: OPTIONS,
      fields: Type.Optional(
        Type.Array(Type.Object({ label: Type.String(), options: OPTIONS }), {
          description: "For several short answers at once",
        }),
      ),
      preview: Type.Optional(Type.String({ description: "Markdown to show with it" })),
    }),
    executionMode: "sequential",
    execute: async (id, input, signal, update, ctx) => (await load(ctx)).tools.ask({ id, signal, update, ctx }, input),
  });
}
