/** The events of 0.1.0 that are no longer written, and what each reads as. A journal on disk is never rewritten. */
import { Type } from "typebox";
import { ReleasedFailureWaiver, waived, waivedFailure } from "../../proof/waiver.ts";
import type { EventOf, Stamped } from "../../system/storage/journal.ts";
import type { WorkEvent } from "./events.ts";

const Text = Type.String();

export const RELEASED_EVENTS = {
  "check-waived": ReleasedFailureWaiver,
  "flags-cleared": Type.Object({ keys: Type.Array(Text) }),
  "checked-by-hand": Type.Object({ tree: Text }),
  "review-waived": Type.Object({ round: Type.Integer(), tree: Text }),
  "dirt-answered": Type.Object({ paths: Type.Array(Text), commit: Type.Boolean() }),
};

type Stored = WorkEvent | EventOf<typeof RELEASED_EVENTS>;

export function migrate(event: Stamped<Stored>): Stamped<WorkEvent>[] {
  return presentForm(event).map((one) => ({ ...one, at: event.at }));
}

function presentForm(event: Stored): WorkEvent[] {
  switch (event.type) {
    case "check-waived":
      return [waivedFailure(event.check, event)];
    case "flags-cleared":
      return event.keys.map((key) => waived("flags", key));
    case "checked-by-hand":
      return [waived("no-checks", event.tree)];
    case "review-waived":
      return [waived("findings", String(event.round)), waived("unreviewed", event.tree)];
    case "dirt-answered":
      return event.paths.map((path) => waived(event.commit ? "shared" : "uncommitted", path));
    default:
      return [event];
  }
}
