/** Where each tool keeps its rules, and what their frontmatter means to it. */
import { type Fields, globsIn, type Parts, textField } from "./frontmatter.ts";

export interface Trigger {
  when: "always" | "files" | "choice" | "manual" | "never";
  globs?: string[];
  /** Present when the model may choose to read the rule. */
  description?: string;
}

export interface Format {
  tool: string;
  /** A file, or with `names` a folder, inside the folder that the rules are for. */
  place: string;
  names?: RegExp;
  /** Absent for plain text, which always applies. */
  meaning?: (parts: Parts) => Trigger;
  imports?: boolean;
}

const ALWAYS: Trigger = { when: "always" };
const MANUAL: Trigger = { when: "manual" };
const MARKDOWN = /\.md$/i;

function onFiles(globs: string[]): Trigger | undefined {
  return globs.length > 0 ? { when: "files", globs } : undefined;
}

/** To these tools a pattern with no slash, such as `*.sql`, names files in any folder. */
function atAnyDepth(value: unknown): string[] {
  return globsIn(value).map((glob) => (/\/./.test(glob) || glob === "**" ? glob : glob.replace(/^!?/, "$&**/")));
}

function onChoice(fields: Fields): Trigger | undefined {
  const description = textField(fields, "description");
  return description ? { when: "choice", description } : undefined;
}

function alwaysApply(fields: Fields): boolean | undefined {
  const value = textField(fields, "alwaysapply");
  return value === "" ? undefined : /^(?:true|yes|on)$/i.test(value);
}

function claude({ fields }: Parts): Trigger {
  return onFiles(globsIn(fields.get("paths"))) ?? ALWAYS;
}

function copilot({ fields }: Parts): Trigger {
  return onFiles(globsIn(fields.get("applyto"))) ?? onChoice(fields) ?? MANUAL;
}

function cursor({ fields }: Parts): Trigger {
  return alwaysApply(fields) ? ALWAYS : (onFiles(atAnyDepth(fields.get("globs"))) ?? onChoice(fields) ?? MANUAL);
}

function windsurf({ fields }: Parts): Trigger {
  const files = onFiles(atAnyDepth(fields.get("globs")));
  switch (textField(fields, "trigger").toLowerCase().replace(/[- ]/, "_")) {
    case "always_on":
      return ALWAYS;
    case "glob":
      return files ?? MANUAL;
    case "model_decision":
      return onChoice(fields) ?? MANUAL;
    case "":
      return files ?? onChoice(fields) ?? ALWAYS;
    default:
      return MANUAL;
  }
}

function continueDev({ fields }: Parts): Trigger {
  const always = alwaysApply(fields);
  if (always) return ALWAYS;
  const files = onFiles(atAnyDepth(fields.get("globs")));
  if (files) return always === false ? { ...onChoice(fields), ...files } : files;
  // A project's regular expression could run for ever, so the model judges it.
  const regex = [fields.get("regex") ?? []].flat().join(" or ");
  if (regex) return onChoice(fields) ?? { when: "choice", description: `For files whose text matches ${regex}` };
  return always === false ? (onChoice(fields) ?? MANUAL) : ALWAYS;
}

function cline({ fields, valid }: Parts): Trigger {
  const paths = fields.get("paths");
  if (!valid) return ALWAYS;
  return onFiles(globsIn(paths)) ?? (Array.isArray(paths) ? { when: "never" } : ALWAYS);
}

function kiro({ fields }: Parts): Trigger {
  switch (textField(fields, "inclusion").toLowerCase()) {
    case "":
    case "always":
      return ALWAYS;
    case "filematch":
      return onFiles(atAnyDepth(fields.get("filematchpattern"))) ?? MANUAL;
    case "auto":
      return onChoice(fields) ?? MANUAL;
    default:
      return MANUAL;
  }
}

/** The first that fits a path wins, so folders come before the plain names that they may hold. */
export const FORMATS: readonly Format[] = [
  { tool: "Claude Code", place: ".claude/rules", names: MARKDOWN, meaning: claude, imports: true },
  { tool: "Copilot", place: ".github/instructions", names: /\.instructions\.md$/i, meaning: copilot },
  { tool: "Cursor", place: ".cursor/rules", names: /\.mdc?$/i, meaning: cursor },
  { tool: "Devin", place: ".devin/rules", names: MARKDOWN, meaning: windsurf },
  { tool: "Windsurf", place: ".windsurf/rules", names: MARKDOWN, meaning: windsurf },
  { tool: "Continue", place: ".continue/rules", names: /\.(?:md|ya?ml)$/i, meaning: continueDev },
  { tool: "Cline", place: ".clinerules", names: /^(?!hooks\/|workflows\/|skills\/).*\.(?:md|txt)$/i, meaning: cline },
  { tool: "Kiro", place: ".kiro/steering", names: MARKDOWN, meaning: kiro },
  { tool: "AGENTS.md", place: "AGENTS.override.md" },
  { tool: "AGENTS.md", place: "AGENTS.md" },
  { tool: "Claude Code", place: ".claude/CLAUDE.md", imports: true },
  { tool: "Claude Code", place: "CLAUDE.md", imports: true },
  { tool: "Claude Code", place: "CLAUDE.local.md", imports: true },
  { tool: "Gemini CLI", place: "GEMINI.md", imports: true },
  { tool: "Copilot", place: ".github/copilot-instructions.md" },
  { tool: "Cursor", place: ".cursorrules" },
  { tool: "Windsurf", place: ".windsurfrules" },
  { tool: "Continue", place: ".continuerules" },
  { tool: "Cline", place: ".clinerules", meaning: cline },
];

/** The format of a file, and the folder that it is for: empty, or ending in a slash. */
export function formatOf(path: string): { format: Format; folder: string } | undefined {
  // Only the ending may be in either case: `docs/agents.md` is a page about agents.
  const rooted = `/${path.replace(/\.MD$/, ".md")}`;
  for (const format of FORMATS) {
    const { place, names } = format;
    const at = rooted.lastIndexOf(names ? `/${place}/` : `/${place}`);
    if (at < 0) continue;
    const rest = rooted.slice(at + place.length + 1);
    if (names ? names.test(rest.slice(1)) : rest === "") return { format, folder: path.slice(0, at) };
  }
  return undefined;
}
