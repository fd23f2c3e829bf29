import type { Dialog } from "../system/dialog.ts";
import { withLock } from "../system/lock.ts";
import type { Project } from "../system/project.ts";
import { type Actor, done, type Outcome, refused } from "./actor.ts";
import { openWorkLocked, positionLocked } from "./position.ts";
import { noteClarified } from "./requests.ts";
import { recordLocked } from "./store.ts";

export const MAX_QUESTION_CHARS = 4_000;
export const MAX_OPTIONS = 12;

export interface Asked extends Outcome {
  /** Nobody answered, so the run should end here. */
  waits?: true;
  answer?: string;
}

/** `belay_ask`. With a person present it needs no state, so it works whatever else is broken. */
export async function ask(
  project: Project,
  actor: Actor,
  question: string,
  options: readonly string[] = [],
): Promise<Asked> {
  const choices = [...new Set(options.map((option) => option.trim()).filter(Boolean))];
  const whole = [question.trim(), ...choices.map((choice, index) => `  ${index + 1}. ${choice}`)].join("\n");
  if (!question.trim() || whole.length > MAX_QUESTION_CHARS || choices.length > MAX_OPTIONS) {
    return refused(
      `Ask one question, in at most ${MAX_QUESTION_CHARS} characters and with at most ${MAX_OPTIONS} options.`,
    );
  }
  const answer = actor.dialog && (await put(actor.dialog, question.trim(), choices));
  if (answer) {
    await noteClarified(project, "answer");
    return { ...done(`The user answered: ${answer}`), answer };
  }

  await withLock(project.local, async () => {
    const position = await positionLocked(project);
    if (!position.away)
      recordLocked(project, await openWorkLocked(project, position), { type: "asked", question: whole });
  });
  return { ...done("No answer yet. The work waits."), waits: true };
}

async function put(dialog: Dialog, title: string, choices: readonly string[]): Promise<string | undefined> {
  if (choices.length > 0) {
    const options = Object.fromEntries([
      ...choices.map((label, index) => [`option ${index}`, label]),
      ["other", "Something else…"],
    ]);
    const picked = await dialog.choose<string>({ title, options });
    if (picked !== "other") return picked && options[picked];
  }
  return (await dialog.input(title))?.trim();
}
