/** Records in the journal whose each change is, and what the agent has destroyed. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { isOwnFile } from "../../proof/snapshot/own-files.ts";
import { filesIn, type Snapshot } from "../../proof/snapshot/snapshot.ts";
import { type Content, changedPaths, graft } from "../../proof/snapshot/trees.ts";
import { holding, within } from "../../system/globs.ts";
import { isSliceWorktree, type Project } from "../../system/project.ts";
import { listOf } from "../../system/text/wording.ts";
import type { EventNamed, WorkEvent } from "../journal/events.ts";
import { planPath } from "../journal/places.ts";
import { recordLocked } from "../journal/store.ts";
import type { Work } from "../journal/work.ts";
import { type Noticed, trackLocked } from "../restore/track.ts";
import { isByWriter, isGitByWriter, isIndexByWriter, type Writer, writingSpan } from "./writer.ts";

type Lost = EventNamed<"lost">;

export const NO_LOSS: Lost = { type: "lost", files: [], staged: [], stashes: [], unsaved: [] };

interface Moment {
  work: Work | undefined;
  /** That work before it followed HEAD, or else the one that HEAD has left. It knows what was the user's. */
  earlier: Work | undefined;
  content: Content;
  writer: Writer | undefined;
  merging: boolean;
  alsoAgents?: ((path: string) => boolean) | undefined;
}

/** Returns the open work as it then is. */
export async function noteAuthorsLocked(project: Project, moment: Moment): Promise<Work | undefined> {
  const { work, earlier, content, writer, merging, alsoAgents } = moment;
  const byAgent = (path: string): boolean => !!alsoAgents?.(path) || isByWriter(project, writer, path);
  const noticed =
    writer && writer.phase !== "idle"
      ? await trackLocked(project, content.snapshot, work, {
          file: byAgent,
          git: isGitByWriter(project, writer),
          index: isGitByWriter(project, writer) && isIndexByWriter(project, writer),
          inCall: writer.phase === "call",
          span: writingSpan(project, writer),
        })
      : undefined;
  // Nothing in a run's worktree is the user's own work.
  const lost =
    earlier && !isSliceWorktree(project)
      ? lossAfter(project, earlier, content.snapshot, noticed, within(writer?.discards ?? []))
      : NO_LOSS;
  const summary = (one: Lost): string[][] => [namesOf(one), one.overwritten ?? []];
  const losses = isDeepStrictEqual(summary(lost), summary(earlier?.step.lost ?? NO_LOSS)) ? [] : [lost];
  if (!work && earlier && !earlier.closed && noticed && losses.length > 0) recordLocked(project, earlier, lost);
  if (!work || merging) return work;

  const { step } = work;
  const { dirty } = content.snapshot;
  const changed = await changedPaths(project, work.baseline, content.tree);
  const [known, users] = [new Set(step.touched), new Set(work.usersChanges)];
  const isLost = holding(lost.files);
  // The user's work stays theirs wherever the agent puts it. Where that is a part of its change, they share the file.
  const moved = noticed?.moved.filter(({ from }) => holdsUsersWork(work)(from)) ?? [];
  const brought = [...(noticed?.popped ?? []), ...moved.map(({ to }) => to)];
  const mixed = new Set(moved.flatMap(({ from, to, tracked }) => (tracked || known.has(from) ? to : [])));
  const shared = brought.filter((path) => (known.has(path) || mixed.has(path)) && !users.has(path));
  const revealed = new Set([...(noticed?.revealed ?? []), ...brought.filter((path) => !mixed.has(path))]);
  const theirs = new Set([
    ...changed.filter((path) => revealed.has(path) && !known.has(path)),
    // Their own edit is gone, by their hand or with their leave, which is no change of the agent's.
    ...changed.filter((path) => users.has(path) && !dirty.has(path) && !isLost(path)),
    ...(noticed?.usersStaged.filter(
      (path) => !known.has(path) && !users.has(path) && !changed.includes(path) && !isOwnFile(path),
    ) ?? []),
  ]);
  const isUnheld = holding(noticed?.unheld ?? []);
  const touched = changed.filter((path) => !theirs.has(path) && (known.has(path) || isUnheld(path) || byAgent(path)));
  const isUsersEdit = holding(noticed?.usersEdits ?? []);
  const both = touched.filter((path) => known.has(path) && isUsersEdit(path) && !step.bothEdited.includes(path));

  const events: WorkEvent[] = [...losses];
  if (shared.length > 0) events.push({ type: "claimed", paths: shared, baseline: work.baseline, by: "belay" });
  if (theirs.size > 0 && !step.finishing) events.push(await claimedEvent(project, work, content, [...theirs], "belay"));
  const still = new Set(touched);
  const [added, removed] = [
    touched.filter((path) => !known.has(path)),
    step.touched.filter((path) => !still.has(path)),
  ];
  if (added.length + removed.length > 0) events.push({ type: "touched-since", added, removed });
  if (both.length > 0) events.push({ type: "both-edited", paths: both });
  return events.length > 0 ? recordLocked(project, work, ...events) : work;
}

