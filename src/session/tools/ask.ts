import type { Project } from "../../system/project.ts";
import { withLock } from "../../system/storage/lock.ts";
import { type Actor, done, type Outcome, refused } from "../../work/actor.ts";
import { firstAnswer } from "../../work/approval/browser.ts";
import {
  type AskInput,
  askInTerminal,
  describeAnswers,
  describeForm,
  type Form,
  type FormAnswers,
  formOf,
  problemOf,
} from "../../work/approval/form.ts";
import { noteClarified } from "../../work/approval/requests.ts";
import { recordLocked } from "../../work/journal/store.ts";
import { openWorkLocked, syncLocked } from "../../work/journal/sync.ts";

export interface Asked extends Outcome {
  /** Nobody answered, so the run should end here. */
  waits?: true;
  answer?: string;
}

/** `belay_ask`. With a person present it needs no state, so it works whatever else is broken. */
export async function ask(project: Project, actor: Actor, input: AskInput): Promise<Asked> {
  const form = formOf(input);
  const problem = problemOf(form);
  if (problem) return refused(problem);
  const whole = describeForm(form);
  const answer = describeAnswers(form, (await put(actor, form)) ?? []);
  if (answer) {
    await noteClarified(project, "answer");
    return { ...done(`The user answered: ${answer}`), answer };
  }

  await withLock(project.local, async () => {
    const position = await syncLocked(project);
    if (!position.away)
      recordLocked(project, await openWorkLocked(project, position), { type: "asked", question: whole });
  });
  return { ...done("No answer yet. The work waits."), waits: true };
}

/** A plain question is quicker to answer where it is asked, so only a form or a preview opens a page too. */
function put({ dialog, browser }: Actor, form: Form): Promise<FormAnswers | undefined> | undefined {
  if (!dialog) return undefined;
  if (!browser || (!form.preview && form.fields.length === 1)) return askInTerminal(dialog, form);
  return firstAnswer(
    (signal) => askInTerminal(dialog, form, signal),
    (signal) => browser.fillIn(form, signal),
  );
}
