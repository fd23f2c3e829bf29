/** Talks to a remote. Nothing here forces, and nothing can wait at a terminal's prompt. */
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Watcher } from "../proof/checks/run.ts";
import { Fault } from "../system/fault.ts";
import { git, gitList, resolveCommit } from "../system/git/git.ts";
import { runCommand } from "../system/process/run-command.ts";
import type { Project } from "../system/project.ts";
import { quoteShell } from "../system/shell/syntax.ts";
import { type Reply, replyOf, type Target, targetOf } from "./push-rules.ts";

const GREETING_SECONDS = 60;
const TRANSFER_SECONDS = 30 * 60;
const UNPROMPTED = {
  GIT_TERMINAL_PROMPT: "0",
  GCM_INTERACTIVE: "never",
  SSH_ASKPASS: "",
  SSH_ASKPASS_REQUIRE: "never",
  // Git's words are read, and LC_ALL would change how the user's hooks run.
  LANGUAGE: "en",
};

export interface Exchange {
  reply: Reply;
  said: string;
}

export async function findTarget({ repo }: Project, branch: string): Promise<Target | string> {
  const entries = (await gitList(repo, ["config", "--list", "-z"])).map((entry): [string, string] => {
    const [key = "", value = ""] = entry.split("\n", 2);
    return [key, value];
  });
  return targetOf(branch, (await git(repo, ["remote"])).split("\n").filter(Boolean), new Map(entries));
}

/** Names the commit and not the branch, so that one made while the checks ran cannot go along unproven. */
export async function send(
  project: Project,
  { remote, ref }: Target,
  commit: string,
  watcher: Watcher,
  { dryRun = false } = {},
): Promise<Exchange> {
  watcher.progress?.(`${dryRun ? "Asking" : "Pushing to"} ${remote}`);
  const args = [
    "push",
    "--porcelain",
    ...(dryRun ? ["--dry-run", "--no-verify"] : []),
    "--",
    remote,
    `${commit}:${ref}`,
  ];
  const { ok, output } = await call(project, args, dryRun ? GREETING_SECONDS : TRANSFER_SECONDS, watcher);
  return { reply: replyOf(ok, output, ref), said: lastLines(output) };
}

/** The remote branch's commit, or why it could not be had. */
export async function fetchTip(
  project: Project,
  { remote, ref }: Target,
  watcher: Watcher,
): Promise<string | Exchange> {
  watcher.progress?.(`Fetching ${remote}`);
  const { ok, output } = await call(project, ["fetch", "--no-tags", "--", remote, ref], TRANSFER_SECONDS, watcher);
  const tip = ok && (await resolveCommit(project.repo, "FETCH_HEAD"));
  return tip || { reply: replyOf(false, output, ref), said: lastLines(output) };
}

export async function setUpstream({ repo }: Project, { branch, remote, ref }: Target): Promise<void> {
  await git(repo, ["config", "--", `branch.${branch}.remote`, remote]);
  await git(repo, ["config", "--", `branch.${branch}.merge`, ref]);
}

/** Run as a check is: with no terminal for ssh to ask on, and a deadline that ends git's helpers too. */
async function call(
  project: Project,
  args: readonly string[],
  seconds: number,
  { signal }: Watcher,
): Promise<{ ok: boolean; output: string }> {
  const stamp = new Date().toISOString().replace(/\D/g, "").slice(0, 14);
  const { status, output } = await runCommand(["git", ...args].map(quoteShell).join(" "), {
    cwd: project.repo.top,
    env: UNPROMPTED,
    timeoutMs: seconds * 1000,
    logPath: join(project.local, "logs", `${stamp}-git-${args[0]}-${randomUUID().slice(0, 4)}.log`),
    signal,
  });
  if (status === "cancelled") throw new Fault("Cancelled.");
  return { ok: status === "passed", output: status === "timed-out" ? `${output}\nNo answer in ${seconds} s.` : output };
}

export function lastLines(output: string): string {
  const lines = output.split(/[\r\n]+/).filter((line) => line.trim() && !/^(?:hint:|Done$)/.test(line));
  return lines
    .slice(-20)
    .map((line) => line.trimEnd().slice(0, 300))
    .join("\n");
}
