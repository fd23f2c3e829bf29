// Runs the real launcher once for each command that warm.ts sends, keeping the modules that it has loaded. A command
// is over when a process of its own would have ended: when nothing is left to wait for. Whenever this process cannot
// be made as good as new, it ends with the command.
import module from "node:module";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { pathToFileURL } from "node:url";
import QuickLRU from "quick-lru";
import { PACKAGE_ROOT } from "../../bin/places.js";
import { enableTypeScript } from "../../bin/typescript.js";

const LAUNCHER = join(PACKAGE_ROOT, "bin", "belay.js");
const EXTENSION = join(PACKAGE_ROOT, "src", "hosts", "pi", "belay.ts");
/** These hold the state of one command, so they are evaluated anew. */
const AFRESH = /\/(bin\/belay\.js|src\/hosts\/cli\/(main|terminal)\.ts|dist\/bundle\/cli-runtime\.js)$/;
const DRAIN_MS = 300;
/** Starting a program takes longer the larger its parent is. */
const MOST_BYTES = 450 * 2 ** 20;

const real = { exit: process.exit.bind(process), console, setTimeout, setInterval };
const writers = [process.stdout, process.stderr].map((stream) => stream.write.bind(stream));
const timers = new Set();
let count = 0;
let spoiled = false;
let command;

module.enableCompileCache();
enableTypeScript();
module.registerHooks({
  resolve(specifier, context, nextResolve) {
    const found = nextResolve(specifier, context);
    // Pi's cli.js does no more than require this.
    const url = found.url.replace(/\/dist\/bundle\/cli\.js$/, "/dist/bundle/cli-runtime.js");
    return AFRESH.test(url) ? { ...found, url: `${url}?${count}` } : found;
  },
  load(url, context, nextLoad) {
    if (!/\/jiti-static-loader-\w+\.js$/.test(url)) return nextLoad(url.replace(/\?\d+$/, ""), context);
    const source = `import { createJiti as create } from "${url}?0";
      export const createJiti = (...args) => globalThis.keepingBelay(create(...args));`;
    return { format: "module", source, shortCircuit: true };
  },
});
// The launcher would add its hook again for each command.
module.registerHooks = () => {};

/** Pi's loader evaluates Belay once. Any other extension may do anything to the process. */
let extension;
globalThis.keepingBelay = (jiti) => ({
  import(path, options) {
    if (path !== EXTENSION) {
      spoiled = true;
      return jiti.import(path, options);
    }
    extension ??= jiti.import(path, options);
    return extension;
  },
});

for (const name of ["setTimeout", "setInterval"]) {
  const tracked = (...args) => {
    const timer = real[name](...args);
    timers.add(timer);
    return timer;
  };
  globalThis[name] = Object.defineProperties(tracked, Object.getOwnPropertyDescriptors(real[name]));
}

/** What Belay keeps in memory would be gone after a restart. */
const caches = new Set();
const { set } = QuickLRU.prototype;
QuickLRU.prototype.set = function (...args) {
  caches.add(this);
  return set.apply(this, args);
};

function clearTimers() {
  for (const timer of timers) clearTimeout(timer);
  timers.clear();
}

/** Pi's RPC mode exits as its last act when its input ends. Any other exit must stop the code that calls it. */
process.exit = (code) => {
  if (!command?.args.includes("rpc") || !process.stdin.readableEnded) real.exit(code ?? process.exitCode);
  process.exitCode = code;
  clearTimers();
  setTimeout(() => real.exit(), DRAIN_MS).unref();
};

function listeners() {
  return [process, process.stdout, process.stderr].flatMap((emitter) =>
    emitter.eventNames().flatMap((event) => emitter.listeners(event).map((listener) => ({ emitter, event, listener }))),
  );
}

function begin({ args, cwd, env, mark }) {
  count++;
  command = { args, mark, listening: new Set(listeners().map(({ listener }) => listener)) };
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(cwd);
  process.argv = [process.execPath, LAUNCHER, ...args];
  Object.defineProperty(process, "stdin", { value: new PassThrough(), configurable: true });
  import(pathToFileURL(LAUNCHER).href).catch((cause) => {
    console.error(cause);
    real.exit(1);
  });
}

function end() {
  if (!command || spoiled || process.memoryUsage.rss() > MOST_BYTES) return;
  const { mark, listening } = command;
  command = undefined;
  for (const { emitter, event, listener } of listeners()) {
    if (listening.has(listener)) continue;
    emitter.off(event, listener);
    if (event === "exit") listener(process.exitCode ?? 0);
  }
  clearTimers();
  for (const cache of caches) cache.clear();
  for (const key of Object.getOwnPropertySymbols(globalThis))
    if (key.description?.startsWith("belay.")) delete globalThis[key];
  globalThis.console = real.console;
  process.chdir(PACKAGE_ROOT);
  for (const write of writers) write(`${mark}${process.exitCode ?? 0}\n`);
  process.exitCode = undefined;
  process.channel.ref();
}

process.on("beforeExit", end);
process.on("disconnect", () => process.kill(-process.pid, "SIGKILL"));
process.on("message", (message) => {
  if ("args" in message) begin(message);
  else if (message.input !== null) process.stdin.write(message.input);
  else if (command) {
    process.stdin.end();
    process.channel.unref();
  }
});
