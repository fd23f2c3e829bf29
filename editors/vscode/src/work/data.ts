/** The shapes of Belay's JSON. Only types cross over, so none of its code is bundled. */

import type { Status } from "../../../../src/work/status/status.ts";

export type { Board, BoardFinding, BoardPlan, BoardSlice } from "../../../../src/hosts/commands/editor-board.ts";
export type { FileList, ListedFile, Texts } from "../../../../src/hosts/commands/editor-diff.ts";
export type { Status };

/** What `approve`, `verify`, `finish` and `trust` print. */
export interface Acted extends Status {
  ok: boolean;
  message: string;
  /** The checks that `trust` would confirm. */
  proposed?: { name: string; run: string }[];
}
