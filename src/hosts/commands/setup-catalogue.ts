import type { CommandEntry } from "./entry.ts";

const SHARED = [
  ["-y, --yes", "do not ask"],
  ["--force", "replace or remove parts that you edited, after a backup"],
  ["--skip-package-install", "change only the files, which needs no network"],
] as const;

export const SETUP_COMMANDS = {
  setup: {
    file: "setup",
    summary: "Add Belay to an existing Pi or another agent, or take it out",
    details:
      "Pi gets this copy, a marked working agreement and the chosen packs; another agent gets the MCP server, skills, the pairing agent and hooks. It is all or nothing. It honours PI_CODING_AGENT_DIR, BELAY_PI and the other agents' own variables. In the agent's shell only `plan` runs.",
    argument: ["[action...]", "plan (the default), install, update or uninstall; `plan uninstall` previews that"],
    options: [
      ["--host <host>", "pi (the default), claude, claude-desktop, opencode, codex or cursor", "repeats"],
      ["--root <folder>", "the project that Claude Desktop works in (default: this one)"],
      ["--packs <names>", "packs to add, parted by commas, or all, or none (default: web, the first time)", "repeats"],
      ["-l, --local", "this project's configuration, in place of your own"],
      ...SHARED,
    ],
  },
  packs: {
    file: "packs",
    summary: "List, add and remove packs",
    details: "The list shows the characters that each adds to every request. In the agent's shell only the list runs.",
    argument: ["[action...]", "list (the default), add <names> or remove <names>"],
    options: [["-l, --local", "this project's .pi folder, in place of your own Pi"], ...SHARED],
  },
} as const satisfies Record<string, CommandEntry>;
