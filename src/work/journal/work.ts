import type { Plan, Slice } from "../../plan/schema.ts";
import type { Baseline } from "../../proof/checkout/run-on-tree.ts";
import { NO_SIZE, type Size } from "../../scope/size.ts";
import type { Check } from "../../system/settings/schema.ts";
import type { Stamped } from "../../system/storage/journal.ts";
import type { EventNamed, ProofLabel, WorkEvent } from "./events.ts";

export interface Finished {
  slice: string | null;
  commit: string | null;
  label: ProofLabel | "recovered";
  at: string;
  /** What it changed, and the baseline it started from. Unknown for a recovered slice. */
  changed?: readonly string[];
  before?: string;
}

/** What holds only until the open slice or small change is finished. */
export interface Step {
  touched: readonly string[];
  replayed: readonly string[];
  bothEdited: readonly string[];
  lost?: EventNamed<"lost"> | undefined;
  /** An account of each failed attempt. */
  attempts: readonly string[];
  failed: readonly string[];
  failures: readonly EventNamed<"tests-failed">[];
  reminded?: EventNamed<"reminded">;
  parked: boolean;
  /** In a slice's worktree: the attempts from before the last retry, what a person said with each, and whose turn it is. */
  earlier: readonly string[];
  notes: readonly string[];
  escalated?: boolean;
  /** Slices that `belay run` left unfinished in their worktrees. */
  held: EventNamed<"held">["slices"];
  flaky: readonly string[];
  waivers: readonly EventNamed<"waived">[];
  assigned: readonly string[];
  reviews: readonly EventNamed<"consulted">[];
  /** Of the commit that was taken back. */
  undoneMessage?: string | undefined;
  refusal?: EventNamed<"commit-refused"> | undefined;
  /** Files of the user's that they took as the change, by verifying or finishing by hand. */
  adopted: readonly string[];
  request?: EventNamed<"finish-requested"> | undefined;
  finishing?: Stamped<EventNamed<"finishing">> | undefined;
}

export interface Work {
  id: string;
  openedAt: string;
  updatedAt: string;
  prefix: string;
  worktree: string;
  branch: string | null;
  head: string | null;
  baseline: string;
  /** Files that hold uncommitted changes of the user's. */
  usersChanges: readonly string[];
  detected: readonly Check[];
  spent: Size;
  accepted?: EventNamed<"plan-accepted"> | undefined;
  /** The last plan that a person accepted, which a later policy acceptance does not replace. */
  acceptedByPerson?: Plan | undefined;
  found: boolean;
  /** The plan was found in a commit, so it may be someone else's. */
  cloned?: boolean | undefined;
  /** HEAD when the work was opened. */
  firstHead: string | null;
  admitted: readonly EventNamed<"check-admitted">[];
  finished: readonly Finished[];
  scoped: { strayed: readonly string[]; uncertain: string | null };
  consulted: readonly EventNamed<"consulted">[];
  /** The plan-reviewer's runs since a plan was last accepted. */
  critiques: readonly EventNamed<"consulted">[];
  clarified?: boolean;
  trivial?: boolean;
  assignment?: EventNamed<"assigned">;
  /** `belay run` has taken up this plan, so a slice's edits may be in a slice's worktree. */
  ran?: boolean;
  undos: number;
  paused?: boolean;
  question?: string | undefined;
  /** Why the last plan was rejected, until the model has been told. */
  rejection?: string | undefined;
  left: boolean;
  closed?: "done" | "abandoned" | undefined;
  step: Step;
}

export const NEW_STEP: Step = {
  reviews: [],
  touched: [],
  replayed: [],
  bothEdited: [],
  attempts: [],
  failed: [],
  failures: [],
  parked: false,
  earlier: [],
  notes: [],
  held: [],
  flaky: [],
  waivers: [],
  assigned: [],
  adopted: [],
};

export function startWork(id: string, event: Stamped<EventNamed<"opened">>): Work {
  const { prefix, worktree, branch, head, baseline, dirt, detected, spent, at } = event;
  const place = { prefix, worktree, branch, head, baseline, usersChanges: dirt };
  const empty = { found: false, admitted: [], finished: [], left: false, step: NEW_STEP };
  return {
    id,
    openedAt: at,
    firstHead: head,
    updatedAt: at,
    detected,
    spent,
    undos: 0,
    scoped: { strayed: [], uncertain: null },
    consulted: [],
    critiques: [],
    ...place,
    ...empty,
  };
}

