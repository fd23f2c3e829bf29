/** Small plans, and a model that plays any slice of one from what its request says. */
import { renderPlan } from "../../src/plan/render.ts";
import type { PlanInput } from "../../src/plan/schema.ts";
import { normalisePlan } from "../../src/plan/validate.ts";
import type { Step } from "../support/scripted-model.ts";
import { finish, write } from "../support/steps.ts";
import { type ChatRequest, textOf } from "../support/transcript.ts";

export const WORK = "tea";
export const PLAN = `.belay/work/${WORK}/PLAN.md`;
export const LOG = `.belay/work/${WORK}/LOG.md`;
export const RUN = ["run", "--auto", "--model", "scripted/scripted"];

export type SliceInput = Partial<PlanInput["slices"][number]>;

/** Unless told otherwise, slice S1 writes S1.txt. */
export function planOf(slices: readonly SliceInput[]): PlanInput {
  return {
    title: "Tea timer",
    goal: "Time the tea.",
    criteria: [{ id: "C1", text: "It rings" }],
    slices: slices.map((slice, at) => {
      const id = `S${at + 1}`;
      return { id, title: `Part ${at + 1}`, files: [`${id}.txt`], criteria: ["C1"], ...slice };
    }),
  };
}

/** The project's check fails while a text file holds "bad". */
export function filesOf(slices: readonly SliceInput[], settings: object = {}): Record<string, string> {
  const checks = [{ name: "test", run: "! grep -s bad *.txt" }];
  return {
    ".belay/settings.json": JSON.stringify({ checks, ...settings }),
    [PLAN]: renderPlan(normalisePlan(planOf(slices))),
  };
}

export function taskIn({ messages }: ChatRequest): string {
  return messages
    .filter(({ role }) => role === "user")
    .map(textOf)
    .join("\n");
}

export const usual = (id: string): Step[] => [write(`${id}.txt`, `${id}\n`), finish(`Add ${id}`)];

/** Each conversation starts from the top of its slice's steps. */
export function playing(stepsOf: (id: string, request: ChatRequest) => readonly Step[] = usual): Step[] {
  const step: Step = (request) => {
    const id = /Build slice (\w+) of/.exec(taskIn(request))?.[1] ?? "";
    return stepsOf(id, request)[request.messages.filter(({ role }) => role === "assistant").length] ?? "Done.";
  };
  return Array.from({ length: 2_000 }, () => step);
}
