// Loading the workflow takes longer than a hook may. So a hook only passes its event to a daemon: a process that the
// first hook starts, and that lives as long as the agent does.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { text as readText } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { notRun, refusalAfterFault } from "./fault-guard.js";
import { cacheFolder, PACKAGE_ROOT } from "./places.js";

// An `import` would evaluate every export, and so load a WebSocket client: 70 ms in each hook.
const { request } = createRequire(import.meta.url)("node:http");

const MAX_BYTES = 64 * 1024 * 1024;
/** How much of each end of an oversized event is kept, to tell what it is. */
const END_BYTES = 64 * 1024;
const START_MS = 30_000;
const ABSENT = ["ENOENT", "ECONNREFUSED", "ECONNRESET", "EPIPE"];

/**
 * A failure exits with 1, never 2: to Claude Code that would mean "block", and Belay's own faults never block reading.
 * They do block a commit, and a person's own commands.
 *
 * @param {string} host
 * @param {() => Promise<string>} findNode Gives a Node that can run the daemon.
 */
export async function answerHook(host, findNode) {
  let input = { text: "", whole: true };
  try {
    input = await readInput();
    if (process.env.BELAY_READER) return;
    const event = eventOf(input);
    // An agent that tires of a hook runs the command, so a commit must be answered before then.
    const guarded = event.hook_event_name === "PreToolUse" && refusalAfterFault(event.tool_input?.command, "");
    const answer = await deliver(host, event, findNode, guarded ? AbortSignal.timeout(START_MS) : undefined);
    if (answer) console.log(answer);
  } catch (cause) {
    const fault = `belay hook ${host}: ${cause.message}`;
    console.error(fault);
    const reason = refusalOf(input, cause.message);
    const denial = { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: reason };
    if (reason) console.log(JSON.stringify({ hookSpecificOutput: denial, systemMessage: fault }));
    else process.exitCode = 1;
  }
}

/** The event may be no JSON, or be cut short, so its fields are picked out of the text. */
function refusalOf({ text, whole }, fault) {
  if ((fieldOf(text, "hook_event_name") ?? "PreToolUse") !== "PreToolUse") return undefined;
  if (whole) return refusalAfterFault(fieldOf(text, "command") ?? fieldOf(text, "tool_input"), fault);
  return /^(?:bash|powershell|monitor)$/i.test(fieldOf(text, "tool_name") ?? "bash") ? notRun(fault) : undefined;
}

function fieldOf(text, name) {
  const found = new RegExp(`"${name}"\\s*:\\s*"`).exec(text);
  if (!found) return undefined;
  const start = found.index + found[0].length;
  let end = start;
  while (end < text.length && text[end] !== '"') end += text[end] === "\\" ? 2 : 1;
  return text
    .slice(start, end)
    .replace(/\\(.)/g, (_escape, letter) => ({ n: "\n", r: "\n", t: " " })[letter] ?? letter);
}

/** Of an event that is too large, only its two ends. */
async function readInput() {
  if (process.stdin.isTTY) throw new Error("The agent runs this itself, with an event as JSON on stdin.");
  const chunks = [];
  let size = 0;
  let end = Buffer.alloc(0);
  for await (const chunk of process.stdin) {
    size += chunk.length;
    if (size <= MAX_BYTES) chunks.push(chunk);
    else end = Buffer.concat([end, chunk]).subarray(-END_BYTES);
  }
  const [start, whole] = [Buffer.concat(chunks), size <= MAX_BYTES];
  const ends = [start.subarray(0, END_BYTES), start.subarray(-END_BYTES), end];
  return { text: new TextDecoder().decode(whole ? start : Buffer.concat(ends)), whole };
}

function eventOf({ text, whole }) {
  if (!whole) throw new Error(`The event is over ${MAX_BYTES / 2 ** 20} MB.`);
  let event;
  try {
    event = JSON.parse(text);
  } catch (cause) {
    throw new Error(`The event on stdin is not JSON: ${cause.message}`);
  }
  const missing = ["hook_event_name", "session_id"].find((key) => typeof event?.[key] !== "string");
  if (missing) throw new Error(`The event has no "${missing}".`);
  if (typeof (event.cwd ?? "") !== "string") throw new Error('The event\'s "cwd" is not text.');
  // A tool's output is of no use to Belay, and may be large.
  return { ...event, cwd: resolve(event.cwd ?? "."), tool_response: undefined };
}

async function deliver(host, event, findNode, signal) {
  const { env } = process;
  const pid = (host === "claude" ? env.CLAUDE_PID : env.BELAY_HOST_PID) ?? "";
  // The event's folder follows Claude Code's shell. One OpenCode may serve several projects, and names each.
  const given = host === "claude" ? env.CLAUDE_PROJECT_DIR : pid && event.cwd;
  const place = given || event.cwd;
  const key = JSON.stringify([host, pid || event.session_id, given || repositoryAround(place)]);
  const id = createHash("sha256").update(key).digest("hex").slice(0, 24);
  const socketPath = process.platform === "win32" ? `\\\\.\\pipe\\belay-${id}` : `${id}.sock`;
  // A socket's path may have only some 100 bytes, so it is named from inside its folder.
  const folder = join(cacheFolder(), "hooks");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  process.chdir(folder);

  const body = JSON.stringify(event);
  let daemon;
  for (const deadline = Date.now() + START_MS; Date.now() < deadline; await sleep(10)) {
    try {
      return await post(socketPath, body, signal);
    } catch (cause) {
      if (!ABSENT.includes(cause.code)) throw cause;
    }
    if (!daemon && event.hook_event_name === "SessionEnd") return "";
    if (daemon?.exitCode || daemon?.signalCode) break;
    const args = [join(PACKAGE_ROOT, "bin", "worker.js"), "hosts/hooks/daemon.ts", host, id, socketPath, pid, place];
    daemon ??= spawn(await findNode(), args, { detached: true, stdio: "ignore", windowsHide: true });
    daemon.unref();
  }
  throw new Error("Belay did not start, so nothing can be proven. Run `belay doctor`.");
}

function repositoryAround(start, folder = start) {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? start : repositoryAround(start, dirname(folder));
}

async function post(socketPath, body, signal) {
  const headers = { "belay-started": String(performance.timeOrigin) };
  const [response] = await once(
    request({ socketPath, method: "POST", headers, agent: false, signal }).end(body),
    "response",
  );
  const answer = await readText(response);
  if (response.statusCode !== 200) throw new Error(answer);
  return answer;
}
