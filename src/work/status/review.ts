/** Where the verifier's review of the open change stands. These rules are pure. A review is never proof. */

import { blocks, describeFinding, type Finding } from "../../roles/findings.ts";
import { isEnabled } from "../../system/settings/roles.ts";
import { bullets } from "../../system/text/wording.ts";
import { isStrict } from "./strict.ts";
import { isWaived } from "./waivers.ts";
import type { WorkState } from "./work-state.ts";

export const MAX_ROUNDS = 2;

export interface Review {
  /** `fallback` is the main agent's own second look. `unreviewed` is content that no verifier saw. */
  state: "due" | "reviewed" | "blocked" | "waived" | "fallback" | "unreviewed";
  /** From the round that saw this content, or else the last that completed. */
  findings: readonly Finding[];
  /** Its findings whose citations did not hold. They block nothing, and the review is not shown as clean. */
  dropped: readonly string[];
  rounds: number;
  reason: string | null;
}

/** Undefined when no review is wanted. */
export function reviewOf(state: WorkState): Review | undefined {
  const { work, settings, content, changes } = state;
  const enabled = isEnabled(settings.roles, "verifier");
  if (!work || changes.length === 0) return undefined;
  const runs = work.step.reviews;
  const completed = runs.filter(({ outcome }) => outcome === "completed");
  const last = completed.findLast(({ of }) => of === content.tree) ?? completed.at(-1);
  const ofThis = runs.findLast(({ of }) => of === content.tree);
  const facts = {
    findings: last?.findings ?? [],
    dropped: last?.dropped ?? [],
    rounds: completed.length,
    reason: null,
  };
  const blocking = facts.findings.some(blocks);
  const waived = isWaived(work, "findings", String(completed.length));
  const current = last?.of === content.tree;

  if (enabled && !current && completed.length < MAX_ROUNDS && ofThis?.outcome !== "failed")
    return { ...facts, state: "due" };
  // Findings stand until a later round drops them or a person waives them, whatever else has changed.
  if (blocking && !waived) return { ...facts, state: "blocked", reason: ofThis?.reason ?? null };
  if (current) return { ...facts, state: blocking ? "waived" : "reviewed" };
  if (enabled) {
    const reason = ofThis?.reason ?? `it changed after the last of ${MAX_ROUNDS} rounds`;
    return { ...facts, state: "unreviewed", reason };
  }
  if (!isStrict(state)) return undefined;
  return ofThis?.outcome === "fallback"
    ? { ...facts, state: "fallback", reason: ofThis.reason ?? null }
    : { ...facts, state: "due" };
}

/** No further round can settle it. */
export function isFinal({ rounds, reason }: Review): boolean {
  return rounds >= MAX_ROUNDS || reason !== null;
}

/** The word for a commit's trailer. */
export function reviewLabel({ state }: Review): string {
  return state === "due" || state === "blocked" ? "unreviewed" : state;
}

export function describeReview(review: Review): string {
  const { state, findings, dropped, reason } = review;
  const lesser = findings.filter((finding) => !blocks(finding)).length;
  const unheld = dropped.length > 0 ? `, and ${dropped.length} dropped for a citation that did not hold` : "";
  return {
    due: "not reviewed yet",
    reviewed: `reviewed by a model, with ${lesser > 0 ? `${lesser} lesser` : "no"} finding${lesser === 1 ? "" : "s"}${unheld}`,
    blocked: "blocked by findings",
    waived: "findings waived by a person",
    fallback: `fallback: the main agent stood in, because ${reason}`,
    unreviewed: `unreviewed: ${reason}`,
  }[state];
}

/** A line for each finding, held or dropped. */
export function listFindings({ findings, dropped }: Review, most: number): string {
  return bullets([...findings.map(describeFinding), ...dropped.map((one) => `dropped: ${one}`)], most);
}
