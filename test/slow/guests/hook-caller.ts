/** Calls `belay hook` as an agent does: one process for each event. */
import { join } from "node:path";
import { BELAY_BIN, ownCache } from "../../support/environment.ts";

export async function runHook(box, host: string, input: string, env = {}) {
  const { child, done } = box.spawn(process.execPath, [BELAY_BIN, "hook", host], {
    env: { XDG_CACHE_HOME: ownCache(box.root), ...env },
  });
  child.stdin.on("error", () => {}).end(input);
  return done;
}

/** The agent is a process that only waits, and ends with the sandbox. */
export function guest(box, { host = "claude", attended = true, session = "one", ...always } = {}) {
  const { child, done } = box.spawn("sleep", ["3600"]);
  const env =
    host === "claude"
      ? { CLAUDE_PID: `${child.pid}`, CLAUDE_CODE_ENTRYPOINT: attended ? "cli" : "sdk-cli" }
      : { BELAY_HOST_PID: `${child.pid}`, BELAY_HOST_MODE: attended ? "tui" : "run" };
  let calls = 0;

  async function send(hook_event_name: string, fields = {}) {
    const event = { hook_event_name, session_id: session, cwd: box.dir, ...always, ...fields };
    const { code, stdout, stderr } = await runHook(box, host, JSON.stringify(event), env);
    if (code !== 0) throw new Error(stderr);
    const { hookSpecificOutput: own = {}, reason, systemMessage } = JSON.parse(stdout || "{}");
    const decided = own.permissionDecision && { [own.permissionDecision]: own.permissionDecisionReason };
    return { context: own.additionalContext ?? "", back: reason, notice: systemMessage, ...decided };
  }

  /** Does the act between its two hooks, unless the first denies it. */
  async function tool(tool_name: string, tool_input: object, act = () => {}) {
    const fields = { tool_name, tool_input, tool_use_id: `call-${++calls}` };
    const before = await send("PreToolUse", fields);
    if (before.deny) return before;
    const result = await act();
    return { ...before, result, after: (await send("PostToolUse", fields)).context };
  }

  return {
    send,
    tool,
    say: (prompt: string) => send("UserPromptSubmit", { prompt }),
    stop: (last_assistant_message = "Done.") => send("Stop", { last_assistant_message }),
    read: (path: string) => tool("Read", { file_path: join(box.dir, path) }),
    write: (path: string, content: string) =>
      tool("Write", { file_path: join(box.dir, path), content }, () => box.write(path, content)),
    bash: (command: string) => tool("Bash", { command }, () => box.sh(command)),
    /** One of Belay's own tools, on a server of client.ts. */
    use: async ({ call }, step) => {
      const { deny, result } = await tool(`mcp__belay__${step.tool}`, step.args, () => call(step));
      return deny ? { ok: false, text: deny } : result;
    },
    die: () => child.kill("SIGKILL") && done,
  };
}
