import type { ToolCall } from "./scripted-model.ts";

export function write(path: string, content: string): ToolCall {
  return { tool: "write", args: { path, content } };
}

export function edit(path: string, from: string, to: string): ToolCall {
  return { tool: "edit", args: { path, edits: [{ oldText: from, newText: to }] } };
}

export function bash(command: string): ToolCall {
  return { tool: "bash", args: { command } };
}

export function plan(input: object): ToolCall {
  return { tool: "belay_plan", args: input };
}

export function verify(): ToolCall {
  return { tool: "belay_verify", args: {} };
}

export function finish(message = "Make the change"): ToolCall {
  return { tool: "belay_finish", args: { summary: message, message } };
}

export function ask(question: string, options?: readonly string[]): ToolCall {
  return { tool: "belay_ask", args: { question, options } };
}

export function note(type: string, title: string, more: object = {}): ToolCall {
  return { tool: "belay_note", args: { type, title, body: "", ...more } };
}

export function delegate(role: string, task: string): ToolCall {
  return { tool: "belay_delegate", args: { role, task } };
}

export function submit(...findings: object[]): ToolCall {
  return { tool: "submit", args: { findings, summary: "Looked." } };
}

/** Several calls in one message, which Pi may run at the same time. */
export function together(...tools: ToolCall[]): { tools: ToolCall[] } {
  return { tools };
}
