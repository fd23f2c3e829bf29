/** What `strict` records of a request as a whole. */
import { settingsIfOn } from "../proof/trust.ts";
import { unlessFault } from "../system/fault.ts";
import { withLock } from "../system/lock.ts";
import type { Project } from "../system/project.ts";
import type { EventNamed, WorkEvent } from "./events.ts";
import { openWorkLocked, positionLocked } from "./position.ts";
import { recordLocked } from "./store.ts";
import type { View } from "./view.ts";

/** Asking and noting always work, so a fault here is left for the gates to report. */
export async function noteClarified(project: Project, by: EventNamed<"clarified">["by"]): Promise<void> {
  if (!settingsIfOn(project)?.strict) return;
  await unlessFault(() =>
    withLock(project.local, async () => {
      const position = await positionLocked(project);
      if (!position.away && !position.work?.clarified)
        recordLocked(project, await openWorkLocked(project, position), { type: "clarified", by });
    }),
  );
}

/** The user's new message either answers the question that waited, or starts afresh where there is no plan. */
export function eventsOfRequest({ work, settings, planFile }: View, trivial: boolean): WorkEvent[] {
  if (!work || !settings.strict) return [];
  if (work.question === undefined)
    return [{ type: "requested", trivial, fresh: !planFile && work.rejection === undefined }];
  return [
    { type: "requested", trivial: trivial || !!work.trivial, fresh: false },
    { type: "clarified", by: "answer" },
  ];
}
