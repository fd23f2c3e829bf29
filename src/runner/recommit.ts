import { withChecksTrailer } from "../proof/commit/trailers.ts";
import { git, tryGit } from "../system/git/git.ts";
import type { Project } from "../system/project.ts";

/** A commit with another's message and author, or that very one if nothing differs. `checks` replaces its trailer. */
export async function recommit(
  project: Project,
  like: string,
  tree: string,
  parent: string,
  checks?: string,
): Promise<string> {
  const format = "--format=%T%x00%P%x00%an%x00%ae%x00%aI%x00%B";
  const facts = await git(project.repo, ["log", "-1", "--no-show-signature", format, like, "--"]);
  const [oldTree, oldParent, name = "", email = "", date = "", message = ""] = facts.split("\0");
  const input = checks ? withChecksTrailer(message, checks) : message;
  if (oldTree === tree && oldParent === parent && input === message) return like;
  // Unlike `git commit`, `commit-tree` does not read this setting.
  const signs =
    (await tryGit(project.repo, ["config", "--bool", "commit.gpgSign"])).stdout.toString().trim() === "true";
  const env = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date };
  return git(project.repo, ["commit-tree", ...(signs ? ["-S"] : []), "-p", parent, tree], { input, env });
}
