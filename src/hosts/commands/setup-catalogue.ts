import type { CommandEntry } from "./entry.ts";

const SHARED = [
  ["-l, --local", "this project's .pi folder, in place of your own Pi"],
  ["-y, --yes", "do not ask"],
  ["--force", "replace or remove parts that you edited, after a backup"],
  ["--skip-package-install", "change only the files, which needs no network"],
] as const;

export const SETUP_COMMANDS = {
  setup: {
    summary: "Add Belay to an existing Pi, or take it out",
    details:
      "It adds this copy, a marked working agreement and the chosen packs, all or nothing. It honours PI_CODING_AGENT_DIR and BELAY_PI. In the agent's shell only `plan` runs.",
    argument: ["[action...]", "plan (the default), install, update or uninstall; `plan uninstall` previews that"],
    options: [
      ["--packs <names>", "packs to add, parted by commas, or all, or none (default: web, the first time)", "repeats"],
      ...SHARED,
    ],
  },
  packs: {
    summary: "List, add and remove packs",
    details: "The list shows the characters that each adds to every request. In the agent's shell only the list runs.",
    argument: ["[action...]", "list (the default), add <names> or remove <names>"],
    options: SHARED,
  },
} as const satisfies Record<string, CommandEntry>;
