/** What each of Pi's tool calls is to the workflow. */
import type { ExtensionAPI, ToolCallEvent } from "@earendil-works/pi-coding-agent";
import type { Call } from "../../../session/guards/admit-call.ts";
import { resolveAsPi } from "./conversation.ts";

/** Undefined for a call that cannot write. */
export function callOf(
  pi: ExtensionAPI,
  { toolName, toolCallId: id, input }: ToolCallEvent,
  cwd: string,
): Call | undefined {
  const { path, command, role, content, edits } = input as Record<string, unknown>;
  if (toolName === "write" || toolName === "edit") {
    const text = (): string =>
      Array.isArray(edits) ? edits.map((edit) => Object(edit).newText).join("\n…\n") : String(content ?? "");
    return { id, kind: "write", path: resolveAsPi(String(path), cwd), text };
  }
  if (toolName === "bash" || toolName === "powershell") return { id, kind: "shell", command: String(command), cwd };
  if (toolName === "belay_delegate" && role !== "worker") return undefined;
  if (toolName.startsWith("belay_")) return { id, kind: "workflow", tool: toolName };
  const tool = pi.getAllTools().find(({ name }) => name === toolName);
  return tool?.annotations?.readOnlyHint ? undefined : { id, kind: "unknown" };
}

/** The file or folder whose text one of Pi's reading tools would show. */
export function pathRead({ toolName, input }: ToolCallEvent, cwd: string): string | undefined {
  const { path = ".", glob } = input as Record<string, unknown>;
  if (toolName === "grep" && /^[^,{]*\.md$/.test(String(glob))) return undefined;
  return toolName === "read" || toolName === "grep" ? resolveAsPi(String(path), cwd) : undefined;
}
