import { existsSync, statSync } from "node:fs";
import { delimiter, isAbsolute, join, relative, resolve, sep } from "node:path";
import which from "which";
import { isReadOnly } from "../../system/shell/read-only.ts";
import { gap, isKnown, programName } from "../../system/shell/sketch.ts";
import { parseShell, type SimpleCommand } from "../../system/shell/syntax.ts";
import { isPackageRunner } from "../../system/shell/wrappers.ts";

export interface LintPlace {
  root: string;
  /** Whether a root-relative POSIX path is among the plan's files. */
  planned(path: string): boolean;
}

const BUILTINS = new Set(
  `. : [ [[ (( alias bg bind break builtin caller cd command compgen complete continue declare dirs disown echo enable
  eval exec exit export false fg getopts hash help history jobs kill let local mapfile popd printf pushd pwd read
  readarray readonly return set shift shopt source test times trap true type typeset ulimit umask unalias unset
  wait`.split(/\s+/),
);

/** Words that join a sentence together and hardly ever name a target, a script or a file. */
const JOINING_WORD =
  /^(the|that|sure|should|must|whether|is|are|an|no|and|if|there|it|its|has|have|does|with|without)$/;
const CLOSING_WORD = /^(passes|succeeds|correctly|successfully|manually|visually|properly|cleanly)\.?$/;
const TAKES_TEXT = new Set(["echo", "printf", ":"]);
const TAKES_PATTERN = new Set(["grep", "egrep", "fgrep", "rg"]);

const INSTEAD = "Write a shell command that exits 0 only when the work is right, such as one that runs a test file.";

/** Why a model-written check is refused at planning, with what to write instead; undefined when it may stand. */
export function lintCheck(command: string, place: LintPlace): string | undefined {
  const { commands, error } = parseShell(command, place.root);
  if (error !== undefined) return `The check does not parse as shell: ${error}. ${INSTEAD}`;
  if (commands.every(({ argv }) => argv.length === 0)) return `The check is empty: it runs no command. ${INSTEAD}`;
  const unquoted = !/["'\\$]/.test(command);
  const earlier: Earlier = { mayBuild: false, mayInstall: false, probed: new Set() };
  for (const simple of commands) {
    if (unquoted && readsAsProse(simple, place)) {
      return `The check reads as a sentence, not a command. ${INSTEAD} If it is one, quote its arguments.`;
    }
    const reason = missingProgram(simple, earlier, place);
    if (reason) return reason;
    note(simple, earlier);
  }
  return undefined;
}

/** How the commands so far may have provided a program that is not there yet. */
interface Earlier {
  mayBuild: boolean;
  mayInstall: boolean;
  /** Programs that the check asks about before it uses them. */
  probed: Set<string | undefined>;
}

function note(command: SimpleCommand, earlier: Earlier): void {
  const [program = "", ...args] = command.argv;
  earlier.mayBuild ||= command.writes || !(BUILTINS.has(program) || isReadOnly(command));
  earlier.mayInstall ||= /^(source|\.|eval|alias)$/.test(program) || args.includes("install");
  if (/^(command|which|type|hash)$/.test(program)) for (const arg of args) earlier.probed.add(arg);
}

function readsAsProse({ argv, cwd, callsFunction }: SimpleCommand, place: LintPlace): boolean {
  const [program = "", ...rest] = argv;
  const args = rest.filter((arg) => arg !== undefined);
  if (callsFunction || program.includes("/") || TAKES_TEXT.has(program) || args.length < 2) return false;
  if (args.length < rest.length || args.some((arg) => /^[-!]|[=<>]/.test(arg))) return false;
  // Without an operator, `test` takes one operand at most.
  if (program === "test") return true;
  const free = args.slice(TAKES_PATTERN.has(program) ? 1 : 0);
  const tells = free.filter((arg, at) => (at < free.length - 1 ? JOINING_WORD : CLOSING_WORD).test(arg));
  return tells.some((word) => !existsSync(resolve(cwd ?? place.root, word)));
}

function missingProgram(command: SimpleCommand, earlier: Earlier, place: LintPlace): string | undefined {
  const chain = command.callsFunction ? command.wrappers : [...command.wrappers, command.argv[0]];
  for (const [at, program] of chain.entries()) {
    if (program === undefined || !isKnown(program)) return undefined;
    // The PATH and folder on record are the innermost command's, and a wrapper may have changed both.
    const isWrapper = at < command.wrappers.length;
    if (isWrapper && (program.includes("/") || which.sync(program, { nothrow: true }))) {
      if (isPackageRunner(program)) return undefined;
      continue;
    }
    if (BUILTINS.has(program) || earlier.probed.has(program)) continue;
    const reason = program.includes("/")
      ? missingFile(program, command.cwd, earlier, place)
      : missingOnPath(program, command, earlier, place);
    if (reason) return reason;
    if (isWrapper && isPackageRunner(program)) return undefined;
  }
  return undefined;
}

function missingFile(program: string, cwd: string | undefined, earlier: Earlier, place: LintPlace): string | undefined {
  if (earlier.mayBuild || earlier.mayInstall || (cwd === undefined && !isAbsolute(program))) return undefined;
  const path = resolve(cwd ?? place.root, program);
  if (existsSync(path) && statSync(path).isDirectory())
    return `${shown(program)} is a folder, not a program. ${INSTEAD}`;
  if (existsSync(path) || which.sync(path, { nothrow: true }) || isPlanned(path, place)) return undefined;
  return `${shown(program)} does not exist and is not among the plan's files. Correct the path, add the file to a slice, or build it earlier in the same check.`;
}

function missingOnPath(
  program: string,
  command: SimpleCommand,
  earlier: Earlier,
  place: LintPlace,
): string | undefined {
  const cwd = command.cwd ?? place.root;
  const inherited = gap("PATH");
  const entries = (command.sketch.env.PATH ?? inherited).split(/:(?!\\)/);
  const added = entries.filter((entry) => entry !== inherited);
  if (earlier.mayInstall || !added.every(isKnown)) return undefined;
  if (added.length > 0 && (earlier.mayBuild || command.cwd === undefined)) return undefined;
  const folders = added.map((entry) => resolve(cwd, entry));
  const path = [...folders, ...(entries.includes(inherited) ? [process.env.PATH ?? ""] : [])].join(delimiter);
  if (program !== "" && which.sync(program, { path, nothrow: true })) return undefined;
  if (folders.some((folder) => isPlanned(join(folder, program), place))) return undefined;

  const name = shown(program);
  if (program !== "" && [cwd, place.root].some((folder) => existsSync(join(folder, "node_modules", ".bin", program)))) {
    return `${name} is only in node_modules/.bin, which is not on a check's PATH. Write ${shown(`npx ${program}`)} instead.`;
  }
  const local = join(cwd, program);
  if (existsSync(local) ? statSync(local).isFile() : /\.\w+$/.test(programName(program)) && isPlanned(local, place)) {
    return `${name} is not on PATH. To run the file of that name, write ${shown(`./${program}`)} or name its interpreter.`;
  }
  return `${name} is not a program on PATH. ${INSTEAD}`;
}

function isPlanned(path: string, place: LintPlace): boolean {
  const route = relative(place.root, path).split(sep).join("/");
  return !isAbsolute(route) && !/^\.\.(\/|$)/.test(route) && place.planned(route);
}

function shown(text: string): string {
  return `\`${text.length > 80 ? `${text.slice(0, 80)}…` : text}\``;
}
