/** Finds the work that the checkout is on, and brings its journal up to date with what git and the files now say. */

import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { detectChecks } from "../../proof/detect/detect.ts";
import { stampOf, statOf } from "../../proof/snapshot/file-content.ts";
import { isOwnFile } from "../../proof/snapshot/own-files.ts";
import {
  type Content,
  captureContent,
  changedPaths,
  diffTrees,
  type FileChange,
  graft,
  treeOfCommit,
} from "../../proof/snapshot/trees.ts";
import { NO_SIZE, type Size } from "../../scope/size.ts";
import { isAncestor, tryGit } from "../../system/git/git.ts";
import { pendingOperation } from "../../system/git/operation.ts";
import { checkOutBelayFolder } from "../../system/git/sparse-checkout.ts";
import { isIgnored, isSliceWorktree, type Project, SETTINGS_PATH, toRepoPath } from "../../system/project.ts";
import { isAlive, withLock } from "../../system/storage/lock.ts";
import { noteAuthorsLocked } from "../authors/record.ts";
import { clearWriter, readWriter, type Writer } from "../authors/writer.ts";
import { reconcileLocked } from "../finish/settle-commit.ts";
import { readPlanFile, showProgress } from "../records/plan-file.ts";
import { readLastSeen } from "../restore/last-seen.ts";
import type { EventNamed } from "./events.ts";
import { followHead, isSuccessor, recoverSlices } from "./follow-head.ts";
import { IMPORTED, planPath, planStamp, rememberAsEnded, restingMark, unknownPlans } from "./places.ts";
import { createLocked, discardLocked, newWorkId, openWorksLocked, readWork, recordLocked } from "./store.ts";
import { tidy } from "./tidy.ts";
import { isUnclaimedPlan, type Work } from "./work.ts";

export interface Position {
  content: Content;
  work: Work | undefined;
  /** Since the baseline. */
  changes: FileChange[];
  /** Work that HEAD has left in mid-course. */
  away: Work | undefined;
  /** With no work open, the plans that wait to be taken up: imported ones, and those that the agent passed over. */
  resting: string[];
  /** A merge, rebase or the like that is waiting to be concluded. */
  operation: string | undefined;
}

/** `alsoAgents` names files that a hook or a check has just written, which go with the agent's edits. */
export function syncWork(project: Project, alsoAgents?: (path: string) => boolean): Promise<Position> {
  return withLock(project.local, () => syncLocked(project, alsoAgents));
}

export async function syncLocked(project: Project, alsoAgents?: (path: string) => boolean): Promise<Position> {
  // A switch of branch in a sparse checkout removes those files again.
  await checkOutBelayFolder(project.repo, project.gitDir, project.prefix);
  const works: Work[] = [];
  for (const work of openWorksLocked(project)) works.push(await reconcileLocked(project, work));
  const writer = readWriter(project);
  const content = await captureContent(project);
  const operation = pendingOperation(project);

  const chosen = await choose(
    project,
    works.filter(({ closed }) => !closed),
    content,
    writer,
  );
  let { work } = chosen;
  let resting: string[] = [];
  if (!work && !chosen.away && !operation && !isSliceWorktree(project))
    ({ work, resting } = await adoptFoundPlan(project, content));
  const earlier = work ?? chosen.away;
  if (work && !operation && !work.step.finishing) {
    const events = await followHead(project, work, content, writer?.phase === "call");
    if (events.length > 0) work = recordLocked(project, work, ...events);
    if (events.some(({ type }) => type === "undone")) await showProgress(project, work);
    if (work.closed) work = undefined;
  }

  work = await noteAuthorsLocked(project, {
    work,
    earlier,
    content,
    writer,
    merging: operation !== undefined,
    alsoAgents,
  });
  if (work && isUnclaimedPlan(work) && work.step.touched.length > 0) work = passOverLocked(project, work);
  const changes = work ? await diffTrees(project, work.baseline, content.tree) : [];
  if (writer && !isAlive(writer.pid)) clearWriter(project);
  const away = chosen.away && readWork(project, chosen.away.id);
  return { content, work, changes, away, resting, operation };
}

async function choose(
  project: Project,
  works: readonly Work[],
  content: Content,
  writer: Writer | undefined,
): Promise<{ work?: Work; away?: Work }> {
  const { branch, head } = content.snapshot;
  const here = works.filter(({ worktree }) => worktree === project.worktree);
  const own = (branch === null ? here : works).find((work) => work.branch === branch);
  if (own) return { work: own };
  const last = here.find(({ left }) => !left);
  if (!last) return {};
  // A rebase detaches HEAD until it ends.
  if (branch === null && pendingOperation(project)) return { work: last };
  if ((await isBlank(project, last)) || (await isSuccessor(project, last, content))) return { work: last };
  const cameAlong = last.step.touched.some((path) => content.snapshot.dirty.has(path));
  if (cameAlong && head === last.head && !(await readPlanFile(project, last))) return { work: last };
  const inMidRun = writer?.work === last.id && writer.phase !== "idle";
  const parked = cameAlong || inMidRun || branch === null || !(await isAncestor(project.repo, last.head, head));
  return parked ? { away: last } : {};
}

