/** The gate: nothing is done until it has passed through here. */

import { modeOf, reminds } from "../../evidence/engine.ts";
import { secretsInText } from "../../evidence/secrets/in-change.ts";
import { hasPreCommitHook, rehearseHook } from "../../proof/commit/commit.ts";
import { MAX_MESSAGE_CHARS, withoutTrailers } from "../../proof/commit/trailers.ts";
import { lazily } from "../../system/lazily.ts";
import type { Project } from "../../system/project.ts";
import { redactorFor } from "../../system/secrets/redact.ts";
import { listOf, shorten } from "../../system/text/wording.ts";
import { type Actor, done, type Outcome, refused } from "../actor.ts";
import { reviewPlan } from "../approval/accept-plan.ts";
import { settleDrift, settleStrays } from "../approval/drift.ts";
import { adopt, syncAndLoadFor } from "../authors/ownership.ts";
import { record } from "../journal/store.ts";
import { syncWork } from "../journal/sync.ts";
import type { BlockerRule } from "../status/blocker-rule.ts";
import { blockersOfFinish, findBlocker, refusedBy } from "../status/blockers.ts";
import { reviewOf } from "../status/review.ts";
import { commits, reload, type WorkState } from "../status/work-state.ts";
import { failAttempt } from "./attempts.ts";
import { commitPathsOf, type FinishedChange, land, WHO_MENDS } from "./commit.ts";
import { type FinishOrder, isEmptyClaim, isUnbuilt, seekConsent } from "./commit-prompt.ts";
import { describeFinished, describeNotCommitted } from "./describe.ts";
import { introduceSlice } from "./open-slice.ts";
import { proveWork } from "./verify.ts";

export interface Finish extends Outcome {
  finished?: FinishedChange;
}

/** One try at finishing. A step that changes the files or the journal brings `state` up to date. */
interface Finishing {
  readonly actor: Actor;
  readonly order: FinishOrder;
  state: WorkState;
  summary: string;
  message: string;
  /** What the checks said, and whether there is to be a commit. */
  results: string;
  commit: boolean;
}

/** Undefined goes on to the next step. `again` means that the content has changed, so that it all starts over. */
type Step = (finishing: Finishing) => Promise<Finish | "again" | undefined>;

const STEPS: readonly Step[] = [
  settleOpenQuestions,
  admitChange,
  chooseMessage,
  runCommitHook,
  runChecks,
  remind,
  runVerifier,
  askConsent,
  commit,
];

const TRIES = 3;

/** `belay_finish` and `belay finish`: proves the change if its proof is stale, commits it and opens the next slice. */
export async function finish(project: Project, actor: Actor, order: FinishOrder): Promise<Finish> {
  if ((order.message?.length ?? 0) > MAX_MESSAGE_CHARS || (order.summary?.length ?? 0) > MAX_MESSAGE_CHARS) {
    return refused(`A commit message or summary may have at most ${MAX_MESSAGE_CHARS} characters.`);
  }
  if (actor.kind === "person" && !order.listed) await adopt(project);
  for (let tries = 0; tries < TRIES; tries++) {
    const state = await syncAndLoadFor(project, actor);
    const finishing = { actor, order, state, summary: "", message: "", results: "", commit: false };
    for (const step of STEPS) {
      const result = await step(finishing);
      if (result === "again") break;
      if (result) return result;
    }
  }
  return refused("The files keep changing while Belay tries to finish. Stop whatever is writing to them.");
}

async function sync(finishing: Finishing): Promise<void> {
  finishing.state = await syncAndLoadFor(finishing.state.project, finishing.actor);
}

function blockedAt({ state, actor, order }: Finishing, ...steps: BlockerRule["step"][]): Outcome | undefined {
  const blocker = blockersOfFinish(state, actor.kind, order.commit).find(({ rule }) => steps.includes(rule.step));
  return blocker && refusedBy(blocker);
}

/** A plan that waits, and files that strayed, are put to whoever can decide on them now. */
async function settleOpenQuestions(finishing: Finishing): ReturnType<Step> {
  const { actor, state } = finishing;
  const stop = blockedAt(finishing, "start");
  if (stop) return stop;
  if (state.planWaits && actor.kind === "model") {
    const verdict = await reviewPlan(state, actor);
    if (!verdict.ok) return verdict;
    await sync(finishing);
  }
  if (await settleDrift(finishing.state, actor)) await sync(finishing);
  if (await settleStrays(finishing.state, actor)) await sync(finishing);
  return undefined;
}

