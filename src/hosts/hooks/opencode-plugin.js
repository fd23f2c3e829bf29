// Belay's plugin for OpenCode. It passes OpenCode's events to `belay hook opencode`, and decides nothing.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { refusalAfterFault } from "../../../bin/fault-guard.js";

/** @param {string[]} command The words that start Belay. */
export function belayPlugin([program, ...args]) {
  // A message that is sent while `opencode run` winds up starts the plugin anew, so these outlive one start.
  /** By id: `directory`, `parent`, `agent`, `model`, its last words, and what its model is still to be told. */
  const sessions = new Map();
  const stops = new Set();
  const sessionOf = (id) => sessions.get(id) ?? sessions.set(id, { said: "", held: [] }).get(id);
  const rootOf = (id) => (sessionOf(id).parent ? rootOf(sessionOf(id).parent) : id);

  return async ({ client, directory }) => {
    // With Belay set up both for the user and in the project, the first copy serves.
    globalThis.belayPlugins ??= new Map();
    if ((globalThis.belayPlugins.get(directory) ?? sessions) !== sessions) return {};
    globalThis.belayPlugins.set(directory, sessions);
    const headless = process.argv.includes("run");
    const env = { ...process.env, BELAY_HOST_PID: String(process.pid), BELAY_HOST_MODE: headless ? "run" : "tui" };
    const calls = new Map();
    let lastFault = "";

    function tell(message, variant) {
      if (headless) console.error(message);
      else client.tui.showToast({ body: { message, variant, duration: 15_000 } }).catch(() => {});
    }

    /** A fault is shown, and blocks only a commit and a person's own commands. */
    async function hook(name, id, fields = {}) {
      const root = rootOf(id);
      const event = { hook_event_name: name, session_id: root, cwd: directory, agent_type: sessionOf(id).agent };
      try {
        const child = spawn(program, [...args, "hook", "opencode"], { env, windowsHide: true });
        child.stdin.on("error", () => {});
        child.stdin.end(JSON.stringify({ ...event, ...(root !== id && { agent_id: id }), ...fields }));
        const [out, err, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
        if (code !== 0) throw new Error(err.trim());
        const { hookSpecificOutput = {}, systemMessage, reason } = JSON.parse(out || "{}");
        if (systemMessage) tell(systemMessage, systemMessage.includes("proven\n") ? "info" : "warning");
        if (hookSpecificOutput.additionalContext) sessionOf(id).held.push(hookSpecificOutput.additionalContext);
        return { refusal: hookSpecificOutput.permissionDecisionReason, back: reason };
      } catch (cause) {
        if (cause.message !== lastFault) tell(`Belay can prove nothing in this session. ${cause.message}`, "error");
        lastFault = cause.message;
        return { refusal: refusalAfterFault(fields.tool_input?.command, cause.message) };
      }
    }

    function endCall(name, callID) {
      const call = calls.get(callID);
      calls.delete(callID);
      return call && hook(name, call.sessionID, call.fields);
    }

    async function stop(id) {
      const session = sessionOf(id);
      // `opencode run` has stopped printing by now.
      if (headless && session.sentBack && session.said) console.log(session.said);
      const { back } = await hook(session.failed ? "StopFailure" : "Stop", id, {
        last_assistant_message: session.said,
      });
      session.sentBack = back;
      if (!back) return;
      if (headless) console.error("Belay: the checks failed, so the agent is sent back to work.");
      const body = { agent: session.agent, model: session.model, parts: [{ type: "text", text: back }] };
      await client.session.prompt({ path: { id }, body });
    }

    return {
      async "chat.message"({ sessionID }, { message, parts }) {
        const session = Object.assign(sessionOf(sessionID), { agent: message.agent, model: message.model });
        Object.assign(session, { directory, running: true, failed: false, said: "" });
        const prompt = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? part.text : [])).join("\n");
        // A subagent's task and Belay's own message are not the user's word.
        if (session.parent || prompt === session.sentBack) return;
        await hook("UserPromptSubmit", sessionID, { prompt });
        const context = session.held.splice(0).join("\n\n");
        const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}belay`;
        if (context) parts.push({ id, sessionID, messageID: message.id, type: "text", text: context, synthetic: true });
      },

      async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
        const fields = { tool_name: tool, tool_input: args ?? {}, tool_use_id: callID };
        const { refusal } = await hook("PreToolUse", sessionID, fields);
        if (refusal) throw new Error(refusal);
        calls.set(callID, { sessionID, fields });
      },

      async "tool.execute.after"({ sessionID, callID }, output) {
        await endCall("PostToolUse", callID);
        const context = sessionOf(sessionID).held.splice(0).join("\n\n");
        // An MCP tool's result comes here as it is on the wire.
        if (context && Array.isArray(output.content)) output.content.push({ type: "text", text: context });
        else if (context) output.output += `\n\n${context}`;
      },

      async "experimental.text.complete"({ sessionID }, output) {
        sessionOf(sessionID).said = output.text;
      },

      async event({ event: { type, properties } }) {
        const { sessionID, info, part } = properties ?? {};
        if (type === "session.created" || type === "session.updated") sessionOf(info.id).parent = info.parentID;
        else if (type === "session.error" && sessionID) sessionOf(sessionID).failed = true;
        else if (type === "session.compacted") await hook("SessionStart", sessionID, { source: "compact" });
        else if (part?.state?.status === "error") await endCall("PostToolUseFailure", part.callID);
        else if (type === "session.idle" && sessionOf(sessionID).running && !sessionOf(sessionID).parent) {
          sessionOf(sessionID).running = false;
          const stopping = stop(sessionID)
            .catch((cause) => tell(`Belay could not send the agent back: ${cause.message}`, "error"))
            .finally(() => stops.delete(stopping));
          stops.add(stopping);
        }
      },

      /** `opencode run` ends as soon as its model stops, which is before the checks have run. */
      async dispose() {
        while (headless && stops.size > 0) await Promise.all(stops);
        const [id] = [...sessions].find(([, session]) => session.directory === directory) ?? [];
        if (id) await hook("SessionEnd", id);
      },
    };
  };
}