/** No plan, no edit or loss by the agent and no open question: nothing ties it to a branch. */
export async function isBlank(project: Project, work: Work): Promise<boolean> {
  const { touched, lost } = work.step;
  return touched.length === 0 && !lost && !work.question && !(await readPlanFile(project, work));
}

/** The agent is doing something else, so the plan is left to rest, and what has been done so far is a small change. */
export function passOverLocked(project: Project, work: Work): Work {
  const { prefix, worktree, branch, head, baseline, usersChanges: dirt, detected, spent, step } = work;
  const place = { prefix, worktree, branch, head, baseline, dirt: [...dirt] };
  mkdirSync(dirname(restingMark(project, work.id)), { recursive: true });
  writeFileSync(restingMark(project, work.id), "");
  const opened: EventNamed<"opened"> = { type: "opened", ...place, detected: [...detected], spent };
  const touched: EventNamed<"touched"> = { type: "touched", paths: [...step.touched] };
  const change = createLocked(project, newWorkId("change"), opened, touched, ...(step.lost ? [step.lost] : []));
  discardLocked(project, work);
  return change;
}

/** What differs from HEAD. Settings that git ignores are watched, but never committed. */
export async function uncommittedPaths(project: Project, { snapshot, tree }: Content): Promise<string[]> {
  const paths = await changedPaths(project, await treeOfCommit(project, snapshot.head), tree);
  const ignored = paths.includes(SETTINGS_PATH) && (await isIgnored(project, SETTINGS_PATH));
  return ignored ? paths.filter((path) => path !== SETTINGS_PATH) : paths;
}

export async function openedEvent(project: Project, content: Content, spent: Size): Promise<EventNamed<"opened">> {
  const { head, branch } = content.snapshot;
  const staged = [...content.snapshot.staged.keys()].filter((path) => !isOwnFile(path));
  const dirt = project.hasGit ? [...new Set([...(await uncommittedPaths(project, content)), ...staged])] : [];
  const detected = detectChecks(project.root, project.repo.top);
  const { prefix, worktree } = project;
  return { type: "opened", prefix, worktree, branch, head, baseline: content.tree, dirt, detected, spent };
}

/** Takes the baseline for new work: whatever is dirty now is the user's, unless `amend` knows better. */
export async function openWorkLocked(
  project: Project,
  position: Position,
  spent: Size = NO_SIZE,
  amend?: (opened: EventNamed<"opened">) => Promise<EventNamed<"opened">>,
): Promise<Work> {
  if (position.work) return position.work;
  const others = openWorksLocked(project).filter(({ worktree, left }) => worktree === project.worktree && !left);
  for (const other of others) {
    if (await isBlank(project, other)) discardLocked(project, other);
    else recordLocked(project, other, { type: "left" });
  }
  const opened = await withoutUnheld(project, await openedEvent(project, position.content, spent));
  const work = createLocked(project, newWorkId("change"), amend ? await amend(opened) : opened);
  tidy(project);
  return work;
}

/** What the agent edited while its work was parked on another branch is not the user's. */
async function withoutUnheld(project: Project, opened: EventNamed<"opened">): Promise<EventNamed<"opened">> {
  const seen = readLastSeen(project);
  const isAsLeft = (path: string): boolean =>
    seen?.sight.files.find((file) => file.path === path)?.stamp === stampOf(statOf(join(project.root, path)));
  const agents = new Set(seen?.agents.unheld.filter(isAsLeft));
  if (agents.size === 0) return opened;
  const baseline = await graft(project, opened.baseline, await treeOfCommit(project, opened.head), agents);
  return { ...opened, baseline, dirt: opened.dirt.filter((path) => !agents.has(path)) };
}

/** Resumes an unfinished plan that came with the clone or was written by hand. Approval and proof start afresh. */
export async function adoptFoundPlan(
  project: Project,
  content: Content,
  chosen?: string,
): Promise<{ work?: Work; resting: string[] }> {
  const resting: string[] = [];
  for (const id of chosen ? [chosen] : unknownPlans(project).reverse()) {
    const stamp = planStamp(project, id);
    const file = await readPlanFile(project, { id });
    // A squash merge drops the trailers, so a plan with every box ticked is left in peace.
    const ended = file?.ok && (file.abandoned || file.ticked.length === file.plan.slices.length);
    if (ended) rememberAsEnded(project, stamp);
    if (!file || ended) continue;
    const unbegun = id.startsWith(IMPORTED) && !(file.ok && file.ticked.length > 0);
    if (!chosen && (unbegun || existsSync(restingMark(project, id)))) {
      resting.unshift(id);
      continue;
    }
    const recovered = await recoverSlices(project, { id, finished: [] }, null, content.snapshot.head);
    const done = new Set(recovered.map((event) => event.type === "recovered" && event.slice));
    if (file.ok && file.plan.slices.every((slice) => done.has(slice.id))) continue;
    const opened = await openedEvent(project, content, NO_SIZE);
    const inHead = ["cat-file", "-e", `HEAD:${toRepoPath(project, planPath(id))}`];
    const committed = !chosen && (await tryGit(project.repo, inHead)).ok;
    rmSync(restingMark(project, id), { force: true });
    return { work: createLocked(project, id, opened, { type: "plan-found", committed }, ...recovered), resting: [] };
  }
  return { resting };
}
