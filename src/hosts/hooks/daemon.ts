/** The process that answers one agent's hooks. bin/hook.js starts it, in the folder of its socket. */
import { once } from "node:events";
import { rmSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { connect } from "node:net";
import { json } from "node:stream/consumers";
import { hooksOf } from "../../session/guests.ts";
import { digest } from "../../system/digest.ts";
import { errorText } from "../../system/fault.ts";
import { findProject } from "../../system/project.ts";
import { isAlive, withLock } from "../../system/storage/lock.ts";
import { inTurn } from "../../system/turns.ts";
import { type HookHost, readEvent } from "./events.ts";
import { renderReply } from "./reply.ts";
import { HookSessions } from "./sessions.ts";

/** The next hook starts another, which takes up the conversation from disk. */
const IDLE_MS = 30 * 60_000;
const PATROL_MS = 500;
const REMEMBERED = 100;

const [host, id = "", socketPath = "", hostPid = "", place = ""] = process.argv.slice(3) as [HookHost, ...string[]];
const turn = inTurn();
const ending = new AbortController();
/**
 * When each recent event was answered. With Belay set up both for the user and in the project, two hooks bring each
 * event. The second started before that answer, which a hook for a true repeat cannot have.
 */
const answered = new Map<string, number>();
let sessions: HookSessions | undefined;
let open = 0;
let lastHeard = Date.now();

async function answer(request: IncomingMessage, response: ServerResponse): Promise<string> {
  const event = readEvent(await json(request));
  // An agent stops a hook by killing it.
  const hungUp = new AbortController();
  response.on("close", () => hungUp.abort());
  return turn(async () => {
    const key = digest(event);
    if (Number(request.headers["belay-started"]) < (answered.get(key) ?? 0)) return "";
    sessions ??= new HookSessions(await findProject(place), host, hooksOf(host, hostPid !== ""), id);
    const reply = await sessions.hear(event, AbortSignal.any([hungUp.signal, ending.signal]));
    answered.delete(key);
    answered.set(key, Date.now());
    for (const old of [...answered.keys()].slice(0, -REMEMBERED)) answered.delete(old);
    if (event.hook_event_name === "SessionEnd") lastHeard = 0;
    return renderReply(event.hook_event_name, reply);
  });
}

// Not imported, for the reason that bin/hook.js gives.
const server = process.getBuiltinModule("node:http").createServer(async (request, response) => {
  open++;
  lastHeard = Date.now();
  try {
    response.end(await answer(request, response));
  } catch (fault) {
    response.writeHead(500).end(errorText(fault));
  } finally {
    open--;
  }
});

async function leave(): Promise<void> {
  ending.abort();
  // A hook that comes meanwhile starts another daemon.
  await turn(async () => {
    await sessions?.leave();
    server.close();
    process.exit();
  });
}

function isTaken(): Promise<boolean> {
  const probe = connect(socketPath);
  return once(probe, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => probe.destroy());
}

// Two hooks may each start a daemon, and a killed one leaves its socket behind.
const first = await withLock(process.cwd(), async () => {
  if (await isTaken()) return false;
  if (process.platform !== "win32") rmSync(socketPath, { force: true });
  await once(server.listen(socketPath), "listening");
  return true;
});
if (first) {
  process.on("SIGTERM", leave);
  setInterval(() => {
    const gone = (Number(hostPid) > 0 && !isAlive(Number(hostPid))) || sessions?.gone;
    if (gone || (open === 0 && Date.now() - lastHeard > IDLE_MS)) void leave();
  }, PATROL_MS);
}
