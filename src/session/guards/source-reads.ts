/** Whether a tool call would read source, which under `strict` waits for the explorer. */

import { existsSync } from "node:fs";
import { posix, resolve } from "node:path";
import { locate } from "../../scope/locate.ts";
import type { Project } from "../../system/project.ts";
import { hasOption, optionValues, readArguments } from "../../system/shell/options.ts";
import { known, MATCH, type Sketch } from "../../system/shell/sketch.ts";
import { parseShell, type SimpleCommand } from "../../system/shell/syntax.ts";

/** Markdown, memory and whatever lies outside the project, such as a skill, stay readable. */
export function isSourcePath(project: Project, absolute: string): boolean {
  const place = locate(project, absolute);
  return place.kind === "project" && !/^\.belay(?:\/|$)|\.(?:mdx?|markdown)$/i.test(place.path);
}

/** A glob that can only match Markdown stands for one such file. */
function markdownGlob(word: Sketch): string | undefined {
  return word.endsWith(".md") ? known(word.replaceAll(MATCH, "*")) : undefined;
}

const SHOW_NO_CONTENT = new Set("ls pwd cd echo printf find tree wc true test [ which date belay".split(" "));
const READ_ARGUMENTS = new Set("cat head tail grep egrep rg sed nl sort uniq cut tr".split(" "));
/** Restoring a file is always allowed. */
const QUIET_GIT = new Set("status branch ls-files rev-parse remote restore checkout switch".split(" "));

export function readsSource(project: Project, command: string, cwd: string): boolean {
  const { commands, error } = parseShell(command, cwd);
  return (
    error !== undefined || /(?<!<)<(?![<(&])/.test(command) || commands.some((one) => commandReadsSource(project, one))
  );
}

function commandReadsSource(project: Project, { argv, sketch, cwd, wrappers }: SimpleCommand): boolean {
  const [program, ...args] = argv.map((arg, at) => arg ?? markdownGlob(sketch.argv[at] ?? ""));
  const name = posix.basename(program ?? "");
  if (SHOW_NO_CONTENT.has(name)) return name === "find" && args.some((arg) => /^-(?:exec|ok)/.test(arg ?? "-exec"));
  if (name === "git")
    return (
      !QUIET_GIT.has(args[0] ?? "") && (args[0] !== "log" || args.some((arg) => /^-[puL]|^--patch/.test(arg ?? "-p")))
    );
  if (!READ_ARGUMENTS.has(name) || cwd === undefined || wrappers.includes("xargs")) return true;
  if (
    args.some(
      (arg) => arg === undefined || (/[*?]/.test(arg) && /\.\w+$|\/\*+$|^\*+$/.test(arg) && !arg.endsWith(".md")),
    )
  )
    return true;
  const words = args.map((arg) => arg ?? "");
  const named = /grep$|^rg$|^sed$/.test(name) ? withoutPattern(words) : words;
  const paths = named.map((word) => resolve(cwd, word)).filter((path) => existsSync(path));
  const walks = name === "rg" || (name.endsWith("grep") && words.some((word) => /^-\w*r|^--recursive/i.test(word)));
  return (
    paths.some((path) => isSourcePath(project, path)) ||
    (walks && paths.length === 0 && !named.some((word) => word.endsWith(".md")))
  );
}

/** The words of a search that may name files. Its pattern is the first operand, unless an option gives one. */
function withoutPattern(args: readonly string[]): string[] {
  const [patterns, files] = ["-e --regexp --expression", "-f --file -g --glob --include"];
  const read = readArguments(args, `${patterns} ${files}`, "anywhere");
  const isGiven = hasOption(read, `${patterns} -f --file --files`);
  return [...read.operands.slice(isGiven ? 0 : 1), ...optionValues(read, files)];
}
