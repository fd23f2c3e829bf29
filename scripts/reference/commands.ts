import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { discoverAndLoadExtensions, type Extension } from "@earendil-works/pi-coding-agent";
import { COMMANDS, EXIT_CODES, PI_ONLY } from "../../src/hosts/commands/catalogue.ts";
import type { CommandEntry } from "../../src/hosts/commands/entry.ts";
import { PACKAGE_ROOT } from "../../src/system/package.ts";
import { code, page, prose, table } from "./markdown.ts";

export async function commandsPage(): Promise<string> {
  const entries: [string, CommandEntry][] = Object.entries(COMMANDS);
  const { commands, shortcuts } = await loadExtension();
  const overview = entries.map(([name, { summary, human }]) => [
    `[${code(name)}](#belay-${name.replaceAll(" ", "-")})`,
    summary,
    human ? "yes" : "",
  ]);
  const insidePi = [
    ...[...commands].map(([name, { description = "" }]) => [code(`/${name}`), description]),
    ...Object.entries(PI_ONLY).map(([name, summary]) => [code(`/belay ${name}`), summary]),
    ...[...shortcuts].map(([key, { description = "" }]) => [code(key), description]),
  ];
  return page("Commands", "src/hosts/commands/catalogue.ts and the commands that the extension registers", [
    "`belay <subcommand>` runs one of the commands below. Anything else starts Pi with Belay, and takes all of Pi's arguments. `--auto` authorises the project's checks, plans and commits in advance.",
    "Every subcommand takes `--help`, and `--json` to print one JSON document. Those that are for a person refuse to run from the model's shell or from a check.",
    table(["Subcommand", "Job", "For a person"], overview),
    "## Inside Pi",
    "Every subcommand also runs as `/belay <subcommand>`, with the same options.",
    table(["Command or key", "Job"], insidePi),
    "## Exit codes",
    "These hold for subcommands and for headless agent runs.",
    table(
      ["Code", "Meaning"],
      EXIT_CODES.map((meaning, exitCode) => [String(exitCode), meaning]),
    ),
    "## Subcommands",
    ...entries.flatMap(([name, entry]) => section(name, entry)),
  ]);
}

function section(name: string, { summary, details = "", argument, options = [] }: CommandEntry): string[] {
  const usage = ["belay", name, options.length > 0 && "[options]", argument?.[0]].filter(Boolean).join(" ");
  const rows = [...(argument ? [argument] : []), ...options].map(([syntax, meaning]) => [code(syntax), meaning]);
  return [
    `### belay ${name}`,
    rows.length > 0 ? `\`\`\`text\n${usage}\n\`\`\`` : "",
    prose(`${summary}. ${details}`.trim()),
    table(["Argument", "Meaning"], rows),
  ];
}

/** Pi's own loader says what Belay registers. The empty folder keeps the developer's extensions out. */
async function loadExtension(): Promise<Extension> {
  const empty = mkdtempSync(join(tmpdir(), "belay-docs-"));
  try {
    const { extensions, errors } = await discoverAndLoadExtensions([PACKAGE_ROOT], empty, empty);
    if (!extensions[0]) throw new Error(`Pi could not load Belay: ${errors[0]?.error}`);
    return extensions[0];
  } finally {
    rmSync(empty, { recursive: true });
  }
}