export async function claimedEvent(
  project: Project,
  work: Work,
  { tree, snapshot }: Content,
  paths: string[],
  by: "person" | "belay",
): Promise<EventNamed<"claimed">> {
  const clean = paths.filter((path) => !snapshot.dirty.has(path) && !snapshot.staged.has(path));
  const baseline = await graft(project, work.baseline, tree, paths);
  return { type: "claimed", paths, baseline, by, ...(clean.length > 0 && { clean }) };
}

/** The files that hold uncommitted work of the user's, alone or beside the agent's. */
export function holdsUsersWork({ usersChanges, step }: Work): (path: string) => boolean {
  return within([...usersChanges, ...step.bothEdited]);
}

/** Notes, plans and skills that no commit holds yet. A plan that has been accepted is in its journal too. */
export function isUsersMemory(work: Work, path: string): boolean {
  if (path === planPath(work.id)) return !work.accepted;
  return isOwnFile(path) && !/^\.belay\/(?:VERSION|\.gitattributes)$/.test(path);
}

function lossAfter(
  { root }: Project,
  work: Work,
  snapshot: Snapshot,
  noticed: Noticed | undefined,
  isAllowed: (name: string) => boolean,
): Lost {
  const earlier = work.step.lost ?? NO_LOSS;
  if (!noticed && earlier === NO_LOSS) return NO_LOSS;
  const isUsers = holdsUsersWork(work);
  const counts = (path: string): boolean => (isUsers(path) || isUsersMemory(work, path)) && !isAllowed(path);
  const files = [...filesIn(snapshot), ...snapshot.dirty].flatMap(([path, { kind }]) => (kind === "gone" ? [] : path));
  const present = new Set([...files, ...snapshot.own.filter((path) => existsSync(join(root, path)))]);
  const merged = (old: readonly string[], found: readonly string[] = []): string[] => [...new Set([...old, ...found])];
  const back = new Set([...(noticed?.returned ?? []), ...(noticed?.usersEdits ?? [])]);
  const overwritten = merged(earlier.overwritten ?? [], noticed?.overwritten).filter(
    (path) => earlier.files.includes(path) && !back.has(path),
  );
  const gone = merged(earlier.files, noticed?.wiped.filter(counts)).filter(
    (path) => !present.has(path) || overwritten.includes(path),
  );
  return {
    type: "lost",
    files: gone,
    ...(overwritten.length > 0 && { overwritten }),
    unsaved: merged(earlier.unsaved, noticed?.unsaved).filter((path) => gone.includes(path)),
    staged: merged(earlier.staged, noticed?.unstaged.filter(counts)).filter(
      (path) => !snapshot.partlyStaged.includes(path),
    ),
    stashes: merged(
      earlier.stashes,
      noticed?.droppedStashes.filter((name) => !isAllowed(name)),
    ),
  };
}

/** What is lost, in words. */
export function namesOf({ files, staged, stashes }: Lost): string[] {
  return [
    ...files,
    ...staged.flatMap((path) => (files.includes(path) ? [] : `the staged version of ${path}`)),
    ...stashes.map((subject) => `the stash "${subject}"`),
  ];
}

export function describeWayBack(lost: Lost): string {
  if (lost.unsaved.length === 0) return "`belay rewind` brings it back.";
  const rest = namesOf(lost).length > lost.unsaved.length ? " `belay rewind` brings back the rest." : "";
  return `No restore point holds ${listOf(lost.unsaved)}, which is too large or a repository.${rest}`;
}
