/** The one question that finishing asks. A single answer covers the commit, the flags and the user's own edits. */

import { describeEvidence, evidenceJson, flagsIn } from "../../evidence/describe.ts";
import { describeCheck } from "../../proof/checks/due.ts";
import { describeFlag } from "../../proof/flags/flag.ts";
import { changedPaths, treeOfCommit } from "../../proof/snapshot/trees.ts";
import { pathMatcher } from "../../system/globs.ts";
import { bullets, listOf } from "../../system/text/wording.ts";
import type { Actor } from "../actor.ts";
import { policyAllows } from "../approval/policy.ts";
import { describeWayBack, namesOf } from "../authors/record.ts";
import type { WorkEvent } from "../journal/events.ts";
import { besidesTheWork } from "../journal/places.ts";
import { BY_HAND } from "../status/blocker-rules.ts";
import type { Blocker } from "../status/blockers.ts";
import { describeReview, listFindings, reviewOf } from "../status/review.ts";
import { proofOf } from "../status/status.ts";
import { isWaived } from "../status/waivers.ts";
import { commits, omittedFiles, type WorkState } from "../status/work-state.ts";
import { commitPathsOf } from "./commit.ts";

export interface FinishOrder {
  summary?: string | undefined;
  message?: string | undefined;
  /** The model's reason for leaving the change untested. */
  untested?: string | undefined;
  /** From a person's command line: answer the prompt with yes, record a manual check, or commit nothing. */
  yes?: boolean | undefined;
  manual?: boolean | undefined;
  commit?: boolean | undefined;
  /** The person has chosen the files, so no more of theirs are adopted. */
  listed?: boolean | undefined;
}

export type Consent =
  | { kind: "go"; commit: boolean; message: string; events: WorkEvent[] }
  | { kind: "back"; reason: string }
  /** The user's own edits to these files are to be in the change too. */
  | { kind: "add"; paths: string[] }
  | { kind: "wait" };

/** `open` are the blockers that bind this finish, and that a person can settle here. */
export async function seekConsent(
  state: WorkState,
  actor: Actor,
  order: FinishOrder,
  message: string,
  open: readonly Blocker[],
): Promise<Consent> {
  const needs = [
    ...new Set([...open.flatMap(({ rule }) => rule.consent ?? []), ...((await isUnbuilt(state)) ? [BY_HAND] : [])]),
  ];
  const shared = open.some(({ code }) => code === "shared");
  const byPerson = actor.kind === "person";
  const declined = !byPerson && state.shared.some((path) => isWaived(state.work, "uncommitted", path));
  const mayCommit = commits(state) && order.commit !== false && !declined;
  const go = (commit: boolean, text: string): Consent => {
    return { kind: "go", commit, message: text, events: needs.flatMap(({ events }) => events(state, commit)) };
  };

  const given = { finishing: byPerson, yes: !!order.yes, manual: !!order.manual, answer: false };
  const settled = needs.every(({ by }) => given[by]) && (byPerson || !isEmptyClaim(state));
  const authorised = !mayCommit || (byPerson ? !actor.dialog : policyAllows("commit", state, actor));
  if (settled && (order.yes || authorised)) return go(mayCommit, message);
  if (!actor.dialog) return { kind: "wait" };

  const vouch = needs.map(({ words }) => words).join("");
  const addable = mayCommit && !order.listed ? usersEditsInReach(state) : [];
  for (let text = message; ; ) {
    const answer = await actor.dialog.choose({
      title: `${mayCommit ? "Commit" : "Finish"} ${state.slice ? `slice ${state.slice.id}` : "this change"}?`,
      body: describeCommit(state, mayCommit ? text : undefined, shared),
      options: {
        ...(mayCommit && { commit: `Commit${shared ? " all of it" : ""}${vouch}`, reword: "Edit the message" }),
        keep: `Finish without a commit${vouch}`,
        ...(addable.length > 0 && { add: `Add my own edits to ${listOf(addable, 3)}` }),
        back: byPerson ? "Cancel" : "Send it back, with a reason",
      },
    });
    if (answer === undefined || (answer === "back" && byPerson)) return { kind: "wait" };
    if (answer === "commit" || answer === "keep") return go(answer === "commit", text);
    if (answer === "add") return { kind: "add", paths: addable };
    if (answer === "reword") text = (await actor.dialog.edit("Commit message", text))?.trim() || text;
    else {
      const reason = await actor.dialog.input("What should change?");
      if (reason !== undefined) return { kind: "back", reason };
    }
  }
}

/** A slice with no changes is done only on a person's word, or when a check of its own shows something new. */
export function isEmptyClaim({ changes, checks }: WorkState): boolean {
  return changes.length === 0 && !checks.some(({ owner, regressionOnly }) => owner === "slice" && !regressionOnly);
}

/** Nothing has changed for the slice, in the working tree or in a commit, so there is nothing that checks could prove. */
export async function isUnbuilt(state: WorkState): Promise<boolean> {
  const { project, work, slice, content } = state;
  if (!work || !slice || !isEmptyClaim(state)) return false;
  const began = work.finished.findLast(({ commit }) => commit)?.commit ?? work.firstHead;
  const [from, to] = [await treeOfCommit(project, began), await treeOfCommit(project, content.snapshot.head)];
  return !(await changedPaths(project, from, to)).some(pathMatcher(slice.files));
}

/** The user's uncommitted files that this commit could take as well. */
function usersEditsInReach(state: WorkState): string[] {
  const [committable, covered] = [
    new Set(state.uncommitted),
    state.slice ? pathMatcher(state.slice.files) : () => true,
  ];
  return omittedFiles(state).filter((path) => committable.has(path) && covered(path));
}

function describeCommit(state: WorkState, message: string | undefined, shared: boolean): string {
  const lines = message?.split("\n") ?? [];
  const both = new Set(state.work?.step.bothEdited);
  const files = state.changes.map(
    ({ path, kind, added, deleted }) =>
      `${path} (${kind === "deleted" ? "deleted" : `+${added} -${deleted}`}${both.has(path) ? ", with edits of yours" : ""})`,
  );
  const own =
    message === undefined ? [] : besidesTheWork(state.work?.id, commitPathsOf(state, state.content.snapshot.own));
  const lost = state.work?.step.lost;
  const flags = flagsIn(state.evidence);
  const omitted = omittedFiles(state);
  const review = reviewOf(state);
  const reason = state.work?.step.reminded?.reason;
  return [
    lines.length > 0 && `${[...lines.slice(0, 6), ...(lines.length > 6 ? ["…"] : [])].join("\n")}\n`,
    `Files: ${listOf(files, 20) || "none changed"}`,
    own.length > 0 && `Belay's own files: ${listOf(own)}`,
    lost && `Your uncommitted work is gone from ${listOf(namesOf(lost))}. ${describeWayBack(lost)}`,
    `Checks: ${state.checks.map(describeCheck).join(", ") || "none ran, so this is not proven"}`,
    review && `Review: ${describeReview(review)}\n${listFindings(review, 6)}`.trim(),
    message && omitted.length > 0 && `Left out, though the checks saw them: ${listOf(omitted)}`,
    message && shared && `Your own uncommitted changes are in: ${listOf(state.shared)}`,
    describeEvidence(evidenceJson(state.evidence)),
    proofOf(state).label === "untested" && `It lands as untested. ${reason ? `The agent says: ${reason}` : ""}`.trim(),
    flags.length > 0 && `Flags:\n${bullets(flags.map(describeFlag))}`,
  ]
    .filter(Boolean)
    .join("\n");
}
