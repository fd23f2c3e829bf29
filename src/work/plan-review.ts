/** What a plan must satisfy in this project, and what a person is shown before accepting it. */
import { isAbsolute } from "node:path";
import { lintCheck } from "../proof/check-lint.ts";
import { pathMatcher } from "../system/globs.ts";
import { toRepoPath } from "../system/project.ts";
import { bullets } from "./obstacles.ts";
import { describeAmendment, sameSlice } from "./plan/contract.ts";
import { renderPlan } from "./plan/render.ts";
import type { Plan } from "./plan/schema.ts";
import { finishedSlices } from "./state.ts";
import type { View } from "./view.ts";

export function objectionsTo(plan: Plan, { project, work }: View): string[] {
  const finished = work ? finishedSlices(work) : [];
  const before = work?.accepted?.plan.slices.filter(({ id }) => finished.includes(id)) ?? [];
  const planned = pathMatcher(plan.slices.flatMap(({ files }) => files.filter((file) => !file.startsWith("!"))));
  const open = plan.slices.filter(({ id }) => !finished.includes(id));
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
export function withFinishedSlices(plan: Plan, { work }: View): Plan {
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

/** Policy accepts plans, but not the removal of the very check that the work fails. */
export function dropsFailedCheck(plan: Plan, { work, slice }: View): boolean {
  if (!work || !slice) return false;
  const finished = finishedSlices(work);
  const remaining = new Set(plan.slices.filter(({ id }) => !finished.includes(id)).flatMap(({ checks }) => checks));
  return slice.checks.some((run) => work.step.failed.includes(run) && !remaining.has(run));
}

/** The whole plan the first time; after that, only the difference. */
export function approvalScreen(plan: Plan, view: View): string {
  const accepted = view.work?.accepted?.plan;
  if (accepted)
    return `# Change to "${accepted.title}"\n\n${bullets(describeAmendment(accepted, plan), Number.POSITIVE_INFINITY)}`;
  const project = view.confirmedChecks?.length ? view.confirmedChecks : (view.proposedChecks ?? []);
  const checks =
    bullets(
      project.map(({ run }) => `\`${run}\``),
      100,
    ) || "None. Only the slices' own checks can prove this work.";
  return `${renderPlan(plan, view.work ? finishedSlices(view.work) : [])}\n## The project's checks\n${checks}`;
}
