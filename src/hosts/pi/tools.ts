import type { ExtensionAPI, ExtensionContext, Theme, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { Type } from "typebox";
import { NoteInputSchema } from "../../memory/note-schema.ts";
import { prompt } from "../../system/prompts.ts";
import { printable } from "../../system/wording.ts";
import { PlanInputSchema } from "../../work/plan/schema.ts";
import { textOf } from "./messages.ts";
import type { Runtime } from "./runtime.ts";

export function heading(theme: Theme, verb: string, subject = ""): Text {
  const [line = ""] = printable(String(subject)).split("\n");
  return new Text(`${theme.fg("toolTitle", theme.bold(`belay ${verb}`))} ${theme.fg("accent", line)}`, 0, 0);
}

const OPTIONS = Type.Optional(Type.Array(Type.String()));
const COLLAPSED_LINES = 12;

/** The last line tells the model its next move; the person has the status line for that. */
export const renderResult: NonNullable<ToolDefinition["renderResult"]> = (
  { content },
  { expanded },
  theme,
  { keyHint },
) => {
  const lines = printable(textOf(content))
    .replace(/\nState: .*$/, "")
    .trim()
    .split("\n");
  const hidden = lines.length - COLLAPSED_LINES;
  // A failure's name is at the top, and its summary and log at the end.
  if (!expanded && hidden > 1)
    lines.splice(3, hidden, `… ${hidden} more lines, ${keyHint("app.tools.expand", "to expand")}`);
  return new Text(lines.map((line) => theme.fg("toolOutput", line)).join("\n"), 0, 0);
};

/** Each is sequential: otherwise Pi would run it alongside the edits in the same message. */
export function registerTools(pi: ExtensionAPI, load: (ctx: ExtensionContext) => Promise<Runtime>): void {
  pi.registerTool({
    name: "belay_plan",
    label: "Plan",
    description: prompt("tool-plan"),
    parameters: PlanInputSchema,
    executionMode: "sequential",
    renderCall: ({ title }, theme) => heading(theme, "plan", title),
    renderResult,
    execute: async (id, input, signal, update, ctx) => (await load(ctx)).tools.plan({ id, signal, update, ctx }, input),
  });
  pi.registerTool({
    name: "belay_verify",
    label: "Verify",
    description: prompt("tool-verify"),
    parameters: Type.Object({}),
    executionMode: "sequential",
    renderCall: (_input, theme) => heading(theme, "verify"),
    renderResult,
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
    renderCall: ({ message }, theme) => heading(theme, "finish", message),
    renderResult,
    execute: async (id, input, signal, update, ctx) =>
      (await load(ctx)).tools.finish({ id, signal, update, ctx }, input),
  });
  pi.registerTool({
    name: "belay_note",
    label: "Note",
    description: prompt("tool-note"),
    parameters: NoteInputSchema,
    executionMode: "sequential",
    renderCall: ({ type, title }, theme) => heading(theme, "note", `${type ?? ""} ${title ?? ""}`),
    renderResult,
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
    renderCall: ({ question }, theme) => heading(theme, "ask", question),
    renderResult,
    execute: async (id, input, signal, update, ctx) => (await load(ctx)).tools.ask({ id, signal, update, ctx }, input),
  });
}
