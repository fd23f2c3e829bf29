import { type Arguments, hasOption, optionValues, readArguments } from "./options.ts";
import { programName, resolveSketch, type Sketch } from "./sketch.ts";
import type { SimpleCommand } from "./syntax.ts";

export interface GitCall {
  /** The options before the subcommand. */
  globals: Arguments;
  subcommand: Sketch;
  args: readonly Sketch[];
  /** Where git starts, after every `-C`. */
  folder: Sketch;
  /** Set when the call names its repository. A work tree alone does not: git still searches from `folder`. */
  gitDir: Sketch | undefined;
}

/** Git never lets an alias hide one of these. */
const BUILTINS = new Set(
  `add am annotate apply archive bisect blame branch bundle cat-file check-attr check-ignore check-ref-format checkout
  checkout-index cherry cherry-pick clean clone commit commit-graph commit-tree config count-objects describe diff
  diff-files diff-index diff-tree difftool fast-export fast-import fetch for-each-ref format-patch fsck gc grep
  hash-object help hook init interpret-trailers log ls-files ls-remote ls-tree maintenance merge merge-base merge-file
  merge-tree mergetool mktree mv name-rev notes prune pull push range-diff read-tree rebase reflog remote repack replace
  rerere reset restore rev-list rev-parse revert rm shortlog show show-branch show-ref sparse-checkout stage stash
  status submodule switch symbolic-ref tag update-index update-ref var verify-commit verify-tag version whatchanged
  worktree write-tree`.split(/\s+/),
);

const GLOBAL_VALUED = "-C -c --git-dir --work-tree --namespace --config-env --attr-source --super-prefix";
const COMMIT_VALUED = `-m -F -C -c -t --message --file --reuse-message --reedit-message --template --author --date \
--fixup --squash --cleanup --trailer --pathspec-from-file`;
const CREATE_VALUED = `-b -B -o -c -j -u --branch --initial-branch --origin --config --jobs --depth --template --filter \
--reference --separate-git-dir --object-format --ref-format --shallow-since --upload-pack --reason --name`;

export function isGitBuiltin(subcommand: string): boolean {
  return BUILTINS.has(subcommand);
}

export function readGitCall({ argv, env, cwd }: SimpleCommand["sketch"]): GitCall | undefined {
  if (programName(argv[0]) !== "git") return undefined;
  const globals = readArguments(argv.slice(1), GLOBAL_VALUED, "leading");
  const [subcommand = "", ...args] = globals.operands;
  const folder = optionValues(globals, "-C").reduce(resolveSketch, cwd);
  const gitDir = optionValues(globals, "--git-dir").at(-1) ?? env.GIT_DIR;
  const call = { globals, subcommand, args, folder, gitDir: gitDir ? resolveSketch(folder, gitDir) : undefined };
  return hasOption(globals, "-h --help -v --version") ? { ...call, subcommand: "help" } : call;
}

export function makesCommit({ subcommand, args }: GitCall): boolean {
  if (subcommand !== "commit" && subcommand !== "commit-tree") return false;
  // `-uno` and `-Skey` carry their value attached, so their letters are not options.
  const plain = args.map((arg) => (/^-[uS]./.test(arg) ? arg.slice(0, 2) : arg));
  return !hasOption(readArguments(plain, COMMIT_VALUED, "anywhere"), "-h --help --dry-run --short --porcelain --long");
}

/** Whether the call leaves a merge, pick or revert for the next commit to conclude, or gives one up. */
export function mergeStep({ subcommand, args }: GitCall): "opens" | "aborts" | undefined {
  const picks = subcommand === "cherry-pick" || subcommand === "revert";
  if (!picks && !["merge", "pull", "rebase"].includes(subcommand)) return undefined;
  const read = readArguments(args, "-m -s -X", "anywhere");
  if (hasOption(read, "--abort --quit")) return "aborts";
  return hasOption(read, picks ? "-n --no-commit" : "--no-commit --squash") ? "opens" : undefined;
}

/** The folder that the call turns into a repository or worktree of its own. */
export function createdRepository({ subcommand, args, folder }: GitCall): Sketch | undefined {
  const [first, second, third] = readArguments(args, CREATE_VALUED, "anywhere").operands;
  let path: Sketch | undefined;
  if (subcommand === "init") path = first ?? ".";
  else if (subcommand === "clone") path = second ?? cloneName(first);
  else if (subcommand === "worktree" && first === "add") path = second;
  else if (subcommand === "submodule" && first === "add") path = third ?? cloneName(second);
  return path === undefined ? undefined : resolveSketch(folder, path);
}

function cloneName(source: Sketch | undefined): Sketch | undefined {
  const segments = source?.split(/[/:]/).filter((segment) => segment !== "" && segment !== ".git");
  return segments?.at(-1)?.replace(/\.git$/, "");
}

/** The aliases that the call defines, with `-c` or `git config`, by lower-case name. */
export function definedAliases({ globals, subcommand, args }: GitCall): [string, Sketch][] {
  const settings = optionValues(globals, "-c");
  const at = subcommand === "config" ? args.findIndex((arg) => /^alias\./i.test(arg)) : -1;
  if (at >= 0 && at + 1 < args.length) settings.push(`${args[at]}=${args[at + 1]}`);
  return settings.flatMap((setting) => {
    const [, name, value] = /^alias\.([^=]+)=(.*)$/is.exec(setting) ?? [];
    return name && value ? [[name.toLowerCase(), value]] : [];
  });
}
