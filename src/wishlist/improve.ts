/** `/harness-improvement`: a person picks a gap, and it becomes ordinary work. */
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { PlanInput } from "../plan/schema.ts";
import { normalisePlan } from "../plan/validate.ts";
import type { Task } from "../session/scope-acts.ts";
import type { Dialog } from "../system/dialog.ts";
import { Fault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { prompt } from "../system/prompts.ts";
import { bullets, shorten } from "../system/text/wording.ts";
import { readWork } from "../work/journal/store.ts";
import { finishedSlices } from "../work/journal/work.ts";
import { syncAndLoad, type WorkState } from "../work/status/work-state.ts";
import { contractFaults, gapNamedIn, HARNESS, pathsOf, type Venue } from "./contract.ts";
import { gapCalled } from "./decide.ts";
import { describeEvidence, describeReach } from "./describe.ts";
import { isUnderWay } from "./follow.ts";
import { isListed } from "./gaps.ts";
import { isCollecting, wishlistFolder } from "./places.ts";
import { notePicked, readSelections } from "./selections.ts";
import { decideLocked, readWishlist, withWishlist } from "./store.ts";
import { refreshSummary } from "./summary.ts";

const MOST_OFFERED = 20;

function venueOf({ root }: Project): Venue {
  return ["bin/belay.js", "src/hosts/pi/belay.ts"].every((path) => existsSync(join(root, path))) ? "belay" : "project";
}

/** Returns the task for the model, unless the person picks nothing. `word` narrows the choice to one gap. */
export async function pickGap(project: Project, dialog: Dialog | undefined, word: string): Promise<string | undefined> {
  const folder = wishlistFolder(project);
  if (!dialog)
    throw new Fault("A person picks the gap, and nobody is here to ask. Run /harness-improvement in Belay's terminal.");
  if (!isCollecting(folder)) throw new Fault("The wishlist is off. `/wishlist on` starts it.");
  const state = await syncAndLoad(project);
  if (!state.on) throw new Fault("Belay is off here, so nothing could be proven. `/belay on` switches it on.");
  if (state.planFile || state.away || state.work?.step.touched.length)
    throw new Fault("Other work is open. Finish it, or end it with `/belay abandon`, and then pick a gap.");
  const { gaps } = readWishlist(folder);
  const offered = word ? [gapCalled(gaps, word)] : gaps.filter(isListed).slice(0, MOST_OFFERED);
  if (offered.length === 0) throw new Fault("The wishlist has no open gap.");
  if (offered[0]?.status === "retired")
    throw new Fault(`${offered[0].id} is retired. \`/wishlist reopen ${offered[0].id}\` puts it back.`);

  const venue = venueOf(project);
  const picked = await dialog.choose({
    title: "Which gap should the agent work on?",
    body:
      venue === "belay"
        ? "This is Belay's own checkout, so the work may change Belay itself."
        : "Here the work may change this project's skills, rules and checks. To change Belay, run this in its checkout.",
    options: Object.fromEntries(
      offered.map((gap) => [
        `gap ${gap.id}`,
        `${gap.id} (${describeReach(gap)}): ${shorten(gap.latest.limitation, 60)}`,
      ]),
    ),
  });
  const gap = offered.find(({ id }) => `gap ${id}` === picked);
  if (!gap) return undefined;

  const unplanned = readSelections(project).filter((one) => !one.work && isUnderWay(project, one));
  const id = randomUUID();
  await notePicked(project, { id, gap: gap.id, venue });
  await withWishlist(folder, () => {
    for (const earlier of unplanned.filter((one) => one.gap !== gap.id))
      decideLocked(folder, { action: "reopen", canonicalKey: earlier.gap, note: "another gap was picked" });
    decideLocked(folder, { action: "select", canonicalKey: gap.id, selection: id });
    refreshSummary(folder);
  });
  const bounds = prompt(`wishlist/improvement-${venue}`, { paths: HARNESS.join(", ") });
  return prompt("wishlist/improvement", { gap: gap.id, evidence: describeEvidence(gap), bounds });
}

/** Why a plan cannot be the contract of the picked gap. One that does not name the gap is other work, unless `owed`. */
export function refusePlan(project: Project, input: PlanInput, owed: boolean): string | undefined {
  const selection = readSelections(project).at(-1);
  if (!selection || !isUnderWay(project, selection)) return undefined;
  const plan = normalisePlan(input);
  if (!owed && gapNamedIn(plan) !== selection.gap) return undefined;
  // An amendment need not repeat the slices that are finished.
  const work = selection.work === undefined ? undefined : readWork(project, selection.work);
  const whole = {
    ...plan,
    slices: [
      ...plan.slices,
      ...(work?.accepted?.plan.slices.filter(({ id }) => finishedSlices(work).includes(id)) ?? []),
    ],
  };
  const faults = contractFaults(whole, selection.gap, selection.venue).map((fault) => `It ${fault}.`);
  return faults.length > 0 ? prompt("wishlist/improvement-refused", { faults: bullets(faults) }) : undefined;
}

/** For `/scope task`: all the paths of the open work, if that is an improvement. */
export function improvementTask({ project, work }: WorkState): Task | undefined {
  const plan = work?.accepted?.plan;
  const named = plan && gapNamedIn(plan);
  if (!plan || !named || !readSelections(project).some(({ gap }) => gap === named)) return undefined;
  return { slice: `${plan.slices.map(({ id }) => id).join(", ")} of the improvement`, files: pathsOf(plan) };
}
