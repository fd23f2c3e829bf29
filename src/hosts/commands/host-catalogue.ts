import type { CommandEntry } from "./entry.ts";

export const HOST_COMMANDS = {
  serve: {
    file: "hosts",
    summary: "Offer Belay's tools and workflows to another agent, over MCP on stdio",
    details: "The other agent starts it: `belay setup install --host <host>` writes that configuration.",
    options: [
      ["--auto", "authorise the project's checks, plans and commits in advance"],
      ["--root <folder>", "the project (default: the working folder)"],
    ],
  },
  hook: {
    file: "hosts",
    summary: "Answer one hook of another agent, read as JSON from stdin",
    details: "It briefs the model, guards commits and scope, and verifies when the model stops.",
    argument: ["<host>", "claude or opencode"],
  },
} as const satisfies Record<string, CommandEntry>;
