import type { CommandEntry } from "./entry.ts";

export const WISHLIST_COMMANDS = {
  wishlist: {
    file: "wishlist",
    summary: "List and tend the gaps in the harness",
    details:
      "It is off until you switch it on, and stays on this machine. In the agent's shell only list, status, history and draft are allowed. The start of a gap's id is enough.",
    argument: [
      "[action...]",
      "list (the default), status, on, off, history [gap], draft <gap>, decline <gap> [note], reopen <gap>, merge <gap> <into>, unmerge <gap>, outcome <gap> <helped, failed, not-exercised or reverted>, archive or reset",
    ],
    options: [
      ["--all", "list declined and retired gaps too"],
      ["--limit <n>", "show this many gaps or lines of history (default: 20)"],
      ["-y, --yes", "archive or reset without asking"],
    ],
  },
} as const satisfies Record<string, CommandEntry>;
