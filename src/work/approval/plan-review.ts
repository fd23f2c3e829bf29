/** What a plan must satisfy in this project, and what a person is shown before accepting it. */

import { isAbsolute } from "node:path";
import { contractOf, describeAmendment, sameSlice } from "../../plan/contract.ts";
import { testsNamedIn } from "../../plan/named-tests.ts";
import type { Plan } from "../../plan/schema.ts";
import { lintCheck } from "../../proof/checks/lint.ts";
import { describeFinding } from "../../roles/findings.ts";
import { Fault } from "../../system/fault.ts";
import { pathMatcher } from "../../system/globs.ts";
import { toRepoPath } from "../../system/project.ts";
import { bullets } from "../../system/text/wording.ts";
import { finishedSlices, type Work } from "../journal/work.ts";
import { readPlanFile } from "../records/plan-file.ts";
import type { WorkState } from "../status/work-state.ts";
import type { PlanSheet } from "./browser.ts";

export const APPROVAL_ANSWERS = { accept: "Accept", edit: "Edit the Markdown", reject: "Reject, with a reason" };

export function objectionsTo(plan: Plan, { project, work, changes, checks }: WorkState): string[] {
  const finished = work ? finishedSlices(work) : [];
  const before = work?.accepted?.plan.slices.filter(({ id }) => finished.includes(id)) ?? [];
  const planned = pathMatcher(plan.slices.flatMap(({ files }) => files.filter((file) => !file.startsWith("!"))));
  const open = plan.slices.filter(({ id }) => !finished.includes(id));
  const owed = checks.some(({ check, state }) => check.when === "end" && state !== "passed" && state !== "waived");
  if (work?.accepted && open.length === 0 && (changes.length > 0 || owed)) {
    return [
      changes.length > 0
        ? "No slice would be left for the unfinished changes. Keep one, or restore the files first."
        : "No slice would be left for the checks that run at the end. Keep one until belay_verify has passed them.",
    ];
  }
  return [
    ...before
      .filter((old) => !plan.slices.some((slice) => slice.id === old.id && sameSlice(slice, old)))
      .map(({ id }) => `${id} is finished and cannot change. Give further work a new slice id.`),
    ...open.flatMap(({ id, files, checks }) => [
      ...files
        .filter((file) => isAbsolute(file) || /^\.\.(\/|$)/.test(toRepoPath(project, file)))
        .map((file) => `${id}: ${file} is outside the repository.`),
      ...checks.flatMap((check) => {
        const reason = lintCheck(check, { root: project.root, planned });
        return reason ? `${id}: the check \`${check}\` is refused. ${reason}` : [];
      }),
    ]),
  ];
}

/** A model that amends its plan need not repeat what is finished. */
export function withFinishedSlices(plan: Plan, { work }: WorkState): Plan {
  const accepted = work?.accepted?.plan;
  if (!work || !accepted) return plan;
  const finished = finishedSlices(work);
  const kept = accepted.slices.filter(
    ({ id }) => finished.includes(id) && !plan.slices.some((slice) => slice.id === id),
  );
  const served = new Set(kept.flatMap(({ criteria }) => criteria));
  const criteria = accepted.criteria.filter(
    ({ id }) => served.has(id) && !plan.criteria.some((other) => other.id === id),
  );
  return { ...plan, criteria: [...criteria, ...plan.criteria], slices: [...kept, ...plan.slices] };
}

/** Policy accepts plans, but not the removal of a check that the work fails, or of a check or test that a person approved. */
export function dropsBindingCheck(plan: Plan, { work, slice }: WorkState): boolean {
  if (!work || !slice) return false;
  const finished = finishedSlices(work);
  const remaining = new Set(plan.slices.filter(({ id }) => !finished.includes(id)).flatMap(({ checks }) => checks));
  const approved = work.acceptedByPerson?.slices.filter(({ id }) => !finished.includes(id)) ?? [];
  const failed = slice.checks.filter((run) => work.step.failed.includes(run));
  const namedIn = (criteria: Plan["criteria"] = []): string[] => criteria.flatMap(({ text }) => testsNamedIn(text));
  const named = namedIn(plan.criteria);
  return (
    [...failed, ...approved.flatMap(({ checks }) => checks)].some((run) => !remaining.has(run)) ||
    namedIn(work.acceptedByPerson?.criteria).some((name) => !named.includes(name))
  );
}

/** The whole plan the first time; after that, only the difference. Plain text, since markup could hide a part. */
export function approvalScreen(plan: Plan, state: WorkState): string {
  const accepted = state.work?.accepted?.plan;
  if (accepted)
    return [
      `Change to the plan: ${accepted.title}`,
      ...describeAmendment(accepted, plan).map((line) => `  ${line}`),
    ].join("\n");

  const finished = state.work ? finishedSlices(state.work) : [];
  const project = state.projectChecks;
  const part = (name: string, lines: readonly string[]): string[] =>
    lines.length > 1
      ? [`${name}:`, ...lines.map((line) => `  ${line}`)]
      : lines.filter(Boolean).map((line) => `${name}: ${line}`);
  return [
    `Plan: ${plan.title}`,
    ...part("Goal", [plan.goal]),
    ...part("Users", [plan.users]),
    ...part("Constraints", plan.constraints),
    ...part("Assumptions", plan.assumptions),
    ...part("Rejected", plan.rejected),
    ...part(
      "Criteria",
      plan.criteria.map(({ id, text }) => `${id}  ${text}`),
    ),
    "Slices:",
    ...plan.slices.flatMap(({ id, title, criteria, dependsOn, files, checks }) => {
      const notes = [
        ...criteria,
        ...dependsOn.map((other) => `after ${other}`),
        ...(finished.includes(id) ? ["finished"] : []),
      ];
      return [
        `  ${id}  ${title}${notes.length > 0 ? ` (${notes.join(", ")})` : ""}`,
        `      files: ${files.join(", ")}`,
        ...checks.map((check) => `      check: ${check.replaceAll("\n", `\n${" ".repeat(13)}`)}`),
      ];
    }),
    ...part(
      "The project's checks",
      project.length > 0 ? project.map(({ run }) => run) : ["none; only the slices' own can prove this work"],
    ),
  ].join("\n");
}

/** The plan as its file has it now, since a person may edit that while a page shows it. */
export async function planSheet(state: WorkState, work: Work, advice: string[]): Promise<PlanSheet> {
  const file = await readPlanFile(state.project, work);
  if (!file?.ok) throw new Fault(file?.problem ?? "The plan's file is gone.");
  const { plan, path, text } = file;
  return {
    ...{ plan, path, text, advice },
    hash: contractOf(plan),
    accepted: work.accepted && { text: work.accepted.markdown, changes: describeAmendment(work.accepted.plan, plan) },
    finished: finishedSlices(work),
    projectChecks: state.projectChecks.map(({ run }) => run),
    objections: objectionsTo(plan, state),
  };
}

/** The plan-reviewer's last word. Empty when there was none. */
export function describeCritique({ work, planFile }: WorkState): string {
  const last = work?.critiques.at(-1);
  if (!last || !planFile?.ok || last.outcome === "fallback") return "";
  if (last.outcome === "failed") return `The plan-reviewer could not run: ${last.reason}`;
  const which = last.of === contractOf(planFile.plan) ? "this plan" : "an earlier draft";
  const findings = last.findings ?? [];
  return `The plan-reviewer, on ${which}:${findings.length > 0 ? `\n${bullets(findings.map(describeFinding), 10)}` : " no findings."}`;
}
