import type { CommandEntry } from "./entry.ts";

export const WISHLIST_COMMANDS = {
  wishlist: { summary: "List and tend the gaps in the harness" },
} as const satisfies Record<string, CommandEntry>;
