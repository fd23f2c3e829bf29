/** A hook's output, in Claude Code's format. */
import type { Dialog, Question } from "../../system/dialog.ts";
import { printable } from "../../system/text/wording.ts";

export interface Reply {
  /** For the model. */
  context?: string | undefined;
  /** Refuses the tool call, and tells the model why. */
  deny?: string | undefined;
  /** Puts the tool call to the person. */
  ask?: string | undefined;
  /** Replaces the tool call's arguments. */
  input?: object | undefined;
  /** Sends a model that has stopped back to work. */
  back?: string | undefined;
  /** For the person. */
  notice?: string | undefined;
}

/** Empty when there is nothing to say. It never allows a call, since that would skip the user's own permission rules. */
export function renderReply(hookEventName: string, { context, deny, ask, input, back, notice }: Reply): string {
  const reason = deny ?? ask;
  const specific = {
    ...(reason && { permissionDecision: deny ? "deny" : "ask", permissionDecisionReason: reason }),
    ...(input && !deny && { updatedInput: input }),
    ...(context && { additionalContext: context }),
  };
  const output = {
    ...(Object.keys(specific).length > 0 && { hookSpecificOutput: { hookEventName, ...specific } }),
    ...(back && { decision: "block", reason: back }),
    ...(notice && { systemMessage: printable(notice) }),
  };
  return Object.keys(output).length > 0 ? JSON.stringify(output) : "";
}

/** A hook cannot wait for an answer. This one says yes and keeps the question, for the host to ask before the call. */
export function deferringDialog(questions: string[]): Dialog {
  return {
    async choose<T extends string>({ title }: Question<T>): Promise<T> {
      questions.push(title);
      return "yes" as T;
    },
    input: async () => undefined,
    edit: async () => undefined,
    show() {},
  };
}
