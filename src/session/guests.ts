/** Agents other than Pi. One reaches Belay through hooks, through MCP or through both, and writes under a name that says so. */

import type { Project } from "../system/project.ts";
import { isAlive } from "../system/storage/lock.ts";
import { readWriter, type Writer } from "../work/authors/writer.ts";

/** How each names itself to an MCP server, and what it sets in its model's shell. */
const HOSTS: Record<string, { client: RegExp; shell: string }> = {
  claude: { client: /^claude-code/, shell: "CLAUDE_CODE_CHILD_SESSION" },
  opencode: { client: /^opencode/, shell: "OPENCODE" },
  codex: { client: /^codex/, shell: "CODEX_THREAD_ID" },
  cursor: { client: /^cursor/, shell: "CURSOR_AGENT" },
};
const UNKNOWN = "other";

export interface Guest {
  via: "hooks" | "mcp";
  host: string;
}

export function hostOfClient(name: string): string {
  return Object.keys(HOSTS).find((host) => HOSTS[host]?.client.test(name.toLowerCase())) ?? UNKNOWN;
}

/** Hooks that name no process come from some agent that only borrows the host's format. */
export function hooksOf(host: string, named: boolean): Guest {
  return { via: "hooks", host: named ? host : UNKNOWN };
}

export function writerName({ via, host }: Guest, id: string): string {
  return `${via}:${host}:${id}`;
}

function guestOf(writer: Writer | undefined): Guest | undefined {
  const [via, host] = writer?.agent.split(":") ?? [];
  return host && (via === "hooks" || via === "mcp") ? { via, host } : undefined;
}

/** Whether the writer is the same agent, come the other way. Of the two, the hooks hold the lock: they see the edits. */
export function isOtherHalf(self: Guest, writer: Writer | undefined): boolean {
  const other = guestOf(writer);
  if (!other || other.via === self.via) return false;
  return other.host === self.host || (self.via === "hooks" ? self : other).host === UNKNOWN;
}

/**
 * Whether this process runs in the shell of the guest that writes here. The environment alone cannot say: a person's
 * own `!` commands have the same, and so has a script that an agent runs with no Belay.
 */
export function inGuestShell(project: Project): boolean {
  const writer = readWriter(project);
  const guest = guestOf(writer);
  const marker = guest && HOSTS[guest.host]?.shell;
  if (!writer || !marker || !process.env[marker] || !isAlive(writer.pid)) return false;
  return guest.via === "mcp" || writer.phase === "call";
}

export function hasGuestMarker(): boolean {
  return Object.values(HOSTS).some(({ shell }) => process.env[shell]);
}
