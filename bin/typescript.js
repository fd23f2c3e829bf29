import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import module from "node:module";
import { dirname, join } from "node:path";
import { cacheFolder } from "./places.js";

const SOURCES = new URL("../src/", import.meta.url).href;
const TYPEBOX = /\/node_modules\/typebox\/build\//;

/** Lets Belay's sources be imported wherever they are: Node itself refuses to strip types under node_modules. */
export function enableTypeScript() {
  module.registerHooks({
    // Node's own search costs a third of a start, and these imports name their files exactly.
    resolve(specifier, context, nextResolve) {
      const { parentURL = "" } = context;
      const isPlain = parentURL.startsWith(SOURCES)
        ? /^\..*\.ts$/.test(specifier)
        : TYPEBOX.test(parentURL) && /^\..*\.mjs$/.test(specifier);
      return isPlain
        ? { url: new URL(specifier, parentURL).href, format: "module", shortCircuit: true }
        : nextResolve(specifier, context);
    },
    load(url, context, nextLoad) {
      if (!url.startsWith(SOURCES) || !url.endsWith(".ts")) return nextLoad(url, context);
      return { format: "module", source: javaScriptOf(url), shortCircuit: true };
    },
  });
}

/** Starting the stripper costs more than most subcommands do, so its output is kept: one entry for each file. */
function javaScriptOf(url) {
  const source = readFileSync(new URL(url), "utf8");
  const entry = join(cacheFolder(), "sources", digest(url));
  const stamp = `\n// ${digest(source)}`;
  const cached = ifCacheWorks(() => readFileSync(entry, "utf8"));
  // The stamp comes last, so an entry that was cut short does not match either.
  if (cached?.endsWith(stamp)) return cached;
  const stripped = strip(source) + stamp;
  ifCacheWorks(() => {
    mkdirSync(dirname(entry), { recursive: true });
    writeFileSync(`${entry}.${process.pid}`, stripped);
    renameSync(`${entry}.${process.pid}`, entry);
  });
  return stripped;
}

/** A missing, full or read-only cache only makes the start slower. */
function ifCacheWorks(action) {
  try {
    return action();
  } catch (cause) {
    if (!cause.syscall) throw cause;
  }
}

function strip(source) {
  const { emitWarning } = process;
  // Node warns that the stripper is experimental, which is nothing a user can act on.
  process.emitWarning = () => {};
  try {
    return module.stripTypeScriptTypes(source);
  } finally {
    process.emitWarning = emitWarning;
  }
}

function digest(text) {
  return createHash("sha256").update(text).digest("hex").slice(0, 32);
}
