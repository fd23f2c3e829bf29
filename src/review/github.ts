/** A pull request's commits, found through `gh` and fetched without making a branch. */
import { Type } from "typebox";
import { Check } from "typebox/value";
import { Fault } from "../system/fault.ts";
import { git, resolveCommit, tryGit } from "../system/git/git.ts";
import { lazily } from "../system/lazily.ts";
import type { Project } from "../system/project.ts";

export const PULL_REQUEST_URL = /^(https?:\/\/[^/]+\/([^/]+\/[^/]+))\/pull\/\d+/;

const PullSchema = Type.Object({
  number: Type.Integer(),
  url: Type.String(),
  title: Type.String(),
  body: Type.String(),
  baseRefName: Type.String(),
  headRefOid: Type.String({ pattern: "^[0-9a-f]{40,64}$" }),
  mergeCommit: Type.Optional(Type.Union([Type.Object({ oid: Type.String() }), Type.Null()])),
});

export interface PullRequest {
  number: number;
  baseName: string;
  /** Commits. */
  base: string;
  head: string;
  intent: string;
}

export async function fetchPullRequest(project: Project, which: string): Promise<PullRequest> {
  const named = PULL_REQUEST_URL.exec(which)?.[0] ?? /^#?(\d+)$/.exec(which)?.[1];
  if (!named) throw new Fault(`${which} is not the number or the URL of a pull request.`);
  const { execa } = await lazily(() => import("execa"));
  const args = ["pr", "view", named, "--json", Object.keys(PullSchema.properties).join(",")];
  const said = await execa("gh", args, { cwd: project.root, reject: false, stdin: "ignore", timeout: 60_000 });
  if (said.code === "ENOENT") throw new Fault("Reviewing a pull request needs GitHub's `gh` on the PATH.");
  if (said.failed) throw new Fault(`gh could not read pull request ${which}: ${said.stderr || said.shortMessage}`);
  const pull: unknown = said.stdout.startsWith("{") ? JSON.parse(said.stdout) : undefined;
  if (!Check(PullSchema, pull)) throw new Fault(`gh did not describe pull request ${which} as expected. Update gh.`);

  const remote = await remoteOf(project, pull.url);
  const fetch = async (ref: string): Promise<string> => {
    const options = { env: { GIT_TERMINAL_PROMPT: "0" }, timeoutMs: 600_000 };
    const fetched = await tryGit(project.repo, ["fetch", "--quiet", "--no-tags", "--", remote, ref], options);
    const commit = fetched.ok && (await resolveCommit(project.repo, "FETCH_HEAD"));
    if (!commit) throw new Fault(`Cannot fetch ${ref} from ${remote}: ${fetched.stderr}`);
    return commit;
  };
  const tip = await fetch(`refs/heads/${pull.baseRefName}`);
  // Once it is merged, the base holds all of its commits, and only the base as it was shows what it added.
  const merge = pull.mergeCommit?.oid;
  const isMerged = merge && (await resolveCommit(project.repo, `${merge}^2`)) === pull.headRefOid;
  return {
    number: pull.number,
    baseName: pull.baseRefName,
    base: isMerged ? `${merge}^` : tip,
    head: (await resolveCommit(project.repo, pull.headRefOid)) ?? (await fetch(`refs/pull/${pull.number}/head`)),
    intent: `${pull.title}\n${pull.body}`.trim(),
  };
}

/** A remote has the user's credentials, so one that points at the pull request's repository comes before its URL. */
async function remoteOf(project: Project, url: string): Promise<string> {
  const [, address = url, name = ""] = PULL_REQUEST_URL.exec(url) ?? [];
  const remotes = (await git(project.repo, ["remote", "--verbose"])).split("\n").map((line) => line.split(/\s/));
  const bare = (text: string): string =>
    text
      .toLowerCase()
      .replace(/(?:\.git)?\/?$/, "")
      .replaceAll(":", "/");
  return remotes.find(([, target = ""]) => bare(target).endsWith(`/${bare(name)}`))?.[0] ?? address;
}
