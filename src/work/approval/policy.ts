/** Who may decide what. A person may decide anything, so this is about what they have allowed in advance. */

import type { Actor } from "../actor.ts";
import { isUnclaimedPlan } from "../journal/work.ts";
import type { WorkState } from "../status/work-state.ts";

/** Confirming the project's checks or its setup command, accepting a plan, and making a commit. */
export type Decision = "checks" | "setup" | "plan" | "commit";

export type Decider = Pick<Actor, "kind" | "auto">;
type Facts = Pick<WorkState, "work" | "settings">;

interface Grant {
  covers: readonly Decision[];
  holds(facts: Facts, decider: Decider): boolean | undefined;
}

/** None covers a flag, a secret, a finding or the user's own edits: those always wait for a person. */
const POLICY: Record<string, Grant> = {
  "--auto": { covers: ["checks", "setup", "commit"], holds: (_, { auto }) => auto },
  // For an agent it covers the plans of its task, and not one that came with the clone. `belay run` names the plan.
  "--auto, for a plan": {
    covers: ["plan"],
    holds: ({ work }, { auto, kind }) => auto && (kind === "person" || !isUnclaimedPlan(work)),
  },
  "a run": { covers: ["commit"], holds: ({ work }, { kind }) => kind === "model" && !!work?.assignment },
  "a run with --auto": { covers: ["plan"], holds: ({ work }, { kind }) => kind === "model" && work?.assignment?.auto },
  '"commit": "on"': {
    covers: ["commit"],
    holds: ({ settings }, { kind }) => kind === "model" && settings.commit === "on",
  },
  // A setting that came with a clone must not authorise the commands that came with it.
  '"planReview": "off"': {
    covers: ["plan"],
    holds: ({ work, settings }, { kind }) =>
      kind === "model" && settings.planReview === "off" && (!work?.found || work.accepted !== undefined),
  },
};

/** Whether this may be decided with nobody asked. */
export function policyAllows(decision: Decision, facts: Facts, decider: Decider): boolean {
  return Object.values(POLICY).some(({ covers, holds }) => covers.includes(decision) && holds(facts, decider));
}
