// Loaded into each Node process of a check. It says which of the watched statements ran; src/proof/coverage/probe.ts
// has the format. It sets a breakpoint on each, and takes it away at the first hit. V8's counters would not do: reading
// them resets a project's own coverage, and a worker or a server that is killed never gets to report them.
// It runs on the project's Node, which may be old, and no fault of its own may reach the tests.
"use strict";
const { appendFileSync, readFileSync, statSync } = require("node:fs");
const { dirname, join, resolve, sep } = require("node:path");
const { fileURLToPath } = require("node:url");

const RUNS_NO_TESTS = /[\\/](?:npm|npx|pnpm|yarn|tsc|eslint|prettier|biome)(?:-cli)?(?:\.[cm]?js)?$/;
const DRIVES_BROWSER = /node_modules\/(?:playwright|puppeteer|cypress|karma|\w*webdriver|@vitest\/browser|miniflare)/;
const { parse, stringify } = JSON;

const quietly =
  (job) =>
  (...args) => {
    try {
      return job(...args);
    } catch (_) {}
  };

function watch(folder) {
  const plan = parse(readFileSync(join(folder, "plan.json"), "utf8"));
  const { TraceMap, allGeneratedPositionsFor, LEAST_UPPER_BOUND } = require("@jridgewell/trace-mapping");
  const session = new (require("node:inspector").Session)();
  const [events, said, breakpoints, scripts] = [join(folder, "events"), new Set(), new Map(), new Map()];
  const isTest = new RegExp(plan.tests);
  let lastTest = "";

  function say(...event) {
    const line = `${stringify(event)}\n`;
    if (!said.has(line)) appendFileSync(events, line);
    said.add(line);
  }

  function fileOf(url, base) {
    const plain = url.replace(/[?#].*/, "");
    return plain.startsWith("file:") ? fileURLToPath(plain) : resolve(base, plain);
  }

  const inProject = (file) =>
    file.startsWith(plan.root + sep) ? file.slice(plan.root.length + 1).replace(/\\/g, "/") : undefined;

  /** In the same thread, the answer comes before `post` returns. */
  function ask(method, parameters) {
    let answer;
    session.post(method, parameters, (_, result) => {
      answer = result;
    });
    return answer;
  }

  function mapOf({ sourceMapURL }, file) {
    const inline = /^data:[^,]*base64,/.exec(sourceMapURL);
    const path = inline ? file : fileOf(sourceMapURL, dirname(file));
    const text = inline ? Buffer.from(sourceMapURL.slice(inline[0].length), "base64") : readFileSync(path);
    const map = new TraceMap(text.toString());
    // A source may be named from the map, from the project, or only by its file's name.
    const paths = map.resolvedSources.map((source) => {
      const guesses = [dirname(path), plan.root, process.cwd()].map((base) => inProject(fileOf(source, base)));
      return guesses.find((guess) => plan.files[guess]);
    });
    return { map, paths };
  }

  function setBreakpoints(script, path, placesOf) {
    const hits = readFileSync(events, "utf8");
    const byPlace = new Map();
    plan.files[path].forEach((point, index) => {
      if (hits.includes(`["hit",${stringify(path)},${index},`)) return;
      const places = placesOf(point);
      if (places.length === 0) say("unknown", path, index);
      for (const { line, column } of places) {
        const location = { scriptId: script.scriptId, lineNumber: line - 1, columnNumber: column };
        const key = `${line}:${column}`;
        if (!byPlace.has(key)) byPlace.set(key, ask("Debugger.setBreakpoint", { location })?.breakpointId);
        const id = byPlace.get(key);
        if (id) breakpoints.set(id, [...(breakpoints.get(id) || []), [path, index]]);
        else say("unknown", path, index);
      }
    });
  }

  /** With no source map, a statement is looked for where the file has it. A runner's wrapper may precede line 1. */
  function placesAsWritten({ scriptId }) {
    const lines = ask("Debugger.getScriptSource", { scriptId }).scriptSource.split("\n");
    return ({ line, column, start }) => {
      const found = (lines[line - 1] || "").indexOf(start, column);
      return found === column || (line === 1 && found > 0) ? [{ line, column: found }] : [];
    };
  }

  function onScript(script) {
    if (!script.url || script.url.startsWith("node:")) return;
    const file = fileOf(script.url, sep);
    const path = inProject(file);
    if (DRIVES_BROWSER.test(script.url)) say("blind", "the tests run code outside Node");
    if (!path) return;
    if (/(?:^|\/)node_modules\//.test(path)) return statSync(file).mtimeMs > plan.since && say("fresh", file);
    say("load", "node", path);
    scripts.set(script.scriptId, path);
    if (isTest.test(path)) lastTest = path;
    const mayBeBuilt = /\.[cm]?js$/.test(path) && !isTest.test(path);
    const mapped = script.sourceMapURL && (plan.files[path] || mayBeBuilt) && quietly(mapOf)(script, file);
    const { map, paths } = mapped || { paths: [] };
    if (plan.files[path] && !paths.includes(path)) {
      say("reach", path, lastTest);
      setBreakpoints(script, path, placesAsWritten(script));
    }
    paths.forEach((watched, at) => {
      if (!watched) return;
      say("reach", watched, watched === path ? lastTest : null);
      const source = map.resolvedSources[at];
      setBreakpoints(script, watched, ({ line, column }) =>
        allGeneratedPositionsFor(map, { source, line, column, bias: LEAST_UPPER_BOUND }),
      );
    });
  }

  function onPause({ hitBreakpoints = [], callFrames }) {
    const test = callFrames.map(({ location }) => scripts.get(location.scriptId)).find((one) => isTest.test(one));
    for (const breakpointId of hitBreakpoints) {
      for (const [path, index] of breakpoints.get(breakpointId) || []) say("hit", path, index, test || lastTest);
      ask("Debugger.removeBreakpoint", { breakpointId });
    }
  }

  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => quietly(onScript)(params));
  session.on("Debugger.paused", ({ params }) => {
    quietly(onPause)(params);
    ask("Debugger.resume");
  });
  // It is never disabled, which would drop the counters of the project's own coverage.
  ask("Debugger.enable");
}

if (process.env.BELAY_PROBE && !RUNS_NO_TESTS.test(process.argv[1] || "")) quietly(watch)(process.env.BELAY_PROBE);
