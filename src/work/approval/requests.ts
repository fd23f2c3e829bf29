/** What `strict` records of a request as a whole. */
import { settingsIfOn } from "../../proof/trust.ts";
import { unlessFault } from "../../system/fault.ts";
import type { Project } from "../../system/project.ts";
import { withLock } from "../../system/storage/lock.ts";
import type { EventNamed, WorkEvent } from "../journal/events.ts";
import { recordLocked } from "../journal/store.ts";
import { openWorkLocked, syncLocked } from "../journal/sync.ts";
import type { WorkState } from "../status/work-state.ts";

/** Asking and noting always work, so a fault here is left for the gates to report. */
export async function noteClarified(project: Project, by: EventNamed<"clarified">["by"]): Promise<void> {
  if (!settingsIfOn(project)?.strict) return;
  await unlessFault(() =>
    withLock(project.local, async () => {
      const position = await syncLocked(project);
      if (!position.away && !position.work?.clarified)
        recordLocked(project, await openWorkLocked(project, position), { type: "clarified", by });
    }),
  );
}

/** The user's new message either answers the question that waited, or starts afresh where there is no plan. */
export function eventsOfRequest({ work, settings, planFile }: WorkState, trivial: boolean): WorkEvent[] {
  if (!work || !settings.strict) return [];
  if (work.question === undefined)
    return [{ type: "requested", trivial, fresh: !planFile && work.rejection === undefined }];
  return [
    { type: "requested", trivial: trivial || !!work.trivial, fresh: false },
    { type: "clarified", by: "answer" },
  ];
}
