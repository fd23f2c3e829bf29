/** `/push` and `belay push`: prove the branch's commit and push it; if the remote has moved on, rebase and do so once more. */

import { provenBy } from "../evidence/change.ts";
import { describeEvidence, type EvidenceJson, evidenceJson } from "../evidence/describe.ts";
import { isUntested } from "../evidence/engine.ts";
import { type DueCheck, describeResults, isFailing } from "../proof/checks/due.ts";
import { Cancelled } from "../proof/checks/run.ts";
import { belayCommits } from "../proof/commit/trailers.ts";
import { errorText } from "../system/fault.ts";
import { git, gitList, isAncestor, resolveCommit } from "../system/git/git.ts";
import { type Project, toProjectPath } from "../system/project.ts";
import { quoteShell } from "../system/shell/syntax.ts";
import { plural } from "../system/text/wording.ts";
import type { Actor } from "../work/actor.ts";
import { confirmChecks, staleTrustNote } from "../work/approval/confirm-checks.ts";
import { rivalWriter } from "../work/authors/writer.ts";
import { blockerOf, exitCodeOf } from "../work/status/blockers.ts";
import type { ExitCode } from "../work/status/status.ts";
import { awaitsTrust, syncAndLoad, type WorkState } from "../work/status/work-state.ts";
import { changeToPush, evidenceOnPush } from "./push-evidence.ts";
import { proveCommit } from "./push-proof.ts";
import { moveBranch, rebaseAside } from "./push-rebase.ts";
import { type Exchange, fetchTip, findTarget, send, setUpstream } from "./push-remote.ts";
import { nameOfTarget, type Target } from "./push-rules.ts";

const EXIT_CODES = {
  pushed: 0,
  "up-to-date": 0,
  failed: 1,
  evidence: 1,
  conflict: 1,
  blocked: 1,
  behind: 1,
  refused: 1,
  login: 2,
  unreachable: 2,
  unusable: 2,
  unconfirmed: 3,
} as const;

export interface Push {
  result: keyof typeof EXIT_CODES;
  code: ExitCode;
  text: string;
  target?: Target;
  /** The commit that was proven, or that failed. */
  commit?: string;
  checks?: DueCheck[];
  evidence?: EvidenceJson[];
  /** The branch now stands on the remote's commits. */
  rebased?: boolean;
}

interface Job {
  state: WorkState;
  actor: Actor;
  target: Target;
}

const end = (result: Push["result"], text: string): Push => ({ result, code: EXIT_CODES[result], text });
const stop = (result: Push["result"], reason: string): Push => end(result, `Not pushed. ${reason}`);

export async function pushBranch(project: Project, actor: Actor): Promise<Push> {
  if (!project.hasGit) return stop("unusable", "This is not a git repository.");
  const state = await syncAndLoad(project);
  const blocker = blockerOf(state, "push");
  if (blocker) return stop(exitCodeOf(blocker) === 2 ? "unusable" : "blocked", `${blocker.reason}\n${blocker.person}`);
  const { branch, head } = state.content.snapshot;
  if (branch === null) return stop("unusable", "HEAD is detached. Make a branch with `git switch -c <name>`.");
  if (head === null) return end("up-to-date", `Nothing to push: ${branch} has no commits.`);
  const target = await findTarget(project, branch);
  if (typeof target === "string") return stop("unusable", target);

  const push = await pushCommit({ state, actor, target }, head);
  if (push.code !== 0) return { ...push, target };
  if (target.needsUpstream) await setUpstream(project, target);
  const left = state.uncommitted.length;
  const notes = [
    target.needsUpstream && `${branch} now tracks ${nameOfTarget(target)}.`,
    left > 0 && `${plural(left, "uncommitted file")} stayed here.`,
  ];
  return { ...push, target, text: [push.text, ...notes].filter(Boolean).join("\n") };
}

async function pushCommit(job: Job, ours: string): Promise<Push> {
  const { actor, target } = job;
  const { project } = job.state;
  // Asked first, so that nobody waits for the checks only to learn that they cannot log in.
  const probe = await send(project, target, ours, actor, { dryRun: true });
  if (probe.reply === "behind") {
    const theirs = await fetchTip(project, target, actor);
    if (typeof theirs !== "string") return describeReply(target, theirs);
    if (await isAncestor(project.repo, ours, theirs))
      return end("up-to-date", `Nothing to push: ${nameOfTarget(target)} is ahead of ${target.branch}.`);
  } else if (probe.reply !== "pushed") return describeReply(target, probe);

  if (await confirmChecks(job.state, actor)) job = { ...job, state: await syncAndLoad(project) };
  if (awaitsTrust(job.state))
    return stop("unconfirmed", "The project's checks have not been confirmed on this machine. Run `belay trust`.");
  const first = await proveAndSend(job, ours, []);
  return first.result === "behind" ? rebaseAndRetry(job, ours) : first;
}

