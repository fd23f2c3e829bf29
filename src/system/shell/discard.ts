/** Which git commands throw uncommitted work away, going by their words. */
import type { GitCall } from "./git.ts";
import { hasOption, optionValues, readArguments } from "./options.ts";
import { isKnown, knownStart, type Sketch } from "./sketch.ts";

/** Empty `pathspecs` mean everything. A word that only run time knows is widened to all that it could match. */
export type Discard =
  /** `unstaged` puts the index's version in the working tree, `staged` HEAD's in the index, and `both` does the two. */
  | { kind: "tracked"; loses: "unstaged" | "staged" | "both"; pathspecs: string[]; maybeBranch?: string }
  /** `options` are those that choose the files. */
  | { kind: "clean"; options: string[]; pathspecs: string[] }
  /** `stash` is its number; undefined for all of them. */
  | { kind: "drop-stash"; stash: number | undefined }
  /** Discards nothing, but changes which stash a later command drops. */
  | { kind: "push-stash" }
  /** Discards nothing uncommitted, but alters what all worktrees share: a stash, a branch, a tag or a setting. */
  | { kind: "shared" };

interface Words {
  read: ReturnType<typeof readArguments>;
  operands: readonly Sketch[];
  afterDashes: readonly Sketch[] | undefined;
  has(names: string): boolean;
}

export function discardOf({ subcommand, args }: GitCall): Discard | undefined {
  const read = readArguments(args, VALUED[subcommand] ?? "", "anywhere");
  const has = (names: string): boolean => hasOption(read, names);
  if (has("-h --help")) return undefined;
  const afterDashes = args.includes("--") ? args.slice(args.indexOf("--") + 1) : undefined;
  return RULES.get(subcommand)?.({ read, operands: read.operands, afterDashes, has });
}

const SHARED: Discard = { kind: "shared" };

const RULES = new Map<string, (words: Words) => Discard | undefined>(
  Object.entries({
    reset,
    checkout,
    restore,
    rm,
    clean,
    stash,
    config,
    switch: (words: Words) => (words.has("-f --force --discard-changes") ? tracked(words, "both") : undefined),
    branch: ({ has }: Words) => (has("-d -D --delete -m -M --move -f --force") ? SHARED : undefined),
    tag: ({ has }: Words) => (has("-d --delete -f --force") ? SHARED : undefined),
  }),
);

function reset(words: Words): Discard | undefined {
  if (words.has("--hard")) return tracked(words, "both");
  return words.has("--soft --keep") ? undefined : tracked(words, "staged", words.afterDashes);
}

function checkout(words: Words): Discard | undefined {
  const { operands, afterDashes, has } = words;
  if (afterDashes?.length)
    return tracked(words, operands.length > afterDashes.length ? "both" : "unstaged", afterDashes);
  if (has("--pathspec-from-file")) return tracked(words, "both");
  const [first] = operands;
  const branches = has("-b -B --orphan --detach -d -t --track") || afterDashes !== undefined;
  if (!branches && operands.length > 1) return tracked(words, "both", operands);
  if (!branches && first !== undefined && (first === "." || !has("-f --force")))
    return isKnown(first) || knownStart(first)
      ? { ...tracked(words, "unstaged", operands), maybeBranch: first }
      : undefined;
  return has("-f --force") ? tracked(words, "both") : undefined;
}

function restore(words: Words): Discard {
  if (!words.has("-S --staged")) return tracked(words, "unstaged", words.operands);
  return tracked(words, words.has("-W --worktree") ? "both" : "staged", words.operands);
}

function rm(words: Words): Discard | undefined {
  if (!words.has("-f --force") || words.has("-n --dry-run")) return undefined;
  return tracked(words, words.has("--cached") ? "staged" : "both", words.operands);
}

function clean(words: Words): Discard | undefined {
  const { read, has } = words;
  if (has("-n --dry-run")) return undefined;
  const forced = read.options.flatMap(({ name }) => (name === "-f" || name === "--force" ? "-f" : []));
  const excludes = optionValues(read, "-e --exclude").flatMap((glob) => (isKnown(glob) ? `--exclude=${glob}` : []));
  const options = [...["-d", "-x", "-X"].filter(has), ...forced, ...excludes];
  return { kind: "clean", options, pathspecs: pathspecs(words, words.operands) };
}

function stash({ operands: [action = "push", which = "0"] }: Words): Discard | undefined {
  if (action === "push" || action === "save") return { kind: "push-stash" };
  if (["pop", "apply", "branch"].includes(action)) return SHARED;
  if (action !== "drop" && action !== "clear") return undefined;
  const number = action === "drop" ? /^(?:stash@\{)?(\d+)\}?$/.exec(which)?.[1] : undefined;
  return { kind: "drop-stash", stash: number === undefined ? undefined : Number(number) };
}

function config({ operands, has }: Words): Discard | undefined {
  const reads = has("--get --get-all --get-regexp --get-urlmatch -f --file") || operands[0] === "get";
  return !reads && (operands.length > 1 || has("--unset --unset-all --remove-section")) ? SHARED : undefined;
}

type Tracked = Extract<Discard, { kind: "tracked" }>;

function tracked(words: Words, loses: Tracked["loses"], paths: readonly Sketch[] = []): Tracked {
  return { kind: "tracked", loses, pathspecs: pathspecs(words, paths) };
}

function pathspecs({ has }: Words, paths: readonly Sketch[]): string[] {
  return has("--pathspec-from-file") ? [] : paths.map((word) => (isKnown(word) ? word : `${knownStart(word)}*`));
}

const VALUED: Readonly<Record<string, string>> = {
  checkout: "-b -B --orphan --conflict --pathspec-from-file",
  switch: "-c -C --create --force-create --orphan --conflict",
  restore: "-s --source --conflict --pathspec-from-file",
  clean: "-e --exclude",
  stash: "-m --message",
  tag: "-m --message -F --file",
  config: "-f --file -t --type --default",
};
