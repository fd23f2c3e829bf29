/**
 * Pi runs `tool_call` handlers in load order, so one that rewrote a command would hide the original from later guards.
 * The rewriting is done inside the `bash` tool, which runs after them all. The model sees Pi's own definition of it.
 */
import { createBashToolDefinition, type ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { readTrust, settingsIfOn } from "../../../proof/trust.ts";
import { unlessFault } from "../../../system/fault.ts";
import type { Project } from "../../../system/project.ts";
import { findRtk } from "./everyday-signs.ts";
import { rewrite } from "./rtk.ts";

const routed = new WeakSet<ExtensionAPI>();

/** Why commands would not go through RTK, if it is installed. */
export function hindrance(pi: ExtensionAPI, project: Project): string | undefined {
  const settings = settingsIfOn(project);
  if (!settings) return "Belay is switched off";
  if (!settings.rtk) return 'the setting "rtk" is false';
  if (process.env.RTK_DISABLED === "1") return "RTK_DISABLED is set";
  if (routed.has(pi)) return undefined;
  if (!pi.getActiveTools().includes("bash")) return "the agent has no bash tool";
  // It may run commands in a sandbox or on another machine.
  const builtIn = pi.getAllTools().find(({ name }) => name === "bash")?.sourceInfo.source === "builtin";
  return builtIn ? undefined : "another extension provides the bash tool";
}

export function routeShell(pi: ExtensionAPI, project: Project, cwd: string): void {
  if (routed.has(pi) || hindrance(pi, project)) return;
  routed.add(pi);
  // A check's admission run is a call that another tool makes.
  const direct = new Set<string>();
  pi.on("tool_call", ({ toolName, toolCallId, parentToolCallId }) => {
    if (toolName === "bash" && !parentToolCallId) direct.add(toolCallId);
  });
  pi.on("tool_execution_end", ({ toolCallId }) => void direct.delete(toolCallId));

  const own = (): ReturnType<typeof createBashToolDefinition> => {
    const { shellPath, shellCommandPrefix } = pi.getSettings();
    const home = process.env.HOME ?? process.env.USERPROFILE ?? "~";
    return createBashToolDefinition(cwd, {
      shellPath: shellPath?.replace(/^~(?=[\\/])/, () => home),
      commandPrefix: shellCommandPrefix,
    });
  };
  const isCheck = async (command: string): Promise<boolean> =>
    (await unlessFault(() => readTrust(project).confirmed?.some(({ run }) => run.trim() === command.trim()))) === true;
  pi.registerTool({
    ...own(),
    async execute(id, input, signal, onUpdate, ctx) {
      const rtk = direct.has(id) && !hindrance(pi, project) && !(await isCheck(input.command)) && findRtk();
      const command = rtk ? await rewrite(rtk, input.command, { cwd: ctx.cwd, signal }) : input.command;
      return own().execute(id, { ...input, command }, signal, onUpdate, ctx);
    },
  });
}
