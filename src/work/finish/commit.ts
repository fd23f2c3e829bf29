/** Turns a proven change into a commit and a journal entry, and checks that the two agree. */

import { randomUUID } from "node:crypto";
import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { type EvidenceJson, evidenceJson, evidenceLine } from "../../evidence/describe.ts";
import { stampFormat } from "../../memory/format.ts";
import { logPath, WORK_FOLDER } from "../../memory/places.ts";
import { runChecks } from "../../proof/checks/bind-results.ts";
import { describeCheck } from "../../proof/checks/due.ts";
import { readResults } from "../../proof/checks/results.ts";
import { Cancelled } from "../../proof/checks/run.ts";
import { type CommitRefusal, commitOnly, untrackedAmong } from "../../proof/commit/commit.ts";
import { withoutTrailers, withTrailers } from "../../proof/commit/trailers.ts";
import { isOwnFile } from "../../proof/snapshot/own-files.ts";
import { takeSnapshot } from "../../proof/snapshot/snapshot.ts";
import { graft } from "../../proof/snapshot/trees.ts";
import type { Size } from "../../scope/size.ts";
import { tryGit } from "../../system/git/git.ts";
import { lazily } from "../../system/lazily.ts";
import type { Project } from "../../system/project.ts";
import { withLock } from "../../system/storage/lock.ts";
import { writeWhole } from "../../system/storage/whole-writes.ts";
import type { Actor } from "../actor.ts";
import { noteUnproven, type UnprovenCriterion } from "../criteria/last-plan.ts";
import type { EventNamed, ProofLabel } from "../journal/events.ts";
import { journalIds, recordLocked } from "../journal/store.ts";
import { syncLocked } from "../journal/sync.ts";
import type { Work } from "../journal/work.ts";
import { rejectedPlanPath, showProgress } from "../records/plan-file.ts";
import { describeReview, type Review, reviewLabel, reviewOf } from "../status/review.ts";
import { type ProofStatus, proofOf } from "../status/status.ts";
import { isAcceptedByPerson } from "../status/waivers.ts";
import type { WorkState } from "../status/work-state.ts";
import { findLanded, finishedEvent, intendLocked, type Landed, settle } from "./settle-commit.ts";

export interface FinishedChange {
  slice: string | null;
  commit: string | null;
  subject: string;
  files: string[];
  /** Belay's own files that the commit holds: plans, logs and memory. */
  own: string[];
  proof: ProofStatus & { label: ProofLabel };
  checks: string;
  /** Of all small changes in this request so far. */
  size: Size;
  /** No slice remains. */
  complete: boolean;
  review: Review | undefined;
  evidence: EvidenceJson[];
  /** Once the plan is complete, its criteria that are not proven. */
  unproven: UnprovenCriterion[];
  warning?: string | undefined;
}

export type NotCommitted =
  | { kind: "hook-rejected" | "index-locked"; output: string }
  | { kind: "git-failed"; output: string; signs: boolean }
  | { kind: "altered"; paths: readonly string[] }
  | { kind: "trailers-removed" | "no-identity" | "branch-moved" };

/** Only a hook judges the change. Whatever else stops git is in the user's set-up, which no edit can mend. */
export const WHO_MENDS: Record<NotCommitted["kind"], "model" | "person" | "time"> = {
  "hook-rejected": "model",
  "trailers-removed": "model",
  altered: "model",
  "branch-moved": "model",
  "index-locked": "time",
  "git-failed": "person",
  "no-identity": "person",
};

type Intent = EventNamed<"finishing">;

/** The change, less what HEAD holds already, plus Belay's own files. The plans of other open works stay out, as do rejected ones. */
export function commitPathsOf(
  { project, work, changes, uncommitted }: WorkState,
  ownFiles: readonly string[],
): string[] {
  const differs = new Set(uncommitted);
  const others = journalIds(project, "open").filter((id) => id !== work?.id);
  const own = ownFiles
    .filter((path) => !others.some((id) => path.startsWith(`${WORK_FOLDER}/${id}/`)))
    .filter((path) => path !== rejectedPlanPath(path.split("/")[2] ?? ""));
  return [...changes.map(({ path }) => path).filter((path) => differs.has(path)), ...own];
}

