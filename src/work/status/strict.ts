/** What `strict` still asks of a request. These rules are pure, and each need names a move that meets it. */
import { isEnabled, type Role } from "../../system/settings/roles.ts";
import type { WorkState } from "./work-state.ts";

export interface Need {
  kind: "explorer" | "clarification" | "planner" | "plan" | "recheck";
  reason: string;
  move: string;
}

export function isStrict({ settings, work, on }: Pick<WorkState, "settings" | "work" | "on">): boolean {
  return on && settings.strict && !work?.trivial;
}

/** A run that failed is no checkpoint. The planner's holds only until the next commit. */
export function hasCheckpoint({ work }: Pick<WorkState, "work">, role: Role): boolean {
  return !!work?.consulted.some(
    (run) =>
      run.role === role && run.outcome !== "failed" && (role !== "planner" || run.after === work.finished.length),
  );
}

/** The first thing that is missing before an edit. */
export function strictNeed(state: WorkState): Need | undefined {
  if (!isStrict(state)) return undefined;
  const { work, settings } = state;
  const on = (role: Role): boolean => isEnabled(settings.roles, role);
  const delegate = (role: Role, task: string): string => {
    const last = work?.consulted.findLast((run) => run.role === role);
    return last?.outcome === "failed"
      ? `The ${role} could not run. Call belay_delegate once more; if it fails again, stop and tell the user, who can mend its model or run \`belay roles ${role} off\`.`
      : `Call belay_delegate with role ${role} and ${task}.`;
  };

  if (on("explorer") && !hasCheckpoint(state, "explorer")) {
    return {
      kind: "explorer",
      reason: "Strict: the explorer has not scouted this request.",
      move: delegate("explorer", "what to look for"),
    };
  }
  if (!work?.clarified && !state.planFile) {
    return {
      kind: "clarification",
      reason: "Strict: no clarification is recorded.",
      move: "Ask what is unclear with belay_ask. If nothing is, call belay_note with type VISION, and say the goal and why no question is needed.",
    };
  }
  if (!state.planFile && (!on("planner") || hasCheckpoint(state, "planner"))) {
    return {
      kind: "plan",
      reason: "Strict: every change needs an accepted plan.",
      move: "Call belay_plan, with any file changed so far in the first slice.",
    };
  }
  if (hasCheckpoint(state, "planner")) return undefined;
  const again = !!work?.finished.length;
  return {
    kind: again ? "recheck" : "planner",
    reason: again
      ? "Strict: the plan has not been checked since the last commit."
      : "Strict: the planner has not seen this request.",
    move: on("planner")
      ? delegate("planner", again ? "what the last slice taught you" : "the goal and what was found")
      : "Stand in for the planner: check that the remaining slices still hold, then send the plan again with belay_plan. Unchanged, it needs no approval.",
  };
}

const TRIVIAL = /^\s*(?:\[trivial\]|\(trivial\)|trivial\s*[:,–—-])/i;

/** Only the user's own message can say so. */
export function isMarkedTrivial(message: string): boolean {
  return TRIVIAL.test(message);
}