async function admitChange(finishing: Finishing): ReturnType<Step> {
  const { actor, state } = finishing;
  const stop = blockedAt(finishing, "start", "change");
  if (stop) return stop;
  const lost = findBlocker(state, "lost");
  const isOnlyLoss = state.changes.every(({ path }) => state.work?.step.lost?.files.includes(path));
  if (lost && (!actor.dialog || isOnlyLoss)) return refusedBy(lost);
  if (state.work && (state.slice || state.changes.length > 0)) return undefined;
  const theirs = actor.kind === "model" && state.project.hasGit && state.uncommitted.length > 0;
  const hint = theirs ? " The uncommitted files are the user's, who commits them with `belay finish`." : "";
  return done(`Nothing has changed, so there is nothing to finish.${hint}`);
}

function chooseMessage(finishing: Finishing): ReturnType<Step> {
  const { order, state } = finishing;
  const { request, undoneMessage } = state.work?.step ?? {};
  const paths = state.changes.map(({ path }) => path);
  finishing.summary = order.summary ?? request?.summary ?? "";
  finishing.message =
    withoutTrailers(order.message ?? request?.message ?? undoneMessage ?? "") ||
    withoutTrailers(finishing.summary) ||
    (state.slice?.title ?? `Update ${listOf(paths, 3)}`);
  return secretInMessage(state, `${finishing.summary}\n${finishing.message}`);
}

async function secretInMessage({ settings }: WorkState, text: string): Promise<Outcome | undefined> {
  const found = modeOf("secrets", settings.evidence) === "require" ? await secretsInText(text) : [];
  return found.length > 0
    ? refused(`Nothing was committed: the message holds ${listOf(found)}. Word it again without that.`)
    : undefined;
}

/** Before the checks, so that a formatter cannot alter proven content. Many exit with 1 after fixing a file, and then pass. */
async function runCommitHook(finishing: Finishing): ReturnType<Step> {
  const { actor, order, state } = finishing;
  const { project } = state;
  if (!commits(state) || order.commit === false) return undefined;
  actor.progress?.("Running any pre-commit hook");
  if (!(await hasPreCommitHook(project))) return undefined;
  const run = async (): Promise<string | undefined> => {
    const { snapshot } = finishing.state.content;
    const objection = await rehearseHook(
      project,
      snapshot,
      commitPathsOf(finishing.state, snapshot.own),
      actor,
    ).finally(
      // What a hook writes is in the change.
      () => actor.kind === "model" && syncWork(project, () => true),
    );
    await sync(finishing);
    return objection;
  };
  const first = await run();
  const objection = first && finishing.state.content.tree !== state.content.tree ? await run() : first;
  if (!objection) return undefined;
  return countFailure(
    finishing,
    await noteRefusal(finishing, `The pre-commit hook rejected the change:\n${objection}`),
  );
}

async function runChecks(finishing: Finishing): ReturnType<Step> {
  const { actor } = finishing;
  const { state, blame, ok, text, covers } = await proveWork(finishing.state, actor);
  Object.assign(finishing, { state, results: text });
  if (blame) return countFailure(finishing, { ok, text, covers });
  if (!ok || !state.work) return { ok: false, text, covers };
  if (state.checks.some(({ state }) => state === "pending")) return "again";
  // The hook or the checks may have changed files, so everything is judged again.
  const stop = blockedAt(finishing, "start", "change", "checks");
  if (stop || actor.kind !== "model" || !actor.scoping?.scope) return stop;
  await actor.scoping.catchUp();
  finishing.state = await reload(state);
  return blockedAt(finishing, "change") && "again";
}

async function remind(finishing: Finishing): ReturnType<Step> {
  const { actor, order, state } = finishing;
  const { project, work, slice, evidence } = state;
  const reason =
    order.untested?.trim() && shorten((await redactorFor(project))(order.untested).replace(/\s+/g, " ").trim(), 300);
  if (!work || actor.kind !== "model" || (!reason && (work.step.reminded || (!slice && !evidence.some(reminds)))))
    return undefined;
  const reminder = reason ? undefined : await (await lazily(() => import("./reminder.ts"))).reminderFor(state);
  if (!reason && !reminder) return undefined;
  await record(project, work, { type: "reminded", ...(reason && { reason }) });
  if (reminder) return { ...refused(reminder), covers: ["reported"] };
  finishing.state = await reload(state);
  return undefined;
}

