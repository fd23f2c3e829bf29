/** Words for the model and for people. Hosts only colour and place them. */

import { describeEvidence } from "../../evidence/describe.ts";
import { prompt } from "../../system/prompts.ts";
import { bullets, listOf, shorten } from "../../system/text/wording.ts";
import { describeUnproven } from "../criteria/last-plan.ts";
import { describeReview } from "./review.ts";
import type { Report, Status } from "./status.ts";
import type { WorkState } from "./work-state.ts";

/** One short line: the slice and the state of its proof. */
export function headline({ state, work, proof, review, drift, flags, on }: Status): string {
  if (!on) return "off";
  const slices = work?.slices ?? [];
  const finished = slices.filter((slice) => slice.state === "done").length;
  const where = work?.slice
    ? `${work.slice} (${finished + 1}/${slices.length})`
    : work?.plan
      ? "plan"
      : proof && "change";
  const label = proof && proof.label !== state ? ` (${proof.label})` : "";
  const deferred = proof?.checks.filter(({ result }) => result === "deferred").length;
  return [
    where,
    `${state}${label}`,
    proof?.checks.some(({ flaky }) => flaky) && "flaky",
    deferred && `${deferred} deferred`,
    review?.state === "blocked" && "findings",
    review?.state === "unreviewed" && "unreviewed",
    drift.length > 0 && `${drift.length} drift`,
    flags.length > 0 && `${flags.length} flagged`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** Ends every tool result: the state, what is in the way, and the next legal move. */
export function footer({ status, blockers, move }: Report, covered: readonly string[] = []): string {
  const reasons = blockers.flatMap(({ code, reason }) => (code === "unproven" || covered.includes(code) ? [] : reason));
  return [...reasons, `State: ${headline(status)}. Next: ${move}`].join("\n");
}

/** A worker hands its slice back, where the main agent would finish it. */
export function workerMove({ status, blockers, move }: Report): string {
  const failing = blockers.some(({ rule, waits }) => rule.step === "checks" && !waits);
  return status.proof && !failing
    ? "Reply with what you changed. The main agent finishes the slice."
    : move.replaceAll("belay_finish", "belay_verify");
}

export function describeStatus(status: Status, covered: readonly string[] = []): string {
  const { work, proof } = status;
  const marks = { done: "[x]", open: "[>]", todo: "[ ]" };
  const slices = (work?.slices ?? []).map(({ id, title, state, ticked, commit }) => {
    const note = commit?.slice(0, 7) ?? (ticked && state !== "done" ? "ticked, but not proven" : "");
    const held = work?.held.find(({ slice }) => slice === id)?.state;
    return held ? `  [!] ${id} ${title}  (${held})` : `  ${marks[state]} ${id} ${title}${note && `  (${note})`}`;
  });
  const checks = (proof?.checks ?? []).map(({ name, result, flaky, regressionOnly }) =>
    [name, result.replace("-", " "), flaky && "(flaky)", regressionOnly && "(regression-only)"]
      .filter(Boolean)
      .join(" "),
  );
  const reasons = status.obstacles
    .filter(({ code }) => code !== "failed" && !covered.includes(code))
    .map(({ reason }) => reason);
  return [
    `Belay: ${headline(status)}`,
    work?.title && `${work.title}${work.plan ? `  (${work.plan})` : ""}`,
    ...slices,
    work?.changed.length && `Changed: ${listOf(work.changed)}`,
    checks.length > 0 && `Checks: ${checks.join(", ")}`,
    proof?.label === "local" && proof.omitted.length > 0 && `Checked, but not in the commit: ${listOf(proof.omitted)}`,
    status.review && `Review: ${describeReview(status.review)}`,
    work?.roles.length &&
      `Roles: ${work.roles.map(({ role, outcome, model, reason }) => `${role} ${outcome} (${shorten(model ?? reason ?? "", 80)})`).join(", ")}`,
    !covered.includes("reported") && describeEvidence(status.evidence),
    status.unproven.length > 0 && `The last plan is complete. ${describeUnproven(status.unproven)}`,
    ...reasons,
    work?.attempts.length &&
      `Tried:\n${work.attempts.map((account, index) => `  ${index + 1}. ${account}`).join("\n")}`,
    ...(work?.held ?? []).map(
      ({ slice, state, account }) => `${slice} is ${state}:\n${account.replace(/^(?=.)/gm, "  ")}`,
    ),
    `Next: ${status.next}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** The open slice as the model needs it. Sent when the slice opens, in a new conversation and after compaction. */
export function describeSlice({ work, slice, checks, planFile }: WorkState): string {
  const plan = work?.accepted?.plan;
  if (!plan || !slice) return "";
  const criteria = plan.criteria.filter(({ id }) => slice.criteria.includes(id));
  const own = checks
    .filter(({ owner }) => owner === "slice")
    .map(
      ({ check, regressionOnly }) => `\`${check.run}\`${regressionOnly ? " (regression-only: it passes already)" : ""}`,
    );
  return prompt("work/slice", {
    id: slice.id,
    title: slice.title,
    place: `${work.finished.length + 1} of ${plan.slices.length}`,
    plan: `"${plan.title}", ${planFile?.path}`,
    files: listOf(slice.files, 50),
    criteria:
      bullets(
        criteria.map(({ id, text }) => `${id}: ${text}`),
        50,
      ) || "- (none)",
    checks: ["the project's", ...own].join(", "),
  });
}

/** There is nothing to tell the person at the end of a run. */
export function isUneventful({ on, state, proof }: Status): boolean {
  return !on || state === "idle" || (state === "working" && !proof);
}