export function applyEvent(work: Work, event: Stamped<WorkEvent>): Work {
  return { ...work, updatedAt: event.at, ...changeOf(work, event) };
}

function changeOf(work: Work, event: Stamped<WorkEvent>): Partial<Work> {
  const { step } = work;
  const inStep = (change: Partial<Step>): Partial<Work> => ({ step: { ...step, ...change } });
  switch (event.type) {
    case "moved": {
      const { branch, head, worktree, baseline, dirt = work.usersChanges } = event;
      return { branch, head, worktree, baseline, usersChanges: dirt, left: false };
    }
    case "left":
      return { left: true };
    case "touched":
      return inStep({ touched: event.paths });
    case "touched-since":
      return inStep({ touched: [...without(step.touched, event.removed), ...event.added].sort() });
    case "replayed":
      return inStep({ replayed: [...step.replayed, ...event.paths] });
    case "claimed":
      return {
        baseline: event.baseline,
        usersChanges: without([...new Set([...work.usersChanges, ...event.paths])], event.clean ?? []),
        ...inStep({ adopted: without(step.adopted, event.paths) }),
      };
    case "both-edited":
      return inStep({ bothEdited: [...new Set([...step.bothEdited, ...event.paths])] });
    case "lost":
      return {
        // They stay the user's, for when they are brought back.
        usersChanges: [...new Set([...work.usersChanges, ...event.files])],
        ...inStep({ lost: event.files.length + event.staged.length + event.stashes.length > 0 ? event : undefined }),
      };
    case "adopted":
      return {
        baseline: event.baseline,
        usersChanges: without(work.usersChanges, event.paths),
        ...inStep({ adopted: [...step.adopted, ...event.paths] }),
      };
    case "plan-accepted":
      // Were policy to reset the count, a model could replan its way round the limit for ever.
      return event.by === "person"
        ? {
            accepted: event,
            rejection: undefined,
            critiques: [],
            acceptedByPerson: event.plan,
            ...inStep({ attempts: [], parked: false }),
          }
        : { accepted: event, rejection: undefined, critiques: [] };
    case "plan-rejected":
      return { rejection: event.reason };
    case "plan-found":
      return { found: true, cloned: event.committed };
    case "check-admitted":
      return { admitted: [...work.admitted, event] };
    case "check-failed":
      return inStep({ failed: [...step.failed, event.run] });
    case "check-flaky":
      return inStep({ flaky: [...step.flaky, event.check] });
    case "waived":
      return inStep({ waivers: [...step.waivers, event] });
    case "check-assigned":
      return inStep({ assigned: [...step.assigned, event.check] });
    case "scoped":
      return { scoped: { strayed: event.strayed, uncertain: event.uncertain } };
    case "consulted":
      return {
        consulted: [...work.consulted, event],
        ...(event.role === "plan-reviewer" && { critiques: [...work.critiques, event] }),
        ...(event.role === "verifier" && inStep({ reviews: [...step.reviews, event] })),
      };
    case "clarified":
      return { clarified: true };
    case "requested":
      return { trivial: event.trivial, ...(event.fresh && { consulted: [], critiques: [], clarified: false }) };
    case "tests-failed":
      return inStep({ failures: [...step.failures, event].slice(-5) });
    case "reminded":
      return inStep({ reminded: event });
    case "attempt-failed":
      return inStep({ attempts: [...step.attempts, event.account] });
    case "attempt-passed":
      return inStep({ attempts: [], parked: false });
    case "parked":
      return inStep({ parked: true });
    case "paused":
      return { paused: true };
    case "asked":
      return { question: event.question };
    case "resumed":
      return {
        paused: false,
        question: undefined,
        rejection: undefined,
        spent: NO_SIZE,
        ...(step.parked && inStep({ parked: false, attempts: [] })),
      };
    case "assigned":
      return { assignment: event };
    case "retried": {
      const said = [work.question && `You asked: ${work.question}`, event.note].filter(Boolean).join("\n");
      return {
        question: undefined,
        ...inStep({
          parked: false,
          attempts: [],
          earlier: [...step.earlier, ...step.attempts],
          notes: said ? [...step.notes, said] : step.notes,
          escalated: step.escalated || event.by === "escalation",
        }),
      };
    }
    case "held": {
      // The open slice stands here as it does in its worktree.
      const open = event.slices.find(({ slice }) => slice === openSlice(work)?.id);
      const parked = open !== undefined && !open.waits;
      const attempts = parked ? [...open.attempts, open.account] : [];
      const question = open?.waits ? open.account : undefined;
      return { ran: true, question, ...inStep({ held: event.slices, parked, attempts }) };
    }
    case "finish-requested":
      return inStep({ request: event });
    case "commit-refused":
      return inStep({ refusal: event });
    case "finishing":
      return inStep({ finishing: event });
    case "finish-failed":
      return inStep({ finishing: undefined });
    case "finished": {
      const { slice, commit, label, changed, at } = event;
      return {
        finished: [...work.finished, { slice, commit, label, at, changed, before: work.baseline }],
        baseline: event.tree,
        head: commit ?? work.head,
        usersChanges: commit ? without(work.usersChanges, changed) : work.usersChanges,
        detected: event.detected,
        question: undefined,
        step: { ...NEW_STEP, held: step.held },
      };
    }
    case "recovered":
      return {
        finished: [...work.finished, { slice: event.slice, commit: event.commit, label: "recovered", at: event.at }],
      };
    case "undone":
      return {
        finished: work.finished.filter(({ slice }) => slice !== event.slice),
        closed: undefined,
        undos: work.undos + 1,
        step: { ...NEW_STEP, touched: step.touched, lost: step.lost, undoneMessage: event.message },
      };
    case "closed":
      return { closed: event.reason };
    case "opened":
    case "plan-replaced":
    case "switched":
      return {};
  }
}

