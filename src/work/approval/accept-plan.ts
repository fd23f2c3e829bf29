/** Accepting and rejecting a plan. */

import { join } from "node:path";
import { contractOf, describeAmendment } from "../../plan/contract.ts";
import type { Plan } from "../../plan/schema.ts";
import { PLAN_LIMITS } from "../../plan/validate.ts";
import type { Dialog } from "../../system/dialog.ts";
import { lazily } from "../../system/lazily.ts";
import { readOptional } from "../../system/storage/files.ts";
import { bullets } from "../../system/text/wording.ts";
import { type Actor, done, type Outcome, refused } from "../actor.ts";
import { introduceSlice } from "../finish/open-slice.ts";
import type { WorkEvent } from "../journal/events.ts";
import { record } from "../journal/store.ts";
import type { Work } from "../journal/work.ts";
import { parsePlanFile, showProgress } from "../records/plan-file.ts";
import type { WorkState } from "../status/work-state.ts";
import { type Browser, firstAnswer, type PlanSheet } from "./browser.ts";
import { watchElsewhere } from "./decided-elsewhere.ts";
import {
  APPROVAL_ANSWERS,
  approvalScreen,
  describeCritique,
  dropsBindingCheck,
  objectionsTo,
  planSheet,
} from "./plan-review.ts";
import { type Decider, policyAllows } from "./policy.ts";

interface Draft {
  plan: Plan;
  text: string;
}

export interface Verdict extends Outcome {
  /** Absent when the plan could not be put to anyone. */
  answer?: "accepted" | "rejected" | "none";
  /** Where a rejected plan is kept, since a person wrote in it. */
  kept?: string | undefined;
}

const planNotes = (): Promise<typeof import("../records/plan-notes.ts")> =>
  lazily(() => import("../records/plan-notes.ts"));

const accepted = (text: string): Verdict => ({ ...done(text), answer: "accepted" });

/** Other slices are being built to the same plan meanwhile, so a slice's worktree may change only its own slice's files. */
export function onlyWidens(plan: Plan, { accepted, assignment }: Work): boolean {
  const rest = ({ slices, ...others }: Plan): string =>
    contractOf({
      ...others,
      slices: slices.map((slice) => (slice.id === assignment?.slice ? { ...slice, files: [] } : slice)),
    });
  return accepted !== undefined && rest(plan) === rest(accepted.plan);
}

export async function companionsOf(
  state: WorkState,
  plan = state.planFile?.ok ? state.planFile.plan : undefined,
): Promise<string> {
  return plan ? (await lazily(() => import("../records/plan-hints.ts"))).describeCompanions(state, plan) : "";
}

export async function reviewAndOpen(state: WorkState, actor: Actor): Promise<Outcome> {
  const verdict = await reviewPlan(state, actor);
  return verdict.ok ? done(`${verdict.text}\n\n${await introduceSlice(state.project, actor)}`.trim()) : verdict;
}

/** Approval has three outcomes. Only "approved" is ok; no answer leaves the plan waiting. `word` is `belay approve`. */
export async function reviewPlan(state: WorkState, actor: Actor, { word = false } = {}): Promise<Verdict> {
  const { work, planFile, settings } = state;
  if (!work || !planFile?.ok) return refused(planFile?.ok === false ? planFile.problem : "There is no plan.");
  const objections = objectionsTo(planFile.plan, state);
  if (objections.length > 0) return refused(`${planFile.path} cannot be accepted:\n${bullets(objections)}`);
  if (await acceptByPolicy(state, actor)) return accepted("The plan is accepted, by policy.");
  if (actor.dialog) {
    const browser = settings.planReview === "browser" ? actor.browser : undefined;
    return askApproval(state, work, planFile, actor.dialog, browser);
  }
  if (word) {
    await accept(state, work, planFile, "person");
    return accepted(`${approvalScreen(planFile.plan, state)}\n\nThe plan is accepted.`);
  }
  const why = policyAllows("plan", state, actor)
    ? `It ${beyondPolicy(planFile.plan, state)}, which only a person may accept.`
    : "Nobody is here to approve it.";
  return refused(`The plan is saved. ${why} Stop, and tell the user to run \`belay approve\`.`);
}

/** Accepts a waiting plan if nobody needs to be asked. Returns whether it did. */
export async function acceptByPolicy(state: WorkState, decider: Decider): Promise<boolean> {
  const { work, planFile, planWaits } = state;
  if (!work || !planWaits || !planFile?.ok || !policyAllows("plan", state, decider)) return false;
  if (beyondPolicy(planFile.plan, state) || objectionsTo(planFile.plan, state).length > 0) return false;
  await accept(state, work, planFile, "policy");
  return true;
}

function beyondPolicy(plan: Plan, state: WorkState): string | undefined {
  if (state.work?.assignment && !onlyWidens(plan, state.work)) return "changes more than this slice's files";
  return dropsBindingCheck(plan, state) ? "drops a check that failed or that a person approved" : undefined;
}

