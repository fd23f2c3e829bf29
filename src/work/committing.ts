/** Turns a proven change into a commit and a journal entry, and checks that the two agree. */

import { randomUUID } from "node:crypto";
import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { stampFormat } from "../memory/format.ts";
import { logPath, WORK_FOLDER } from "../memory/places.ts";
import { type CommitRefusal, commitOnly, untrackedAmong } from "../proof/commit.ts";
import { isOwnFile } from "../proof/own-files.ts";
import { runChecks } from "../proof/prove-content.ts";
import { readResults } from "../proof/results.ts";
import { Cancelled } from "../proof/run-checks.ts";
import { takeSnapshot } from "../proof/snapshot.ts";
import { withoutTrailers, withTrailers } from "../proof/trailers.ts";
import { captureContent, graft } from "../proof/trees.ts";
import type { Size } from "../scope/size.ts";
import { tryGit } from "../system/git.ts";
import { lazily } from "../system/lazily.ts";
import { withLock } from "../system/lock.ts";
import type { Project } from "../system/project.ts";
import { writeWhole } from "../system/whole-writes.ts";
import { listOf } from "../system/wording.ts";
import type { Actor } from "./actor.ts";
import { describeCheck } from "./due-checks.ts";
import type { EventNamed, ProofLabel } from "./events.ts";
import { findLanded, finishedEvent, intendLocked, type Landed, settle } from "./landing.ts";
import { rejectedPlanPath, showProgress } from "./plan-file.ts";
import { positionLocked } from "./position.ts";
import { describeReview, type Review, reviewLabel, reviewOf } from "./review.ts";
import type { Work } from "./state.ts";
import { type ProofStatus, proofOf } from "./status.ts";
import { journalIds, recordLocked } from "./store.ts";
import { look, type View } from "./view.ts";

export interface Sealed {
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
  warning?: string | undefined;
}

export interface Objection {
  objection: string;
  /** False when no edit could help, as with a missing git identity. */
  blame: boolean;
  /** Only a person can put it right. */
  waits?: true;
}

type Intent = EventNamed<"finishing">;

/** The change, less what HEAD holds already, plus Belay's own files. The plans of other open works stay out, as do rejected ones. */
export function commitPathsOf({ project, work, changes, uncommitted }: View, ownFiles: readonly string[]): string[] {
  const differs = new Set(uncommitted);
  const others = journalIds(project, "open").filter((id) => id !== work?.id);
  const own = ownFiles
    .filter((path) => !others.some((id) => path.startsWith(`${WORK_FOLDER}/${id}/`)))
    .filter((path) => path !== rejectedPlanPath(path.split("/")[2] ?? ""));
  return [...changes.map(({ path }) => path).filter((path) => differs.has(path)), ...own];
}

