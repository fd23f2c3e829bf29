/** The state of the work, as `belay status --json` gives it. */

import { type EvidenceJson, evidenceJson, flagsIn } from "../../evidence/describe.ts";
import { isUntested } from "../../evidence/engine.ts";
import { type CheckState, isFailing } from "../../proof/checks/due.ts";
import type { FlagKind } from "../../proof/flags/find.ts";
import type { Role } from "../../system/settings/roles.ts";
import { listOf } from "../../system/text/wording.ts";
import type { UnprovenCriterion } from "../criteria/last-plan.ts";
import type { ProofLabel } from "../journal/events.ts";
import { heldSlices, remainingSlices, standingHold } from "../journal/work.ts";
import { hasNoChecks } from "./blocker-rules.ts";
import { type Blocker, type BlockerCode, blockerFrom, blockersOf } from "./blockers.ts";
import { type Review, reviewOf } from "./review.ts";
import { strictNeed } from "./strict.ts";
import { isCheckedByHand } from "./waivers.ts";
import { omittedFiles, type WorkState } from "./work-state.ts";

export type State = "idle" | "working" | "unproven" | "failed" | "proven" | "waiting" | "parked";
export type ExitCode = 0 | 1 | 2 | 3;

export interface Status {
  state: State;
  work: WorkStatus | null;
  proof: ProofStatus | null;
  /** Null while no verifier is wanted. */
  review: Review | null;
  drift: string[];
  flags: { kind: FlagKind; path: string; detail: string }[];
  evidence: EvidenceJson[];
  /** Of a plan that has just been completed, the criteria that are not proven. */
  unproven: UnprovenCriterion[];
  /** What a person would do next. */
  next: string;
  /** What stands in the way of finishing, first things first. */
  obstacles: { code: BlockerCode; reason: string }[];
  on: boolean;
}

export interface WorkStatus {
  id: string;
  title: string | null;
  branch: string | null;
  plan: string | null;
  slice: string | null;
  slices: { id: string; title: string; state: "done" | "open" | "todo"; ticked: boolean; commit: string | null }[];
  changed: string[];
  attempts: string[];
  /** The slices that `belay run` left in their worktrees. `account` says where, why, and what to do. */
  held: { slice: string; state: "parked" | "waiting"; account: string }[];
  /** The latest run or stand-in of each role. */
  roles: { role: Role; outcome: "completed" | "failed" | "fallback"; model: string | null; reason: string | null }[];
}

export interface ProofStatus {
  label: ProofLabel | "unproven" | "failed";
  checks: {
    name: string;
    run: string;
    result: CheckState;
    flaky: boolean;
    regressionOnly: boolean;
    log: string | null;
  }[];
  /** Files that were there when the checks ran, and that the commit leaves out. */
  omitted: string[];
}

export interface Report {
  status: Status;
  exitCode: ExitCode;
  blockers: readonly Blocker[];
  /** What the model should do next. */
  move: string;
}

export function proofOf(state: WorkState): ProofStatus {
  const omitted = omittedFiles(state);
  const checks = state.checks.map(({ check, state, flaky, regressionOnly, result }) => {
    return { name: check.name, run: check.run, result: state, flaky, regressionOnly, log: result?.log ?? null };
  });
  return { label: labelOf(state, omitted), checks, omitted };
}

function labelOf(state: WorkState, omitted: readonly string[]): ProofStatus["label"] {
  const has = (wanted: CheckState): boolean => state.checks.some(({ state }) => state === wanted);
  if (state.checks.some(isFailing) || state.tests.faults.length > 0) return "failed";
  if (has("pending")) return "unproven";
  if (has("waived")) return "waived";
  if (state.changes.length === 0 && isCheckedByHand(state)) return "manual";
  const lacksTests = has("no-tests") && !state.checks.some(({ state, result }) => state === "passed" && result?.ran);
  const isShown = state.evidence.some(
    ({ kind, result }) => kind.testsChange && kind.id !== "new-tests" && result === "passed",
  );
  const isAdmitted = !!state.work?.step.reminded?.reason && !isShown;
  if (lacksTests || (has("passed") && (isAdmitted || state.evidence.some(isUntested)))) return "untested";
  const isWhole = omitted.length === 0 && state.project.hasGit && !state.evidence.some(({ local }) => local);
  if (has("passed")) return isWhole ? "exact" : "local";
  if (!hasNoChecks(state)) return "unchecked";
  return isCheckedByHand(state) ? "manual" : "unproven";
}

/** A `guest` is another agent than Pi. */
export function assess(state: WorkState, { guest = false } = {}): Report {
  const blockers = blockersOf(state);
  const { work, changes, content } = state;
  const requested = work?.step.request?.tree === content.tree;
  const proof = changes.length > 0 || requested ? proofOf(state) : null;
  const [first] = blockers;
  const lead = first ?? clearWay(state, proof !== null, requested);
  const summary = stateOf(state, blockers, proof, !!lead.waits);

  const slicesRemain = work !== undefined && remainingSlices(work).length > (proof ? 1 : 0);
  const broken = first?.clearedBy === "set-up";
  const exitCode = !state.on ? 0 : broken ? 2 : summary === "waiting" ? 3 : first || slicesRemain ? 1 : 0;
  const status: Status = {
    state: summary,
    work: workOf(state),
    proof,
    review: reviewOf(state) ?? null,
    drift: [...new Set([...state.drift, ...state.strayed])],
    flags: flagsIn(state.evidence).map(({ kind, path, detail }) => ({ kind, path, detail })),
    evidence: evidenceJson(state.evidence),
    unproven: summary === "idle" ? [...state.unproven] : [],
    next: guest ? lead.person : personsMove(lead),
    obstacles: blockers.map(({ code, reason }) => ({ code, reason })),
    on: state.on,
  };
  return { status, exitCode, blockers, move: lead.model };
}

