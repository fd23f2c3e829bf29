/** The decisions made before a tool runs. They use only what is already in memory. */

import type { ShellVerdict } from "../../proof/checks/shell-verdict.ts";
import { isLockFile, isTestFile } from "../../proof/file-kinds.ts";
import { isOwnFile } from "../../proof/snapshot/own-files.ts";
import { exceeds } from "../../scope/size.ts";
import { pathMatcher } from "../../system/globs.ts";
import { findBlocker } from "../../work/status/blockers.ts";
import { isStrict, strictNeed } from "../../work/status/strict.ts";
import type { WorkState } from "../../work/status/work-state.ts";

export type WriteVerdict = { kind: "allow" } | { kind: "outside" } | { kind: "refuse"; reason: string };

export function judgeWrite(state: WorkState, path: string): WriteVerdict {
  const { slice, changes, operation, size, settings } = state;
  // A file that is changed already may be in the middle of being restored.
  const free = isOwnFile(path) || operation || state.content.snapshot.conflicted.includes(path);
  if (free || changes.some((change) => change.path === path)) return { kind: "allow" };
  const need = strictNeed(state);
  if (need) return { kind: "refuse", reason: `${path} was not written. ${need.reason}\nNext: ${need.move}` };
  const waits = isStrict(state) && !slice && (findBlocker(state, "problem") ?? findBlocker(state, "plan-waits"));
  if (waits) return { kind: "refuse", reason: `${path} was not written. ${waits.reason}\nNext: ${waits.model}` };
  if (slice) return { kind: pathMatcher(slice.files)(path) ? "allow" : "outside" };
  if (!exceeds(size, settings.smallChange) || isTestFile(path) || isLockFile(path)) return { kind: "allow" };
  const blocker = findBlocker(state, "plan-waits") ?? findBlocker(state, "needs-plan");
  return { kind: "refuse", reason: `${path} was not written. ${blocker?.reason}\nNext: ${blocker?.model}` };
}

export function shellRefusal(verdict: ShellVerdict): string | undefined {
  if (verdict.kind === "commit") {
    return "No part of this command was run: here Belay makes the commits, after its checks. Run any other part again without `git commit`, then call belay_finish with the message.";
  }
  if (verdict.kind !== "human-act") return undefined;
  const instead =
    verdict.act === "finish"
      ? "Call belay_finish instead."
      : "If you think it is needed, ask with belay_ask or say so in your reply.";
  return `No part of this command was run: \`belay ${verdict.act}\` is for a person. ${instead}`;
}

export const STATE_REFUSAL =
  "That file is Belay's own state or the user's settings, and only a person changes those. Reading it is fine; to have it changed, ask with belay_ask.";
