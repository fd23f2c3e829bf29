import { posix } from "node:path";
import { isKnownTool } from "./tool-config.ts";

/** Something that one command line sets going. Paths are relative to the project root. */
export type Use =
  | { kind: "tool"; name: string; cwd: string; recursive: boolean }
  | { kind: "config"; path: string }
  | { kind: "file"; path: string; cwd: string }
  | { kind: "make"; paths: string[]; targets: string[]; cwd: string }
  | { kind: "shell"; script: string; cwd: string }
  /** With `workspaces`, it runs in the packages below `cwd` that these select, or in all for an empty list. */
  | { kind: "script"; name: string; cwd: string; workspaces?: string[] };

const INTERPRETER = /^(?:node|tsx|ts-node|bun|deno|(?:ba|z|da)?sh|python[\d.]*|py|ruby|perl|pwsh|source|\.)$/;
const SCRIPT_FILE = /\.(?:[cm]?[jt]sx?|py|sh|bash|rb|pl|ps1)$/;
const WRAPPER = /^(?:uvx?|poetry|pipenv|pdm|hatch|pixi|rye|coverage|c8|nyc|cross-env|dotenv|xvfb-run|bunx|npx|pnpx)$/;
const CONFIG_OPTION = /^(?:-c|--config|--config-file|--config-path|--rcfile|--project|--tsconfig|-p)$/;
const FOLDER_OPTION = /^(?:--prefix|-C|--dir|--cwd|--directory)$/;
const FILTER_OPTION = /^(?:-w|--workspace|--filter|-F|--scope)$/;
const ALL_WORKSPACES = /^(?:-ws|--ws|--workspaces|-r|--recursive)$/;
const VALUE_OPTION =
  /^(?:--loglevel|--reporter|--workspace-concurrency|--with|--group|--extra|--python|--source|--file|-f|-e)$/;
const MAX_WRAPPERS = 8;

export function resolve(cwd: string, path: string): string {
  return posix.join(cwd, path).replace(/(?<=.)\/$/, "");
}

export function usesOf(argv: readonly string[], cwd: string, depth = 0): Use[] {
  const [program, ...rest] = argv;
  if (!program || depth > MAX_WRAPPERS) return [];
  const name = posix.basename(program);
  const args = rest.flatMap((arg) =>
    /^--[\w-]+=/.test(arg) ? [arg.split("=", 1)[0] ?? "", arg.slice(arg.indexOf("=") + 1)] : [arg],
  );
  const within = (inner: readonly string[], folder = cwd): Use[] => usesOf(inner, folder, depth + 1);
  const recursive = !/tsc$|^tsgo$/.test(name) || args.includes("-b") || args.includes("--build");
  const uses: Use[] = [{ kind: "tool", name, cwd, recursive }];
  const file = (path: string): Use[] =>
    path.startsWith("/") || path.includes("node_modules/") ? [] : [{ kind: "file", path: resolve(cwd, path), cwd }];

  if (/^(?:npm|pnpm|yarn|bun)$/.test(name)) return [...uses, ...packageManager(name, args, cwd, within)];
  if (/^g?make$/.test(name)) return [make(args, cwd)];
  if (/^(?:run-[sp]|npm-run-all2?)$/.test(name)) {
    return operands(args).map((script) => ({ kind: "script", name: script.split(" ", 1)[0] ?? "", cwd }));
  }
  if (name === "concurrently") {
    return operands(args).map((script) =>
      /^(?:npm|pnpm|yarn|bun):/.test(script)
        ? { kind: "script", name: script.slice(script.indexOf(":") + 1), cwd }
        : { kind: "shell", script, cwd },
    );
  }
  if (/^(?:turbo|lerna|nx)$/.test(name)) {
    return [...uses, ...operands(args).map((script): Use => ({ kind: "script", name: script, cwd, workspaces: [] }))];
  }
  if (args.includes("-m") && /^(?:python[\d.]*|py|coverage)$/.test(name)) {
    const [module = "", ...others] = args.slice(args.indexOf("-m") + 1);
    return [...uses, ...within([module, ...others]), ...file(`${module.replaceAll(".", "/")}.py`)];
  }
  if (WRAPPER.test(name)) {
    const inner = operands(args).find((arg) => !/^(?:run|exec|tool)$|=/.test(arg));
    const known = args.findIndex(isKnownTool);
    const start = known >= 0 ? known : inner === undefined ? args.length : args.indexOf(inner);
    return [...uses, ...within(args.slice(start))];
  }
  if (INTERPRETER.test(name)) {
    const shell = /sh$|^source$|^\.$/.test(name);
    const scripts = shell ? args.filter((arg) => !arg.startsWith("-")).slice(0, 1) : scriptsOf(args);
    const installed = args.findIndex((arg) => arg.includes("node_modules/"));
    const tool = args[installed]?.split("/").findLast(isKnownTool);
    return [...uses, ...scripts.flatMap(file), ...(tool ? within([tool, ...args.slice(installed + 1)]) : [])];
  }
  if (program.includes("/") || SCRIPT_FILE.test(program)) uses.push(...file(program));
  if (name === "cargo" && args.includes("clippy")) uses.push({ kind: "tool", name: "clippy", cwd, recursive });
  for (const path of valuesOf(args, CONFIG_OPTION)) {
    const isFile = /\.(?:[cm]?[jt]s|jsonc?|ya?ml|toml|ini|cfg)$/.test(path);
    if (isFile) uses.push({ kind: "config", path: resolve(cwd, path) });
    else if (!recursive) uses.push({ kind: "tool", name, cwd: resolve(cwd, path), recursive });
  }
  return uses;
}

