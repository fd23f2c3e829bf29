import { type Candidate, type Folder, findFiles, upwards } from "./folder.ts";

type Scripts = ReadonlyMap<string, string>;

interface Manifest {
  scripts: Scripts;
  manager: string | undefined;
}

const LOCK_FILES = [
  ["pnpm", ["pnpm-lock.yaml", "pnpm-workspace.yaml"]],
  ["bun", ["bun.lock", "bun.lockb"]],
  ["yarn", ["yarn.lock"]],
  ["npm", ["package-lock.json", "npm-shrinkwrap.json"]],
] as const;

/** Of each kind, the first script that can serve as a check is taken. */
const SCRIPT_NAMES = [
  ["lint", ["lint", "lint:check", "lint:ci"]],
  ["typecheck", ["typecheck", "type-check", "check-types", "check:types", "test:types", "tsc"]],
  ["check", ["check"]],
  ["test", ["test", "test:ci", "test:run", "test:unit"]],
] as const;

const REWRITES = /^--(?:fix|write|apply|apply-unsafe|updateSnapshot|update-snapshots)(?:=true)?$/;
const WATCHES = /^(?:--watch(?:All)?(?:=true)?|--ui|nodemon|tsc-watch)$/;
const UNFIT_WORD_AFTER = new Map([
  ["vitest", ["watch", "dev", "-w", "-u"]],
  ["jest", ["-u"]],
  ["tsc", ["-w"]],
  ["mocha", ["-w"]],
  ["ava", ["-w", "-u"]],
  ["prettier", ["-w"]],
  ["cypress", ["open"]],
]);
const DOES_NOTHING = /^(?:echo\b[^;|]*|exit \d+|true|:)$/;
const READS_PROSE = /prettier|markdown|remark|dprint|oxfmt|cspell|textlint|\bvale\b|\bastro\b|deno fmt|\bmd\b/;

export function nodeChecks(folder: Folder): Candidate[] {
  if (!folder.has("package.json")) return [];
  const tool = packageManager(folder);
  const scripts = readManifest(folder)?.scripts;
  if (!scripts) return [{ kind: "test", tool, run: runScript(tool, "test") }];

  const chosen = SCRIPT_NAMES.flatMap(([kind, names]) => {
    const name = names.find((script) => canBeCheck(scripts, script));
    return name ? [{ kind, name, steps: stepsOf(scripts, name, /&&/) }] : [];
  });
  const checks = withoutRepeats(chosen).map(({ kind, name, steps }): Candidate => {
    const body = steps.join("\n");
    return { kind, tool, run: runOnce(tool, name, body), body, readsProse: READS_PROSE.test(body) };
  });
  const needsRunner = tool === "bun" && !chosen.some(({ kind }) => kind === "test");
  if (needsRunner && findFiles(folder, /[._](?:test|spec)\.[jt]sx?$/).length > 0) {
    checks.push({ kind: "test", tool, run: "bun test" });
  }
  return checks;
}

function readManifest(folder: Folder): Manifest | undefined {
  try {
    const json: { scripts?: object; packageManager?: unknown } | null = JSON.parse(folder.text("package.json"));
    const scripts = Object.entries(json?.scripts ?? {}).filter(([, body]) => typeof body === "string");
    const field = typeof json?.packageManager === "string" ? json.packageManager : "";
    return { scripts: new Map(scripts), manager: /^(npm|pnpm|yarn|bun)(?:@|$)/.exec(field)?.[1] };
  } catch (cause) {
    if (cause instanceof SyntaxError) return undefined;
    throw cause;
  }
}

function packageManager(folder: Folder): string {
  for (const place of upwards(folder)) {
    const manager = readManifest(place)?.manager ?? LOCK_FILES.find(([, files]) => place.has(...files))?.[0];
    if (manager) return manager;
  }
  return "npm";
}

