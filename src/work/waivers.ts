import { statSync } from "node:fs";
import { join } from "node:path";
import type { Trust } from "../proof/trust.ts";
import { Fault } from "../system/fault.ts";
import { isLane, type Project } from "../system/project.ts";
import type { Work } from "./state.ts";
import { journalIds, journalPath, readWork } from "./store.ts";

/** The remembered waivers, each marked if some other work than this one has gone on since it was given. */
export function waiversFor(project: Project, waivers: Trust["waivers"], work: Work | undefined): Trust["waivers"] {
  // A slice of a run has a copy of the waivers, and no journal but its own.
  const home = isLane(project) ? { ...project, local: join(project.commonDir, "belay") } : project;
  const servedOtherWork = (since: string): boolean =>
    (["open", "closed"] as const).some((shelf) =>
      journalIds(home, shelf).some((id) => {
        const written = statSync(journalPath(home, id, shelf), { throwIfNoEntry: false })?.mtimeMs ?? 0;
        // A file's time is coarse, and only spares reading the old journals.
        if (id === work?.id || written < Date.parse(since) - 2_000) return false;
        try {
          const other = readWork(home, id, shelf);
          return other?.prefix === project.prefix && other.updatedAt >= since;
        } catch (cause) {
          if (cause instanceof Fault) return true;
          throw cause;
        }
      }),
    );
  return new Map(
    [...waivers].map(([key, waiver]) => [key, { ...waiver, servedOtherWork: servedOtherWork(waiver.at) }]),
  );
}
