import { Fault } from "./fault.ts";
import { git, type Repo, resolveCommit, tryGit } from "./git.ts";

const TRUNKS = ["main", "master", "trunk"];

/** The branch that this one will be merged into. Undefined when the repository does not say. */
export async function findBase(repo: Repo, given?: string): Promise<string | undefined> {
  if (given !== undefined) {
    if (await resolveCommit(repo, given)) return given;
    throw new Fault(`There is no branch or commit called ${given}.`);
  }
  const remote = await tryGit(repo, ["symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"]);
  const named = remote.stdout.toString().trim();
  if (remote.ok && (await resolveCommit(repo, named))) return named;

  const listed = await git(repo, ["for-each-ref", "--format=%(HEAD)%(refname:short)", "refs/heads"]);
  const branches = listed.split("\n").filter(Boolean);
  if (TRUNKS.some((name) => branches.includes(`*${name}`))) return undefined;
  const others = branches.filter((line) => !line.startsWith("*")).map((line) => line.slice(1));
  const candidates = others.length === 1 ? others : others.filter((name) => TRUNKS.includes(name));
  return candidates.length === 1 ? candidates[0] : undefined;
}
