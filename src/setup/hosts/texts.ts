/** The skills, the pairing agent and the plugin, as another agent gets them. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../system/package.ts";
import { prompt } from "../../system/prompts.ts";
import { quoteShell } from "../../system/shell/sketch.ts";

export interface Skill {
  name: string;
  description: string;
  /** It is for the user to start. */
  hidden: boolean;
  body: string;
}

/** The other bundled skills are about Pi's own skills. */
const PORTABLE = "audit brainstorming escalation execution grill-me init planning review verification".split(" ");

/** What holds only inside Pi, and what is said instead. */
export const REWORDINGS: readonly (readonly [string | RegExp, string])[] = [
  [/ Where the command is missing, start `bin\/belay\.js`.*/, ""],
  [" `/discuss` lets the user enforce that.", ""],
  [" They end the discussion with `/discuss off`.", ""],
  ["Read the skills that the slice names.", "Read the skills that the slice names; `belay skills` lists them."],
  ["type `/belay init`", "run `belay init` in their own terminal"],
  [
    /`\/belay review` runs one reviewer for each module in the background/,
    "`belay review --agent <claude|codex|cursor|pi>`, in their own terminal, runs one reviewer for each module",
  ],
  [/`\/(checkpoint|new-project|map-codebase)`/, "Belay's $1 workflow"],
  ["with belay_note, which asks the user", "to the user, and record it with belay_note once they agree"],
  ["; belay_note asks the user itself", ", and call belay_note once the user agrees"],
  ["Belay pauses after each slice", "Stop after each slice too, even when Belay opens the next"],
  [" it you can only read", " it, only read"],
  [" with `edit`", ""],
];

const portable = (text: string): string =>
  REWORDINGS.reduce(
    (rest, [from, to]) => rest.replaceAll(typeof from === "string" ? from : RegExp(from, "g"), to),
    text,
  );

const shipped = (...path: string[]): string =>
  readFileSync(join(PACKAGE_ROOT, ...path), "utf8").replaceAll("\r\n", "\n");

function bundled(name: string): Skill {
  const [, head = "", body = ""] = /^---\n(.*?)\n---\n(.*)$/s.exec(shipped("skills", name, "SKILL.md")) ?? [];
  const description = /^description: (.*)$/m.exec(head)?.[1] ?? "";
  return { name, description, hidden: head.includes("disable-model-invocation: true"), body };
}

export const pairing = (): Skill => ({
  name: "pair",
  description:
    "Pair with the user, who drives: one agreed step at a time. For the main conversation, not for delegating.",
  hidden: true,
  body: prompt("setup/pair", {
    pair: prompt("session/briefing/pair"),
    echo: prompt("session/briefing/pair-echo"),
    rules: prompt("session/system"),
  }),
});

/** For a host that does not offer an MCP server's prompts. */
export function workflows(): Skill[] {
  const more = "Where such a file is there already, change only what is wrong or missing, and keep my words.";
  const values = {
    said: "",
    more,
    path: ".belay/PROJECT.md",
    folder: ".belay",
    entries: "Read the entries with `belay log` and `belay inbox`.",
  };
  return Object.entries({
    discuss: "Talk something through, and change nothing.",
    checkpoint: "Write a handoff for the next conversation.",
    "new-project": "Interview the user, and write down what the project is.",
    "map-codebase": "Draft the project's architecture, patterns and glossary.",
    housekeeping: "Retire outdated decisions and inbox items, with the user.",
  }).map(([name, description]) => ({
    name,
    description,
    hidden: true,
    body: prompt(`session/workflows/${name}`, values),
  }));
}

export const skills = (): Skill[] => PORTABLE.map(bundled);

export const nameOf = ({ name }: Skill): string => `belay-${name}`;

/** The same for every host, since some also load the others' folders. */
export function documentOf(skill: Skill, fields: Record<string, string | boolean>, command: readonly string[]): string {
  const head = Object.entries({ description: skill.description, ...fields }).map(
    ([name, value]) => `${name}: ${JSON.stringify(value)}`,
  );
  const body = portable(skill.body).trim().replaceAll("\r\n", "\n");
  const notes = [
    ...(body.includes("belay_") ? [prompt("setup/tools")] : []),
    ...(command.length > 1 && body.includes("`belay ")
      ? [prompt("setup/command", { command: command.map(quoteShell).join(" ") })]
      : []),
  ];
  return `---\nname: ${nameOf(skill)}\n${head.join("\n")}\n---\n\n${[body, ...notes].join("\n\n")}\n`;
}

/** OpenCode calls every export of a plugin file, so the factory is not one. */
export function pluginOf(command: readonly string[]): string {
  // It holds the guard itself, which must work when the Belay that it starts is gone.
  const source = shipped("src", "hosts", "hooks", "opencode-plugin.js")
    .replace(/^import .*fault-guard\.js";$/m, () => shipped("bin", "fault-guard.js"))
    .replace(/^import .*subcommands\.js";$/m, () => shipped("bin", "subcommands.js"))
    .replace(/^export /gm, "");
  return `// Written by \`belay setup\`.\n${source}\nexport const Belay = belayPlugin(${JSON.stringify(command)});\n`;
}
