/** Keeps Pi's conversation and the files together: moving one offers to move the other. */
import type { ExtensionContext, SessionTreeEvent } from "@earendil-works/pi-coding-agent";
import type { Dialog } from "../../../system/dialog.ts";
import { prompt } from "../../../system/prompts.ts";
import { livePoints, readPoints } from "../../../work/restore/points.ts";
import type { Order, Rewind } from "../../../work/restore/rewind.ts";
import { confirmAndRewind, describeOutcome } from "../../commands/rewind.ts";
import { dialogOf } from "../ui/dialog.ts";
import { inPi, MESSAGE_TYPE } from "../ui/display.ts";
import type { PiSession } from "./pi-session.ts";

type Navigator = { navigateTree?(entry: string): Promise<{ cancelled: boolean }> };

function entriesTo(ctx: ExtensionContext, leaf: string | null): Set<string> {
  return new Set(leaf === null ? [] : ctx.sessionManager.getBranch(leaf).map(({ id }) => id));
}

/** After `/belay rewind`. A conversation that stays where it is hears what happened to the files. */
export async function afterRewind(
  session: PiSession,
  ctx: ExtensionContext & Navigator,
  done: Rewind,
  text: string,
  dialog: Dialog | undefined,
): Promise<void> {
  const here = entriesTo(ctx, ctx.sessionManager.getLeafId());
  const entry = done.redone ? undefined : done.requests.find(({ entry }) => entry && here.has(entry))?.entry;
  if (entry && ctx.navigateTree) {
    const answer = await dialog?.choose({
      title: "Move the conversation back too?",
      body: "Your message returns to the editor. /tree keeps the rest.",
      options: { yes: "Yes, to before that request", no: "No, only the files" },
    });
    if (answer === "yes" && !(await ctx.navigateTree(entry)).cancelled) return;
  }
  const content = prompt("hosts/pi/rewound", { what: text.replace(/\n`belay rewind --redo`.*$/, "") });
  session.pi.sendMessage({ customType: MESSAGE_TYPE, content, display: false });
}

/** After a move in Pi's tree: back past requests that changed files, or forward to those that were rewound. */
export async function afterTreeMove(
  session: PiSession,
  { oldLeafId, newLeafId }: SessionTreeEvent,
  ctx: ExtensionContext,
): Promise<void> {
  const dialog = dialogOf(session.pi, ctx, undefined);
  const [left, here] = [entriesTo(ctx, oldLeafId), entriesTo(ctx, newLeafId)];
  const points = readPoints(session.project);
  const back = livePoints(points).find(({ entry }) => entry && left.has(entry) && !here.has(entry));
  const rewound = points.findLast(({ rewind }) => rewind?.state === "done")?.rewind?.points ?? [];
  const forward = points.some(({ id, entry }) => rewound.includes(id) && entry && here.has(entry) && !left.has(entry));
  const order: Order | undefined = back ? { to: back.id } : forward ? { redo: true } : undefined;
  if (!dialog || !order) return;
  const done = await confirmAndRewind(session.project, order, dialog, "Move the files too? ");
  session.tell(ctx, inPi(typeof done === "string" ? done : describeOutcome(done)));
  await session.refresh(ctx);
}
