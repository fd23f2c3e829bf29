import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Fault } from "../../../system/fault.ts";
import { inModelShell } from "../../../system/package.ts";
import { catchUp } from "../../../wishlist/follow.ts";
import { pickGap } from "../../../wishlist/improve.ts";
import type { Desk } from "../session/pi-session.ts";
import { improvementRun } from "../session/wishlist-session.ts";

/** `/harness-improvement`. Returns the message for the model, if a gap was picked. */
export async function beginImprovement(desk: Desk, words: string, ctx: ExtensionContext): Promise<string | undefined> {
  if (inModelShell()) throw new Fault("Only a person picks a gap.");
  if (!ctx.isIdle() || desk.job) throw new Fault("Something is still running. Wait for it or press Escape.");
  const news = await catchUp(desk.project, (job) =>
    desk.cancellable(ctx, (signal) => job(desk.actor("person", ctx, signal))),
  );
  if (news.length > 0) desk.tell(ctx, news.join("\n"));
  const task = await pickGap(desk.project, desk.actor("person", ctx).dialog, words);
  improvementRun.owesContract = task !== undefined;
  return task;
}
