/** Gives a checkout a journal of its own, in which the plan is accepted and one slice is open. */

import { copyFileSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import type { Slice } from "../plan/schema.ts";
import { captureContent, changedPaths, graft, treeOfCommit } from "../proof/snapshot/trees.ts";
import { recordTrust, trustPath } from "../proof/trust.ts";
import { NO_SIZE } from "../scope/size.ts";
import { digest } from "../system/digest.ts";
import type { Project } from "../system/project.ts";
import { appendToJournal } from "../system/storage/journal.ts";
import type { EventNamed, WorkEvent } from "../work/journal/events.ts";
import { journalPath, readEvents } from "../work/journal/store.ts";
import { openedEvent } from "../work/journal/sync.ts";
import type { Work } from "../work/journal/work.ts";
import type { Run } from "./context.ts";

export interface Seed {
  work: Work;
  slice: Slice;
  /** The checkout's HEAD. */
  base: string;
  /** Files that hold the slice's edits already. */
  edited: readonly string[];
  also: readonly string[];
  more?: readonly WorkEvent[];
}

export function termsOf({ accepted }: Work, slice: Slice): string {
  return digest([slice, accepted?.plan.criteria.filter(({ id }) => slice.criteria.includes(id))]);
}

/** Events are stamped anew, since a journal's writer lets an event's own time stand. */
function copyOf<E extends WorkEvent>(event: E): E {
  return Object.fromEntries(Object.entries(event).filter(([key]) => key !== "at" && key !== "v")) as E;
}

export function acceptance({ accepted, acceptedByPerson }: Work): WorkEvent[] {
  if (!accepted) return [];
  const earlier = accepted.by === "policy" && acceptedByPerson;
  return [...(earlier ? [{ ...copyOf(accepted), plan: earlier, by: "person" } as const] : []), copyOf(accepted)];
}

export function assignment(run: Run, { work, slice, base, also }: Omit<Seed, "edited">): EventNamed<"assigned"> {
  return { type: "assigned", slice: slice.id, terms: termsOf(work, slice), base, also: [...also], auto: run.auto };
}

/** The journal appears whole or not at all, so its presence says that the checkout is ready. */
export async function seedJournal(run: Run, place: Project, seed: Seed): Promise<void> {
  const { work, base, edited } = seed;
  const content = await captureContent(place);
  const clean = await treeOfCommit(place, base);
  const baseline = await graft(place, content.tree, clean, edited);
  const opened = await openedEvent(place, content, NO_SIZE);
  const events: WorkEvent[] = [
    { ...opened, baseline, dirt: opened.dirt.filter((path) => !edited.includes(path)) },
    ...acceptance(work),
    assignment(run, seed),
    ...work.finished.flatMap(({ slice: id, commit }): WorkEvent[] =>
      id ? [{ type: "recovered", slice: id, commit: commit ?? base }] : [],
    ),
    ...work.admitted.map(copyOf),
    ...work.consulted.filter(({ role }) => role === "explorer" || role === "planner").map(copyOf),
    { type: "requested", trivial: !!work.trivial, fresh: false },
    { type: "touched", paths: await changedPaths(place, baseline, content.tree) },
    ...(seed.more ?? []).map(copyOf),
  ];
  const path = journalPath(place, work.id);
  const draft = `${journalPath(place, work.id, "closed")}.draft`;
  rmSync(draft, { force: true });
  appendToJournal(draft, events);
  mkdirSync(dirname(path), { recursive: true });
  renameSync(draft, path);
}

/** The confirmed checks and the waivers. Nobody is there to pair with. */
export async function copyTrust({ project }: Run, place: Project): Promise<void> {
  mkdirSync(dirname(trustPath(place)), { recursive: true });
  if (existsSync(trustPath(project))) copyFileSync(trustPath(project), trustPath(place));
  await recordTrust(place, { type: "styled", style: "drive", over: "pair" });
}

/** All that happened in a slice's worktree whose slice is finished. */
export function historyOf(worktree: Project, work: string): WorkEvent[] {
  return readEvents(worktree, work, "closed");
}
