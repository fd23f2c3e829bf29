/** Books a conversation's cost to the work and the slice that it was for. */
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { unlessFault } from "../../../system/fault.ts";
import { recordSpending, type Spent } from "../../../work/records/spending.ts";
import type { Booking, PiSession } from "./pi-session.ts";

/** Every kind of entry that Pi counts in a session's cost. */
export function spentIn(entries: readonly SessionEntry[], slice: string | null = null): Spent[] {
  let model = "unknown";
  return entries.flatMap((entry) => {
    const source = entry.type === "message" ? entry.message : entry;
    if (!("usage" in source) || !source.usage) return [];
    const own = "provider" in source && "model" in source ? `${source.provider}/${source.model}` : undefined;
    const isMain = entry.type === "message" && entry.message.role === "assistant";
    if (isMain && own) model = own;
    const role = isMain
      ? "main"
      : entry.type === "usage"
        ? (entry.kind === "subagent" && entry.note) || entry.kind
        : entry.type === "message"
          ? "tool"
          : "compaction";
    const { input, output, cacheRead, cacheWrite, cost } = source.usage;
    const usage = { input, output, cacheRead, cacheWrite, dollars: cost.total };
    return { model: own ?? model, role, slice, entry: `${entry.timestamp} ${entry.id}`, ...usage };
  });
}

export class SpendingRecorder {
  readonly #session: PiSession;
  /** The entries before this are booked, or belong to no work. */
  #booked = 0;
  #place: Booking | undefined;

  constructor(session: PiSession) {
    this.#session = session;
  }

  /** A turn belongs to the slice that was open when it began. The turns that led to a plan are booked once it exists. */
  async afterTurn(ctx: ExtensionContext): Promise<void> {
    const entries = ctx.sessionManager.getEntries();
    const asked = entries.findLastIndex((entry) => entry.type === "message" && entry.message.role === "user");
    const state = await this.#session.tracker.current().catch(() => undefined);
    const now = state?.work && state.planFile ? { work: state.work.id, slice: state.slice?.id ?? null } : undefined;
    const isFirst = asked >= this.#booked;
    const place = this.#session.turnBegan ?? (isFirst ? undefined : this.#place) ?? (now && { ...now, slice: null });
    if (!place) return;
    const spent = spentIn(entries.slice(Math.max(this.#booked, asked)), place.slice);
    await unlessFault(() => recordSpending(this.#session.project, place.work, spent));
    this.#booked = entries.length;
    this.#place = now ?? place;
  }
}
