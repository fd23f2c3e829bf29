/** What a check is asked to watch, and what it was seen to run. */

import { type Static, Type } from "typebox";

/** A statement. Lines count from 1 and columns from 0; `lastLine` ends its own text, before any nested block. */
export interface Point {
  line: number;
  column: number;
  lastLine: number;
  /** Its first few characters. */
  start: string;
}

export interface Watch {
  /** A file with no points is only watched for being loaded. */
  files: Record<string, readonly Point[]>;
  /** When the change began. A dependency that was written later is reported. */
  since: number;
  /** Ignored files, and ignored folders with a slash at the end. */
  ignored: readonly string[];
}

/** What to watch on a content, if anything. */
export type Watching = (tree: string) => Promise<Watch | undefined>;

const Texts = Type.Array(Type.String());
const Indexes = Type.Array(Type.Integer());

export const CoverageSchema = Type.Object({
  /** A digest of the watched files. */
  of: Type.String(),
  /** What was seen to run the project's code: `node`, `python`, `go`, or a `report`. */
  runtimes: Texts,
  /** Why code may have run unseen. */
  blind: Type.Optional(Type.String()),
  /** The watched files that were loaded. A point in neither list did not run. */
  files: Type.Record(Type.String(), Type.Object({ ran: Indexes, unknown: Indexes })),
  /** Test files that were the first to run a point, or else those that loaded its file. Null stands for build output, which only the whole check makes. */
  tests: Type.Array(Type.Union([Type.String(), Type.Null()])),
  /** Ignored files that were loaded, and dependencies that were loaded and are newer than the change. */
  ignored: Texts,
  fresh: Texts,
});

export type Coverage = Static<typeof CoverageSchema>;

/** Hits by line. A line that is not listed is not executable. */
export type LineHits = Map<number, boolean>;
