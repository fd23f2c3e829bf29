import { describeEvidence, evidenceJson } from "../../evidence/describe.ts";
import { watchSince } from "../../evidence/watch.ts";
import type { ChecksRun } from "../../proof/checks/bind-results.ts";
import { type DueCheck, describeResults, isFailing } from "../../proof/checks/due.ts";
import { type Claim, prove } from "../../proof/prover.ts";
import { isSameState } from "../../proof/snapshot/snapshot.ts";
import { recordTrust } from "../../proof/trust.ts";
import { includesWaiver, waivedFailure } from "../../proof/waiver.ts";
import type { Project } from "../../system/project.ts";
import { listOf } from "../../system/text/wording.ts";
import { type Actor, type Outcome, refused } from "../actor.ts";
import { reviewAndOpen } from "../approval/accept-plan.ts";
import { confirmChecks, staleTrustNote } from "../approval/confirm-checks.ts";
import { adopt, syncAndLoadFor } from "../authors/ownership.ts";
import type { WorkEvent } from "../journal/events.ts";
import { record } from "../journal/store.ts";
import { baselineOf } from "../journal/work.ts";
import { describeUnmet, hasNoChecks } from "../status/blocker-rules.ts";
import { blockerOf, refusedBy } from "../status/blockers.ts";
import { unadmittedChecks } from "../status/owed.ts";
import { awaitsTrust, reload, type WorkState } from "../status/work-state.ts";
import { baselineFor } from "./baseline-runs.ts";
import { placeWrites } from "./check-writes.ts";
import { admitChecks } from "./open-slice.ts";

export interface Proving extends Outcome {
  state: WorkState;
  /** The change is at fault, so it counts as a failed attempt. */
  blame: boolean;
  unconfirmed?: true;
}

/** `belay_verify` and `belay verify`. */
export async function verify(project: Project, actor: Actor, { all = false, deep = false } = {}): Promise<Outcome> {
  if (actor.kind === "person") await adopt(project);
  const state = await syncAndLoadFor(project, actor, all);
  const blocker = blockerOf(state, "verify", actor.kind);
  if (blocker) return refusedBy(blocker);
  if (actor.kind === "person" || !state.planWaits) return proveWork(state, actor, deep);
  const verdict = await reviewAndOpen(state, actor);
  if (!verdict.ok || state.changes.length === 0) return verdict;
  const proving = await proveWork(await syncAndLoadFor(project, actor), actor);
  return { ok: proving.ok, covers: proving.covers, text: `${verdict.text}\n\n${proving.text}` };
}

/** Brings every due check to a result for the present content. */
export async function proveWork(start: WorkState, actor: Actor, unbounded = false): Promise<Proving> {
  const { project } = start;
  const synced = (): Promise<WorkState> => syncAndLoadFor(project, actor, start.all);
  let state = (await confirmChecks(start, actor)) ? await synced() : start;
  if (awaitsTrust(state) && state.checks.length > 0) {
    const text = "The project's checks have not been confirmed on this machine.";
    const hint = state.changes.length === 0 ? " A person confirms them with `belay trust`." : "";
    return { ...refused(text + hint), covers: ["untrusted"], state, blame: false, unconfirmed: true };
  }
  if (actor.kind === "model" && unadmittedChecks(state).length > 0) {
    const refusal = await admitChecks(state, actor);
    if (refusal) return { ...refusal, state, blame: false };
    state = await synced();
  }

  const afterWrites = async (run: ChecksRun): Promise<Claim> => {
    await placeWrites(state, actor, run);
    state = await synced();
    return claimOf(state, actor);
  };
  const place = { kind: "working-tree", content: state.content, again: state.all, afterWrites } as const;
  const { after, doubt, unknown = [] } = await prove(project, claimOf(state, actor), place, actor);
  const calm = after && isSameState(state.content.snapshot, after.content.snapshot);
  if (!calm) state = await synced();
  state = await reload(state, calm ? after.content : state.content, { ...actor, thorough: true, unbounded });
  if (doubt?.kind === "restless") {
    const text = `${listOf(doubt.paths)} changed while the checks ran, twice running, so no result describes the content. If the checks write these files, ignore them in .gitignore or make the checks leave them alone.`;
    return { ...refused(text), state, blame: true };
  }
  if (await decideInherited(state, actor)) state = await synced();
  await remember(state);
  return outcomeOf(state, state.checks.some(isFailing) ? unknown : []);
}

function claimOf({ project, work, slice, changes, content, claim, settings }: WorkState, { dialog }: Actor): Claim {
  const explained = !!claim.history.removesTests;
  const facts = work && { project, work, slice, changes, tree: content.tree, explained };
  const watch =
    work &&
    watchSince(project, settings.evidence, work.baseline, { ...baselineOf(work), ignored: content.snapshot.ignored });
  return { ...claim, watch, baseline: facts && baselineFor(facts, dialog) };
}

function outcomeOf(state: WorkState, unknown: readonly string[]): Proving {
  const failing = state.checks.filter(isFailing);
  const none = hasNoChecks(state) ? "The project has no checks." : "No check covers the changed files.";
  const unmet = state.tests.faults.length > 0 ? describeUnmet(state) : "";
  const reported = describeEvidence(evidenceJson(state.evidence));
  const text = [describeResults(state.checks) || none, ...unknown, unmet, reported, staleTrustNote(state)]
    .filter(Boolean)
    .join("\n");
  const blame = !!unmet || failing.some(({ inherited }) => !inherited);
  return { ok: failing.length === 0 && !unmet, text, covers: ["failed", "criteria", "reported"], state, blame };
}

async function decideInherited({ project, work, changes, checks }: WorkState, actor: Actor): Promise<boolean> {
  if (!work || changes.length === 0) return false;
  let decided = false;
  for (const due of checks.filter(({ inherited }) => inherited)) {
    const answer = await actor.dialog?.choose({
      title: `${due.check.name} failed in the same way before the first edit.`,
      body: due.result?.excerpt.split("\n").slice(-12).join("\n") ?? "",
      options: {
        later: "I will fix it, or narrow the check",
        waive: "Waive this failure, and remember that",
        ...(actor.kind === "model" && { assign: "Have the agent fix it" }),
      },
    });
    if (answer === "waive") await rememberWaiver(project, due);
    if (answer === "assign") await record(project, work, { type: "check-assigned", check: due.key });
    decided ||= answer === "waive" || answer === "assign";
  }
  return decided;
}

async function rememberWaiver(project: Project, { key, result }: DueCheck): Promise<void> {
  if (result) await recordTrust(project, waivedFailure(key, result));
}

async function remember({ project, work, checks, changes, waivers, tests }: WorkState): Promise<void> {
  const mended = checks.filter(({ key, state }) => state === "passed" && includesWaiver(waivers, "failed", key));
  if (mended.length > 0)
    await recordTrust(project, ...mended.map(({ key }) => ({ type: "waiver-ended", check: key }) as const));
  if (!work) return;
  const events: WorkEvent[] = checks
    .filter(({ flaky, key }) => flaky && !work.step.flaky.includes(key))
    .map(({ key }) => ({ type: "check-flaky", check: key }));
  for (const due of changes.length > 0 ? checks : []) {
    const { run } = due.check;
    if (due.owner === "slice" && isFailing(due) && !work.step.failed.includes(run))
      events.push({ type: "check-failed", run });
  }
  if (changes.length > 0 && work.step.parked && !checks.some(isFailing) && tests.faults.length === 0)
    events.push({ type: "attempt-passed" });
  if (events.length > 0) await record(project, work, ...events);
}
