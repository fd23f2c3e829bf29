import type { Dialog } from "../../system/dialog.ts";
import { Fault } from "../../system/fault.ts";
import type { Project } from "../../system/project.ts";
import { describePoint, describeRewind, pointJson, rewindJson, titleOf } from "../../work/restore/describe.ts";
import { livePoints, type Point } from "../../work/restore/points.ts";
import { listPoints, type Order, type Rewind, rewind as takeBack } from "../../work/restore/rewind.ts";
import { type Answer, type Console, countOption, type Invocation } from "./console.ts";

const MAX_OFFERED = 30;

export async function rewind({ options }: Invocation, io: Console): Promise<Answer> {
  const { list, redo, to, yes, json } = options;
  if ([list, redo, to !== undefined].filter(Boolean).length > 1)
    throw new Fault("Give only one of --list, --to and --redo.");
  const project = await io.project();
  const dialog = yes || json ? undefined : io.actor.dialog;
  if (list) {
    const points = livePoints(await listPoints(project)).reverse();
    const text =
      points.length > 0
        ? `${points.map(describePoint).join("\n")}\n\n\`belay rewind --to <id>\` takes back that request and those after it.`
        : "There are no restore points.";
    return { code: 0, text, json: { ok: true, points: points.map(pointJson) } };
  }

  let order: Order = redo ? { redo } : { to: to === undefined ? undefined : countOption("--to", to, 1) };
  const offered = dialog && io.rewound && !redo && to === undefined ? livePoints(await listPoints(project)) : [];
  if (dialog && offered.length > 0) {
    const picked = await pick(dialog, offered);
    if (picked === undefined) return refusal("Nothing was rewound.");
    order = { to: picked };
  }
  const done = await confirmAndRewind(project, order, dialog);
  if (typeof done === "string") return refusal(done);
  const text = describeOutcome(done);
  await io.rewound?.(done, text, dialog);
  return {
    code: done.clashes.length > 0 ? 1 : 0,
    text,
    json: { ok: done.clashes.length === 0, message: text, ...rewindJson(done) },
  };
}

/** With no dialog it goes ahead, since `--redo` takes it back. A string says why nothing was done. */
export async function confirmAndRewind(
  project: Project,
  order: Order,
  dialog: Dialog | undefined,
  opening = "",
): Promise<Rewind | string> {
  if (dialog) {
    const plan = await takeBack(project, order, { carryOut: false });
    if (typeof plan === "string") return plan;
    const answer = await dialog.choose({
      title: `${opening}${plan.redone ? "Bring" : "Take"} back ${titleOf(plan)}?`,
      body: describeRewind(plan, "would"),
      options: {
        yes: plan.redone ? "Yes, bring it back" : "Yes, rewind; my own edits stay",
        no: "No, leave the files",
      },
    });
    if (answer !== "yes") return "The files are left as they are.";
  }
  return takeBack(project, order, { carryOut: true });
}

export function describeOutcome(done: Rewind): string {
  const again = done.redone ? "" : "\n`belay rewind --redo` brings it back.";
  return `${done.redone ? "Brought" : "Took"} back ${titleOf(done)}.\n${describeRewind(done, "did")}${again}`;
}

async function pick(dialog: Dialog, points: readonly Point[]): Promise<number | undefined> {
  const recent = points.slice(-MAX_OFFERED).reverse();
  // Keys that are numbers would be sorted.
  const options = Object.fromEntries(recent.map((point) => [`#${point.id}`, describePoint(point)]));
  const answer = await dialog.choose({ title: "Rewind to before which request?", options });
  return answer === undefined ? undefined : Number(answer.slice(1));
}

function refusal(message: string): Answer {
  return { code: 1, text: message, json: { ok: false, message } };
}
