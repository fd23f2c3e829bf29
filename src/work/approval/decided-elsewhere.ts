/** A plan that is being asked about here may be decided by `belay approve` in another process. */

import type { Project } from "../../system/project.ts";
import type { EventNamed } from "../journal/events.ts";
import { readEvents } from "../journal/store.ts";
import type { Work } from "../journal/work.ts";

const LOOK_MS = 500;

type Decision = EventNamed<"plan-accepted"> | EventNamed<"plan-rejected">;

export interface Elsewhere {
  /** The latest decision since the watching began. */
  decision(): Decision | undefined;
  /** Takes the question away once there is a decision, or when `own` says so. */
  ask<T>(question: (signal: AbortSignal) => Promise<T>, own?: AbortSignal): Promise<T>;
}

export function watchElsewhere(project: Project, { id }: Work): Elsewhere {
  const decisions = (): Decision[] =>
    (["open", "closed"] as const)
      .flatMap((kind) => readEvents(project, id, kind))
      .filter((event) => event.type === "plan-accepted" || event.type === "plan-rejected");
  const known = decisions().length;
  const decision = (): Decision | undefined => decisions().slice(known).at(-1);
  return {
    decision,
    async ask(question, own) {
      const decided = new AbortController();
      const timer = setInterval(() => {
        try {
          if (decision()) decided.abort();
        } catch {
          // The caller reads the journal again, and reports what is wrong with it.
          decided.abort();
        }
      }, LOOK_MS).unref();
      return question(own ? AbortSignal.any([own, decided.signal]) : decided.signal).finally(() =>
        clearInterval(timer),
      );
    },
  };
}
