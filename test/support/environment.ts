import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";

export const PACKAGE_ROOT = join(import.meta.dirname, "..", "..");
export const BELAY_BIN = join(PACKAGE_ROOT, "bin", "belay.js");
export const PI_BIN = join(PACKAGE_ROOT, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");

const CACHE = join(PACKAGE_ROOT, "node_modules", ".cache");

/** Programs on Windows do not start without these. */
const WINDOWS_VARIABLES = ["SystemRoot", "SystemDrive", "ComSpec", "PATHEXT", "ProgramFiles", "ProgramFiles(x86)"];

const GIT_CONFIG = `[user]
  name = Test User
  email = test@example.com
[init]
  defaultBranch = main
[maintenance]
  auto = false
`;

export interface ScratchEnvironment {
  home: string;
  agentDir: string;
  env: Record<string, string>;
}

/** Makes a home under `root`, and an environment that holds none of the developer's keys or configuration. */
export function scratchEnvironment(root: string): ScratchEnvironment {
  const home = join(root, "home");
  const agentDir = join(home, ".pi", "agent");
  mkdirSync(agentDir, { recursive: true });
  writeFileSync(join(home, ".gitconfig"), GIT_CONFIG);
  const env = {
    ...inherited(WINDOWS_VARIABLES),
    PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
    HOME: home,
    USERPROFILE: home,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CEILING_DIRECTORIES: root,
    PI_CODING_AGENT_DIR: agentDir,
    PI_OFFLINE: "1",
    NO_COLOR: "1",
    npm_config_update_notifier: "false",
    // Shared on purpose: these hold the compiled code, and a cold start costs seconds.
    TMPDIR: tmpdir(),
    TEMP: tmpdir(),
    XDG_CACHE_HOME: CACHE,
  };
  return { home, agentDir, env };
}

/** A TMPDIR of the sandbox's own, which still shares the compiled code. */
export function ownTemp(root: string): string {
  return sharing(join(root, "tmp"), tmpdir(), ["jiti", "node-compile-cache"]);
}

/** An XDG_CACHE_HOME of the sandbox's own, which still shares the stripped sources. */
export function ownCache(root: string): string {
  return sharing(join(root, "cache"), CACHE, ["belay/sources"]);
}

function sharing(folder: string, shared: string, paths: readonly string[]): string {
  for (const path of paths.filter((name) => !existsSync(join(folder, name)))) {
    for (const needed of [join(shared, path), dirname(join(folder, path))]) mkdirSync(needed, { recursive: true });
    symlinkSync(join(shared, path), join(folder, path), "junction");
  }
  return folder;
}

/** Those of the named variables that this process has. */
export function inherited(names: readonly string[]): Record<string, string> {
  return Object.fromEntries(names.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])));
}
