/** What a slice's agent is told first. Belay's briefing follows it, with the files, the criteria and the checks. */

import type { Plan, Slice } from "../plan/schema.ts";
import { prompt } from "../system/prompts.ts";
import { bullets } from "../system/text/wording.ts";
import { finishedSlices, type Work } from "../work/journal/work.ts";

export function taskOf(work: Work, plan: Plan, slice: Slice, failedMerge: string | undefined): string {
  const list = (name: string, lines: readonly string[]): string =>
    lines.length > 0 ? `${name}:\n${bullets(lines, 50)}` : "";
  const finished = finishedSlices(work);
  const done = plan.slices.filter(({ id }) => finished.includes(id)).map(({ id, title }) => `${id}: ${title}`);
  const context = [
    `Goal of the plan: ${plan.goal}`,
    plan.users && `For: ${plan.users}`,
    list("Constraints", plan.constraints),
    list("Assumptions", plan.assumptions),
    list("Rejected", plan.rejected),
    list("Finished already", done.slice(-10)),
  ];
  const { earlier, attempts, notes } = work.step;
  const tried = [...earlier, ...attempts].slice(-10);
  return [
    prompt("runner/slice", {
      id: slice.id,
      title: plan.title,
      slice: slice.title,
      context: context.filter(Boolean).join("\n"),
    }),
    failedMerge && prompt("runner/merge", { reason: failedMerge }),
    tried.length > 0 && prompt("runner/attempts", { attempts: bullets(tried) }),
    notes.length > 0 && prompt("runner/notes", { notes: notes.join("\n\n") }),
  ]
    .filter(Boolean)
    .join("\n\n");
}
