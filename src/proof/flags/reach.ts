import { posix } from "node:path";
import picomatch from "picomatch";
import { parseShell } from "../../system/shell/syntax.ts";
import { resolve, type Use, usesOf } from "./invocation.ts";
import { makeUse } from "./makefile.ts";
import { isRecord, json, parseJson, pick, type View, whole } from "./views.ts";

/** A part of a file that the checks depend on. */
export interface Watch {
  readonly path: string;
  readonly what: string;
  readonly view: View;
}

export interface Reach {
  readonly watches: Watch[];
  readonly tools: Extract<Use, { kind: "tool" }>[];
  /** The files that checks run. */
  readonly files: Set<string>;
  /** The files that a package publishes as its entry points. */
  readonly entries: Set<string>;
}

type Read = (paths: readonly string[]) => Promise<Map<string, string>>;
type Script = Extract<Use, { kind: "script" }>;

// Shell folders are absolute. Any stand-in for the project root will do, if `cd ..` cannot climb out of it.
const ROOT = "/_".repeat(32);
const MAX_ROUNDS = 24;

/**
 * Follows the checks through the scripts they call, as those stood before the change. The new side needs no walk:
 * it can reach something else only through a change to something that is reached here.
 */
export async function reach(commands: readonly string[], changed: readonly string[], read: Read): Promise<Reach> {
  const found: Reach = { watches: [], tools: [], files: new Set(), entries: new Set() };
  const seen = new Set<string>();
  const folders = [...new Set(changed.flatMap(ancestors))];
  const manifestsOf = (use: Script): string[] => {
    const below = folders.filter((folder) => folder !== use.cwd && isWithin(use.cwd, folder));
    return (use.workspaces ? below : [use.cwd]).map((folder) => resolve(folder, "package.json"));
  };
  const needs = (use: Use): string[] => {
    if (use.kind === "script") return manifestsOf(use);
    if (use.kind === "file") return mayBeShell(use.path) ? [use.path] : [];
    return use.kind === "make" ? use.paths : [];
  };

  let pending = commands.flatMap((script) => shellUses(script, "."));
  for (let round = 0; round < MAX_ROUNDS && pending.length > 0; round++) {
    const uses = pending.filter((use) => seen.size < seen.add(JSON.stringify(use)).size);
    const texts = await read(uses.flatMap(needs));
    pending = uses.flatMap((use): Use[] => {
      if (use.kind === "shell") return shellUses(use.script, use.cwd);
      if (use.kind === "script")
        return manifestsOf(use).flatMap((path) => followScript(use, path, texts.get(path), found));
      if (use.kind === "make") return use.paths.flatMap((path) => followMake(use, path, texts.get(path), found));
      if (use.kind === "tool") found.tools.push(use);
      else if (use.kind === "config")
        found.watches.push({ path: use.path, what: "a check's configuration", view: whole(use.path) });
      else {
        found.files.add(use.path);
        const text = mayBeShell(use.path) ? texts.get(use.path) : undefined;
        if (text !== undefined && !/^#!.{0,80}(?:node|python|ruby|perl)/.test(text))
          return followShell(text, use.path, use.cwd);
      }
      return [];
    });
  }
  return found;
}

export function isWithin(folder: string, path: string): boolean {
  return !/^\.\.(?:\/|$)/.test(posix.relative(posix.join(ROOT, folder), posix.join(ROOT, path)));
}

function ancestors(path: string): string[] {
  const parts = path.split("/").slice(0, -1);
  return parts.map((_part, at) => parts.slice(0, at + 1).join("/"));
}

function mayBeShell(path: string): boolean {
  const name = posix.basename(path);
  return /\.(?:ba)?sh$/.test(name) || (!name.includes(".") && !/^(?:gradlew|mvnw)$/.test(name));
}

function shellUses(script: string, cwd: string): Use[] {
  // In `run-s test:*` the star matches script names, so it must survive as text.
  const literal = script.replaceAll("\r\n", "\n").replace(/(?<=\w:)\*{1,2}(?=\s|$)/g, "\\*");
  return parseShell(literal, posix.join(ROOT, cwd)).commands.flatMap((command) => {
    // After a `cd` to somewhere unknown, the starting folder is the best guess.
    const folder = command.cwd?.startsWith("/_") ? posix.relative(ROOT, command.cwd) || "." : cwd;
    return usesOf(
      command.argv.map((arg) => arg ?? ""),
      folder,
    );
  });
}

function followShell(text: string, path: string, cwd: string): Use[] {
  const own = posix.relative(posix.join(ROOT, cwd), posix.join(ROOT, posix.dirname(path))) || ".";
  return shellUses(
    text.replace(/\$\(dirname (?:-- )?"?\$(?:0|\{0\}|\{BASH_SOURCE(?:\[0\])?\})"?\)/g, () => own),
    cwd,
  );
}

function followScript(use: Script, path: string, text: string | undefined, found: Reach): Use[] {
  const cwd = posix.dirname(path);
  const manifest = text === undefined ? undefined : parseJson(text);
  // A new workspace, or a first script in one, only adds to what is checked.
  if (use.workspaces && (!isSelected(use, cwd, manifest) || scriptsOf(manifest, use.name).length === 0)) return [];
  const view = json((value) => Object.fromEntries(scriptsOf(value, use.name)));
  found.watches.push({ path, what: `the "${use.name}" script`, view });
  const bin = pick(manifest, "bin");
  for (const entry of [pick(manifest, "main"), ...(isRecord(bin) ? Object.values(bin) : [bin])]) {
    if (typeof entry === "string") found.entries.add(resolve(cwd, entry));
  }
  return scriptsOf(manifest, use.name).flatMap(([, script]) => shellUses(script, cwd));
}

function scriptsOf(manifest: unknown, name: string): [string, string][] {
  const scripts = pick(manifest, "scripts");
  const [prefix = "", ...starred] = name.split("*");
  const matches = (key: string): boolean =>
    starred.length > 0 ? key.startsWith(prefix) && key.endsWith(starred.at(-1) ?? "") : key === name;
  return Object.entries(isRecord(scripts) ? scripts : {}).flatMap(([key, script]): [string, string][] =>
    typeof script === "string" && (matches(key) || matches(key.replace(/^(?:pre|post)/, ""))) ? [[key, script]] : [],
  );
}

function isSelected({ workspaces = [], cwd }: Script, folder: string, manifest: unknown): boolean {
  const name = String(pick(manifest, "name"));
  return (
    workspaces.length === 0 ||
    workspaces.some((filter) => {
      // A filter that follows dependencies or history may select any package.
      if (/^$|\.\.\.|[[!]/.test(filter) || isWithin(resolve(cwd, filter), folder)) return true;
      return [name, posix.basename(name), folder].some((text) => picomatch.isMatch(text, filter));
    })
  );
}

function followMake(use: Extract<Use, { kind: "make" }>, path: string, text: string | undefined, found: Reach): Use[] {
  const what = use.targets.length > 0 ? `what "make ${use.targets.join(" ")}" runs` : "what make runs";
  found.watches.push({ path, what, view: (side) => makeUse(side, use.targets).lines });
  const { commands, includes } = makeUse(text ?? "", use.targets);
  // Targets and variables may be spread over included files in any way, so those count whole.
  return [
    ...commands.flatMap((script) => shellUses(script, use.cwd)),
    ...includes.flatMap((name): Use[] => [
      { kind: "config", path: resolve(use.cwd, name) },
      { ...use, paths: [resolve(use.cwd, name)] },
    ]),
  ];
}
