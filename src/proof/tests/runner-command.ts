/** Finds the test runner within a check, so that some tests can be run without its linters, its build or the other tests. */

import { posix } from "node:path";
import { quoteShell } from "../../system/shell/sketch.ts";

export interface Runner {
  name: "node" | "vitest" | "jest" | "mocha" | "pytest" | "unittest" | "go";
  /** The words up to and with the runner's own, and those that follow, as they were written. */
  head: string[];
  args: string[];
  /** Whatever else the check runs is a linter. */
  alone: boolean;
}

const WORD = /(?:[^\s'"]|'[^']*'|"[^"]*")+/g;
const SCRIPT =
  /^(?:npm|pnpm|yarn) +(?:run(?:-script)? +(?:-s +|--silent +)?)?([\w:.-]+)(?: +(?:-s|--silent))?(?: +--)?((?: .*)?)$/;
const COVERAGE_OPTION = /^--?(?:cov|experimental-test-coverage|test-coverage|collect-?coverage)/i;
const TAKES_PATH =
  /^(?:-[crpk]|--(?:config|require|import|loader|root\w*|dir|project|file|setup\w*|ignore\w*|exclude))$/i;
const FILES: Record<Runner["name"], RegExp> = {
  ...{ node: /\.[cm]?[jt]sx?$/, vitest: /\.[cm]?[jt]sx?$/, jest: /\.[cm]?[jt]sx?$/, mocha: /\.[cm]?[jt]sx?$/ },
  ...{ pytest: /\.py$/, unittest: /\.py$/, go: /\.go$/ },
};
/** A project's own thresholds of coverage would fail a run of only some tests, and Go's linter is slow with no cache. */
const EXTRA: Partial<Record<Runner["name"], string>> = {
  vitest: "--coverage.enabled=false",
  jest: "--coverage=false",
  go: "-vet=off",
};

/** Undefined unless there is exactly one, in this folder. `scriptOf` gives the text of a package script. */
export function runnerIn(command: string, scriptOf: (name: string) => string): Runner | undefined {
  const parts = runnersIn(command, scriptOf, 0);
  const [runner, other] = parts.filter((part) => typeof part !== "string");
  const alone = parts.every((part) => typeof part !== "string" || isLinter(part));
  return runner && other === undefined ? { ...runner, alone } : undefined;
}

/** It reads code and runs none. */
export function isLinter(command: string): boolean {
  return /lint|type-?check|\b(?:tsc|prettier|biome|ruff|mypy|pyright|flake8|black|vet|clippy|fmt|format)\b/i.test(
    command,
  );
}

/** A string is a part that is no runner, and null one that cannot be read. */
function runnersIn(
  command: string,
  scriptOf: (name: string) => string,
  depth: number,
): (Omit<Runner, "alone"> | string | null)[] {
  if (depth > 5 || /[|<>`(\n\\]|\b(?:cd|pushd|export|source) /.test(command.replace(/'[^']*'/g, ""))) return [null];
  return command.split(/&&|;/).flatMap((part): ReturnType<typeof runnersIn> => {
    const [, name, rest] = SCRIPT.exec(part.trim()) ?? [];
    const script = name && scriptOf(name);
    if (script) return runnersIn(script + rest, scriptOf, depth + 1);
    const words = part.match(WORD) ?? ([] as string[]);
    const at = words.findIndex((_, index) => nameAt(words, index));
    const found = nameAt(words, at);
    if (!found) return words.length > 0 ? [part] : [];
    const wrapper = words.slice(0, at).findIndex((word) => /^(?:c8|nyc)$/.test(word));
    const end = at + (found === "go" ? 2 : 1);
    const head = wrapper < 0 ? words.slice(0, end) : [...words.slice(0, wrapper), ...words.slice(at, end)];
    return [{ name: found, head, args: words.slice(end).filter((word) => !COVERAGE_OPTION.test(word)) }];
  });
}

function nameAt(words: readonly string[], at: number): Runner["name"] | undefined {
  const name = posix.basename(words[at] ?? "").replace(/\.[cm]?js$/, "");
  if (name === "go") return words[at + 1] === "test" ? name : undefined;
  if (name === "node" || name === "tsx") return words.includes("--test") ? "node" : undefined;
  return Object.hasOwn(FILES, name) ? (name as Runner["name"]) : undefined;
}

/** With `files`, it runs only those of them that are the runner's kind, if there are any. Go runs their packages. */
export function commandOf(
  { name, head, args, alone }: Runner,
  files: readonly string[] = [],
): { run: string; narrowed: boolean } {
  const own = files.filter((file) => FILES[name].test(file));
  const chosen = [...new Set(own.map((file) => (name === "go" ? `./${posix.dirname(file)}` : `./${file}`)))];
  const isPath = (word: string, at: number): boolean =>
    !word.startsWith("-") &&
    /[/*]|^["']?(?:\.|tests?|spec|src)["']?$|\.\w+["']?$/.test(word) &&
    !TAKES_PATH.test(args[at - 1] ?? "");
  const kept = chosen.length === 0 ? args : name === "unittest" ? [] : args.filter((word, at) => !isPath(word, at));
  const paths = chosen.map((path) => quoteShell(name === "unittest" ? path.slice(2) : path));
  return {
    run: [...head, ...(name === "go" ? [EXTRA[name], ...kept] : [...kept, EXTRA[name]]), ...paths]
      .filter(Boolean)
      .join(" "),
    narrowed: chosen.length > 0 || !alone,
  };
}
