/** `belay rewind`: takes back what the agent did since a restore point. A rewind is itself a point, which `--redo` takes back. */

import { join } from "node:path";
import { filesIn } from "../../proof/snapshot/snapshot.ts";
import type { Project } from "../../system/project.ts";
import { isAlive, withLock } from "../../system/storage/lock.ts";
import { readWriter } from "../authors/writer.ts";
import { restoreFolder } from "../journal/places.ts";
import { discardLocked } from "../journal/store.ts";
import { isBlank, type Position, syncLocked } from "../journal/sync.ts";
import { showProgress } from "../records/plan-file.ts";
import { commitsToRewind, moveHead, otherBranch } from "./commits.ts";
import { stagedBlobs, undoStaging, writeIndex } from "./index-entries.ts";
import { journalAt, journalsSince, replaceJournalsLocked } from "./journals.ts";
import { listStashes } from "./last-seen.ts";
import {
  addPointLocked,
  type Edits,
  extendPointLocked,
  livePoints,
  type Point,
  readPoints,
  type SavedJournal,
  type Stash,
} from "./points.ts";
import { restoreStashes } from "./stashes.ts";
import { endPointLocked } from "./track.ts";
import { type Clash, type FileStep, undoEdits } from "./undo-edits.ts";
import { copyObjects, filesBetween } from "./versions.ts";
import { writeFiles } from "./write-files.ts";

/** By default, the last request that can be taken back. */
export type Order = { to?: number | undefined } | { redo: true };

export interface Rewind {
  /** The requests that are taken back or, for a redo, brought back; oldest first. */
  requests: Point[];
  /** The rewind that a redo takes back. */
  redone: Point | undefined;
  head: { from: string | null; to: string | null; dropped: string[] };
  files: FileStep[];
  staged: Edits["staged"];
  stashes: Stash[];
  clashes: (Clash & { copy?: string })[];
  journals: { old: SavedJournal[]; wanted: SavedJournal[] };
}

/** Includes what an agent did just before it was killed. */
export function listPoints(project: Project): Promise<Point[]> {
  return withLock(project.local, async () => {
    await syncLocked(project);
    return readPoints(project);
  });
}

