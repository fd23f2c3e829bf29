/** Opening a slice: its checks are admitted and tried, and it is described to the model. */

import { tryOnTree } from "../../proof/checkout/run-on-tree.ts";
import { runCheck, type Watcher } from "../../proof/checks/run.ts";
import { lazily } from "../../system/lazily.ts";
import type { Project } from "../../system/project.ts";
import type { Check } from "../../system/settings/schema.ts";
import { type Actor, type Admission, type Outcome, refused } from "../actor.ts";
import { record } from "../journal/store.ts";
import type { Work } from "../journal/work.ts";
import { baselineOf } from "../journal/work.ts";
import { describeSlice } from "../status/describe.ts";
import { unadmittedChecks } from "../status/owed.ts";
import { syncAndLoad, type WorkState } from "../status/work-state.ts";

/** Lets the user's permission rules see each model-written check before Belay first runs it. */
export async function admitChecks(state: WorkState, actor: Actor): Promise<Outcome | undefined> {
  const { project, work, slice, changes } = state;
  if (!work || !slice || actor.kind === "person") return undefined;
  for (const check of unadmittedChecks(state)) {
    if (!actor.admit) return refused("This slice has checks that have not run yet. Call belay_verify or belay_finish.");
    actor.progress?.(`Trying ${check.name}: ${check.run}`);
    const admission = await actor.admit(check.run);
    if (!admission.ran) {
      return refused(
        `The check \`${check.run}\` was not allowed to run: ${admission.reason}\n${work.assignment ? "Say so with belay_ask." : "Replace it with belay_plan, or tell the user."}`,
      );
    }
    // A slice worktree's model meets its slice outside a tool call, where no check could be tried before the first edit.
    const regressionOnly =
      admission.passed &&
      (changes.length === 0 || (!!work.assignment && (await passedBefore(project, work, check, actor))));
    await record(project, work, { type: "check-admitted", slice: slice.id, run: check.run, regressionOnly });
  }
  return undefined;
}

/** Outside Pi no permission rule can be asked, so the plan's approval is the permission. */
export function admitByApproval(project: Project, watcher: Watcher): (run: string) => Promise<Admission> {
  return async (run) => {
    const { result } = await runCheck(project, { name: "slice", run }, project.root, run, watcher);
    return { ran: true, passed: result.status === "passed" };
  };
}

async function passedBefore(project: Project, work: Work, check: Check, actor: Actor): Promise<boolean> {
  const trial = await tryOnTree(project, baselineOf(work), check, actor);
  return "result" in trial && trial.result.status === "passed";
}

/** Tries the newly opened slice's checks before any edit, and describes the slice. */
export async function introduceSlice(project: Project, actor: Actor): Promise<string> {
  const refusal = actor.admit && (await admitChecks(await syncAndLoad(project), actor));
  const state = await syncAndLoad(project);
  const advice = state.slice
    ? await (await lazily(() => import("../records/plan-hints.ts"))).adviceForSlice(state, actor)
    : "";
  return [`${describeSlice(state)}\n${advice}`.trim(), refusal?.text].filter(Boolean).join("\n\n");
}
