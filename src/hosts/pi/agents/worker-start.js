// The entry of a Pi that Belay starts. It is plain JavaScript because it runs before Pi, which is what loads TypeScript.
import { once } from "node:events";
import { enableCompileCache } from "node:module";
import { pathToFileURL } from "node:url";

const GRACE_MS = 2_000;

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

// A spare process loads the modules that its arguments name, and is told later where to run and with what.
if (process.argv[2]) {
  process.channel.ref();
  enableCompileCache();
  const [[{ cwd, env }]] = await Promise.all([
    once(process, "message"),
    ...process.argv.slice(2).map((url) => import(url)),
  ]);
  process.channel.unref();
  process.chdir(cwd);
  Object.assign(process.env, env);
}

// Pi takes a key only as an argument. Arguments that are set from inside the process are in no process list.
process.argv = [process.execPath, ...JSON.parse(process.env.BELAY_WORKER_ARGS)];
delete process.env.BELAY_WORKER_ARGS;

await import(pathToFileURL(process.argv[1]).href);
