/** Where a branch is pushed, and what git's answer means. These rules are pure. */

export interface Target {
  branch: string;
  remote: string;
  /** The branch's full name on the remote. */
  ref: string;
  needsUpstream: boolean;
}

/** `config` is git's, with keys as `git config --list` spells them. Returns the reason when there is no target. */
export function targetOf(
  branch: string,
  remotes: readonly string[],
  config: ReadonlyMap<string, string>,
): Target | string {
  const own = (key: string): string | undefined => config.get(`branch.${branch}.${key}`);
  const [tracked, merge] = [own("remote"), own("merge")];
  const usual = remotes.length === 1 ? remotes[0] : remotes.find((name) => name === "origin");
  const remote =
    [own("pushremote"), config.get("remote.pushdefault"), tracked].find((name) => name && name !== ".") ?? usual;
  if (!remote) {
    return remotes.length === 0
      ? "This repository has no remote. Add one with `git remote add origin <url>`."
      : `${branch} could go to ${remotes.join(" or ")}. Choose with \`git config remote.pushDefault <name>\`.`;
  }
  // A branch made from origin/main tracks main, and must not land there unless the user has said so.
  const follows = remote === tracked && ["upstream", "tracking"].includes(config.get("push.default") ?? "");
  return { branch, remote, ref: (follows && merge) || `refs/heads/${branch}`, needsUpstream: !tracked || !merge };
}

export function nameOfTarget({ remote, ref }: Target): string {
  return `${remote}/${ref.replace(/^refs\/heads\//, "")}`;
}

/** `behind` is the only rejection that a rebase can mend. */
export type Reply = "pushed" | "up-to-date" | "behind" | "refused" | "login" | "unreachable";

const LOGIN =
  /Authentication failed|could not read (?:Username|Password)|terminal prompts disabled|Permission denied \(|Permission to \S+ denied|Host key verification failed|returned error: 40[13]|HTTP Basic: Access denied/i;
const RACED = /cannot lock ref .* but expected|incorrect old value/;

/** Reads the output of `git push --porcelain`, which may be mixed with a hook's. */
export function replyOf(succeeded: boolean, output: string, ref: string): Reply {
  const [flag, , summary = ""] =
    output
      .split(/\r?\n/)
      .map((line) => line.split("\t"))
      .findLast(([, refs]) => refs?.endsWith(`:${ref}`)) ?? [];
  if (succeeded) return flag === "=" ? "up-to-date" : "pushed";
  if (/^\[rejected\] \((?:fetch first|non-fast-forward)\)/.test(summary)) return "behind";
  if (flag === "!") return RACED.test(output) ? "behind" : "refused";
  // Git says this once it has reached the remote, so with no line for the ref it was the pre-push hook.
  if (/^error: failed to push some refs/m.test(output)) return "refused";
  return LOGIN.test(output) ? "login" : "unreachable";
}
