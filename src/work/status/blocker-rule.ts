/** What every blocker says of itself, so that no list of blockers is kept anywhere else. */
import type { WorkEvent } from "../journal/events.ts";
import type { WorkState } from "./work-state.ts";

/**
 * What a blocker can stop besides a finish. `decide` is approving and waiving, `build` is planning and a run's slice,
 * `commit` is `/commit`, `delegate` is starting a worker, and `stop` is the checks that run when the model stops.
 */
export type Act = "decide" | "verify" | "build" | "run" | "push" | "commit" | "delegate" | "stop";

/** `reply` is the user's next message. `set-up` is a file to repair or a switch to set, and gives exit code 2. */
export type ClearedBy = "model" | "person" | "reply" | "set-up";

export interface Found {
  reason: string;
  /** The next move for the model, and for a person. */
  model: string;
  person: string;
  /** A message that would do, for a host that can show the command to send it with. */
  reply?: string;
  /** Where it is not as the rule says. */
  clearedBy?: ClearedBy;
}

/** How the commit prompt settles a blocker. Its answer always does. */
export interface Consent {
  /** What else does: a person's own finish, its `--yes` or its `--manual`; or only that answer. */
  by: "finishing" | "yes" | "manual" | "answer";
  /** Added to the answer, so that it says what it accepts. */
  words: string;
  events(state: WorkState, commit: boolean): WorkEvent[];
}

export type BlockerRule = {
  clearedBy: ClearedBy;
  /** `model`: a person who finishes by hand has taken the work over. `commit`: a finish that makes none is not held. */
  binds: "everyone" | "model" | "commit";
  /** Of the work, while this stands. `working` only keeps it from being called proven, and `any` leaves it to the proof. */
  state: "failed" | "parked" | "working" | "any";
  /** The model hears of it after the very call that brought it about. */
  announced: boolean;
  stops: readonly Act[];
  find(state: WorkState): Found | false | undefined;
} & (
  | {
      /** The step of a finish that it stops. One from the `commit` step is an earlier refusal, and that is tried again. */
      step: "start" | "change" | "checks" | "commit";
      consent?: never;
    }
  | { step: "consent"; consent: Consent }
);
