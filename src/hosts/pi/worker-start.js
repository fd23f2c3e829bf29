// The entry of a Pi that Belay starts. It is plain JavaScript because it runs before Pi, which is what loads TypeScript.
import { pathToFileURL } from "node:url";

const GRACE_MS = 2_000;

// Pi takes a key only as an argument. Arguments that are set from inside the process are in no process list.
process.argv = [process.execPath, ...JSON.parse(process.env.BELAY_WORKER_ARGS)];
delete process.env.BELAY_WORKER_ARGS;

// The channel closes when the parent wants this process to end, and also when the parent is killed.
function end() {
  const killAll = () => process.kill(process.platform === "win32" ? process.pid : -process.pid, "SIGKILL");
  process.on("exit", killAll);
  setTimeout(killAll, GRACE_MS);
  // Pi's handler ends the commands that it has started, which have process groups of their own.
  if (!process.emit("SIGTERM", "SIGTERM")) killAll();
}
if (process.connected) process.once("disconnect", end).channel.unref();
// A background job is given no channel, since it is meant to outlive its parent.
else if (process.send) end();

await import(pathToFileURL(process.argv[1]).href);
