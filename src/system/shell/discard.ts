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

export function discardOf({ subcommand, args }: GitCall): Discard | undefined {
  const read = readArguments(args, VALUED[subcommand] ?? "", "anywhere");
  const has = (names: string): boolean => hasOption(read, names);
  if (has("-h --help")) return undefined;
  const pathspecs = (words: readonly Sketch[]): string[] =>
    has("--pathspec-from-file") ? [] : words.map((word) => (isKnown(word) ? word : `${knownStart(word)}*`));
  const tracked = (loses: "unstaged" | "staged" | "both", words: readonly Sketch[] = []): Discard => ({
    kind: "tracked",
    loses,
    pathspecs: pathspecs(words),
  });
  const { operands } = read;
  const afterDashes = args.includes("--") ? args.slice(args.indexOf("--") + 1) : undefined;

  switch (subcommand) {
    case "reset":
      if (has("--hard")) return tracked("both");
      return has("--soft --keep") ? undefined : tracked("staged", afterDashes);
    case "switch":
      return has("-f --force --discard-changes") ? tracked("both") : undefined;
    case "checkout": {
      if (afterDashes?.length) return tracked(operands.length > afterDashes.length ? "both" : "unstaged", afterDashes);
      if (has("--pathspec-from-file")) return tracked("both");
      const [first] = operands;
      const branches = has("-b -B --orphan --detach -d -t --track") || afterDashes !== undefined;
      if (!branches && operands.length > 1) return tracked("both", operands);
      if (!branches && first !== undefined && (first === "." || !has("-f --force")))
        return isKnown(first) || knownStart(first)
          ? ({ ...tracked("unstaged", operands), maybeBranch: first } as Discard)
          : undefined;
      return has("-f --force") ? tracked("both") : undefined;
    }
    case "restore": {
      const [index, tree] = [has("-S --staged"), has("-W --worktree")];
      return tracked(index ? (tree ? "both" : "staged") : "unstaged", operands);
    }
    case "rm":
      return has("-f --force") && !has("-n --dry-run")
        ? tracked(has("--cached") ? "staged" : "both", operands)
        : undefined;
    case "clean": {
      if (has("-n --dry-run")) return undefined;
      const forced = read.options.flatMap(({ name }) => (name === "-f" || name === "--force" ? "-f" : []));
      const excludes = optionValues(read, "-e --exclude").flatMap((glob) => (isKnown(glob) ? `--exclude=${glob}` : []));
      return {
        kind: "clean",
        options: [...["-d", "-x", "-X"].filter(has), ...forced, ...excludes],
        pathspecs: pathspecs(operands),
      };
    }
    case "stash": {
      const [action = "push", which = "0"] = operands;
      if (action === "push" || action === "save") return { kind: "push-stash" };
      if (["pop", "apply", "branch"].includes(action)) return { kind: "shared" };
      if (action !== "drop" && action !== "clear") return undefined;
      const number = action === "drop" ? /^(?:stash@\{)?(\d+)\}?$/.exec(which)?.[1] : undefined;
      return { kind: "drop-stash", stash: number === undefined ? undefined : Number(number) };
    }
    case "branch":
      return has("-d -D --delete -m -M --move -f --force") ? { kind: "shared" } : undefined;
    case "tag":
      return has("-d --delete -f --force") ? { kind: "shared" } : undefined;
    case "config": {
      const reads = has("--get --get-all --get-regexp --get-urlmatch -f --file") || operands[0] === "get";
      return !reads && (operands.length > 1 || has("--unset --unset-all --remove-section"))
        ? { kind: "shared" }
        : undefined;
    }
    default:
      return undefined;
  }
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