/** A string says why it cannot be done. Unless `carryOut` is set, no file of the user's changes. */
export function rewind(project: Project, order: Order, { carryOut }: { carryOut: boolean }): Promise<Rewind | string> {
  return withLock(project.local, async () => {
    const settle = async (): Promise<Position | string> => {
      const position = await syncLocked(project);
      const writer = readWriter(project);
      if (writer && writer.phase !== "idle" && isAlive(writer.pid))
        return `An agent (process ${writer.pid}) is at work here. Stop it first.`;
      const busy = position.operation ?? (position.work?.step.finishing && "commit");
      if (busy)
        return `A ${busy} is in progress. End it first${position.operation ? `, for example with \`git ${busy} --abort\`` : ""}.`;
      await endPointLocked(project, position.content.snapshot, position.work);
      return position;
    };
    let position = await settle();
    if (typeof position === "string") return position;
    const cutShort = readPoints(project).findLast(({ rewind }) => rewind?.state === "begun");
    if (cutShort && !("redo" in order)) {
      // It starts again from where that one began.
      const back = await planRedo(project, position, cutShort, []);
      if (typeof back === "string") return back;
      await apply(project, position, back);
      position = await settle();
      if (typeof position === "string") return position;
    }
    const plan = await planOf(project, position, order);
    return typeof plan === "string" || !carryOut ? plan : apply(project, position, plan);
  });
}

async function planOf(project: Project, position: Position, order: Order): Promise<Rewind | string> {
  const points = readPoints(project);
  const live = livePoints(points);
  if ("redo" in order) {
    const last = points.findLast(({ rewind }) => rewind && rewind.state !== "redone");
    if (!last) return "There is no rewind to take back.";
    if (live.some(({ id }) => id > last.id))
      return "The agent has changed files since the last rewind, so that rewind can no longer be taken back.";
    return planRedo(
      project,
      position,
      last,
      points.filter(({ id }) => last.rewind?.points.includes(id)),
    );
  }
  const first = order.to === undefined ? live.at(-1) : live.find(({ id }) => id === order.to);
  if (!first)
    return order.to === undefined
      ? "There is nothing to rewind."
      : `There is no restore point ${order.to} to go back to. \`belay rewind --list\` shows them.`;
  const { branch } = position.content.snapshot;
  // Requests on other branches in between have left nothing here.
  const requests = live.filter(
    (point) => point === first || (point.id > first.id && [first.branch, branch].includes(point.branch)),
  );
  const commits = await commitsToRewind(project, position.content.snapshot, requests);
  if (typeof commits === "string") return commits;
  const old = journalsSince(project, [first.branch, branch], first.began);
  const edits = requests.flatMap(({ edits }) => edits);
  return {
    ...(await undo(project, position, edits, commits.head, first.head)),
    requests,
    redone: undefined,
    journals: { old, wanted: journalAt(first, old) },
    head: { from: position.content.snapshot.head, to: commits.head, dropped: commits.dropped },
  };
}

async function planRedo(
  project: Project,
  position: Position,
  redone: Point,
  requests: Point[],
): Promise<Rewind | string> {
  const { head, branch } = position.content.snapshot;
  if (branch !== redone.branch) return otherBranch(redone, branch);
  const moved = redone.edits[0]?.moved;
  if (moved && head !== moved.to && head !== moved.from)
    return `The branch has moved since the rewind. Its commits are kept as refs/belay/undone/${moved.from?.slice(0, 12)}.`;
  const to = moved ? moved.from : head;
  const journals = { old: journalsSince(project, [branch], redone.began), wanted: redone.rewind?.journals ?? [] };
  return {
    ...(await undo(project, position, redone.edits, to, undefined)),
    requests,
    redone,
    journals,
    head: { from: head, to, dropped: [] },
  };
}

/** `began` is the commit that the edits were made on. */
async function undo(
  project: Project,
  { content: { snapshot } }: Position,
  edits: readonly Edits[],
  head: string | null,
  began: string | null | undefined,
): Promise<Pick<Rewind, "files" | "staged" | "stashes" | "clashes">> {
  const uncommitted = new Set([...[...filesIn(snapshot)].map(([path]) => path), ...snapshot.own]);
  const tracked = snapshot.head === began ? new Set(await filesBetween(project, null, snapshot.head)) : undefined;
  const { steps, clashes } = await undoEdits(
    project,
    edits.flatMap(({ files }) => files),
    (path) => !!tracked?.has(path) && !uncommitted.has(path),
  );
  const dropped = edits.flatMap(({ droppedStashes }) => droppedStashes.toReversed());
  const present = dropped.length > 0 ? await listStashes(project) : [];
  const repositories = [...new Set(edits.flatMap(({ repositories }) => repositories))];
  return {
    files: steps,
    staged: undoStaging(
      snapshot,
      edits.flatMap(({ staged }) => staged),
      await filesBetween(project, snapshot.head, head),
    ),
    stashes: dropped.filter(({ commit }) => !present.some((stash) => stash.commit === commit)),
    clashes: [
      ...clashes,
      ...repositories.map((path) => ({
        path,
        reason: "it is a repository of its own, whose commits a rewind does not touch",
      })),
    ],
  };
}

/** What it replaces is stored first, so a rewind that is cut short loses nothing. */
async function apply(project: Project, { content }: Position, plan: Rewind): Promise<Rewind> {
  const { head, files, staged, journals, redone } = plan;
  const start = { request: "", began: new Date().toISOString(), branch: content.snapshot.branch, head: head.from };
  await copyObjects(project, "private", stagedBlobs(staged.map(({ before }) => before)));
  const id =
    redone?.id ??
    addPointLocked(
      project,
      start,
      { type: "rewinding", points: plan.requests.map(({ id }) => id), journals: journals.old },
      {
        type: "edited",
        files,
        staged,
        droppedStashes: [],
        repositories: [],
        ...(head.from !== head.to && { moved: { from: head.from, to: head.to } }),
      },
    );
  const clashes: Rewind["clashes"] = [...plan.clashes, ...(await writeFiles(project, project.root, files))];
  await moveHead(project, head.from, head.to);
  await writeIndex(project, staged);
  await restoreStashes(project, plan.stashes);
  replaceJournalsLocked(project, journals.old, journals.wanted);
  extendPointLocked(project, id, { type: redone ? "redone" : "rewound" });

  const copies = join(restoreFolder(project), `${id}-earlier`);
  const copied = clashes.flatMap(({ path, earlier }) =>
    earlier && !path.startsWith("../") && !("unsaved" in earlier) ? { path, after: earlier } : [],
  );
  await writeFiles(project, copies, copied);
  const { work, content: now } = await syncLocked(project);
  if (work && !work.found && (await isBlank(project, work))) discardLocked(project, work);
  else if (work) await showProgress(project, work);
  await endPointLocked(project, now.snapshot, undefined);
  const stuck = new Set(clashes.map(({ path }) => path));
  return {
    ...plan,
    files: files.filter(({ path }) => !stuck.has(path)),
    clashes: clashes.map((clash) =>
      copied.some(({ path }) => path === clash.path) ? { ...clash, copy: join(copies, clash.path) } : clash,
    ),
  };
}
