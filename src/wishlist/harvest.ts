/** Reads a project's journals for the wishlist. */

import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { Type } from "typebox";
import { readResults } from "../proof/checks/results.ts";
import { digest } from "../system/digest.ts";
import { Fault, unlessFault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { readCache, writeCache } from "../system/storage/cache-file.ts";
import type { JournalKind } from "../work/journal/places.ts";
import { journalIds, journalPath, readEvents } from "../work/journal/store.ts";
import { recordSightings, type Sighting } from "./collect.ts";
import { frictionIn, SLOW_MS } from "./friction.ts";
import { wishlistFolder } from "./places.ts";
import { collectingSince } from "./store.ts";

/** Some file systems keep times no finer than this. */
const SLACK_MS = 2_000;

export function journalsSince(project: Project, time: number): { id: string; kind: JournalKind }[] {
  return (["open", "closed"] as const)
    .flatMap((kind) => journalIds(project, kind).map((id) => ({ id, kind })))
    .filter(
      ({ id, kind }) =>
        (statSync(journalPath(project, id, kind), { throwIfNoEntry: false })?.mtimeMs ?? 0) >= time - SLACK_MS,
    );
}

/** The mark of the last reading only saves time: an event that is read twice is still recorded once. */
export async function harvest(project: Project): Promise<void> {
  const since = collectingSince(wishlistFolder(project));
  if (!since) return;
  const mark = join(project.local, "wishlist", `read-${digest([project.prefix, project.userSettings])}.json`);
  const began = Date.now();
  const journals = journalsSince(project, Math.max(Date.parse(since), readCache(mark, Type.Number()) ?? 0));
  // A log's name begins with the second in which its check did.
  const stamp = since.replace(/\D/g, "").slice(0, 14);
  const wasSlow = (tree: string): boolean =>
    Object.values(readResults(project, tree)).some(({ ms, log }) => ms >= SLOW_MS && basename(log) >= stamp);
  const sightings: Sighting[] = [];
  for (const { id, kind } of journals) {
    // A damaged journal is the workflow's to report.
    const events = await unlessFault(() => readEvents(project, id, kind));
    if (events instanceof Fault || events[0]?.type !== "opened" || events[0].prefix !== project.prefix) continue;
    sightings.push(...frictionIn(events, since, wasSlow));
  }
  await recordSightings(project, sightings);
  if (journals.length > 0) writeCache(mark, began);
}
