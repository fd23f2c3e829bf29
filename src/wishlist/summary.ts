/** The ranked gaps of a long log, kept so that listing need not read it. Losing them only means reading it again. */
import { statSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../system/digest.ts";
import { readOptional } from "../system/storage/files.ts";
import { type Gap, gapsOf } from "./gaps.ts";
import { FILES } from "./places.ts";
import { LIMITS, parsed, readWishlist, replaceFile, type Wishlist } from "./store.ts";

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

/** It needs no lock: one that another writer has outdated fails its seal. */
function keep(folder: string, stamp: unknown[], summary: Summary): void {
  replaceFile(folder, FILES.summary, JSON.stringify({ seal: sealOf(stamp, summary), summary }));
}

/** For a caller that has just added to the logs, and holds all of their lines. */
export function summariseLocked(folder: string, { events, decisions, damaged }: Omit<Wishlist, "gaps">): void {
  if (events.length < WORTH_KEEPING) return;
  const counts = { events: events.length, decisions: decisions.length, damaged };
  keep(folder, stampOf(folder), { gaps: gapsOf(events, decisions), ...counts });
}

/** For a writer that has not read the logs, so that the next listing need not. */
export function refreshSummary(folder: string): void {
  readSummary(folder);
}

export function readSummary(folder: string): Summary {
  const stamp = stampOf(folder);
  const text = readOptional(join(folder, FILES.summary), 4 * LIMITS.events) ?? "";
  const kept = Object(parsed(text)) as { seal?: string; summary: Summary };
  if (kept.seal === sealOf(stamp, kept.summary)) return kept.summary;
  const { gaps, events, decisions, damaged } = readWishlist(folder);
  const summary = { gaps, events: events.length, decisions: decisions.length, damaged };
  if (events.length >= WORTH_KEEPING) keep(folder, stamp, summary);
  return summary;
}
