import type { CommandEntry } from "./entry.ts";

const AUTO = ["--auto", "accept a plan that waits, and confirm the project's checks and setup command"] as const;

export const RUN_COMMANDS = {
  run: {
    file: "run",
    summary: "Carry the accepted plan to its end, unattended",
    details:
      "Each slice gets a fresh agent in a worktree of its own, and lands on your branch as one proven commit. Run it again to go on after any interruption.",
    options: [
      AUTO,
      ["--model <model>", "as provider/id, with an optional :thinking (default: Pi's)"],
      ["--workers <n>", "build this many independent slices at once (default: 1)"],
      ["--slice <id>", "build only this slice, and leave it on a branch for `belay integrate`"],
      ["--resume <ids...>", "give these parked or waiting slices their attempts and limits afresh"],
      ["-m, --message <text>", "with --resume: advice, or the answer to the agent's question"],
    ],
    human: true,
  },
  waves: {
    file: "run",
    summary: "List the slices that can be built side by side",
    details: "With --json, `matrix` is the first wave as GitHub Actions takes it.",
  },
  integrate: {
    file: "run",
    summary: "Merge the slices' branches one at a time, and prove each merge",
    details:
      "It takes the branches that `belay run --slice` left, here or on a remote, and neither fetches nor pushes.",
    options: [AUTO, ["--accept-flags", "a person has looked at the branches' flags, so they may land"]],
    human: true,
  },
} as const satisfies Record<string, CommandEntry>;
