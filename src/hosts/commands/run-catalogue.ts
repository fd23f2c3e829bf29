import { type CommandEntry, MODEL } from "./entry.ts";

export const RUN_COMMANDS = {
  run: { summary: "Carry the accepted plan to its end, unattended", options: [MODEL], human: true },
  waves: { summary: "List the slices that can be built side by side" },
  integrate: { summary: "Merge the slices' branches one at a time, and prove each merge", human: true },
} as const satisfies Record<string, CommandEntry>;
