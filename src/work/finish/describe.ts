/** The words for how a finish ended. */

import { describeEvidence } from "../../evidence/describe.ts";
import { listOf } from "../../system/text/wording.ts";
import { describeUnproven } from "../criteria/last-plan.ts";
import { besidesTheWork } from "../journal/places.ts";
import type { Work } from "../journal/work.ts";
import { describeReview, listFindings } from "../status/review.ts";
import type { FinishedChange, NotCommitted } from "./commit.ts";

export function describeFinished(
  { slice, commit, subject, proof, checks, files, own, complete, review, evidence, unproven, warning }: FinishedChange,
  work: Work,
): string {
  const besides = besidesTheWork(work.id, own);
  const what = slice ? `Slice ${slice}` : "The change";
  const standing = {
    exact: "is proven (exact)",
    local: "is proven (local)",
    untested: "is finished, untested: the checks do not exercise it, so it is not proven",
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
    describeEvidence(evidence),
    warning,
    slice &&
      complete &&
      (work.assignment
        ? "`belay run` merges it from here."
        : `That was the last slice. The plan is complete. ${describeUnproven(unproven)}`.trim()),
  ]
    .filter(Boolean)
    .join("\n");
}

export function describeNotCommitted(outcome: NotCommitted): string {
  const git = (output: string): string => `Git did not commit the change:\n${output}`;
  switch (outcome.kind) {
    case "hook-rejected":
    case "index-locked":
      return git(outcome.output);
    case "git-failed":
      return git(outcome.output + (outcome.signs ? SIGNING_HINT : ""));
    case "trailers-removed":
      return git("a hook removed Belay's trailers from the message.");
    case "no-identity":
      return "Git has no identity to commit with. The user must set `git config user.name` and `user.email`.";
    case "altered":
      return `A git hook changed ${listOf(outcome.paths)} during the commit, and the result could not be proven. The commit was taken back; the edits are kept.`;
    case "branch-moved":
      return "The branch moved during the commit.";
  }
}

const SIGNING_HINT = "\nCommits here are signed. `belay finish` at a terminal asks for the key's passphrase.";
