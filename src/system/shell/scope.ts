import { homedir } from "node:os";
import { readArguments } from "./options.ts";
import { gap, resolveSketch, type Sketch } from "./sketch.ts";

/** What one shell process remembers from command to command. */
export interface Scope {
  cwd: Sketch;
  pushed: readonly Sketch[];
  /** A scalar is a list of one. The positional parameters are under `@`. */
  variables: Map<string, readonly Sketch[]>;
  exported: Set<string>;
}

const MAX_PUSHED = 64;

/** Makes a gap that equals no other. */
export type FreshGap = () => Sketch;

export function newScope(cwd: Sketch, env: Readonly<Record<string, Sketch>> = {}): Scope {
  const variables = new Map(Object.entries(env).map(([name, value]) => [name, [value]]));
  return { cwd, pushed: [], variables, exported: new Set(["PATH", ...variables.keys()]) };
}

export function forkScope(scope: Scope): Scope {
  return { ...scope, variables: new Map(scope.variables), exported: new Set(scope.exported) };
}

/** Folds in a branch that may or may not have run. Returns whether that cost a variable its value. */
export function joinScope(scope: Scope, branch: Scope, fresh: FreshGap): boolean {
  let lost = false;
  if (branch.cwd !== scope.cwd) scope.cwd = resolveSketch(scope.cwd, fresh());
  for (const name of branch.exported) scope.exported.add(name);
  for (const [name, value] of branch.variables) {
    if (scope.variables.get(name) === value) continue;
    lost ||= scope.variables.has(name);
    scope.variables.set(name, [fresh()]);
  }
  return lost;
}

/** Keeps what a command did to its copy of the scope, apart from the assignments written before it. */
export function leavePrefix(scope: Scope, copy: Scope, prefix: readonly { name: string }[]): void {
  const temporary = new Set(prefix.map(({ name }) => name));
  scope.cwd = copy.cwd;
  scope.pushed = copy.pushed;
  for (const [name, value] of copy.variables) if (!temporary.has(name)) scope.variables.set(name, value);
  for (const name of copy.exported) if (!temporary.has(name)) scope.exported.add(name);
}

export function readVariable(scope: Scope, name: string): readonly Sketch[] {
  if (name === "PWD") return [scope.cwd];
  const positional = /^[1-9]$/.test(name) ? scope.variables.get("@")?.[Number(name) - 1] : undefined;
  if (positional !== undefined) return [positional];
  return scope.variables.get(name) ?? [name === "HOME" ? homedir() : gap(/^\w+$/.test(name) ? name : "%special")];
}

export function exportVariable(scope: Scope, name: string, value: Sketch): void {
  scope.variables.set(name, [value]);
  scope.exported.add(name);
}

export function environment(scope: Scope): Record<string, Sketch> {
  const set = [...scope.exported].filter((name) => scope.variables.has(name));
  return Object.fromEntries(set.map((name) => [name, readVariable(scope, name)[0] ?? ""]));
}

/** Applies what a builtin does to the folder and the variables. Any other program leaves them alone. */
export function applyBuiltin(scope: Scope, [name, ...args]: readonly Sketch[], fresh: FreshGap): void {
  const operands = (): string[] => readArguments(args, "", "leading").operands;
  const forget = (variable: string): unknown => scope.variables.set(variable, [fresh()]);
  const enter = (path: Sketch): void => {
    scope.variables.set("OLDPWD", [scope.cwd]);
    scope.cwd = resolveSketch(scope.cwd, path);
  };
  switch (name) {
    case "cd": {
      const [path] = operands();
      const [remembered = ""] = readVariable(scope, path === "-" ? "OLDPWD" : "HOME");
      enter(path === undefined || path === "-" ? remembered : path);
      break;
    }
    case "pushd": {
      const [path] = operands();
      scope.pushed = [...scope.pushed, scope.cwd].slice(-MAX_PUSHED);
      enter(path === undefined || path.startsWith("+") ? fresh() : path);
      break;
    }
    case "popd":
      enter(scope.pushed.at(-1) ?? fresh());
      scope.pushed = scope.pushed.slice(0, -1);
      break;
    case "export":
    case "declare":
    case "typeset":
      if (name !== "export" && !args.includes("-x")) break;
      for (const operand of operands()) scope.exported.add(operand.split("=", 1)[0] ?? "");
      break;
    case "unset":
      for (const variable of operands()) {
        scope.variables.set(variable, []);
        scope.exported.delete(variable);
      }
      break;
    case "read":
    case "mapfile":
    case "readarray":
    case "getopts":
      args.filter((arg) => /^[a-z_]\w*$/i.test(arg)).forEach(forget);
      break;
    case "printf":
      if (args[0] === "-v") forget(args[1] ?? "");
      break;
    case "set":
      if (args[0] === "--") scope.variables.set("@", args.slice(1));
      break;
    case "shift":
      scope.variables.set("@", scope.variables.get("@")?.slice(Number(args[0] ?? 1)) ?? [fresh()]);
      break;
  }
}
