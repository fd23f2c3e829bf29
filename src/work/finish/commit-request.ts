/** `/commit`: a person's finish, for which a model reviews the files and words the message. */

import { diffTrees, graft, patchOf, treeOfCommit } from "../../proof/snapshot/trees.ts";
import { Fault } from "../../system/fault.ts";
import { gitList } from "../../system/git/git.ts";
import type { Project } from "../../system/project.ts";
import { prompt } from "../../system/prompts.ts";
import { redactorFor } from "../../system/secrets/redact.ts";
import { redactPatch } from "../../system/secrets/redact-diff.ts";
import { bullets, listOf, shorten } from "../../system/text/wording.ts";
import { type Actor, refused } from "../actor.ts";
import { adopt, claim } from "../authors/ownership.ts";
import { type Blocker, blockerOf, exitCodeOf, findBlocker } from "../status/blockers.ts";
import { assess, type ExitCode } from "../status/status.ts";
import { syncAndLoad, type WorkState } from "../status/work-state.ts";
import type { FinishOrder } from "./commit-prompt.ts";
import { isConventional } from "./commit-style.ts";
import { type Finish, finish } from "./finish.ts";
import { proveWork } from "./verify.ts";

const MAX_PATCH_CHARS = 60_000;
const MAX_FILE_CHARS = 12_000;
const MAX_LISTED = 200;

export interface Ending {
  code: ExitCode;
  text: string;
}

const stop = (code: ExitCode, reason: string): Ending => ({ code, text: `Not committed. ${reason}` });

/**
 * The user's files are adopted only while they are proven and while they are finished. Were they left so, a secret that
 * the review turned down would go into the agent's next commit.
 */
export class CommitRequest {
  readonly paths: readonly string[];
  /** What the model is told. */
  readonly task: string;
  /** Of the last finish, if the model asked for one. */
  ending: Ending | undefined;
  committed = false;
  readonly #project: Project;
  #tree: string;

  constructor({ project, content }: WorkState, paths: readonly string[], task: string) {
    this.#project = project;
    this.#tree = content.tree;
    this.paths = paths;
    this.task = task;
  }

  async finish(actor: Actor, order: FinishOrder): Promise<Finish> {
    const project = this.#project;
    if ((await syncAndLoad(project)).content.tree !== this.#tree) {
      this.ending = stop(1, "Files have changed since /commit listed them. Run /commit again.");
      return refused(`${this.ending.text} Stop, and tell the user so.`);
    }
    const listed = new Set(this.paths);
    const adopted = await adopt(project, (path) => listed.has(path));
    let keep = false;
    try {
      const outcome = await finish(project, { ...actor, kind: "person" }, { ...order, listed: true });
      const state = await syncAndLoad(project);
      const { exitCode } = assess(state);
      // A hook may have formatted the files before it refused the message.
      this.#tree = state.content.tree;
      this.committed = outcome.finished !== undefined;
      // With nobody there, `belay waive` and `belay finish` carry on from here.
      keep = this.committed || (exitCode === 3 && !actor.dialog);
      const declined = !keep && state.work?.step.request?.tree === state.content.tree && exitCode === 3;
      if (declined) {
        this.ending = stop(3, "You cancelled it.");
        return refused("The user cancelled the commit. Stop here.");
      }
      this.ending = outcome.ok ? { code: exitCode, text: outcome.text } : stop(exitCode || 1, outcome.text);
      return outcome;
    } finally {
      if (!keep) await giveBack(project, adopted);
    }
  }
}

