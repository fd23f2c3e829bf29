import type { Dialog } from "../dialog.ts";
import { Fault } from "../fault.ts";
import type { Project } from "../project.ts";
import { readSettings } from "../settings/settings.ts";
import { git, type Repo, resolveCommit, tryGit } from "./git.ts";

const TRUNKS = ["main", "master", "trunk"];
const MAX_OFFERED = 9;

/** The branch that `branch`, or else the current one, will be merged into. Undefined when the repository does not say. */
export async function findBase(repo: Repo, given?: string, branch?: string): Promise<string | undefined> {
  if (given !== undefined) {
    if (await resolveCommit(repo, given)) return given;
    throw new Fault(`There is no branch or commit called ${given}.`);
  }
  const remote = await tryGit(repo, ["symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"]);
  const named = remote.stdout.toString().trim();
  if (remote.ok && (await resolveCommit(repo, named))) return named;

  const { own, others } = await localBranches(repo, branch);
  if (own && TRUNKS.includes(own)) return undefined;
  const candidates = others.length === 1 ? others : others.filter((name) => TRUNKS.includes(name));
  return candidates.length === 1 ? candidates[0] : undefined;
}

/** Given, configured, detected or else asked; never assumed. */
export async function needBase(
  project: Project,
  { given, branch, dialog }: { given?: string | undefined; branch?: string | undefined; dialog?: Dialog | undefined },
): Promise<string> {
  const found = await findBase(project.repo, given ?? readSettings(project).baseBranch, branch);
  if (found) return given === undefined ? nearerTwin(project.repo, found, branch ?? "HEAD") : found;
  const { own = "HEAD", others } = await localBranches(project.repo, branch);
  const options = Object.fromEntries(others.slice(0, MAX_OFFERED).map((name) => [`refs/heads/${name}`, name]));
  const chosen = others.length > 0 && (await dialog?.choose({ title: `What is the base branch of ${own}?`, options }));
  if (chosen) return options[chosen] ?? chosen;
  throw new Fault(`Cannot tell what ${own} is based on. Give --base <ref>, or set "baseBranch" in the settings.`);
}

/**
 * `main` and `origin/main` drift apart, and a branch may rest on either. Measured from the other, it would seem to hold
 * commits that are not its own. A twin that has all of the branch is passed over: that is unpushed or merged work.
 */
async function nearerTwin(repo: Repo, base: string, tip: string): Promise<string> {
  const twin = base.startsWith("origin/") ? base.slice("origin/".length) : `origin/${base}`;
  const [own = 0, other = 0] = await Promise.all(
    [base, twin].map(async (from) => {
      const { stdout } = await tryGit(repo, ["rev-list", "--count", "--end-of-options", `${from}..${tip}`, "--"]);
      return Number(stdout.toString());
    }),
  );
  return other > 0 && other < own ? twin : base;
}

/** Where `commit` left `base`. A shallow clone may not reach that far, and is told how to. */
export async function mergeBase(repo: Repo, base: string, commit: string): Promise<string> {
  const found = await tryGit(repo, ["merge-base", "--end-of-options", base, commit]);
  if (found.ok) return found.stdout.toString().trim();
  if ((await git(repo, ["rev-parse", "--is-shallow-repository"])) === "true")
    throw new Fault(`This clone is too shallow to reach where the branch left ${base}. Run: git fetch --unshallow`);
  throw new Fault(`${base} and ${commit} share no history.`);
}

/** The others are listed with the most recently changed first. */
async function localBranches(repo: Repo, branch: string | undefined): Promise<{ own?: string; others: string[] }> {
  const format = "--format=%(HEAD)%(refname:short)";
  const lines = (await git(repo, ["for-each-ref", "--sort=-committerdate", format, "refs/heads"])).split("\n");
  const own = branch ?? lines.find((line) => line.startsWith("*"))?.slice(1);
  return { own, others: lines.map((line) => line.slice(1)).filter((name) => name && name !== own) };
}
