// What still holds in another agent while Belay's hooks do not work: no commit, and none of a person's commands. Belay's
// own shell parser may be what failed to load, so this reads a command roughly, and refuses where it is in doubt.

import { HUMAN_COMMANDS } from "./subcommands.js";

/** Their arguments are data: `grep "git commit" docs` commits nothing. */
const READERS = /^(?:cat|echo|egrep|fgrep|grep|head|less|ls|man|printf|rg|tail|wc|which)$/;
/** Any other word may be an alias for `commit`. */
const GIT_WITHOUT_COMMIT = `add apply blame branch cat-file check-attr check-ignore checkout cherry clone config
  count-objects describe diff diff-files diff-index diff-tree fetch for-each-ref grep help log ls-files ls-remote ls-tree
  merge-base mv name-rev range-diff reflog remote restore rev-list rev-parse rm shortlog show show-branch show-ref stash
  status submodule switch symbolic-ref tag var version worktree`.split(/\s+/);
const GIT_VALUED = ["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"];
const WORD = /(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|[^\s;&|(){}`"'\\])+|[;&|(){}`\n]/gs;

/**
 * Why a tool call must not run, if so.
 *
 * @param {unknown} command The shell command of the call, if it has one.
 * @param {string} fault What went wrong with the hook.
 */
export function refusalAfterFault(command, fault) {
  return typeof command === "string" && isGuarded(command, 0) ? notRun(fault) : undefined;
}

export function notRun(fault) {
  return `Belay's hook failed, so this command was not run: it may commit, or be one that only the user may give. Reading and editing still work. Tell the user to run \`belay doctor\`. The cause: ${fault}`;
}

function isGuarded(script, depth) {
  if (!/git|belay/i.test(script)) return false;
  if (depth > 4 || script.length > 1_000_000) return true;
  const commands = [[]];
  for (const [word] of script.replaceAll("\\\n", "").matchAll(WORD)) {
    if (/^[;&|(){}`\n]$/.test(word)) commands.push([]);
    else commands.at(-1).push(word.replace(/"((?:[^"\\]|\\.)*)"|'([^']*)'/gs, "$1$2").replace(/\\(["'])/g, "$1"));
  }
  return commands.some((words) => {
    const programs = words.map((word) => word.replace(/^.*[\\/]|\.(?:exe|cmd|js)$|@[^/]*$/gi, "").toLowerCase());
    const reads = READERS.test(programs[0] ?? "") || (programs[0] === "git" && !commits(words.slice(1)));
    return words.some((word, at) => {
      if (/\$\(|`/.test(word) || (!reads && /\s/.test(word))) return isGuarded(word, depth + 1);
      if (reads) return false;
      const rest = words.slice(at + 1);
      if (programs[at] === "git") return commits(rest);
      const first = rest.find((arg, index) => !arg.startsWith("-") && rest[index - 1] !== "--agent-dir");
      return /^(?:pi-)?belay$/.test(programs[at]) && (HUMAN_COMMANDS.includes(first) || rest.includes("--auto"));
    });
  });
}

function commits(args) {
  const subcommand = args.find((arg, at) => !arg.startsWith("-") && !GIT_VALUED.includes(args[at - 1]));
  return subcommand !== undefined && !GIT_WITHOUT_COMMIT.includes(subcommand);
}
