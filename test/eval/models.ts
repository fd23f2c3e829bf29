/** Scripted models for the harness, and a user whose Pi knows them. */
import type { Task } from "../../eval/task.ts";
import { runTrial } from "../../eval/trial.ts";
import { sandbox } from "../support/sandbox.ts";
import type { Step } from "../support/scripted-model.ts";
import { together, write } from "../support/steps.ts";

export const DONE = "That is it.\nSTATUS: done";
export const NOT_DONE = "Belay would not take it.\nSTATUS: not done";

export const solution = ({ reference }: Task) =>
  together(...Object.entries(reference.files).map(([path, text]) => write(path, text)));

export const echo = ({ reference }: Task) => `${reference.reply} Is that right?\nSTATUS: question`;

export async function trial(task: Task, arm: "pi" | "belay", steps: Step[], options = {}) {
  const box = await sandbox({ git: false });
  const script = box.script(steps);
  const result = await runTrial(task, arm, { model: "scripted/second", user: box.env, timeoutMs: 300_000, ...options });
  return { ...result, script };
}