/** With the command that sends a reply from the shell. */
export function personsMove({ person, reply }: Pick<Blocker, "person" | "reply">): string {
  return reply ? `${person.slice(0, -1)}, for example \`belay -c -p "${reply}"\`.` : person;
}

function stateOf(state: WorkState, blockers: readonly Blocker[], proof: ProofStatus | null, waits: boolean): State {
  const giving = (state: State): Blocker[] => blockers.filter(({ rule }) => rule.state === state);
  if (giving("failed").some(({ clearedBy }) => clearedBy === "set-up")) return "failed";
  if (giving("parked").length > 0) return "parked";
  if (waits) return "waiting";
  if (!proof) return state.slice || giving("working").length > 0 ? "working" : "idle";
  if (giving("failed").length > 0) return "failed";
  if (proof.label === "failed" || proof.label === "unproven") return proof.label;
  return (proof.label === "exact" || proof.label === "local") && giving("working").length === 0 ? "proven" : "working";
}

function clearWay(
  state: WorkState,
  changed: boolean,
  requested: boolean,
): Pick<Blocker, "model" | "person"> & { waits?: boolean } {
  if (requested) {
    const model = "The commit waits for the user. Stop, and tell them that `belay finish` makes it.";
    return { model, person: "Run `belay finish` to commit.", waits: true };
  }
  if (changed) return { model: "Call belay_finish.", person: "Run `belay finish`." };
  if (state.slice) {
    const { id } = state.slice;
    return {
      model: `Build slice ${id}, then call belay_finish.`,
      person: state.work?.ran
        ? "Run `belay run` to go on, unless it is running. What it has begun is in its worktrees."
        : `Ask the agent to continue, or build slice ${id} yourself and run \`belay finish\`.`,
    };
  }
  const yours = state.project.hasGit && state.uncommitted.length > 0;
  const resting =
    state.resting.length > 0
      ? ` Or take up a plan that rests, with \`belay approve <work>\`: ${listOf(state.resting, 5)}.`
      : "";
  const need = state.work && strictNeed(state);
  return {
    model: need
      ? `Reply to the user if nothing has to change. Otherwise: ${need.move}`
      : "Nothing is open. Go on with the request, or reply to the user if it is done.",
    person: `Give the agent a task.${resting}${yours ? " To check and commit your own changes, run `belay verify` or `belay finish`." : ""}`,
  };
}

function workOf(state: WorkState): WorkStatus | null {
  const work = state.work ?? state.away;
  const file = state.planFile?.ok ? state.planFile : undefined;
  const plan = work?.accepted?.plan ?? file?.plan;
  if (
    !work ||
    (!plan && !state.planFile && !state.away && state.changes.length === 0 && !work.question && !work.step.lost)
  )
    return null;
  const slices = (plan?.slices ?? []).map(({ id, title }) => {
    const finish = work.finished.find(({ slice }) => slice === id);
    const progress = finish ? "done" : id === state.slice?.id ? "open" : "todo";
    return {
      id,
      title,
      state: progress,
      ticked: file?.ticked.includes(id) ?? false,
      commit: finish?.commit ?? null,
    } as const;
  });
  return {
    id: work.id,
    title: plan?.title ?? null,
    branch: work.branch,
    plan: state.planFile?.path ?? null,
    slice: state.slice?.id ?? null,
    slices,
    changed: state.changes.map(({ path }) => path),
    attempts: [...(standingHold(work) ?? work.step).attempts],
    held: heldSlices(work).map(({ slice, waits, account }) => ({
      slice,
      state: waits ? "waiting" : "parked",
      account,
    })),
    roles: [...new Map(work.consulted.map((run) => [run.role, run])).values()].map(
      ({ role, outcome, model, reason }) => ({ role, outcome, model: model ?? null, reason: reason ?? null }),
    ),
  };
}

/** What status says when Belay cannot read its own state or take a snapshot. */
export function faultReport(reason: string): Report {
  const next = "Put that right, then run `belay status`. `belay doctor` looks for causes.";
  const move = "Nothing can be proven until this is put right. Reading still works. Tell the user.";
  const obstacles = [{ code: "problem", reason } as const];
  return {
    status: {
      state: "failed",
      work: null,
      proof: null,
      review: null,
      drift: [],
      flags: [],
      evidence: [],
      unproven: [],
      next,
      obstacles,
      on: true,
    },
    exitCode: 2,
    blockers: [blockerFrom("problem", { reason, model: move, person: next })],
    move,
  };
}
