/** Where restore points are kept: one journal for each request that changed anything, and one for each rewind. */
import { join } from "node:path";
import { type Static, Type } from "typebox";
import type { Project } from "../../system/project.ts";
import { listFolder } from "../../system/storage/files.ts";
import { appendToJournal, type EventOf, readJournal } from "../../system/storage/journal.ts";
import { restoreFolder } from "../journal/places.ts";
import { ObjectId, VersionSchema } from "./versions.ts";

const Text = Type.String();
const TextOrNull = Type.Union([Text, Type.Null()]);
export const Commit = Type.Union([ObjectId, Type.Null()]);
export const StashSchema = Type.Object({ commit: ObjectId, subject: Text });

export const StartSchema = Type.Object({
  /** The beginning of the user's message, redacted. */
  request: Text,
  /** That message's entry in Pi's conversation. */
  entry: Type.Optional(Text),
  began: Text,
  branch: TextOrNull,
  head: Commit,
  /** The open work, and how many lines its journal had. */
  work: Type.Optional(Type.Object({ id: Text, openedAt: Text, lines: Type.Integer() })),
});

const EditsSchema = Type.Object({
  files: Type.Array(Type.Object({ path: Text, before: VersionSchema, after: VersionSchema })),
  /** `<mode> <object id>` in the index, or null where that agrees with HEAD. */
  staged: Type.Array(Type.Object({ path: Text, before: TextOrNull, after: TextOrNull })),
  moved: Type.Optional(Type.Object({ from: Commit, to: Commit })),
  /** A branch that was checked out without moving HEAD, as `git switch -c` does. */
  branched: Type.Optional(Text),
  droppedStashes: Type.Array(StashSchema),
  /** Nested repositories that were made, removed or moved to another commit. */
  repositories: Type.Array(Text),
});

const JournalSchema = Type.Object({ id: Text, kind: Type.Enum(["open", "closed"]), text: Text });

/** Format 1. */
const POINT_EVENTS = {
  began: StartSchema,
  edited: EditsSchema,
  /** This point is a rewind of those others. It holds the journals that it replaces, and its edits follow. */
  rewinding: Type.Object({ points: Type.Array(Type.Integer()), journals: Type.Array(JournalSchema) }),
  rewound: Type.Object({}),
  redone: Type.Object({}),
};

export type Start = Static<typeof StartSchema>;
export type Edits = Static<typeof EditsSchema>;
export type Stash = Static<typeof StashSchema>;
export type SavedJournal = Static<typeof JournalSchema>;
type PointEvent = EventOf<typeof POINT_EVENTS>;

export interface Point extends Start {
  id: number;
  edits: Edits[];
  /** A rewind that is `begun` was cut short. */
  rewind?: { points: number[]; journals: SavedJournal[]; state: "begun" | "done" | "redone" };
}

function pathOf(project: Project, id: number): string {
  return join(restoreFolder(project), `${id}.jsonl`);
}

function pointIds(project: Project): number[] {
  return listFolder(restoreFolder(project))
    .flatMap((name) => (/^\d+\.jsonl$/.test(name) ? Number.parseInt(name, 10) : []))
    .sort((a, b) => a - b);
}

export function addPointLocked(project: Project, start: Start, ...events: PointEvent[]): number {
  const id = (pointIds(project).at(-1) ?? 0) + 1;
  appendToJournal(pathOf(project, id), [{ type: "began", ...start }, ...events]);
  return id;
}

export function extendPointLocked(project: Project, id: number, event: PointEvent): void {
  appendToJournal(pathOf(project, id), [event]);
}

/** Oldest first. */
export function readPoints(project: Project): Point[] {
  return pointIds(project).flatMap((id) => {
    const [start, ...events] = readJournal(pathOf(project, id), POINT_EVENTS);
    if (start?.type !== "began") return [];
    const point: Point = { ...start, id, edits: [] };
    for (const event of events) {
      if (event.type === "edited") point.edits.push(event);
      else if (event.type === "rewinding") point.rewind = { ...event, state: "begun" };
      else if (point.rewind) point.rewind.state = event.type === "rewound" ? "done" : "redone";
    }
    return point;
  });
}

/** The requests that can still be taken back. */
export function livePoints(points: readonly Point[]): Point[] {
  const gone = new Set(points.flatMap(({ rewind }) => (rewind?.state === "done" ? rewind.points : [])));
  return points.filter(({ id, rewind }) => !rewind && !gone.has(id));
}

export function pathsOf({ edits }: Pick<Point, "edits">): string[] {
  const paths = edits.flatMap(({ files, staged, repositories }) => [
    ...[...files, ...staged].map(({ path }) => path),
    ...repositories,
  ]);
  return [...new Set(paths)].sort();
}
