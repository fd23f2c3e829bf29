/** What each tool's files are turned into. Nothing here depends on what `.belay` already holds. */
import { digest } from "../system/digest.ts";

export interface Original {
  /** Relative to the project's root. */
  path: string;
  /** With no BOM and with `\n` line endings, so that every checkout reads the same. */
  text: string;
  modified: Date;
}

/** Text for the end of a memory file. The key names it for good, whatever becomes of its words. */
export interface Passage {
  key: string;
  from: string;
  to: string;
  /** The title of `to`, should it be new. */
  title: string;
  text: string;
  /** For an entry that comes with its own id. */
  id?: string;
}

/** An entry that gets its id when it is written. */
export interface OldNote {
  key: string;
  from: string;
  type: "DECISION" | "INBOX" | "CHECKPOINT" | "BLOCKER";
  title: string;
  at: string;
  body: string;
  /** Recorded and not written, so that a later run on another branch does not choose it after all. */
  passedOver?: boolean;
}

export interface Requirement {
  id: string;
  text: string;
}

export interface Step {
  id: string;
  title: string;
  done: boolean;
  criteria: Requirement[];
  dependsOn: string[];
  skills: string[];
}

export interface OldWork {
  tool: string;
  /** Its folder. */
  from: string;
  name: string;
  /** The work that the tool itself would go on with. */
  current: boolean;
  title: string;
  goal: string;
  steps: Step[];
  /** What must hold when the last step ends. */
  requirements: Requirement[];
  notes: string[];
}

export interface Harvest {
  /** Each is kept under `.belay/imported/`. `rest` is what remains once its entries have gone to a log word for word. */
  originals: (Original & { rest?: string })[];
  passages: Passage[];
  notes: OldNote[];
  works: OldWork[];
  skills: { name: string; from: string }[];
  standards: { path: string; keep: boolean; from: string }[];
  /** The folders of finished work that stays where it is. */
  finished: string[];
  /** What could not be read. */
  problems: string[];
}

export function harvestOf(...parts: Partial<Harvest>[]): Harvest {
  return {
    originals: parts.flatMap((part) => part.originals ?? []),
    passages: parts.flatMap((part) => part.passages ?? []),
    notes: parts.flatMap((part) => part.notes ?? []),
    works: parts.flatMap((part) => part.works ?? []),
    skills: parts.flatMap((part) => part.skills ?? []),
    standards: parts.flatMap((part) => part.standards ?? []),
    finished: parts.flatMap((part) => part.finished ?? []),
    problems: parts.flatMap((part) => part.problems ?? []),
  };
}

/** Keys are stored in the record, so what goes into one is part of its format. */
export function keyOf(...identity: (string | number)[]): string {
  return digest(identity).slice(0, 12);
}

export function isFinished({ steps }: Pick<OldWork, "steps">): boolean {
  return steps.length > 0 && steps.every(({ done }) => done);
}
