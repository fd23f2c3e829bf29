/** Where a branch left its base. A CI's clone often lacks that, and is told the command that fetches it. */

import { Fault } from "../system/fault.ts";
import { mergeBase, needBase } from "../system/git/base-branch.ts";
import { git, resolveCommit, tryGit } from "../system/git/git.ts";
import type { Project } from "../system/project.ts";
import { quoteShell } from "../system/shell/syntax.ts";

export interface Fork {
  base: string;
  /** Commits: the base's latest, the merge base and HEAD. */
  tip: string;
  fork: string;
  head: string;
}

export async function findFork(project: Project, given: string | undefined): Promise<Fork> {
  const { repo } = project;
  const head = project.hasGit ? await resolveCommit(repo, "HEAD") : null;
  if (!head) throw new Fault("There is no commit here to judge.");
  const asked = given ?? (process.env.GITHUB_BASE_REF || (await needBase(project, {})));
  const remotes = (await git(repo, ["remote"])).split("\n").filter(Boolean);
  const remote =
    remotes.find((name) => asked.startsWith(`${name}/`)) ?? (remotes.includes("origin") ? "origin" : remotes[0]);
  const branch = remote && asked.startsWith(`${remote}/`) ? asked.slice(remote.length + 1) : asked;
  const base = (await resolveCommit(repo, asked)) ? asked : `${remote}/${branch}`;
  const tip = await resolveCommit(repo, base);
  const shallow = (await git(repo, ["rev-parse", "--is-shallow-repository"])) === "true";
  const reaches = tip && (await tryGit(repo, ["merge-base", tip, head])).ok;

  if (remote && !reaches && (shallow || !tip)) {
    const wanted = /^[0-9a-f]{40,64}$/.test(branch) ? branch : `+refs/heads/${branch}:refs/remotes/${remote}/${branch}`;
    const command = `git fetch --no-tags ${shallow ? "--unshallow " : ""}${quoteShell(remote)} ${quoteShell(wanted)}`;
    const cause = shallow
      ? `This clone is too shallow to reach where the branch left ${asked}.`
      : `There is no branch or commit called ${asked} here.`;
    throw new Fault(`${cause} Run:\n${command}`);
  }
  if (!tip) throw new Fault(`There is no branch or commit called ${asked}.`);
  return { base, tip, head, fork: await mergeBase(repo, base, head) };
}
