/** What must hold before a run starts, and for as long as it goes on. */

import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Type } from "typebox";
import { digest } from "../system/digest.ts";
import { Fault } from "../system/fault.ts";
import { tryGit } from "../system/git/git.ts";
import { isSliceWorktree, type Project } from "../system/project.ts";
import { readSettingsFile } from "../system/settings/settings.ts";
import { readCache, writeCache } from "../system/storage/cache-file.ts";
import { withLock } from "../system/storage/lock.ts";
import type { Actor } from "../work/actor.ts";
import { reviewPlan } from "../work/approval/accept-plan.ts";
import { confirmChecks } from "../work/approval/confirm-checks.ts";
import { policyAllows } from "../work/approval/policy.ts";
import { takeUpSetAside } from "../work/approval/take-up.ts";
import { clearWriter, readWriter, rivalWriter, setWriter } from "../work/authors/writer.ts";
import { readWork } from "../work/journal/store.ts";
import { syncWork } from "../work/journal/sync.ts";
import { standingHold, type Work } from "../work/journal/work.ts";
import { blockerOf, exitCodeOf, findBlocker } from "../work/status/blockers.ts";
import type { ExitCode } from "../work/status/status.ts";
import { personsMove } from "../work/status/status.ts";
import { awaitsTrust, syncAndLoad, type WorkState } from "../work/status/work-state.ts";
import { Halt, type Run } from "./context.ts";

export interface Refusal {
  code: ExitCode;
  reason: string;
}

/** One process at a time may hold a name: that of the worktree to move its branch, that of a slice to build it. */
export async function claiming<T>(project: Project, name: string, job: () => Promise<T>): Promise<T> {
  const place = { ...project, worktree: name };
  const agent = randomUUID();
  await withLock(project.local, () => {
    const rival = rivalWriter(place, agent);
    if (rival && rival.pid !== process.pid)
      throw new Fault(`Another run or agent (process ${rival.pid}) is at this work. Wait for it, or end it.`);
    setWriter(place, { agent, phase: "idle" });
  });
  try {
    return await job();
  } finally {
    if (readWriter(place)?.agent === agent) clearWriter(place);
  }
}

export function assertRunnable(project: Project): void {
  if (!project.hasGit) throw new Fault("A run needs a git repository, since each slice is built in a worktree.");
  if (isSliceWorktree(project))
    throw new Fault("This is the worktree of one slice. Run the command in your own checkout.");
}

/** A state in which the plan is accepted and every command that will run is confirmed, or with no plan at all. */
export async function admit(project: Project, person: Actor, auto: boolean): Promise<WorkState | Refusal> {
  const actor = auto ? { ...person, auto, dialog: undefined } : person;
  await untilIndexIsFree(project);
  let state = await syncAndLoad(project);
  if (await takeUpSetAside(state)) state = await syncAndLoad(project);
  const broken = blockerOf(state, "run");
  if (broken) return { code: exitCodeOf(broken), reason: `${broken.reason}\n${broken.person}` };
  const { work } = state;
  if (!work || !state.planFile) return state;
  if (!work.head) throw new Fault("A run needs a commit to start from. Make the first one.");
  if (state.settings.commit === "off")
    throw new Fault('A run commits each slice, and "commit" is "off" in the settings.');
  if (!(await tryGit(project.repo, ["var", "GIT_COMMITTER_IDENT"])).ok)
    throw new Fault("Git has no identity to commit with. Set `git config user.name` and `user.email`.");

  const waits = (reason: string): Refusal => ({ code: 3, reason });
  const asked = !standingHold(work) && findBlocker(state, "question");
  if (asked) return waits(`${asked.reason}\n${personsMove(asked)}`);
  if (state.planWaits) {
    const verdict = auto || actor.dialog ? await reviewPlan(state, actor) : undefined;
    const waiting = `The plan waits for approval: ${state.planFile.path}\nRun \`belay approve\` first, or add --auto.`;
    if (!verdict?.ok) return waits(verdict && !verdict.answer ? verdict.text : waiting);
    state = await syncAndLoad(project);
  }
  if (await confirmChecks(state, actor)) state = await syncAndLoad(project);
  if (awaitsTrust(state))
    return waits(
      "The project's checks have not been confirmed on this machine.\nRun `belay trust` first, or add --auto.",
    );
  const { setup } = state.settings.run;
  if (setup && !(await confirmSetup(state, setup, actor)))
    return waits(
      `The setup command has not been confirmed on this machine: ${setup}\nRun \`belay run\` at a terminal to confirm it, or add --auto.`,
    );
  return state;
}

/** The user's own settings need no confirming. Those of the project came with the clone. */
async function confirmSetup(state: WorkState, setup: string, actor: Actor): Promise<boolean> {
  const { project } = state;
  const path = join(project.local, "runs", `setup-${digest(project.prefix)}.json`);
  if (readCache(path, Type.String()) === setup || readSettingsFile(project.userSettings).run?.setup === setup)
    return true;
  const question = {
    title: "Let Belay run this in each worktree?",
    body: `  ${setup}`,
    options: { yes: "Yes, and remember", no: "Not now" },
  };
  if (!policyAllows("setup", state, actor) && (await actor.dialog?.choose(question)) !== "yes") return false;
  writeCache(path, setup);
  return true;
}

/** The run's work as the user's checkout has it now. Undefined once it is complete. */
export async function syncPlan({ project, work: id }: Run): Promise<Work | undefined> {
  const { work, operation } = await syncWork(project);
  if (work?.id === id && !operation) return work;
  const closed = readWork(project, id, "closed")?.closed;
  if (closed === "done") return undefined;
  if (closed) throw new Halt("The work was abandoned.");
  throw new Halt(
    `${operation ? `A ${operation} is in progress in your checkout. Conclude it` : "Your checkout has left the plan's branch. Return to it"}, then run \`belay run\` again.`,
  );
}

/** An editor's `git status`, or the git of a run that was killed, holds it for a moment. */
export async function untilIndexIsFree({ gitDir }: Project): Promise<void> {
  for (let waited = 0; waited < 5_000 && existsSync(join(gitDir, "index.lock")); waited += 50) await sleep(50);
}
