/** The one way into the log of events. */
import { Fault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { mergesOf, resolve } from "./gaps.ts";
import { isCollecting, wishlistFolder } from "./places.ts";
import { cleanReport, type GapEvent, type GapReport } from "./records.ts";
import { gapKey } from "./sanitise.ts";
import { appendLocked, hasherLocked, readWishlist, withWishlist } from "./store.ts";
import { summariseLocked } from "./summary.ts";

export interface Sighting {
  report: GapReport;
  session: string;
  /** A gap counts once for each task of a session. */
  task: string;
  at?: string;
  source?: "journal";
}

/** Returns the events that were new. While the wishlist is off there are none. */
export async function recordSightings(
  project: Pick<Project, "root" | "userSettings">,
  sightings: readonly Sighting[],
): Promise<GapEvent[]> {
  const folder = wishlistFolder(project);
  if (sightings.length === 0 || !isCollecting(folder)) return [];
  return withWishlist(folder, () => {
    if (!isCollecting(folder)) return [];
    const { events, decisions, gaps, damaged } = readWishlist(folder);
    const [merges, hash] = [mergesOf(decisions), hasherLocked(folder)];
    const seen = new Set(
      events.flatMap(({ runHash, canonicalKey, observedKey }) =>
        [canonicalKey, observedKey].map((key) => `${runHash} ${resolve(merges, key)}`),
      ),
    );
    const fresh = sightings.flatMap(({ report, session, task, at, source }): GapEvent[] => {
      const clean = cleanReport(report);
      const observedKey = gapKey(clean.capability);
      if (!observedKey)
        throw new Fault("Not recorded: name the capability in a few plain words, with no path, URL or secret.");
      const [canonicalKey, runHash] = [resolve(merges, observedKey), hash(`${session}\0${task}`)];
      if (seen.has(`${runHash} ${canonicalKey}`)) return [];
      seen.add(`${runHash} ${canonicalKey}`);
      const timestamp = at ?? new Date().toISOString();
      const last = gaps.find(({ id }) => id === canonicalKey)?.decision;
      const regression = (last?.action === "retire" && last.timestamp < timestamp) || undefined;
      const hashes = { sessionHash: hash(session), runHash, projectHash: hash(project.root) };
      return [{ schema: 1, timestamp, observedKey, canonicalKey, ...hashes, ...clean, regression, source }];
    });
    appendLocked(folder, "events", fresh);
    if (fresh.length > 0) summariseLocked(folder, { events: [...events, ...fresh], decisions, damaged });
    return fresh;
  });
}
