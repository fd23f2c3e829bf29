import { COMMANDS, entryOf } from "../../src/hosts/commands/catalogue.ts";

/** For the launcher and the shell's guards, which must not load the catalogue. */
export function subcommandsModule(): string {
  const names = Object.keys(COMMANDS);
  const list = (words: readonly string[]): string => `[\n${words.map((word) => `  "${word}",\n`).join("")}]`;
  return `// Generated from src/hosts/commands/catalogue.ts by \`npm run docs\`.

/** The first words that Belay's own command line answers. Any other word goes to Pi. */
export const SUBCOMMANDS = ${list([...names, "help"])};

/** Those that only a person may give. */
export const HUMAN_COMMANDS = ${list(names.filter((name) => entryOf(name)?.human))};
`;
}
