/** The one question that finishing asks. A single answer covers the commit, the flags and the user's own edits. */

import { describeFlag } from "../proof/flags/flag.ts";
import { bullets, listOf } from "../system/wording.ts";
import type { Actor } from "./actor.ts";
import { describeCheck } from "./due-checks.ts";
import type { WorkEvent } from "./events.ts";
import type { Obstacle } from "./obstacles.ts";
import { describeReview, listFindings, reviewOf } from "./review.ts";
import { commits, omittedFiles, type View } from "./view.ts";

export interface FinishOrder {
  summary?: string | undefined;
  message?: string | undefined;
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
  | { kind: "wait" };

export async function seekConsent(
  view: View,
  actor: Actor,
  order: FinishOrder,
  message: string,
  open: readonly Obstacle[],
): Promise<Consent> {
  const has = (code: Obstacle["code"]): boolean => open.some((obstacle) => obstacle.code === code);
  const review = reviewOf(view);
  const byPerson = actor.kind === "person";
  const declined = !byPerson && view.shared.some((path) => view.work?.step.dirtAnswers[path] === false);
  const mayCommit = commits(view) && order.commit !== false && !declined;
  const go = (commit: boolean, text: string): Consent => {
    const events: WorkEvent[] = [];
    if (has("flags")) events.push({ type: "flags-cleared", keys: view.flags.map(({ key }) => key) });
    if (review && (has("findings") || has("unreviewed")))
      events.push({ type: "review-waived", round: review.rounds, tree: view.content.tree });
    if (has("no-checks")) events.push({ type: "checked-by-hand", tree: view.content.tree });
    if (has("shared")) events.push({ type: "dirt-answered", paths: view.shared, commit });
    return { kind: "go", commit, message: text, events };
  };

  // Neither of these is covered by a mere yes.
  const unvouched = (has("no-checks") && !order.manual) || has("findings");
  const needsPerson =
    has("flags") || unvouched || (!byPerson && (has("shared") || has("unreviewed") || isEmptyClaim(view)));
  const authorised = !mayCommit || (byPerson ? !actor.dialog : actor.auto || view.settings.commit === "on");
  if (order.yes ? !unvouched : !needsPerson && authorised) return go(mayCommit, message);
  if (!actor.dialog) return { kind: "wait" };

  for (let text = message; ; ) {
    const vouch = [
      has("no-checks") && ", as checked by hand",
      has("flags") && ", accepting the flags",
      has("findings") && ", waiving the findings",
      has("unreviewed") && ", unreviewed",
    ]
      .filter(Boolean)
      .join("");
    const answer = await actor.dialog.choose({
      title: `${mayCommit ? "Commit" : "Finish"} ${view.slice ? `slice ${view.slice.id}` : "this change"}?`,
      body: describeCommit(view, mayCommit ? text : undefined, has("shared")),
      options: {
        ...(mayCommit && { commit: `Commit${has("shared") ? " all of it" : ""}${vouch}`, reword: "Edit the message" }),
        keep: `Finish without a commit${vouch}`,
        back: byPerson ? "Cancel" : "Send it back, with a reason",
      },
    });
    if (answer === undefined || (answer === "back" && byPerson)) return { kind: "wait" };
    if (answer === "commit" || answer === "keep") return go(answer === "commit", text);
    if (answer === "reword") text = (await actor.dialog.edit("Commit message", text))?.trim() || text;
    else {
      const reason = await actor.dialog.input("What should change?");
      if (reason !== undefined) return { kind: "back", reason };
    }
  }
}

/** A slice with no changes is done only on a person's word, or when a check of its own shows something new. */
export function isEmptyClaim({ changes, checks }: View): boolean {
  return changes.length === 0 && !checks.some(({ owner, regressionOnly }) => owner === "slice" && !regressionOnly);
}

function describeCommit(view: View, message: string | undefined, shared: boolean): string {
  const lines = message?.split("\n") ?? [];
  const files = view.changes.map(
    ({ path, kind, added, deleted }) => `${path} (${kind === "deleted" ? "deleted" : `+${added} -${deleted}`})`,
  );
  const omitted = omittedFiles(view);
  const review = reviewOf(view);
  return [
    lines.length > 0 && `${[...lines.slice(0, 6), ...(lines.length > 6 ? ["…"] : [])].join("\n")}\n`,
    `Files: ${listOf(files, 20) || "none changed"}`,
    `Checks: ${view.checks.map(describeCheck).join(", ") || "none ran, so this is not proven"}`,
    review && `Review: ${describeReview(review)}\n${listFindings(review, 6)}`.trim(),
    message && omitted.length > 0 && `Left out, though the checks saw them: ${listOf(omitted)}`,
    message && shared && `Your own uncommitted changes are in: ${listOf(view.shared)}`,
    view.flags.length > 0 && `Flags:\n${bullets(view.flags.map(describeFlag))}`,
  ]
    .filter(Boolean)
    .join("\n");
}
