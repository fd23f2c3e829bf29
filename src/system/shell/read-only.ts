import { type GitCall, readGitCall } from "./git.ts";
import { hasOption, optionValues, readArguments } from "./options.ts";
import { isKnown, MATCH, programName, type Sketch } from "./sketch.ts";
import type { SimpleCommand } from "./syntax.ts";

type Rule = (args: readonly Sketch[]) => boolean;

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

/** No argument makes one of these change a file. */
const ALWAYS =
  words(`: [ [[ basename cat cd cmp column comm cut df diff dirname du echo egrep exit expr false fgrep fold
  grep head id jq ls md5sum nl nproc od paste popd printenv ps pushd pwd read readlink realpath rev seq sha1sum sha256sum
  shasum sleep stat strings tac tail test tr true type uname wc which whoami
  Get-ChildItem Get-Content Get-Item Get-Location Select-Object Select-String Test-Path`);

/** Unlike nohup, sudo or npx, these add no effect of their own. */
const PLAIN_WRAPPERS = words("bash builtin command dash env eval find nice sh stdbuf timeout xargs zsh");

/** Other variables, such as PATH, GIT_EXTERNAL_DIFF or LD_PRELOAD, can change what a program does. */
const PLAIN_VARIABLE = /^(LC_\w+|LANG|TZ|TERM|COLUMNS|IFS|NO_COLOR|FORCE_COLOR|CI|GIT_OPTIONAL_LOCKS)$/;

const SYSTEM_PROGRAM = /^((\/usr)?\/bin\/)?[^/\\]+$/;
const FIND_ACTION = /^-(delete|fls|fprint.*)$/;
const SED_ADDRESS = String.raw`(?:\d+|\$|/(?:[^/\\[\n]|\\.|\[[^\]/\n]*\])*/)`;
const SED_PRINT = new RegExp(`^ *(?:${SED_ADDRESS}(?:,(?:${SED_ADDRESS}|\\+\\d+))? *)?[pq=] *$`);

const PROGRAMS = new Map<string, Rule>(
  Object.entries({
    belay: (args) => ["status", "map", "log", "pr"].includes(args[0] ?? "") || args.join() === "inbox",
    command: (args) => args[0] === "-v" || args[0] === "-V",
    date: (args) => args.every((arg) => arg === "-u" || arg.startsWith("+")),
    env: (args) => args.length === 0,
    file: without("-C --compile"),
    // The command of an `-exec` is listed, and judged, apart.
    find: (args) => args.every((arg) => cannotHideOption(arg) && !FIND_ACTION.test(arg)),
    printf: (args) => isKnown(args[0] ?? "") && !args[0]?.startsWith("-v"),
    rg: without("--pre --hostname-bin"),
    sed: printsOnly,
    set: (args) => args.every((arg) => /^([-+][euxo]+|pipefail)$/.test(arg)),
    sort: without("-o -T --output --compress-program --temporary-directory"),
    tree: without("-o -R"),
    uniq: (args) => args.every(isKnown) && readArguments(args, "-f -s -w", "leading").operands.length < 2,
  } satisfies Record<string, Rule>),
);

const GIT_READERS = words(`blame cat-file check-ignore count-objects describe diff diff-tree for-each-ref log ls-files
  ls-tree merge-base name-rev rev-list rev-parse shortlog show show-ref status version`);
const GIT_PLAIN_GLOBALS = words("-C -P --no-pager --no-optional-locks --literal-pathspecs --git-dir --work-tree");
const REF_FILTERS = "--contains --no-contains --merged --no-merged --points-at";
const noOutputFile = without("--output --ext-diff");

const GIT_FORMS = new Map<string, Rule>(
  Object.entries({
    branch: lists("-a -r -v --all --remotes --verbose --show-current --color --no-color"),
    config: (args) => /^(--get(-all|-regexp)?|--list|-l|get|list)$/.test(args[0] ?? "") && args.every(isKnown),
    grep: without("-O --open-files-in-pager"),
    reflog: (args) => /^(show$|-|$)/.test(args[0] ?? "") && noOutputFile(args),
    remote: (args) => args.every((arg) => arg === "-v") || args[0] === "get-url",
    stash: (args) => (args[0] === "list" || args[0] === "show") && noOutputFile(args),
    tag: lists("-n"),
    worktree: (args) => args[0] === "list",
  } satisfies Record<string, Rule>),
);

/** True only when the command certainly changes no file. A wrong yes loses track of an edit, so doubt means no. */
export function isReadOnly({ sketch, writes, wrappers, callsFunction }: SimpleCommand): boolean {
  const [program = "", ...args] = sketch.argv;
  if (writes || callsFunction || ![program, ...wrappers].every((word) => SYSTEM_PROGRAM.test(word))) return false;
  if (!wrappers.every((wrapper) => PLAIN_WRAPPERS.has(programName(wrapper)))) return false;
  if (!Object.entries(sketch.env).every(isPlainVariable)) return false;
  const git = readGitCall(sketch);
  if (git) return gitReads(git);
  const name = programName(program);
  return ALWAYS.has(name) || PROGRAMS.get(name)?.(args) === true;
}

function isPlainVariable([name, value]: [string, Sketch]): boolean {
  return PLAIN_VARIABLE.test(name) || (/^(GIT_)?PAGER$/.test(name) && (value === "cat" || value === ""));
}

function gitReads({ globals, subcommand, args }: GitCall): boolean {
  const plain = globals.options.every(({ name, value = "" }) =>
    name === "-c" ? /^(color\.\w+|core\.quotepath)=\w+$/i.test(value) : GIT_PLAIN_GLOBALS.has(name) && isKnown(value),
  );
  return plain && (GIT_READERS.has(subcommand) ? noOutputFile : GIT_FORMS.get(subcommand))?.(args) === true;
}

/** `src/*.ts` can only become paths; `*.ts` or `$x` could become an option. */
function cannotHideOption(arg: Sketch): boolean {
  return isKnown(arg) || (/^[\w./]/.test(arg) && isKnown(arg.replaceAll(MATCH, "")));
}

/** Any arguments but these options, which getopt also accepts abbreviated. */
function without(banned: string): Rule {
  const names = banned.split(" ");
  return (args) => {
    const end = args.indexOf("--");
    const open = end < 0 ? args : args.slice(0, end);
    const { options } = readArguments(open, "", "anywhere");
    return open.every(cannotHideOption) && !options.some(({ name }) => names.some((ban) => ban.startsWith(name)));
  };
}

/** `git branch` and `git tag` create a ref when given a name, unless an option makes the name a pattern. */
function lists(flags: string): Rule {
  const allowed = words(`${flags} ${REF_FILTERS} -l --list --sort --format`);
  return (args) => {
    const read = readArguments(args, "--sort --format", "anywhere");
    const listing = read.operands.length === 0 || hasOption(read, `-l --list ${REF_FILTERS}`);
    return listing && args.every(isKnown) && read.options.every(({ name }) => allowed.has(name));
  };
}

function printsOnly(args: readonly Sketch[]): boolean {
  const read = readArguments(args, "-e --expression", "anywhere");
  const given = optionValues(read, "-e --expression");
  const scripts = given.length > 0 ? given : read.operands.slice(0, 1);
  const prints = (command: string): boolean => command.trim() === "" || SED_PRINT.test(command.trim());
  return (
    args.every(cannotHideOption) &&
    read.options.every(({ name }) => /^(-[nEre]|--quiet|--silent|--expression)$/.test(name)) &&
    scripts.every((script) => isKnown(script) && script.split(/[;\n]/).every(prints))
  );
}