/** The script and what is loaded before it. What follows the script is its input, except for a test runner. */
function scriptsOf(args: readonly string[]): string[] {
  const found: string[] = [];
  for (const [at, arg] of args.entries()) {
    if (!SCRIPT_FILE.test(arg)) continue;
    found.push(arg);
    if (!args.includes("--test") && !/^(?:-r|--require|--import|--loader)$/.test(args[at - 1] ?? "")) break;
  }
  return found;
}

function valuesOf(args: readonly string[], option: RegExp): string[] {
  return args.filter((_arg, at) => option.test(args[at - 1] ?? ""));
}

function operands(args: readonly string[]): string[] {
  const options = [FOLDER_OPTION, FILTER_OPTION, VALUE_OPTION];
  return args.filter((arg, at) => !arg.startsWith("-") && !options.some((option) => option.test(args[at - 1] ?? "")));
}

function make(args: readonly string[], from: string): Use {
  const cwd = resolve(from, valuesOf(args, FOLDER_OPTION).at(-1) ?? ".");
  const chosen = valuesOf(args, /^(?:-f|--file|--makefile)$/);
  const paths = (chosen.length > 0 ? chosen : ["GNUmakefile", "makefile", "Makefile"]).map((path) =>
    resolve(cwd, path),
  );
  return { kind: "make", paths, targets: operands(args).filter((arg) => !/=|^\d+$/.test(arg)), cwd };
}

function packageManager(
  manager: string,
  all: readonly string[],
  from: string,
  within: (argv: readonly string[], cwd: string) => Use[],
): Use[] {
  // For pnpm, `-w` takes no value.
  const own = (all.includes("--") ? all.slice(0, all.indexOf("--")) : all).filter(
    (arg) => manager !== "pnpm" || arg !== "-w",
  );
  const cwd = resolve(from, valuesOf(own, FOLDER_OPTION).at(-1) ?? ".");
  const filters = valuesOf(own, FILTER_OPTION);
  let words = operands(own);
  let everywhere = own.some((arg) => ALL_WORKSPACES.test(arg));
  if (words[0] === "workspace") [words, filters[0]] = [words.slice(2), words[1] ?? "*"];
  else if (words[0] === "workspaces") [words, everywhere] = [words.slice(words[1] === "foreach" ? 2 : 1), true];
  const [verb = "", next = ""] = words;
  if (/^(?:exec|dlx|x)$/.test(verb)) {
    return within(
      all.slice(all.indexOf(verb) + 1).filter((arg) => arg !== "--"),
      cwd,
    );
  }
  if (/^(?:install|i|ci|add|audit)$/.test(verb)) return [];
  if (manager === "bun" && verb === "test") return [];
  const name = /^run(?:-script)?$/.test(verb) ? next : /^(?:t|tst|it|cit)$/.test(verb) ? "test" : verb;
  const script: Use = {
    kind: "script",
    name,
    cwd,
    ...(everywhere || filters.length > 0 ? { workspaces: filters } : {}),
  };
  // Where no script has the name, these three run the program or file of that name.
  return manager === "npm" ? [script] : [script, ...within(all.slice(all.indexOf(name)), cwd)];
}
