/** The other agents that Belay can be installed in, and where each keeps its configuration. */
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { Fault } from "../../system/fault.ts";
import { listFolder } from "../../system/storage/files.ts";

export const HOSTS = ["claude", "claude-desktop", "opencode", "codex", "cursor"] as const;
export type Host = (typeof HOSTS)[number];

export const TITLES: Record<Host, string> = {
  claude: "Claude Code",
  "claude-desktop": "Claude Desktop",
  opencode: "OpenCode",
  codex: "Codex",
  cursor: "Cursor",
};

/** Undefined is Pi. */
export function hostNamed(word = "pi"): Host | undefined {
  const name = word.trim().toLowerCase().replace(/\s+/g, "-");
  const host = HOSTS.find((one) => one === name || (one === "claude" && name === "claude-code"));
  if (host || name === "pi") return host;
  throw new Fault(`There is no host "${word}". Choose one of pi, ${HOSTS.join(", ")}.`);
}

export function folderIn(variable: string): string | undefined {
  const value = process.env[variable];
  return value ? resolve(value.replace(/^~(?=$|[\\/])/, () => homedir())) : undefined;
}

const configHome = (): string => folderIn("XDG_CONFIG_HOME") ?? join(homedir(), ".config");

function desktopFolder(): string {
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support", "Claude");
  if (process.platform !== "win32") return join(configHome(), "Claude");
  // The packaged app has a private copy of AppData.
  const packages = join(folderIn("LOCALAPPDATA") ?? join(homedir(), "AppData", "Local"), "Packages");
  const packaged = listFolder(packages)
    .filter((name) => name.startsWith("Claude_"))
    .map((name) => join(packages, name, "LocalCache", "Roaming", "Claude"))
    .find((folder) => listFolder(folder).length > 0);
  return packaged ?? join(folderIn("APPDATA") ?? join(homedir(), "AppData", "Roaming"), "Claude");
}

export function userFolderOf(host: Host): string {
  switch (host) {
    case "claude":
      return folderIn("CLAUDE_CONFIG_DIR") ?? join(homedir(), ".claude");
    case "claude-desktop":
      return desktopFolder();
    case "opencode":
      return folderIn("OPENCODE_CONFIG_DIR") ?? join(configHome(), "opencode");
    case "codex":
      return folderIn("CODEX_HOME") ?? join(homedir(), ".codex");
    case "cursor":
      return join(homedir(), ".cursor");
  }
}
