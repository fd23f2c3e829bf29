import type { CommandEntry } from "./entry.ts";

export const SETUP_COMMANDS = {
  setup: { summary: "Add Belay to an existing Pi, or take it out" },
  packs: { summary: "List, add and remove packs" },
} as const satisfies Record<string, CommandEntry>;