/** Returns undefined when anything has moved since the view was taken. */
export async function land(
  view: View,
  actor: Actor,
  order: { commit: boolean; message: string; summary: string },
): Promise<Sealed | Objection | undefined> {
  const { project, content, slice } = view;
  const latest = await look(project);
  const [proof, review] = [proofOf(latest), reviewOf(latest)];
  const { label } = proof;
  if (label === "failed" || label === "unproven") return undefined;
  if (order.commit && !(await hasIdentity(project))) {
    const objection = "Git has no identity to commit with. The user must set `git config user.name` and `user.email`.";
    return { objection, blame: false, waits: true };
  }
  const changed = view.changes.map(({ path }) => path);
  const facts = { slice: slice?.id ?? null, summary: order.summary, label, tree: content.tree, changed };
  const checks = view.checks.map(describeCheck).join(", ");

  let warning: string | undefined;
  const begun = await withLock(project.local, async () => {
    const { work, content: now } = await positionLocked(project);
    const same = now.tree === content.tree && now.snapshot.head === content.snapshot.head;
    if (!work || !same || !isSameStep(work, view.work)) return undefined;
    if (slice) {
      stampFormat(project);
      warning = await (await lazily(() => import("./slice-log.ts"))).logSlice(project, work, slice, {
        ...facts,
        checks,
        witnesses: latest.tests.witnesses,
        review: review && describeReview(review),
      });
    }
    await showProgress(project, work, facts.slice);
    const own = slice ? (await takeSnapshot(project)).own : now.snapshot.own;
    const paths = order.commit ? commitPathsOf(view, own) : [];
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
      review: review && reviewLabel(review),
    });
    const result = await commitAndCompare(view, actor, work, begun.intent, message);
    if ("objection" in result) return result;
    work = result;
  }
  const commit = work.finished.at(-1)?.commit ?? null;
  const subject = withoutTrailers(order.message).split("\n")[0] ?? "";
  return {
    slice: facts.slice,
    commit,
    subject,
    files: changed,
    own: begun.intent?.paths.filter(isOwnFile) ?? [],
    proof: { ...proof, label },
    checks,
    size: view.size,
    complete: !!work.closed,
    review,
    warning,
  };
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
  view: View,
  actor: Actor,
  work: Work,
  intent: Intent,
  message: string,
): Promise<Work | Objection> {
  const { project } = view;
  const messageFile = join(project.local, "tmp", `message-${randomUUID()}`);
  let proven = intent;
  let objection: Objection | undefined;
  let settled: Work;
  try {
    writeWhole(messageFile, message, { fsync: false });
    actor.progress?.("Committing");
    const commit = (): Promise<CommitRefusal | undefined> =>
      commitOnly(project, { ...intent, snapshot: view.content.snapshot, messageFile }, actor);
    const logStamp = (): number | undefined =>
      statSync(join(project.root, logPath(work.id)), { throwIfNoEntry: false })?.mtimeMs;
    const logged = logStamp();
    let refusal = await commit();
    // The slice's entry was written after the hook's rehearsal, and a formatter may fail once for having fixed it.
    if (refusal?.by === "hook" && !actor.signal?.aborted && logStamp() !== logged) refusal = await commit();
    const landed = await findLanded(project, work, intent);
    if (!landed && actor.signal?.aborted) throw new Cancelled();
    if (!landed) objection = await objectionOf(project, refusal);
    else if (landed.altered.length > 0) {
      proven = (await proveAltered(view, actor, work, intent, landed)) ?? intent;
      const reason = `A git hook changed ${listOf(landed.altered)} during the commit, and the result could not be proven. The commit was taken back; the edits are kept.`;
      objection = { objection: reason, blame: true };
    }
  } finally {
    settled = await settle(project, work, proven);
    rmSync(messageFile, { force: true });
  }
  if (settled.finished.length > work.finished.length) return settled;
  return objection ?? { objection: "The branch moved during the commit.", blame: true };
}

/** Only a hook judges the change. Whatever else stops git is in the user's set-up, which no edit can mend. */
async function objectionOf({ repo }: Project, refusal: CommitRefusal | undefined): Promise<Objection> {
  const objection = `Git did not commit the change:\n${refusal?.output ?? "a hook removed Belay's trailers from the message."}`;
  if (refusal?.by !== "git") return { objection, blame: refusal?.by !== "lock" };
  const signs = (await tryGit(repo, ["config", "--bool", "commit.gpgSign"])).stdout.toString().trim() === "true";
  const hint = signs ? "\nCommits here are signed. `belay finish` at a terminal asks for the key's passphrase." : "";
  return { objection: objection + hint, blame: false, waits: true };
}

/** Runs the checks again on what a hook made of the commit. */
async function proveAltered(
  view: View,
  actor: Actor,
  work: Work,
  intent: Intent,
  landed: Landed,
): Promise<Intent | undefined> {
  const { project } = view;
  const altered = new Set(landed.altered);
  // A hook that stages everything would have committed the user's own work.
  if (work.dirt.some((path) => altered.has(path) && !intent.paths.includes(path))) return undefined;
  const passed = view.checks.filter(({ state }) => state === "passed");
  await runChecks(
    project,
    passed.map(({ check }) => check),
    actor,
  );
  const { tree } = await captureContent(project);
  const results = readResults(project, tree);
  if (!passed.every(({ key }) => results[key]?.status === "passed")) return undefined;
  const union = (paths: readonly string[]): string[] => [...new Set([...paths, ...altered])];
  const baseline = await graft(project, intent.tree, tree, altered);
  return { ...intent, tree: baseline, paths: union(intent.paths), changed: union(intent.changed) };
}