async function rebaseAndRetry(job: Job, ours: string): Promise<Push> {
  const { actor, target } = job;
  const { project } = job.state;
  const { branch } = target;
  const theirs = await fetchTip(project, target, actor);
  if (typeof theirs !== "string") return describeReply(target, theirs);
  const untouched = `${branch} and your files are as they were.`;
  const rebased = await rebaseAside(project, target, { ours, theirs }, actor);
  if ("reason" in rebased) {
    const pull = ["git", "pull", "--rebase", target.remote, target.ref.replace(/^refs\/heads\//, "")].map(quoteShell);
    const next = `Settle it with \`${pull.join(" ")}\`, then push again.`;
    return stop(rebased.conflicts.length > 0 ? "conflict" : "blocked", `${rebased.reason}\n${untouched} ${next}`);
  }
  const writer = rivalWriter(project, "");
  const hindrance =
    writer && writer.phase !== "idle"
      ? `An agent (process ${writer.pid}) is writing in this worktree. Wait for it.`
      : await moveBranch(project, branch, ours, rebased.commit);
  if (hindrance) return stop("blocked", `${nameOfTarget(target)} has moved on. ${hindrance}\n${untouched}`);

  const incoming = await gitList(project.repo, ["diff-tree", "-r", "-z", "--name-only", ours, rebased.commit]);
  const second = await proveAndSend(job, rebased.commit, incoming).catch((cause) =>
    stop("unusable", cause instanceof Cancelled ? "Cancelled." : errorText(cause)),
  );
  // A check that fails only on the two sides together can be mended only there.
  const stays =
    second.code === 0 || second.result === "failed" || !!(await moveBranch(project, branch, rebased.commit, ours));
  const note = stays ? `${branch} was rebased onto ${nameOfTarget(target)}; it was at ${ours.slice(0, 7)}.` : untouched;
  return { ...second, rebased: stays, text: `${second.text}\n${note}` };
}

/** `incoming` are the files that a rebase brought in. They can break the branch as well as its own can. */
async function proveAndSend(job: Job, commit: string, incoming: readonly string[]): Promise<Push> {
  const { state, actor, target } = job;
  const { project } = state;
  // A commit that reached another of the remote's branches by a plain `git push` is still unproven on this one.
  const known = await resolveCommit(project.repo, `refs/remotes/${nameOfTarget(target)}`);
  const unpushed = [commit, "--not", known || `--remotes=${target.remote}`];
  const count = Number(await git(project.repo, ["rev-list", "--count", ...unpushed, "--"]));
  const input = `${await git(project.repo, ["rev-list", ...unpushed, "--"])}\n`;
  const list = ["diff-tree", "--stdin", "-r", "-m", "-z", "--root", "--name-only", "--no-commit-id"];
  const own = count > 0 ? await gitList(project.repo, list, { input }) : [];
  const changed = [...new Set([...own, ...incoming])].map((path) => toProjectPath(project, path));

  const change = await changeToPush(state, target, { commit, changed });
  const first = await evidenceOnPush(state, actor, target, change);
  if (first.objection) return { ...stop("evidence", first.objection), commit, evidence: evidenceJson(first.evidence) };
  const { checks, aside } = await proveCommit(state, { commit, changed, from: change.from }, actor);
  const ids = new Set(input.split("\n"));
  const finished = (await belayCommits(project, known, commit)).filter((one) => ids.has(one.commit));
  // Each of several finishes has had its own evidence.
  const proof = count > 1 && finished.length === count ? undefined : provenBy(checks);
  const gathered = await evidenceOnPush(state, actor, target, { ...change, proof });
  const untested =
    gathered.evidence.some(isUntested) ||
    checks.some(({ state }) => state === "no-tests") ||
    finished.some(({ checks }) => checks?.startsWith("untested"));
  const evidence = evidenceJson(gathered.evidence);
  if (gathered.objection) return { ...stop("evidence", gathered.objection), commit, checks, evidence };
  const short = commit.slice(0, 7);
  const results = [describeResults(checks), describeEvidence(evidence), staleTrustNote(state)]
    .filter(Boolean)
    .join("\n");
  if (checks.some(isFailing)) {
    const where = aside ? ", checked out without your uncommitted and ignored files" : "";
    const text = `A check does not pass on ${short}${where}.\n${results}\nCommit a fix, then push again.`;
    return { ...stop("failed", text), commit, checks, evidence };
  }
  const sent = await send(project, target, commit, actor);
  if (sent.reply !== "pushed") return { ...describeReply(target, sent), commit, checks, evidence };
  const headline = `Pushed ${count > 0 ? plural(count, "commit") : target.branch} to ${nameOfTarget(target)}, now at ${short}`;
  const remarks = sent.said.split("\n").filter((line) => /^remote: +\S/.test(line));
  const text = [
    `${headline}: ${untested ? "the checks pass, but some of it is untested" : standingOf(state, checks, count)}.`,
    results,
    ...remarks,
  ]
    .filter(Boolean)
    .join("\n");
  return { ...end("pushed", text), commit, checks, evidence };
}

function standingOf({ confirmedChecks }: WorkState, checks: readonly DueCheck[], count: number): string {
  if (checks.some(({ state }) => state === "waived")) return "not proven, since a failure is waived";
  if (checks.length > 0) return "proven";
  if (count === 0) return "the remote had its commits already";
  return `unchecked, since ${confirmedChecks?.length ? "no check covers these files" : "the project has no checks"}`;
}

function describeReply(target: Target, { reply, said }: Exchange): Push {
  const name = nameOfTarget(target);
  switch (reply) {
    case "pushed":
    case "up-to-date":
      return end("up-to-date", `Nothing to push: ${name} is up to date.`);
    case "behind":
      return stop(reply, `${name} moved again, and Belay retries only once. Push again.`);
    case "refused":
      return stop(reply, `A hook or the remote's rules refused it:\n${said}`);
    case "login":
      return stop(
        reply,
        `Git could not log in to ${target.remote}:\n${said}\nBelay asks for no password. Set up a credential helper or an SSH agent, then push again.`,
      );
    case "unreachable":
      return stop(reply, `Git could not reach ${target.remote}:\n${said}`);
  }
}
