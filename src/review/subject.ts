/** What is reviewed: two trees, fixed when the review is ordered, so that HEAD and the files may move meanwhile. */

import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { type Static, Type } from "typebox";
import { captureContent, changedPaths, treeOfCommit } from "../proof/snapshot/trees.ts";
import type { Dialog } from "../system/dialog.ts";
import { Fault } from "../system/fault.ts";
import { mergeBase, needBase } from "../system/git/base-branch.ts";
import { git, resolveCommit, tryGit } from "../system/git/git.ts";
import type { Project } from "../system/project.ts";
import { redact } from "../system/secrets/redact.ts";
import { listOf, shorten } from "../system/text/wording.ts";
import { applyDiffFile } from "./diff-file.ts";
import { fetchPullRequest, PULL_REQUEST_URL } from "./github.ts";

const Commit = Type.Union([Type.String(), Type.Null()]);

export const SubjectSchema = Type.Object({
  /** Names the report. */
  name: Type.String(),
  description: Type.String(),
  /** Trees, or commits that stand for theirs. */
  from: Type.String(),
  to: Type.String(),
  /** The commit whose history explains the removed lines, and the one that the change ends at or rests on. */
  base: Commit,
  head: Commit,
  /** What its authors say of it. */
  intent: Type.String(),
  /** Files that a diff file names without giving their content. */
  binaries: Type.Optional(Type.Array(Type.String())),
});

export type Subject = Static<typeof SubjectSchema>;

export interface Wish {
  target?: string | undefined;
  base?: string | undefined;
  pr?: string | undefined;
  /** Where a diff file's path starts. */
  cwd: string;
  dialog?: Dialog | undefined;
}

export const UNCOMMITTED = "uncommitted";
const MAX_INTENT_CHARS = 3_000;

export async function findSubject(project: Project, wish: Wish): Promise<Subject> {
  const { target, base, pr } = wish;
  if (!project.hasGit) throw new Fault(`${project.root} is not in a git repository, so there is no diff to review.`);
  if (pr !== undefined && target !== undefined) throw new Fault("Give a target or --pr, and not both.");
  if (pr !== undefined || PULL_REQUEST_URL.test(target ?? "")) {
    const pull = await fetchPullRequest(project, pr ?? target ?? "");
    const subject = await between(project, `pr-${pull.number}`, base ?? pull.base, pull.head);
    const description = `pull request ${pull.number} against ${base ?? pull.baseName}`;
    return { ...subject, description, intent: shorten(redact(pull.intent), MAX_INTENT_CHARS) };
  }
  if (target === UNCOMMITTED) return uncommitted(project, base);
  if (target === undefined) return ofBranch(project, undefined, wish);

  if (await resolveCommit(project.repo, target)) {
    const branch = target === "HEAD" || target === "@" ? undefined : await branchNamed(project, target);
    if (branch) return ofBranch(project, branch, wish);
    return base === undefined ? ofCommit(project, target) : between(project, target, base, target);
  }
  const file = resolve(wish.cwd, target);
  if (statSync(file, { throwIfNoEntry: false })?.isFile()) {
    const name = basename(target);
    return { name, description: `the diff in ${name}`, intent: "", ...(await applyDiffFile(project, file, base)) };
  }
  const [, left, right] = /^([^.].*?)\.{2,3}(.*)$/.exec(target) ?? [];
  if (left && base === undefined) return between(project, target, left, right || "HEAD");
  throw new Fault(`There is no branch, commit or diff file called ${target}.`);
}

async function branchNamed(project: Project, target: string): Promise<string | undefined> {
  const { stdout } = await tryGit(project.repo, ["rev-parse", "--verify", "--symbolic-full-name", target]);
  return /^refs\/(?:heads|remotes)\//.test(stdout.toString()) ? target : undefined;
}

async function ofBranch(project: Project, branch: string | undefined, { base, dialog }: Wish): Promise<Subject> {
  const others = `To review something else, name a commit or \`${UNCOMMITTED}\`.`;
  if (!branch && !(await resolveCommit(project.repo, "HEAD"))) throw new Fault(`There is no commit yet. ${others}`);
  const name = branch ?? ((await git(project.repo, ["branch", "--show-current"])) || "HEAD");
  const found = await needBase(project, { given: base, branch, dialog }).catch((cause) => {
    throw cause instanceof Fault && base === undefined ? new Fault(`${cause.message} ${others}`) : cause;
  });
  return between(project, name, found, branch ?? "HEAD");
}

/** From the merge base, so that what the base has gained since is left out. */
async function between(project: Project, name: string, base: string, tip: string): Promise<Subject> {
  const head = await needCommit(project, tip);
  await needCommit(project, base);
  const from = await mergeBase(project.repo, base, head);
  const intent = await messagesOf(project, `${from}..${head}`);
  return { name, description: `${name} against ${base}`, from, to: head, base: from, head, intent };
}

async function ofCommit(project: Project, name: string): Promise<Subject> {
  const head = await needCommit(project, name);
  const base = await resolveCommit(project.repo, `${head}^`);
  // The object still names the parent that a shallow clone hides.
  if (!base && /^tree \w+\nparent /.test(await git(project.repo, ["cat-file", "commit", head])))
    throw new Fault(`This clone is too shallow to hold the parent of ${name}. Run: git fetch --deepen=1`);
  const from = base ?? (await treeOfCommit(project, null));
  const intent = await messagesOf(project, `${head}^!`);
  return { name, description: `commit ${head.slice(0, 7)}`, from, to: head, base, head, intent };
}

/** With a base, the branch's commits are included. */
async function uncommitted(project: Project, given: string | undefined): Promise<Subject> {
  const { snapshot, tree } = await captureContent(project);
  const { head } = snapshot;
  if (given !== undefined) await needCommit(project, given);
  const base = given !== undefined && head ? await mergeBase(project.repo, given, head) : head;
  return {
    name: UNCOMMITTED,
    description: given === undefined ? "the uncommitted work" : `the working tree against ${given}`,
    from: await treeOfCommit(project, base),
    to: tree,
    base,
    head,
    intent: base === head ? "" : await messagesOf(project, `${base}..${head}`),
  };
}

/** People forget to commit, and would then take the review for one of all their work. */
export async function leftUncommitted(project: Project, { name }: Subject): Promise<string | undefined> {
  const { snapshot, tree } = await captureContent(project);
  const dirty = await changedPaths(project, await treeOfCommit(project, snapshot.head), tree);
  if (name === UNCOMMITTED || dirty.length === 0) return undefined;
  return `Uncommitted, and so left out: ${listOf(dirty, 5)}. Run \`belay review ${UNCOMMITTED}\` for those.`;
}

async function needCommit(project: Project, name: string): Promise<string> {
  const commit = await resolveCommit(project.repo, name);
  if (!commit) throw new Fault(`There is no branch or commit called ${name}.`);
  return commit;
}

async function messagesOf(project: Project, range: string): Promise<string> {
  const log = [
    "log",
    "--no-show-signature",
    "--no-merges",
    "--max-count=30",
    "--reverse",
    "--format=- %B",
    range,
    "--",
  ];
  return shorten(
    redact(await git(project.repo, log))
      .replace(/^Belay-\w+: .*$/gm, "")
      .replace(/\n+/g, "\n")
      .trim(),
    MAX_INTENT_CHARS,
  );
}