async function runVerifier(finishing: Finishing): ReturnType<Step> {
  const { actor, state, summary, message } = finishing;
  if (!reviewOf(state)) return undefined;
  const { reviewForFinish } = await lazily(() => import("./review.ts"));
  const back = await reviewForFinish(state, actor, [...new Set([summary, message])].join("\n").trim());
  if (back) return back;
  await sync(finishing);
  return finishing.state.content.tree === state.content.tree ? undefined : "again";
}

async function askConsent(finishing: Finishing): ReturnType<Step> {
  const { actor, order, state, message } = finishing;
  const { project, work } = state;
  if (!work) return "again";
  const consent = await seekConsent(state, actor, order, message, blockersOfFinish(state, actor.kind, order.commit));
  if (consent.kind === "wait") return leaveWaiting(finishing);
  if (consent.kind === "back")
    return refused(
      `The user sent it back, and nothing was committed. ${consent.reason.trim() || "They gave no reason."}`,
    );
  if (consent.kind === "add") {
    await adopt(project, (path) => consent.paths.includes(path));
    return "again";
  }
  const leak = consent.message !== message && (await secretInMessage(state, consent.message));
  if (leak) return leak;
  Object.assign(finishing, { message: consent.message, commit: consent.commit });
  if (consent.events.length === 0) return undefined;
  await record(project, work, ...consent.events);
  finishing.state = await reload(state);
  return undefined;
}

async function leaveWaiting(finishing: Finishing): Promise<Outcome> {
  const { actor, state, results } = finishing;
  const nothing = `Slice ${state.slice?.id} has changed nothing`;
  if (actor.kind === "person" && !actor.dialog && (await isUnbuilt(state)))
    return refused(
      `${nothing}, so there is nothing to prove. Build it, or if it needs no change, run \`belay finish --manual\`.`,
    );
  if (actor.kind === "model" && state.slice && isEmptyClaim(state))
    return refused(
      `${nothing}. Build it, or ${state.work?.assignment ? "say why not with belay_ask" : "remove it from the plan with belay_plan"}.`,
    );
  await saveRequest(finishing);
  return refused(`${results}\nNot finished: it waits for a person.`);
}

/** The person's own finish then has the model's message. */
async function saveRequest({ state: { project, work, content }, summary, message }: Finishing): Promise<void> {
  if (work) await record(project, work, { type: "finish-requested", tree: content.tree, summary, message });
}

async function commit(finishing: Finishing): ReturnType<Step> {
  const { actor, state } = finishing;
  const { project, work, slice } = state;
  const outcome = await land(state, actor, finishing);
  if (!outcome || !work) return "again";
  if (outcome.kind !== "finished") {
    const mender = WHO_MENDS[outcome.kind];
    if (mender === "person") await saveRequest(finishing);
    await sync(finishing);
    const refusal = await noteRefusal(finishing, describeNotCommitted(outcome), mender === "person");
    return mender === "model" ? countFailure(finishing, refusal) : refusal;
  }
  const { finished } = outcome;
  const goesOn = slice && actor.kind === "model";
  if (goesOn && state.settings.style === "pair" && !finished.complete) await record(project, work, { type: "paused" });
  const next = goesOn && !finished.complete ? await introduceSlice(project, actor) : "";
  return { ...done([describeFinished(finished, work), next].filter(Boolean).join("\n\n")), finished };
}

/** Kept in the journal, since passing checks would otherwise say that nothing stands in the way. */
async function noteRefusal(
  { state: { project, work, content } }: Finishing,
  reason: string,
  waits = false,
): Promise<Outcome> {
  if (work)
    await record(project, work, { type: "commit-refused", tree: content.tree, reason, ...(waits && { waits }) });
  return { ...refused(reason), covers: ["refused"] };
}

async function countFailure({ actor, state, summary }: Finishing, failure: Outcome): Promise<Outcome> {
  if (actor.kind !== "model") return failure;
  return { ...failure, text: `${failure.text}\n${await failAttempt(state, summary, failure.text)}` };
}
