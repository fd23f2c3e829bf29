/** The ranked gaps of a long log, kept so that listing need not read it. Losing them only means reading it again. */
import { statSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../system/digest.ts";
import { readOptional } from "../system/files.ts";
import { type Gap, gapsOf } from "./gaps.ts";
import { FILES } from "./places.ts";
import { LIMITS, parsed, readWishlist, replaceLocked, type Wishlist, withWishlist } from "./store.ts";

const FORMAT = 1;
const WORTH_KEEPING = 2_000;

export interface Summary {
  gaps: Gap[];
  events: number;
  decisions: number;
  damaged: number;
}

function stampOf(folder: string): unknown[] {
  return [FILES.events, FILES.decisions].map((name) => {
    const stats = statSync(join(folder, name), { throwIfNoEntry: false });
    return stats && [stats.ino, stats.size, stats.ctimeMs];
  });
}

/** Holds only while the logs, and the summary itself, are as they were. */
const sealOf = (stamp: unknown[], summary: unknown): string => digest([FORMAT, stamp, summary]);

function keepLocked(folder: string, stamp: unknown[], summary: Summary): void {
  replaceLocked(folder, FILES.summary, JSON.stringify({ seal: sealOf(stamp, summary), summary }));
}

/** For a caller that has just added to the logs, and holds all of their lines. */
export function summariseLocked(folder: string, { events, decisions, damaged }: Omit<Wishlist, "gaps">): void {
  if (events.length < WORTH_KEEPING) return;
  const counts = { events: events.length, decisions: decisions.length, damaged };
  keepLocked(folder, stampOf(folder), { gaps: gapsOf(events, decisions), ...counts });
}

export async function readSummary(folder: string): Promise<Summary> {
  const stamp = stampOf(folder);
  const text = readOptional(join(folder, FILES.summary), 4 * LIMITS.events) ?? "";
  const kept = Object(parsed(text)) as { seal?: string; summary: Summary };
  if (kept.seal === sealOf(stamp, kept.summary)) return kept.summary;
  const { gaps, events, decisions, damaged } = readWishlist(folder);
  const summary = { gaps, events: events.length, decisions: decisions.length, damaged };
  if (events.length >= WORTH_KEEPING) await withWishlist(folder, () => keepLocked(folder, stamp, summary));
  return summary;
}
