/** The tools as a model sees them, in Pi and over MCP. Light enough to load at every start. */
import { type TObject, Type } from "typebox";
import { NoteInputSchema } from "../../memory/note-schema.ts";
import { PlanInputSchema } from "../../plan/schema.ts";
import { prompt } from "../../system/prompts.ts";
import type { Role } from "../../system/settings/roles.ts";

export interface ToolSpec<P extends TObject = TObject> {
  name: string;
  label: string;
  description: string;
  parameters: P;
}

export function toolSpec<P extends TObject>(label: string, parameters: P): ToolSpec<P> {
  const word = label.toLowerCase();
  return { name: `belay_${word}`, label, description: prompt(`session/tools/${word}`), parameters };
}

const OPTIONS = Type.Optional(Type.Array(Type.String()));
const ROLES: Role[] = ["explorer", "planner", "plan-reviewer", "verifier", "worker"];

export const TOOLS = {
  plan: toolSpec("Plan", PlanInputSchema),
  verify: toolSpec("Verify", Type.Object({})),
  finish: toolSpec(
    "Finish",
    Type.Object({
      summary: Type.String({ description: "What and why, in a sentence" }),
      message: Type.String({ description: "Commit message" }),
      untested: Type.Optional(Type.String({ description: "Why, if no test can exercise it" })),
    }),
  ),
  note: toolSpec("Note", NoteInputSchema),
  ask: toolSpec(
    "Ask",
    Type.Object({
      question: Type.String(),
      options: OPTIONS,
      fields: Type.Optional(
        Type.Array(Type.Object({ label: Type.String(), options: OPTIONS }), {
          description: "Several at once",
        }),
      ),
      preview: Type.Optional(Type.String({ description: "Markdown" })),
    }),
  ),
  map: toolSpec(
    "Map",
    Type.Object({ query: Type.Optional(Type.String()), paths: Type.Optional(Type.Array(Type.String())) }),
  ),
  delegate: toolSpec(
    "Delegate",
    Type.Object({ role: Type.Unsafe<Role>({ type: "string", enum: ROLES }), task: Type.String() }),
  ),
};

/** The tools that move the work on, which only the worktree's writer may call. */
export const GATED = [TOOLS.plan.name, TOOLS.verify.name, TOOLS.finish.name];

/** A hook adds this to a call's arguments when the agent has moved to another worktree. */
export const WORKTREE_ARGUMENT = "belayWorktree";
