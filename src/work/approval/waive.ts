/** `belay waive`. */
import { describeFinding as describeEvidenceFinding } from "../../evidence/describe.ts";
import { blockerCodeOf } from "../../evidence/engine.ts";
import { isFailing } from "../../proof/checks/due.ts";
import { recordTrust } from "../../proof/trust.ts";
import { type WaivedEvent, waived, waivedFailure } from "../../proof/waiver.ts";
import { blocks, describeFinding } from "../../roles/findings.ts";
import { Fault } from "../../system/fault.ts";
import { pathMatcher } from "../../system/globs.ts";
import type { Project } from "../../system/project.ts";
import { bullets, listOf } from "../../system/text/wording.ts";
import { done, type Outcome } from "../actor.ts";
import { claim } from "../authors/ownership.ts";
import { NO_LOSS, namesOf } from "../authors/record.ts";
import type { WorkEvent } from "../journal/events.ts";
import { record } from "../journal/store.ts";
import { reviewWaivers } from "../status/blocker-rules.ts";
import { blockerOf, findBlocker, refusedBy } from "../status/blockers.ts";
import { reviewOf } from "../status/review.ts";
import { syncAndLoad, type WorkState } from "../status/work-state.ts";

/** A word as it was typed, and as a path from the project's root. */
export interface Target {
  word: string;
  path: string;
}

/** Something that a person can waive. */
export interface Waivable {
  /** The words that name it. Its `path` does too, and so does a folder or a glob unless it is `exact`. */
  names: readonly string[];
  path?: string;
  exact?: boolean;
  /** A bare `belay waive` covers it. */
  bare: boolean;
  said: string;
  events?: readonly WorkEvent[];
  lasting?: readonly WaivedEvent[];
}

function waivablesOf(state: WorkState): Waivable[] {
  const { work } = state;
  const checks = state.checks.filter(isFailing).flatMap(({ check, key, result, inherited }): Waivable[] => {
    const waivers = result ? [waivedFailure(key, result)] : [];
    const old = inherited || !work;
    const events: WorkEvent[] = [...(old ? [] : waivers), { type: "attempt-passed" }];
    const said = `${check.name} is waived. It will never be shown as passed.`;
    return [{ names: [check.name], bare: old, said, events, lasting: old ? waivers : [] }];
  });
  const findings = state.evidence.flatMap(({ kind, open }) =>
    open.map((finding): Waivable => {
      const [exact, waivers] = [kind.waiver === "by-path", [waived(blockerCodeOf(kind), finding.key)]];
      return {
        names: exact ? [] : [kind.id],
        path: finding.path ?? ".",
        exact,
        bare: !exact,
        said: `${kind.advice ? "Will be committed" : "Accepted"}: ${describeEvidenceFinding(kind, finding)}`,
        ...(kind.advice ? { lasting: waivers } : { events: waivers }),
      };
    }),
  );
  const lost = work?.step.lost;
  const review = (findBlocker(state, "findings") ?? findBlocker(state, "unreviewed")) && reviewOf(state);
  const reviewed =
    review?.state === "blocked"
      ? `Waived: ${review.findings.filter(blocks).map(describeFinding).join("\n  ")}`
      : "The change may finish unreviewed.";
  return [
    ...checks,
    ...findings,
    ...(lost
      ? [{ names: ["lost"], bare: false, said: `Let go: ${listOf(namesOf(lost), 20)}`, events: [NO_LOSS] }]
      : []),
    ...(review
      ? [{ names: ["review", "findings", "verifier"], bare: true, said: reviewed, events: reviewWaivers(state) }]
      : []),
  ];
}

/** What the targets waive, and which changed files they name that are then claimed as the user's. Pure. */
export function chooseWaivers(
  state: WorkState,
  targets: readonly Target[],
): { chosen: Waivable[]; claims: string[]; left: string[] } {
  const all = waivablesOf(state);
  const names = new Set(all.flatMap((one) => one.names));
  const words = new Set(targets.map(({ word }) => word));
  const paths = targets.filter(({ word }) => !names.has(word));
  const changed = state.changes.map(({ path }) => path);
  const known = [...new Set([...changed, ...all.flatMap(({ path }) => path ?? [])])];
  const unknown = paths.filter(({ path }) => !known.some(pathMatcher([path]))).map(({ word }) => word);
  if (unknown.length > 0) {
    throw new Fault(
      `Not a failing check, a flag or a changed file: ${listOf(unknown)}. These are: ${listOf([...names, ...known], 20) || "none"}.`,
    );
  }
  const covers = pathMatcher(paths.map(({ path }) => path));
  const isNamedByPath = ({ path, exact }: Waivable): boolean =>
    path !== undefined &&
    (exact ? paths.some((one) => one.path === path) && !state.drift.includes(path) : covers(path));
  const chosen = all.filter((one) =>
    targets.length === 0 ? one.bare : one.names.some((name) => words.has(name)) || isNamedByPath(one),
  );
  const accepted = new Set(chosen.flatMap(({ path }) => (path && !state.drift.includes(path) ? path : [])));
  return {
    chosen,
    claims: changed.filter((path) => covers(path) && !accepted.has(path)),
    left: [...new Set([...all.flatMap((one) => one.names[0] ?? one.path ?? []), ...state.drift])],
  };
}

export async function waive(project: Project, targets: readonly Target[]): Promise<Outcome> {
  const state = await syncAndLoad(project);
  const blocker = blockerOf(state, "decide");
  if (blocker) return refusedBy(blocker);
  const { chosen, claims, left } = chooseWaivers(state, targets);
  const lasting = chosen.flatMap((one) => one.lasting ?? []);
  if (lasting.length > 0) await recordTrust(project, ...lasting);
  const events = chosen.flatMap((one) => one.events ?? []);
  if (state.work && events.length > 0) await record(project, state.work, ...events);
  const wanted = new Set(claims);
  const claimed = wanted.size > 0 ? await claim(project, "person", (path) => wanted.has(path)) : [];
  const lines = [
    ...chosen.map(({ said }) => said),
    ...claimed.map((path) => `${path} is yours, and stays out of the commit.`),
  ];
  if (lines.length > 0) return done(bullets(lines, 100));
  return done(
    left.length > 0 ? `Nothing was waived. Name what you mean: ${listOf(left)}.` : "There is nothing to waive.",
  );
}
