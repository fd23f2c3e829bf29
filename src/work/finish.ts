/** The gate: nothing is done until it has passed through here. */

import { secretsInText } from "../evidence/secrets.ts";
import { rehearseHook } from "../proof/commit.ts";
import { MAX_MESSAGE_CHARS, withoutTrailers } from "../proof/trailers.ts";
import { lazily } from "../system/lazily.ts";
import type { Project } from "../system/project.ts";
import { listOf } from "../system/wording.ts";
import { type Actor, done, type Outcome, refused } from "./actor.ts";
import { settlePlan } from "./approval.ts";
import { failAttempt } from "./attempts.ts";
import type { BlockerRule } from "./blocker-rule.ts";
import { type Blocker, blockersOf, findBlocker, refusedBy } from "./blockers.ts";
import { besidesTheWork, type FinishOrder, isEmptyClaim, isUnbuilt, seekConsent } from "./commit-prompt.ts";
import { commitPathsOf, land, type Sealed } from "./committing.ts";
import { settleDrift, settleStrays } from "./drift.ts";
import { introduceSlice } from "./opening.ts";
import { adopt, attributeToAgent, lookFor } from "./ownership.ts";
import { prove } from "./prove.ts";
import { describeReview, listFindings, reviewOf } from "./review.ts";
import type { Work } from "./state.ts";
import { record } from "./store.ts";
import { deciderOf } from "./take-up.ts";
import { commits, look, type View } from "./view.ts";

export interface Finish extends Outcome {
  sealed?: Sealed;
}

/** `belay_finish` and `belay finish`: proves the change if its proof is stale, commits it and opens the next slice. */
export async function finish(project: Project, actor: Actor, order: FinishOrder): Promise<Finish> {
  if ((order.message?.length ?? 0) > MAX_MESSAGE_CHARS || (order.summary?.length ?? 0) > MAX_MESSAGE_CHARS) {
    return refused(`A commit message or summary may have at most ${MAX_MESSAGE_CHARS} characters.`);
  }
  if (actor.kind === "person" && !order.listed) await adopt(project);
  // A person may edit a file while the prompt is open; then it all starts again.
  for (let round = 0; round < 3; round++) {
    const outcome = await attemptFinish(project, actor, order);
    if (outcome) return outcome;
  }
  return refused("The files keep changing while Belay tries to finish. Stop whatever is writing to them.");
}

async function attemptFinish(project: Project, actor: Actor, order: FinishOrder): Promise<Finish | undefined> {
  const fresh = (): Promise<View> => lookFor(project, actor);
  const openIn = (at: View): Blocker[] =>
    blockersOf(at).filter(
      ({ rule: { binds, step } }) =>
        step !== "commit" &&
        (binds === "model" ? actor.kind === "model" : binds !== "commit" || order.commit !== false),
    );
  const blocked = (view: View, ...steps: BlockerRule["step"][]): Outcome | undefined => {
    const blocker = openIn(view).find(({ rule }) => steps.includes(rule.step));
    return blocker && refusedBy(blocker);
  };

  let view = await fresh();
  const early =
    blocked(view, "start") ?? (actor.kind === "model" ? await settlePlan(view, deciderOf(view, actor)) : undefined);
  if (early) return early;
  if (view.planWaits) view = await fresh();
  if (await settleDrift(view, actor)) view = await fresh();
  if (await settleStrays(view, actor)) view = await fresh();
  const stop = blocked(view, "start", "change");
  if (stop) return stop;
  if (!actor.dialog || view.changes.every(({ path }) => view.work?.step.lost?.files.includes(path))) {
    const lost = findBlocker(view, "lost");
    if (lost) return refusedBy(lost);
  }
  if (!view.work || (!view.slice && view.changes.length === 0)) {
    const theirs = actor.kind === "model" && project.hasGit && view.uncommitted.length > 0;
    const hint = theirs ? " The uncommitted files are the user's, who commits them with `belay finish`." : "";
    return done(`Nothing has changed, so there is nothing to finish.${hint}`);
  }

  const saved = view.work.step.request;
  const summary = order.summary ?? saved?.summary ?? "";
  const message =
    withoutTrailers(order.message ?? saved?.message ?? view.work.step.undoneMessage ?? "") ||
    withoutTrailers(summary) ||
    defaultMessage(view);
  const leak = await secretInMessage(`${summary}\n${message}`);
  if (leak) return leak;
  const fail = async (at: View, text: string, covers: Outcome["covers"] = ["refused"]): Promise<Finish> => ({
    ...refused(actor.kind === "model" ? `${text}\n${await failAttempt(at, summary, text)}` : text),
    covers,
  });

  if (commits(view) && order.commit !== false) {
    actor.progress?.("Running any pre-commit hook");
    const objection = await rehearse(view, actor);
    if (objection)
      return fail(view, await noteRefusal(project, `The pre-commit hook rejected the change:\n${objection}`));
  }
  const proving = await prove(project, actor);
  view = proving.view;
  if (proving.blame) return fail(view, proving.text, proving.covers ?? []);
  if (!proving.ok || !view.work) return { ...refused(proving.text), covers: proving.covers };
  // The hook or the checks may have changed files, so everything is judged again.
  if (view.checks.some(({ state }) => state === "pending")) return undefined;
  if (actor.kind === "model" && actor.scoping?.scope) {
    await actor.scoping.catchUp();
    if (blocked(await fresh(), "change") && !blocked(view, "change")) return undefined;
  }
  const late = blocked(view, "start", "change", "checks");
  if (late) return late;

  if (reviewOf(view)) {
    const { reviewForFinish } = await lazily(() => import("./finish-review.ts"));
    const back = await reviewForFinish(view, actor, [...new Set([summary, message])].join("\n").trim());
    if (back) return back;
    const proven = view.content.tree;
    view = await fresh();
    if (view.content.tree !== proven || !view.work) return undefined;
  }
  // Starting a run is consent to its commits, and to nothing else.
  const consent = await seekConsent(
    view,
    view.work.lane ? { ...actor, auto: true } : actor,
    order,
    message,
    openIn(view),
  );
  if (consent.kind === "back") {
    return refused(
      `The user sent it back, and nothing was committed. ${consent.reason.trim() || "They gave no reason."}`,
    );
  }
  if (consent.kind === "add") {
    await adopt(project, (path) => consent.paths.includes(path));
    return undefined;
  }
  if (consent.kind === "wait") {
    if (actor.kind === "person" && !actor.dialog && (await isUnbuilt(view))) {
      return refused(
        `Slice ${view.slice?.id} has changed nothing, so there is nothing to prove. Build it, or if it needs no change, run \`belay finish --manual\`.`,
      );
    }
    const empty = view.slice && isEmptyClaim(view) && actor.kind === "model";
    if (empty)
      return refused(
        `Slice ${view.slice?.id} has changed nothing. Build it, or ${view.work.lane ? "say why not with belay_ask" : "remove it from the plan with belay_plan"}.`,
      );
    await record(project, view.work, { type: "finish-requested", tree: view.content.tree, summary, message });
    return refused(`${proving.text}\nNot finished: it waits for a person.`);
  }
  const reworded = consent.message !== message && (await secretInMessage(consent.message));
  if (reworded) return reworded;
  if (consent.events.length > 0) await record(project, view.work, ...consent.events);

  const landing = await land(view, actor, { ...consent, summary });
  if (landing === undefined) return undefined;
  if ("objection" in landing) {
    // The person's own finish then has the model's message.
    if (landing.waits)
      await record(project, view.work, { type: "finish-requested", tree: view.content.tree, summary, message });
    const reason = await noteRefusal(project, landing.objection, landing.waits);
    return landing.blame ? fail(view, reason) : { ...refused(reason), covers: ["refused"] };
  }
  if (view.settings.style === "pair" && actor.kind === "model" && view.slice && !landing.complete) {
    await record(project, view.work, { type: "paused" });
  }
  const next = view.slice && !view.work.lane && actor.kind === "model" ? await introduceSlice(project, actor) : "";
  return { ...done([describeSealed(landing, view.work), next].filter(Boolean).join("\n\n")), sealed: landing };
}

