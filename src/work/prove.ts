import { isSource } from "../map/languages/names.ts";
import { tryOnTree, whyUnknown } from "../proof/checkout/run-on-tree.ts";
import { isTestFile } from "../proof/file-kinds.ts";
import { runChecks } from "../proof/prove-content.ts";
import { SHORT_RUN_MS, swapCount } from "../proof/results.ts";
import { recordTrust } from "../proof/trust.ts";
import { includesWaiver, waivedFailure } from "../proof/waiver.ts";
import type { Project } from "../system/project.ts";
import { listOf } from "../system/wording.ts";
import { type Actor, done, type Outcome, refused } from "./actor.ts";
import { reviewAndOpen } from "./approval.ts";
import { describeUnmet, hasNoChecks } from "./blocker-rules.ts";
import { blockerOf, refusedBy } from "./blockers.ts";
import { placeWrites } from "./check-writes.ts";
import { confirmChecks, staleTrustNote } from "./confirm-checks.ts";
import { describeResults } from "./describe.ts";
import { type DueCheck, isFailing } from "./due-checks.ts";
import type { WorkEvent } from "./events.ts";
import { admitChecks } from "./opening.ts";
import { adopt, lookFor } from "./ownership.ts";
import { baselineOf } from "./state.ts";
import { record } from "./store.ts";
import { deciderOf } from "./take-up.ts";
import { awaitsTrust, type View } from "./view.ts";

export interface Proving extends Outcome {
  view: View;
  /** The change is at fault, so it counts as a failed attempt. */
  blame: boolean;
  unconfirmed?: true;
}

/** `belay_verify` and `belay verify`. */
export async function verify(project: Project, actor: Actor, { all = false } = {}): Promise<Outcome> {
  if (actor.kind === "person") await adopt(project);
  const view = await lookFor(project, actor);
  const blocker = blockerOf(view, "verify", actor.kind);
  if (blocker) return refusedBy(blocker);
  if (actor.kind === "person" || !view.planWaits) return prove(project, actor, all);
  const verdict = await reviewAndOpen(view, deciderOf(view, actor));
  if (!verdict.ok || view.changes.length === 0) return verdict;
  const proving = await prove(project, actor);
  return { ok: proving.ok, covers: proving.covers, text: `${verdict.text}\n\n${proving.text}` };
}

/** Brings every due check to a result for the present content. */
export async function prove(project: Project, actor: Actor, all = false): Promise<Proving> {
  const fresh = (): Promise<View> => lookFor(project, actor, all);
  let view = await fresh();
  if (await confirmChecks(view, actor)) view = await fresh();
  if (awaitsTrust(view) && view.checks.length > 0) {
    const text = "The project's checks have not been confirmed on this machine.";
    const hint = view.changes.length === 0 ? " A person confirms them with `belay trust`." : "";
    return { ...refused(text + hint), covers: ["untrusted"], view, blame: false, unconfirmed: true };
  }
  const refusal = await admitChecks(view, actor);
  if (refusal) return { ...refusal, view, blame: false };

  const due = view.checks.filter(({ state }) => state !== "deferred").map(({ check }) => check);
  const run = await runChecks(project, due, actor, all);
  await placeWrites(view, actor, run);
  const { restless } = run;
  if (restless.length > 0) {
    const text = `${listOf(restless)} changed while the checks ran, twice running, so no result describes the content. If the checks write these files, ignore them in .gitignore or make the checks leave them alone.`;
    return { ...refused(text), view: await fresh(), blame: true };
  }

  view = await fresh();
  if (await tryBaseline(view, actor)) view = await fresh();
  if (await countBaseline(view, actor)) view = await fresh();
  if (await decideInherited(view, actor)) view = await fresh();
  await remember(view);

  const failing = view.checks.filter(isFailing);
  const none = hasNoChecks(view) ? "The project has no checks." : "No check covers the changed files.";
  const unmet = view.tests.faults.length > 0 ? describeUnmet(view) : "";
  const unknown = failing.flatMap(({ check, baseline }) => {
    const why = view.work && !baseline && whyUnknown(project, view.work.baseline, check);
    return why ? `Whether ${check.name} failed before the first edit is unknown: ${why}.` : [];
  });
  const text = [describeResults(view.checks) || none, ...unknown, unmet, staleTrustNote(view)]
    .filter(Boolean)
    .join("\n");
  const outcome = failing.length > 0 || unmet ? refused(text) : done(text);
  return {
    ...outcome,
    covers: ["failed", "criteria"],
    view,
    blame: !!unmet || failing.some(({ inherited }) => !inherited),
  };
}

async function tryBaseline({ project, work, changes, checks }: View, actor: Actor): Promise<boolean> {
  if (!work || changes.length === 0) return false;
  let tried = false;
  for (const due of checks.filter((due) => isFailing(due) && due.owner === "project" && !due.baseline)) {
    const ms = due.result?.ms ?? 0;
    if (ms >= SHORT_RUN_MS && actor.dialog) {
      const answer = await actor.dialog.choose({
        title: `${due.check.name} did not pass. Was it failing already?`,
        body: `Belay can run it on the content from before the first edit, in an isolated checkout. That takes about ${Math.round(ms / 1000)} s.`,
        options: { no: "No, treat it as a new failure", yes: "Try the baseline" },
      });
      if (answer !== "yes") continue;
    } else if (due.state === "timed-out") continue;
    await tryOnTree(project, baselineOf(work), due.check, actor);
    tried = true;
  }
  return tried;
}

/**
 * A fall in the number of tests, and whether a criterion's test is new, show only against the baseline's own run. That is
 * usually known from the last finish. Otherwise it is made, where it is short and could say something.
 */
async function countBaseline({ project, work, changes, checks, tests }: View, actor: Actor): Promise<boolean> {
  if (!work || changes.length === 0) return false;
  // With no count to go by, a second run is worth its time only after a change of the kind that loses tests unseen.
  const suspect = changes.some(
    ({ path, kind }) => kind === "deleted" || (kind === "modified" && (isTestFile(path) || !isSource(path))),
  );
  let tried = false;
  for (const { check, state, result, baseline, owner } of checks) {
    if (state !== "passed" || result?.ran === undefined) continue;
    const last = swapCount(project, check, result.ran);
    const fell = last !== undefined && last > result.ran;
    const telling =
      (owner === "project" && last === undefined && suspect) || tests.witnesses.some(({ kind }) => kind === "test");
    if (baseline || !(result.ms < SHORT_RUN_MS ? fell || telling : fell && !actor.dialog)) continue;
    await tryOnTree(project, baselineOf(work), check, actor);
    tried = true;
  }
  return tried;
}

async function decideInherited({ project, work, changes, checks }: View, actor: Actor): Promise<boolean> {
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

export async function rememberWaiver(project: Project, { key, result }: DueCheck): Promise<void> {
  if (result) await recordTrust(project, waivedFailure(key, result));
}

async function remember({ project, work, checks, changes, waivers, tests }: View): Promise<void> {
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
