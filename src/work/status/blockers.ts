/** What stands in a work's way now. These functions are pure. */
import { type Outcome, refused } from "../actor.ts";
import type { Act, BlockerRule, ClearedBy, Found } from "./blocker-rule.ts";
import { RULES } from "./blocker-rules.ts";
import type { View } from "./work-state.ts";

export type BlockerCode = keyof typeof RULES;

export interface Blocker extends Found {
  code: BlockerCode;
  rule: BlockerRule;
  clearedBy: ClearedBy;
  /** Nothing can happen until a person has acted. */
  waits: boolean;
}

/** First things first. */
export function blockersOf(view: View): Blocker[] {
  return (Object.keys(RULES) as BlockerCode[]).flatMap((code) => findBlocker(view, code) ?? []);
}

export function findBlocker(view: View, code: BlockerCode): Blocker | undefined {
  const rule: BlockerRule = RULES[code];
  const found = rule.find(view);
  return found ? blockerFrom(code, found) : undefined;
}

export function blockerFrom(code: BlockerCode, found: Found): Blocker {
  const rule: BlockerRule = RULES[code];
  const { clearedBy = rule.clearedBy } = found;
  const waits = clearedBy === "person" || (clearedBy === "reply" && rule.state !== "parked");
  return { ...found, code, rule, clearedBy, waits };
}

export function blockerOf(view: View, act: Act, who: "model" | "person" = "model"): Blocker | undefined {
  return blockersOf(view).find(({ rule }) => rule.stops.includes(act) && (who === "model" || rule.binds !== "model"));
}

/** Those that hold this finish. `commit` is false for one that is to make none. */
export function blockersOfFinish(view: View, who: "model" | "person", commit = true): Blocker[] {
  const binding = { everyone: true, model: who === "model", commit };
  return blockersOf(view).filter(({ rule }) => binding[rule.binds]);
}

export function exitCodeOf({ clearedBy, waits }: Blocker): 1 | 2 | 3 {
  return clearedBy === "set-up" ? 2 : waits ? 3 : 1;
}

export function refusedBy({ code, reason }: Blocker): Outcome {
  return { ...refused(reason), covers: [code] };
}