async function secretInMessage(text: string): Promise<Outcome | undefined> {
  const found = await secretsInText(text);
  return found.length > 0
    ? refused(`Nothing was committed: the message holds ${listOf(found)}. Word it again without that.`)
    : undefined;
}

/** Kept in the journal, since passing checks would otherwise say that nothing stands in the way. */
async function noteRefusal(project: Project, reason: string, waits?: true): Promise<string> {
  const { work, content } = await look(project);
  if (work) await record(project, work, { type: "commit-refused", tree: content.tree, reason, waits });
  return reason;
}

/** Many formatting hooks exit with 1 after fixing a file, and pass the second time. */
async function rehearse(view: View, actor: Actor): Promise<string | undefined> {
  const run = (at: View): Promise<string | undefined> =>
    rehearseHook(at.project, at.content.snapshot, commitPathsOf(at, at.content.snapshot.own), actor).finally(
      // What a hook writes is in the change.
      () => actor.kind === "model" && attributeToAgent(at.project, () => true),
    );
  const objection = await run(view);
  if (!objection) return undefined;
  const after = await look(view.project);
  return after.content.tree === view.content.tree ? objection : run(after);
}

function defaultMessage({ slice, changes }: View): string {
  return (
    slice?.title ??
    `Update ${listOf(
      changes.map(({ path }) => path),
      3,
    )}`
  );
}

function describeSealed(
  { slice, commit, subject, proof, checks, files, own, complete, review, warning }: Sealed,
  work: Work,
): string {
  const besides = besidesTheWork(work.id, own);
  const what = slice ? `Slice ${slice}` : "The change";
  const standing = {
    exact: "is proven (exact)",
    local: "is proven (local)",
    unchecked: "is finished, unchecked: no check covers these files",
    waived: "is finished with a waived failure, so it is not proven",
    manual: "is finished on a person's word (manual), so it is not proven",
  }[proof.label];
  return [
    `${what} ${standing}. ${commit ? `Committed ${commit.slice(0, 7)} ${subject}` : "No new commit was made."}`,
    files.length > 0 && `Files: ${listOf(files)}`,
    besides.length > 0 && `Also in the commit: ${listOf(besides)}`,
    checks && `Checks: ${checks}`,
    review && `Review: ${describeReview(review)}`,
    review?.state === "reviewed" && listFindings(review, 10),
    proof.omitted.length > 0 && `Not in the commit, though the checks saw them: ${listOf(proof.omitted)}`,
    warning,
    slice &&
      complete &&
      (work.lane ? "`belay run` merges it from here." : "That was the last slice. The plan is complete."),
  ]
    .filter(Boolean)
    .join("\n");
}