/** Returns undefined when anything has moved since the state was taken. */
export async function land(
  state: WorkState,
  actor: Actor,
  order: { commit: boolean; message: string; summary: string },
): Promise<{ kind: "finished"; finished: FinishedChange } | NotCommitted | undefined> {
  const { project, content, slice } = state;
  const [proof, review] = [proofOf(state), reviewOf(state)];
  const { label } = proof;
  if (label === "failed" || label === "unproven") return undefined;
  const changed = state.changes.map(({ path }) => path);
  const facts = { slice: slice?.id ?? null, summary: order.summary, label, tree: content.tree, changed };
  const checks = state.checks.map(describeCheck).join(", ");

  const evidence = evidenceJson(state.evidence);
  const reason = state.work?.step.reminded?.reason;
  const shown = [evidenceLine(evidence), reason && `untested because: ${reason}`].filter(Boolean).join(" · ");

  let warning: string | undefined;
  const begun = await withLock(project.local, async () => {
    const { work, content: now } = await syncLocked(project);
    const same = now.tree === content.tree && now.snapshot.head === content.snapshot.head;
    if (!work || !same || !isSameStep(work, state.work)) return undefined;
    if (slice) {
      stampFormat(project);
      warning = await (await lazily(() => import("../records/slice-log.ts"))).logSlice(project, work, slice, {
        ...facts,
        checks,
        evidence: shown,
        provingTests: state.tests.provingTests,
        review: review && describeReview(review),
      });
    }
    await showProgress(project, work, facts.slice);
    const own = slice ? (await takeSnapshot(project)).own : now.snapshot.own;
    const paths = order.commit ? commitPathsOf(state, own) : [];
    // A slice gets its commit even when empty, since the trailers carry its progress.
    if (!order.commit || (paths.length === 0 && !slice))
      return { work: recordLocked(project, work, finishedEvent(project, facts, null)) };
    const intent: Intent = {
      type: "finishing",
      ...facts,
      pid: process.pid,
      paths,
      untracked: await untrackedAmong(project, paths),
    };
    return { work: intendLocked(project, work, intent), intent };
  });
  if (!begun) return undefined;

  let { work } = begun;
  if (begun.intent) {
    const message = withTrailers(order.message, {
      work: work.id,
      slice: slice?.id,
      checks: checks ? `${label}; ${checks}` : label,
      evidence: shown,
      accepted: slice && (isAcceptedByPerson(work, slice) ? "person" : "policy"),
      review: review && reviewLabel(review),
    });
    const result = await commitAndCompare(state, actor, work, begun.intent, message);
    if ("kind" in result) return result;
    work = result;
  }
  const commit = work.finished.at(-1)?.commit ?? null;
  const subject = withoutTrailers(order.message).split("\n")[0] ?? "";
  const finished = {
    slice: facts.slice,
    commit,
    subject,
    files: changed,
    own: begun.intent?.paths.filter(isOwnFile) ?? [],
    proof: { ...proof, label },
    checks,
    size: state.size,
    complete: !!work.closed,
    review,
    evidence,
    unproven: slice && work.closed && !work.assignment ? await concludePlan(project, work) : [],
    warning,
  };
  return { kind: "finished", finished };
}

/** Returns the criteria that the finished plan does not prove, and keeps them for status. */
export async function concludePlan(project: Project, work: Work): Promise<UnprovenCriterion[]> {
  const unproven = (await lazily(() => import("../criteria/unproven.ts"))).unprovenCriteria(project, work);
  noteUnproven(project, work.head, unproven);
  return unproven;
}