async function askApproval(
  state: WorkState,
  work: Work,
  file: Draft & { path: string },
  dialog: Dialog,
  browser: Browser | undefined,
): Promise<Verdict> {
  const undecided = refused("The user has not decided on the plan. Stop here; do not start on it.");
  let draft: Draft = file;
  let news = "";
  const elsewhere = watchElsewhere(state.project, work);
  for (;;) {
    const advice = [describeCritique(state), await companionsOf(state, draft.plan)];
    dialog.show([approvalScreen(draft.plan, state), ...advice, news].filter(Boolean).join("\n"));
    news = "";
    const title = work.accepted ? "Accept this change to the plan?" : `Accept the plan "${draft.plan.title}"?`;
    const choose = (own?: AbortSignal) =>
      elsewhere.ask((signal) => dialog.choose({ title, options: APPROVAL_ANSWERS, signal }), own);
    const sheet = (): Promise<PlanSheet> => planSheet(state, work, advice.filter(Boolean));
    const answer = await (browser ? firstAnswer(choose, (signal) => browser.reviewPlan(sheet, signal)) : choose());
    const made = elsewhere.decision();
    if (made?.type === "plan-accepted") return accepted(`The plan was accepted elsewhere. Read ${file.path}.`);
    if (made) return { ...refused(describeRejection(made.reason, work.accepted !== undefined)), answer: "rejected" };
    if (answer === undefined) return { ...undecided, answer: "none" };
    if (typeof answer === "object") {
      if (!answer.approved) return rejectPlan(state, answer.comments, answer.sheet.text);
      return acceptDraft(state, work, file, answer.sheet, answer.comments);
    }
    // The person may edit the file while they are being asked.
    const saved = (): string => readOptional(join(state.project.root, file.path), PLAN_LIMITS.bytes) ?? draft.text;
    if (answer === "reject") {
      const reason = await dialog.input("What should change?");
      if (reason !== undefined) return rejectPlan(state, reason, saved());
    } else if (answer === "edit") {
      const original = saved();
      const edited = await editDraft(state, file.path, original, dialog);
      if (edited)
        draft = { ...edited, text: (await planNotes()).saveEdit(state.project, work.id, original, edited.text) };
    } else {
      const now = await parsePlanFile(file.path, saved());
      const objection = now.ok ? objectionsTo(now.plan, state)[0] : now.problem;
      if (!now.ok || objection) return refused(`The plan was edited meanwhile, and cannot be accepted. ${objection}`);
      if (contractOf(now.plan) === contractOf(draft.plan)) return acceptDraft(state, work, file, now, "");
      news = `${file.path} has changed since it was shown:\n${bullets(describeAmendment(draft.plan, now.plan))}`;
      draft = now;
    }
  }
}

async function acceptDraft(
  state: WorkState,
  work: Work,
  file: Draft & { path: string },
  draft: Draft,
  comments: string,
): Promise<Verdict> {
  await accept(state, work, draft, "person");
  const edited =
    draft.text !== file.text &&
    ` They edited it first; read ${file.path}.\n${bullets(describeAmendment(file.plan, draft.plan))}`;
  return accepted(`The user accepted the plan.${edited || ""}`.trim() + (comments && `\nThey add: ${comments}`));
}

/** Reopens the editor on the person's own text until it parses, so that a slip costs them nothing. */
async function editDraft(state: WorkState, path: string, original: string, dialog: Dialog): Promise<Draft | undefined> {
  let title = path;
  let text: string | undefined = original;
  for (;;) {
    text = await dialog.edit(title, text);
    if (text === undefined) return undefined;
    text = `${text.trimEnd()}\n`.replace(/\r?\n/g, original.includes("\r\n") ? "\r\n" : "\n");
    const parsed = await parsePlanFile(path, text);
    const objection = parsed.ok ? objectionsTo(parsed.plan, state)[0] : parsed.problem;
    if (parsed.ok && !objection) return parsed;
    title = objection ?? path;
  }
}

async function accept(
  { project }: WorkState,
  work: Work,
  { plan, text }: Draft,
  by: "person" | "policy",
): Promise<void> {
  await showProgress(project, await record(project, work, { type: "plan-accepted", plan, markdown: text, by }));
}

/** The rejected text stays in the journal. The file goes back to the plan in force, or away, and keeps a person's notes. */
export async function rejectPlan(state: WorkState, reason: string, text?: string): Promise<Verdict> {
  const { project, work, planFile } = state;
  if (!work || !planFile?.ok || !state.planWaits) return refused("No plan waits for approval.");
  const events: WorkEvent[] = [{ type: "plan-rejected", markdown: text ?? planFile.text, reason }];
  // A plan that Belay did not write is not Belay's to remove.
  if (work.found && !work.accepted) events.push({ type: "closed", reason: "abandoned" });
  const after = await record(project, work, ...events);
  const { restoreAccepted, setRejectedAside } = await planNotes();
  if (work.accepted) {
    restoreAccepted(project, work, work.accepted);
    await showProgress(project, after);
  }
  const kept = work.accepted || work.found ? undefined : setRejectedAside(project, work);
  const notes = kept ? `\nThey wrote in it: read ${kept}. Your next plan takes their notes over.` : "";
  return { ...refused(describeRejection(reason, work.accepted !== undefined) + notes), answer: "rejected", kept };
}

export function describeRejection(reason: string, amendment: boolean): string {
  const what = amendment ? "the change to the plan, so the earlier plan stands" : "the plan";
  const said = reason.trim() ? `Their reason: ${reason.trim()}` : "They gave no reason.";
  return `The user rejected ${what}. ${said}`;
}

/** Adds files to the open slice at a person's word. */
export async function widenSlice(
  { project, work, slice, planFile, planWaits }: WorkState,
  files: readonly string[],
): Promise<boolean> {
  if (!work?.accepted || !slice || !planFile?.ok || planWaits) return false;
  const { addSliceFiles } = await lazily(() => import("../../plan/edit.ts"));
  const widened = await parsePlanFile(planFile.path, addSliceFiles(planFile.text, slice.id, files));
  if (!widened.ok) return false;
  // They agreed to these files, not to the rest of a plan that policy accepted.
  await record(project, work, {
    type: "plan-accepted",
    plan: widened.plan,
    markdown: widened.text,
    by: work.accepted.by,
  });
  (await planNotes()).widenPlanFile(project, work, slice.id, files, widened.text);
  return true;
}
