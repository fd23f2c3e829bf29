/** The gaps that Belay sees for itself. Their words are fixed, so no path or command can be in one. */
import { outside } from "../scope/bounds.ts";
import type { Stamped } from "../system/storage/journal.ts";
import type { WorkEvent } from "../work/journal/events.ts";
import { applyEvent, openSlice, startWork, type Work } from "../work/journal/work.ts";
import type { Sighting } from "./collect.ts";
import { gapNamedIn } from "./contract.ts";
import type { GapReport } from "./records.ts";

export const REPEATED = 3;
export const SLOW_MS = 60_000;

const gap = (capability: string, scenario: string, limitation: string, impact: GapReport["impact"]): GapReport => ({
  capability,
  scenario,
  limitation,
  impact,
});
const refusals = (what: string, limitation: string): GapReport =>
  gap(`Repeated ${what} refusals`, `The agent's ${what} was refused ${REPEATED} times.`, limitation, "degraded");

export const FRICTION = {
  parked: gap(
    "Parked work",
    "A slice or change used up its attempts.",
    "The agent could not get the checks to pass.",
    "degraded",
  ),
  flaky: gap(
    "Flaky check",
    "A check failed and then passed on the same content.",
    "Its result cannot be relied on.",
    "degraded",
  ),
  slow: gap("Slow check", "A check took over a minute, or timed out.", "Every proof waits for it.", "minor"),
  drift: gap(
    "Recurring drift",
    "Files changed outside the slice or the scope.",
    "Plans miss files that the work needs.",
    "minor",
  ),
  edit: refusals("edit", "It keeps writing where or when it may not."),
  command: refusals("command", "It keeps trying commands that are not its to run."),
  plan: refusals("plan", "Its plans are not ones that can be accepted."),
  finish: refusals("finish", "It keeps claiming work that is not done."),
  commit: refusals("commit", "A hook or git itself rejects content that the agent offers."),
} satisfies Record<string, GapReport>;

export type Friction = keyof typeof FRICTION;

/** What one work's journal shows from a time on. `wasSlow` says whether a check was slow on some content. */
export function frictionIn(
  [first, ...events]: readonly Stamped<WorkEvent>[],
  since: string,
  wasSlow: (tree: string) => boolean,
): Sighting[] {
  if (first?.type !== "opened") return [];
  const sightings: Sighting[] = [];
  const counts = new Map<string, number>();
  let work = startWork("", first);
  for (const event of events) {
    const task = openSlice(work)?.id ?? "";
    const kind = event.at >= since ? frictionOf(work, event, wasSlow) : undefined;
    work = applyEvent(work, event);
    if (!kind) continue;
    const count = (counts.get(`${kind} ${task}`) ?? 0) + 1;
    counts.set(`${kind} ${task}`, count);
    // A work's id changes when it gets a plan, and the time at which it was opened does not.
    if (count === (kind === "commit" ? REPEATED : 1))
      sightings.push({ report: FRICTION[kind], session: first.at, task, at: event.at, source: "journal" });
  }
  return sightings;
}

function frictionOf(work: Work, event: WorkEvent, wasSlow: (tree: string) => boolean): Friction | undefined {
  switch (event.type) {
    case "parked":
      return "parked";
    case "held":
      return event.slices.some(({ waits }) => !waits) ? "parked" : undefined;
    case "check-flaky":
      // Belay's own files are no part of the content, so a check of one that is being improved only seems flaky.
      return work.accepted && gapNamedIn(work.accepted.plan) ? undefined : "flaky";
    case "commit-refused":
      return "commit";
    case "attempt-failed":
      return / timed out\b[^;]*$/.test(event.account) ? "slow" : undefined;
    case "finished":
      return wasSlow(event.tree) ? "slow" : undefined;
    case "scoped":
      return event.strayed.some((path) => !work.scoped.strayed.includes(path)) ? "drift" : undefined;
    case "touched": {
      const known = new Set([...work.step.touched, ...work.step.replayed]);
      const fresh = event.paths.filter((path) => !known.has(path));
      const slice = openSlice(work);
      return slice && outside(slice.files, fresh).length > 0 ? "drift" : undefined;
    }
    default:
      return undefined;
  }
}