function runScript(manager: string, name: string): string {
  // `bun test` is Bun's own runner and `yarn check` is built in; neither runs the script.
  return name === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${name}`;
}

/** Some runners watch by default, even with no terminal. */
function runOnce(manager: string, name: string, body: string): string {
  const run = runScript(manager, name);
  if (/\b(?:react-scripts|craco|react-app-rewired) test\b/.test(body)) return `CI=true ${run}`;
  if (/\bng test\b/.test(body.split("\n").at(-1) ?? "") && !/--(?:no-)?watch/.test(body)) {
    return `${run}${manager === "npm" ? " --" : ""} --watch=false`;
  }
  return run;
}

function canBeCheck(scripts: Scripts, name: string): boolean {
  const body = scripts.get(name);
  if (!body || body.includes("no test specified")) return false;
  const steps = stepsOf(scripts, name, /&&|\|\||[;&\n]/);
  return steps.some((step) => !DOES_NOTHING.test(step)) && !steps.some(watchesOrRewrites);
}

function watchesOrRewrites(step: string): boolean {
  const words = wordsOf(step);
  if (words.some((word, at) => (REWRITES.test(word) || WATCHES.test(word)) && words[at + 1] !== "false")) return true;
  return [...UNFIT_WORD_AFTER].some(
    ([program, unfit]) => words.includes(program) && unfit.some((word) => words.includes(word)),
  );
}

function wordsOf(step: string): string[] {
  return step.split(/[\s"']+/).filter(Boolean);
}

/** The commands a script comes down to, with its hooks and the scripts it calls written out. */
function stepsOf(scripts: Scripts, name: string, separator: RegExp, seen = new Set<string>()): string[] {
  if (seen.has(name) || seen.size > 200) return [];
  seen.add(name);
  return [`pre${name}`, name, `post${name}`]
    .flatMap((script) => scripts.get(script)?.split(separator) ?? [])
    .map((step) => step.trim())
    .filter(Boolean)
    .flatMap((step) => {
      const { called, isPlain } = scriptsCalled(scripts, wordsOf(step));
      const inner = called.flatMap((script) => stepsOf(scripts, script, separator, seen));
      // Arguments may narrow what the script does, so such a call is not the same as running it.
      return isPlain ? inner : [step, ...inner.map((command) => `${command} …`)];
    });
}

function scriptsCalled(scripts: Scripts, [program = "", ...rest]: string[]): { called: string[]; isPlain: boolean } {
  const operands = rest.filter((word) => !/^(?:run|run-script|--run|-s|-p|--silent|--serial|--parallel)$/.test(word));
  if (/^(?:npm-run-all2?|run-s|run-p|concurrently)$/.test(program)) {
    const named = operands.map((word) => scriptsNamed(scripts, word.replace(/^(?:npm|pnpm|yarn|bun):/, "")));
    return { called: named.flat(), isPlain: named.every((names) => names.length > 0) };
  }
  const [name = ""] = operands;
  const callsScript =
    /^(?:npm|pnpm|yarn)$/.test(program) || (/^(?:bun|node)$/.test(program) && /^(?:--)?run$/.test(rest[0] ?? ""));
  const called = callsScript && scripts.has(name) ? [name] : [];
  return { called, isPlain: called.length === 1 && operands.length === 1 };
}

function scriptsNamed(scripts: Scripts, pattern: string): string[] {
  const star = pattern.indexOf("*");
  if (star < 0) return scripts.has(pattern) ? [pattern] : [];
  return [...scripts.keys()].filter((name) => name.startsWith(pattern.slice(0, star)));
}

/** Drops each script whose steps the others run anyway. `check` goes first, since its parts have better names. */
function withoutRepeats<T extends { kind: string; steps: string[] }>(chosen: T[]): T[] {
  let kept = chosen;
  for (const script of chosen.toSorted((a, b) => Number(b.kind === "check") - Number(a.kind === "check"))) {
    const others = kept.filter((other) => other !== script);
    const covered = new Set(others.flatMap(({ steps }) => steps));
    if (script.steps.every((step) => covered.has(step))) kept = others;
  }
  return kept;
}
