/** What the person is told when a run ends, so that the model's word is never the last on unproven work. */

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { listOf } from "../../../system/text/wording.ts";
import { describeStatus, isUneventful } from "../../../work/status/describe.ts";
import type { Report } from "../../../work/status/status.ts";
import { inPi } from "../ui/display.ts";
import type { PiSession } from "./pi-session.ts";

/** A headless run ends with the truth on stderr and in the exit code. */
export function conclude(
  session: PiSession,
  ctx: ExtensionContext,
  { status, exitCode, blockers }: Report,
  { wrote, fault, shutOut }: { wrote: boolean; fault?: string; shutOut: boolean },
): void {
  const notOurs = !wrote && (session.tracker.rival() || session.unclaimedPlan || blockers[0]?.code === "away");
  if (shutOut) {
    session.tell(
      ctx,
      'Belay: another agent is writing in this worktree. Close it, or run `belay -p "/belay takeover" "<task>"`.',
    );
  } else if (fault && exitCode !== 2) session.tell(ctx, `Belay could not follow this run's edits: ${fault}`);
  else if (!notOurs && status.state !== "idle") session.tell(ctx, describeStatus(status));
  const ignored = session.scoping.scope?.findings.flatMap(({ since, paths }) => (since === null ? paths : [])) ?? [];
  if (wrote && ignored.length > 0)
    session.tell(ctx, `Belay: written outside the scope, and ignored by git: ${listOf(ignored)}`);
  process.exitCode = shutOut ? 3 : fault ? 2 : notOurs ? 0 : exitCode;
}

export function remark(
  session: PiSession,
  ctx: ExtensionContext,
  { status, blockers: [first] }: Report,
  verifyKey: string,
): void {
  if (isUneventful(status)) return;
  if (status.state === "unproven" || first?.code === "untrusted") {
    session.tell(
      ctx,
      `Belay: not verified. Press ${verifyKey} to verify, or type /belay finish to verify and commit.`,
      "warning",
    );
  } else if (!(first?.waits && first.clearedBy === "reply")) {
    session.tell(ctx, inPi(describeStatus(status)), status.state === "proven" ? "info" : "warning");
  }
}