/** Lists and proves the local changes. It ends here, with no model, unless there is something fit to commit. */
export async function requestCommit(
  project: Project,
  actor: Actor,
  { words, only }: { words: string; only: readonly string[] },
): Promise<CommitRequest | Ending> {
  if (!project.hasGit) return stop(2, "This is not a git repository.");
  const before = await syncAndLoad(project);
  const early = blockerOf(before, "push") ?? findBlocker(before, "plan-waits");
  if (early) return stoppedBy(early);
  if (before.uncommitted.length === 0) {
    const notes = before.content.snapshot.own.length > 0 ? " Belay's own notes go into the next commit." : "";
    return { code: 0, text: `Nothing to commit.${notes}` };
  }
  if (before.settings.commit === "off") return stop(2, 'The setting "commit" is "off". `belay settings` changes it.');
  const picked = pick(before, only);
  if (only.length > 0) await claim(project, "person", (path) => !picked(path));

  const adopted = await adopt(project, picked);
  try {
    const state = await syncAndLoad(project);
    const late = blockerOf(state, "commit");
    if (late) return stoppedBy(late);
    if (listedIn(state).length === 0) {
      const slice = state.slice ? `slice ${state.slice.id}, which is open` : "the open work";
      return stop(
        1,
        `${listOf(state.uncommitted)}: not part of ${slice}. Add them to the plan, or use \`git commit\`.`,
      );
    }
    const proving = await proveWork(state, actor);
    if (proving.unconfirmed) return stop(3, `${proving.text} Run \`belay trust\`.`);
    if (!proving.ok) return stop(1, proving.text);
    const paths = listedIn(proving.state);
    return new CommitRequest(proving.state, paths, await taskOf(proving.state, paths, proving.text, words));
  } finally {
    await giveBack(project, adopted);
  }
}

function stoppedBy(blocker: Blocker): Ending {
  return stop(exitCodeOf(blocker), `${blocker.reason}\n${blocker.person}`);
}

function pick({ uncommitted, slice }: WorkState, only: readonly string[]): (path: string) => boolean {
  if (only.length === 0) return () => true;
  if (slice) throw new Fault(`Slice ${slice.id} is open, and ends in one commit. Leave out --only.`);
  const covers = (given: string, path: string): boolean => !given || path === given || path.startsWith(`${given}/`);
  const idle = only.filter((given) => !uncommitted.some((path) => covers(given, path)));
  if (idle.length > 0) throw new Fault(`Nothing has changed in ${listOf(idle)}. Changed: ${listOf(uncommitted)}`);
  return (path) => only.some((given) => covers(given, path));
}

function listedIn({ changes, uncommitted }: WorkState): string[] {
  const differs = new Set(uncommitted);
  return changes.map(({ path }) => path).filter((path) => differs.has(path));
}

async function giveBack(project: Project, paths: readonly string[]): Promise<void> {
  const theirs = new Set(paths);
  if (theirs.size > 0) await claim(project, "belay", (path) => theirs.has(path));
}

async function taskOf(state: WorkState, paths: readonly string[], checks: string, words: string): Promise<string> {
  const { project, content, slice } = state;
  const { head } = content.snapshot;
  const from = await treeOfCommit(project, head);
  const to = await graft(project, from, content.tree, paths);
  const changes = await diffTrees(project, from, to);
  const log = ["log", "-z", "-n", "20", "--no-merges", "--no-show-signature", "--format=%s"];
  const subjects = head ? (await gitList(project.repo, [...log, head, "--"])).map((one) => shorten(one, 120)) : [];
  const redact = await redactorFor(project);
  // One long file must not push the others out of sight.
  const parts = redactPatch(redact, await patchOf(project, from, to, changes)).split(/^(?=diff --git )/m);
  const share = Math.max(MAX_FILE_CHARS, MAX_PATCH_CHARS / parts.length);
  const cut = (text: string, most: number): string =>
    text.length > most ? `${shorten(text, most)}\n[Cut here. Read the rest from the files.]\n` : text;
  return prompt("work/commit", {
    files: bullets(
      changes.map(({ path, kind, added, deleted }) => `${path} (${kind}, +${added} -${deleted})`),
      MAX_LISTED,
    ),
    checks: slice ? `${checks}\nThis commit finishes slice ${slice.id}. Do not begin the next.` : checks,
    style: prompt(isConventional(subjects) ? "work/commit-conventional" : "work/commit-own-style"),
    subjects: redact(bullets(subjects, 12)) || "(none yet)",
    patch: cut(parts.map((part) => cut(part, share)).join(""), MAX_PATCH_CHARS + 1_000),
    said: words && `The user adds: ${words}`,
  }).trim();
}