async function hasIdentity({ repo }: Project): Promise<boolean> {
  const roles = await Promise.all(["AUTHOR", "COMMITTER"].map((role) => tryGit(repo, ["var", `GIT_${role}_IDENT`])));
  return roles.every(({ ok }) => ok);
}

function isSameStep(now: Work, then: Work | undefined): boolean {
  return (
    now.id === then?.id &&
    now.baseline === then.baseline &&
    now.finished.length === then.finished.length &&
    now.accepted?.markdown === then.accepted?.markdown &&
    !now.step.finishing
  );
}

async function commitAndCompare(
  state: WorkState,
  actor: Actor,
  work: Work,
  intent: Intent,
  message: string,
): Promise<Work | NotCommitted> {
  const { project } = state;
  const messageFile = join(project.local, "tmp", `message-${randomUUID()}`);
  let proven = intent;
  let objection: NotCommitted | undefined;
  let settled: Work;
  let whole: Landed | undefined;
  try {
    writeWhole(messageFile, message, { fsync: false });
    actor.progress?.("Committing");
    const commit = (): Promise<CommitRefusal | undefined> =>
      commitOnly(project, { ...intent, snapshot: state.content.snapshot, messageFile }, actor);
    const logStamp = (): number | undefined =>
      statSync(join(project.root, logPath(work.id)), { throwIfNoEntry: false })?.mtimeMs;
    const logged = logStamp();
    let refusal = await commit();
    // The slice's entry was written after the hook's rehearsal, and a formatter may fail once for having fixed it.
    if (refusal?.by === "hook" && !actor.signal?.aborted && logStamp() !== logged) refusal = await commit();
    const landed = await findLanded(project, work, intent);
    if (landed?.altered.length === 0) whole = landed;
    if (!landed && actor.signal?.aborted) throw new Cancelled();
    if (!landed) objection = await whyNotCommitted(project, refusal);
    else if (landed.altered.length > 0) {
      proven = (await proveAltered(state, actor, work, intent, landed)) ?? intent;
      objection = { kind: "altered", paths: landed.altered };
    }
  } finally {
    settled = await settle(project, work, proven, whole);
    rmSync(messageFile, { force: true });
  }
  if (settled.finished.length > work.finished.length) return settled;
  return objection ?? { kind: "branch-moved" };
}

async function whyNotCommitted(project: Project, refusal: CommitRefusal | undefined): Promise<NotCommitted> {
  if (!refusal) return { kind: "trailers-removed" };
  const { by, output } = refusal;
  if (by !== "git") return { kind: by === "hook" ? "hook-rejected" : "index-locked", output };
  if (!(await hasIdentity(project))) return { kind: "no-identity" };
  const setting = await tryGit(project.repo, ["config", "--bool", "commit.gpgSign"]);
  return { kind: "git-failed", output, signs: setting.stdout.toString().trim() === "true" };
}

/** Runs the checks again on what a hook made of the commit. */
async function proveAltered(
  state: WorkState,
  actor: Actor,
  work: Work,
  intent: Intent,
  landed: Landed,
): Promise<Intent | undefined> {
  const { project } = state;
  const altered = new Set(landed.altered);
  // A hook that stages everything would have committed the user's own work.
  if (work.usersChanges.some((path) => altered.has(path) && !intent.paths.includes(path))) return undefined;
  const passed = state.checks.filter(({ state }) => state === "passed");
  const checks = passed.map(({ check }) => check);
  const { tree } = (await runChecks(project, checks, actor)).content;
  const results = readResults(project, tree);
  if (!passed.every(({ key }) => results[key]?.status === "passed")) return undefined;
  const union = (paths: readonly string[]): string[] => [...new Set([...paths, ...altered])];
  const baseline = await graft(project, intent.tree, tree, altered);
  return { ...intent, tree: baseline, paths: union(intent.paths), changed: union(intent.changed) };
}
