/** The first words that Belay's own command line answers. Any other word goes to Pi. */
export const SUBCOMMANDS = [
  "demo",
  "init",
  "trust",
  "status",
  "verify",
  "finish",
  "approve",
  "waive",
  "abandon",
  "undo",
  "doctor",
  "map",
  "on",
  "off",
  "help",
];
