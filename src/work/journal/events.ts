import { Type } from "typebox";
import { PlanSchema } from "../../plan/schema.ts";
import { AuthoritySchema } from "../../proof/trust.ts";
import { WaiverSchema } from "../../proof/waiver.ts";
import { FindingSchema } from "../../roles/findings.ts";
import { ROLES } from "../../system/settings/roles.ts";
import { CheckSchema } from "../../system/settings/schema.ts";
import type { EventOf } from "../../system/storage/journal.ts";

const Text = Type.String();
const Texts = Type.Array(Text);
const ObjectId = Type.String({ pattern: "^[0-9a-f]{40,64}$" });
const Commit = Type.Union([ObjectId, Type.Null()]);
const TextOrNull = Type.Union([Text, Type.Null()]);
const Place = { branch: TextOrNull, head: Commit, worktree: Text, baseline: ObjectId, dirt: Texts };
const Finish = {
  /** Null for a small change. */
  slice: TextOrNull,
  summary: Text,
  label: Type.Enum(["exact", "local", "untested", "unchecked", "waived", "manual"]),
  /** The content that was checked, which becomes the baseline. */
  tree: ObjectId,
  /** What changed since the baseline. */
  changed: Texts,
};

/** Format 1. Add types and optional fields freely; anything else needs a new format and a migration. */
export const WORK_EVENTS = {
  opened: Type.Object({
    ...Place,
    prefix: Text,
    detected: Type.Array(CheckSchema),
    /** The size of small changes already finished within this request. */
    spent: Type.Object({ files: Type.Integer(), lines: Type.Integer() }),
  }),
  /** HEAD or the branch moved, and the baseline with it. `dirt` is left out where it stays the same. */
  moved: Type.Object({ ...Place, dirt: Type.Optional(Texts) }),
  /** Other work was started while this work's branch was not checked out. */
  left: Type.Object({}),
  /** All of the changed files that the agent, and not the user, may have changed. */
  touched: Type.Object({ paths: Texts }),
  /** The same, as a difference from what the journal holds so far. */
  "touched-since": Type.Object({ added: Texts, removed: Texts }),
  /** Files of a revert, a cherry-pick or a resolved conflict. They need proof, but are neither size nor drift. */
  replayed: Type.Object({ paths: Texts }),
  /** The files are the user's. Those that are `clean` hold nothing uncommitted any more. */
  claimed: Type.Object({
    paths: Texts,
    baseline: ObjectId,
    by: Type.Enum(["person", "belay"]),
    clean: Type.Optional(Texts),
  }),
  /** Files of the agent's change that someone else then edited too. */
  "both-edited": Type.Object({ paths: Texts }),
  /** The user's uncommitted work that the agent did away with, and that is not back. It replaces the last such event. */
  lost: Type.Object({
    files: Texts,
    staged: Texts,
    stashes: Texts,
    /** Of the files, those that no restore point holds. */
    unsaved: Texts,
    /** Those that the agent has written since, so that they are not back though they differ from HEAD again. */
    overwritten: Type.Optional(Texts),
  }),
  adopted: Type.Object({ paths: Texts, baseline: ObjectId }),

  "plan-accepted": Type.Object({ plan: PlanSchema, markdown: Text, by: AuthoritySchema }),
  "plan-rejected": Type.Object({ markdown: Text, reason: Text }),
  /** Unapproved text that the model's next proposal replaced, kept so that nothing a person typed is lost. */
  "plan-replaced": Type.Object({ markdown: Text }),
  /** The plan was written by hand or, if `committed`, came with the clone. */
  "plan-found": Type.Object({ committed: Type.Optional(Type.Boolean()) }),
  "check-admitted": Type.Object({ slice: Text, run: Text, regressionOnly: Type.Boolean() }),

  /** One of the slice's own checks failed on its changes. */
  "check-failed": Type.Object({ run: Text }),
  "check-flaky": Type.Object({ check: Text }),
  /** A person asked the agent to fix a check that was failing already. */
  "check-assigned": Type.Object({ check: Text }),
  /** It holds until the open slice or small change is finished. */
  waived: WaiverSchema,

  /** A copy of what the conversation's declared scope has found. */
  scoped: Type.Object({ strayed: Texts, uncertain: TextOrNull }),
  /** A role ran, could not, or was stood in for. `of` is the content that it saw, or the plan's contract. */
  consulted: Type.Object({
    role: Type.Enum([...ROLES]),
    outcome: Type.Enum(["completed", "failed", "fallback"]),
    of: Text,
    /** The number of slices that were finished by then. */
    after: Type.Integer(),
    model: Type.Optional(Text),
    reason: Type.Optional(Text),
    findings: Type.Optional(Type.Array(FindingSchema)),
    /** Findings whose citations did not hold. */
    dropped: Type.Optional(Texts),
  }),
  clarified: Type.Object({ by: Type.Enum(["answer", "note"]) }),
  /** Under `strict`, a new request began. One that is `fresh` has no plan to carry its checkpoints. */
  requested: Type.Object({ trivial: Type.Boolean(), fresh: Type.Boolean() }),

  /** The titles of the tests that failed on this content. */
  "tests-failed": Type.Object({ tree: ObjectId, titles: Texts }),
  /** The model has had its one reminder that the change is untested, or gave a `reason` in advance or in answer. */
  reminded: Type.Object({ reason: Type.Optional(Text) }),
  "attempt-failed": Type.Object({ account: Text }),
  "attempt-passed": Type.Object({}),
  parked: Type.Object({}),
  /** Pairing: a slice is finished, and the next waits for the user. */
  paused: Type.Object({}),
  asked: Type.Object({ question: Text }),
  /** The user sent a new message. */
  resumed: Type.Object({}),
  switched: Type.Object({ on: Type.Boolean() }),

  /** This journal is a slice worktree's, and ends with one slice. `terms` is a digest of what the plan asked of it. */
  assigned: Type.Object({
    slice: Text,
    terms: Text,
    /** The commit that the worktree began at. */
    base: ObjectId,
    /** The checks of other slices that it has to keep passing. */
    also: Texts,
    auto: Type.Boolean(),
  }),
  /** The slice of a run gets its attempts again: at a person's word, or on the stronger model. */
  retried: Type.Object({ by: Type.Enum(["person", "escalation"]), note: Type.Optional(Text) }),
  /** Where `belay run` left the slices that it could not finish. Empty while a run is under way. */
  held: Type.Object({
    slices: Type.Array(Type.Object({ slice: Text, waits: Type.Boolean(), account: Text, attempts: Texts })),
  }),

  "finish-requested": Type.Object({ tree: ObjectId, summary: Text, message: Text }),
  /** Written before `git commit`, so that a crash between commit and journal can be reconciled. */
  finishing: Type.Object({ ...Finish, pid: Type.Integer(), paths: Texts, untracked: Texts }),
  "finish-failed": Type.Object({}),
  /** A hook or git itself would not take this content. It `waits` when only a person can put that right. */
  "commit-refused": Type.Object({ tree: ObjectId, reason: Text, waits: Type.Optional(Type.Boolean()) }),
  finished: Type.Object({ ...Finish, commit: Commit, detected: Type.Array(CheckSchema) }),
  /** Known as finished only from a commit's trailers. */
  recovered: Type.Object({ slice: Text, commit: ObjectId }),
  /** The last finish was taken back, by `belay undo` or by moving the branch. */
  undone: Type.Object({ slice: TextOrNull, message: Type.Optional(Text) }),
  closed: Type.Object({ reason: Type.Enum(["done", "abandoned"]) }),
};

export type WorkEvent = EventOf<typeof WORK_EVENTS>;
export type EventNamed<T extends WorkEvent["type"]> = Extract<WorkEvent, { type: T }>;
export type ProofLabel = EventNamed<"finished">["label"];
