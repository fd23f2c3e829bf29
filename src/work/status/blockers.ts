/** What stands in a work's way now. These functions are pure. */
import { type Outcome, refused } from "../actor.ts";
import type { Act, BlockerRule, ClearedBy, Found } from "./blocker-rule.ts";
import { RULES } from "./blocker-rules.ts";
import type { WorkState } from "./work-state.ts";

/** At run time the id of a kind of evidence is one too. */
export type BlockerCode = keyof typeof RULES;

export interface Blocker extends Found {
  code: BlockerCode;
  rule: BlockerRule;
  clearedBy: ClearedBy;
  /** Nothing can happen until a person has acted. */
  waits: boolean;
}

/** First things first. */
export function blockersOf(state: WorkState): Blocker[] {
  return (Object.keys(RULES) as BlockerCode[]).flatMap((code) => findBlocker(state, code) ?? []);
}

export function findBlocker(state: WorkState, code: BlockerCode): Blocker | undefined {
  const rule: BlockerRule = RULES[code];
  const found = rule.find(state);
  return found ? blockerFrom(code, found) : undefined;
}

export function blockerFrom(code: BlockerCode, found: Found): Blocker {
  const rule: BlockerRule = RULES[code];
  const { clearedBy = rule.clearedBy } = found;
  const waits = clearedBy === "person" || (clearedBy === "reply" && rule.state !== "parked");
  return { ...found, code, rule, clearedBy, waits };
}

export function blockerOf(state: WorkState, act: Act, who: "model" | "person" = "model"): Blocker | undefined {
  return blockersOf(state).find(({ rule }) => rule.stops.includes(act) && (who === "model" || rule.binds !== "model"));
}

/** Those that hold this finish. `commit` is false for one that is to make none. */
export function blockersOfFinish(state: WorkState, who: "model" | "person", commit = true): Blocker[] {
  const binding = { everyone: true, model: who === "model", commit };
  return blockersOf(state).filter(({ rule }) => binding[rule.binds]);
}

export function exitCodeOf({ clearedBy, waits }: Blocker): 1 | 2 | 3 {
  return clearedBy === "set-up" ? 2 : waits ? 3 : 1;
}

export function refusedBy({ code, reason }: Blocker): Outcome {
  return { ...refused(reason), covers: [code] };
}
