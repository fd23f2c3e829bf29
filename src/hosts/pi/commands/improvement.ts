import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Fault } from "../../../system/fault.ts";
import { inModelShell } from "../../../system/package.ts";
import { catchUp } from "../../../wishlist/follow.ts";
import { pickGap } from "../../../wishlist/improve.ts";
import type { PiSession } from "../session/pi-session.ts";
import { improvementRun } from "../session/wishlist-session.ts";

/** `/harness-improvement`. Returns the message for the model, if a gap was picked. */
export async function beginImprovement(
  session: PiSession,
  words: string,
  ctx: ExtensionContext,
): Promise<string | undefined> {
  if (inModelShell()) throw new Fault("Only a person picks a gap.");
  if (!ctx.isIdle() || session.job) throw new Fault("Something is still running. Wait for it or press Escape.");
  const news = await catchUp(session.project, (job) =>
    session.cancellable(ctx, (signal) => job(session.actor("person", ctx, signal))),
  );
  if (news.length > 0) session.tell(ctx, news.join("\n"));
  const task = await pickGap(session.project, session.actor("person", ctx).dialog, words);
  improvementRun.owesContract = task !== undefined;
  return task;
}