function without(paths: readonly string[], removed: readonly string[]): string[] {
  const gone = new Set(removed);
  return paths.filter((path) => !gone.has(path));
}

export function finishedSlices(work: Pick<Work, "finished">): string[] {
  return work.finished.flatMap(({ slice }) => slice ?? []);
}

export function remainingSlices(work: Work): Slice[] {
  const done = new Set(finishedSlices(work));
  return work.accepted?.plan.slices.filter(({ id }) => !done.has(id)) ?? [];
}

/** The first unfinished slice that waits for no other. In a slice's worktree, the one that it was given. */
export function openSlice(work: Work): Slice | undefined {
  const remaining = remainingSlices(work);
  if (work.assignment) {
    const { slice: given, also } = work.assignment;
    const slice = remaining.find(({ id }) => id === given);
    return slice && { ...slice, checks: [...new Set([...slice.checks, ...also])] };
  }
  return remaining.find(({ dependsOn }) => !remaining.some(({ id }) => dependsOn.includes(id)));
}

/** The unfinished slices that `belay run` left in their worktrees. */
export function heldSlices(work: Work): Step["held"] {
  const done = finishedSlices(work);
  return work.step.held.filter(({ slice }) => !done.includes(slice));
}

/** The hold that the open slice is parked or waits for, unless the user has since taken the slice up here. */
export function standingHold(work: Work): Step["held"][number] | undefined {
  const { parked, attempts } = work.step;
  return heldSlices(work).find(({ account }) => account === work.question || (parked && account === attempts.at(-1)));
}

export function isComplete(work: Work): boolean {
  if (work.assignment) return finishedSlices(work).includes(work.assignment.slice);
  return work.accepted ? remainingSlices(work).length === 0 : work.finished.some(({ slice }) => slice === null);
}

/** A plan that came with a commit, and that nobody here has taken up. */
export function isUnclaimedPlan(work: Work | undefined): boolean {
  return !!work?.cloned && !work.accepted;
}

export function baselineOf({ baseline, finished, openedAt }: Work): Baseline {
  return { tree: baseline, since: Date.parse(finished.at(-1)?.at ?? openedAt) };
}
