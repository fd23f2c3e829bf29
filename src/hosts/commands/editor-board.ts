/** `belay status --board`: everything that an editor shows of the work, in one document. */

import { existsSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { contractOf } from "../../plan/contract.ts";
import { readTexts } from "../../proof/snapshot/texts.ts";
import { lastReview, reviewFolder } from "../../review/reports.ts";
import { findQuote } from "../../roles/citations.ts";
import type { Finding } from "../../roles/findings.ts";
import { errorText, Fault, unlessFault } from "../../system/fault.ts";
import type { Project } from "../../system/project.ts";
import { printable } from "../../system/text/wording.ts";
import { APPROVAL_ANSWERS, approvalScreen, describeCritique } from "../../work/approval/plan-review.ts";
import { journalFolder, planPath } from "../../work/journal/places.ts";
import { journalIds, journalPath, readWork } from "../../work/journal/store.ts";
import type { Finished, Work } from "../../work/journal/work.ts";
import { describeStatus, headline } from "../../work/status/describe.ts";
import { describeReview } from "../../work/status/review.ts";
import { assess, faultReport, type Status } from "../../work/status/status.ts";
import { syncAndLoad, type WorkState } from "../../work/status/work-state.ts";
import type { Answer } from "./console.ts";
import { type FileList, fileList } from "./editor-diff.ts";

export interface Board {
  root: string;
  /** The work may have moved when one of these names changes in its folder. */
  watch: { folder: string; pattern: string }[];
  /** Null in a project that has never used Belay, where nothing is read or written. */
  status: Status | null;
  headline: string;
  plan: BoardPlan | null;
  /** Null while nothing has changed, and when the change is too large to list. */
  change: FileList | null;
  /** The verifier's review in words. */
  review: string | null;
  findings: BoardFinding[];
}

/** The plan under way, or else the last that was completed on this branch. */
export interface BoardPlan {
  work: string;
  title: string;
  path: string | null;
  slices: BoardSlice[];
  /** What a person is asked to approve, and the answers that a dialog offers for it. */
  waiting: { contract: string; text: string; answers: { accept: string; reject: string } } | null;
}

export interface BoardSlice {
  id: string;
  title: string;
  state: "done" | "open" | "todo";
  commit: string | null;
  proof: Finished["label"] | null;
}

export interface BoardFinding extends Finding {
  source: "verifier" | "review";
}

const MAX_CLOSED_READ = 30;

export async function board(project: Project): Promise<Answer> {
  const used = existsSync(project.local) || existsSync(join(project.root, ".belay"));
  const known = used
    ? await syncAndLoad(project)
        .then(shownOf)
        .catch((cause): Partial<Board> => ({ status: faultReport(errorText(cause)).status }))
    : {};
  const { status = null } = known;
  const json: Board = {
    ...{ root: project.root, watch: watched(project), status, headline: status ? headline(status) : "unused" },
    ...{ plan: null, change: null, review: null, findings: [], ...known },
  };
  return { code: 0, text: status ? describeStatus(status) : "Belay has not been used here.", json };
}

async function shownOf(state: WorkState): Promise<Partial<Board>> {
  const { project, work, changes, content } = state;
  const { status } = assess(state);
  const change =
    work && changes.length > 0 && (await unlessFault(() => fileList(project, work.baseline, content.tree)));
  return {
    status,
    plan: status.work ? planUnderWay(state, status) : await lastPlan(state),
    change: change && !(change instanceof Fault) ? change : null,
    review: status.review && describeReview(status.review),
    findings: await findingsOf(state, status),
  };
}

function planUnderWay(state: WorkState, { work: shown }: Status): BoardPlan | null {
  const { planFile, planWaits } = state;
  if (!shown?.title) return null;
  const work = state.work ?? state.away;
  const waiting = planWaits &&
    planFile?.ok && {
      contract: contractOf(planFile.plan),
      text: printable([approvalScreen(planFile.plan, state), describeCritique(state)].filter(Boolean).join("\n\n")),
      answers: { accept: APPROVAL_ANSWERS.accept, reject: APPROVAL_ANSWERS.reject },
    };
  return {
    work: shown.id,
    title: shown.title,
    path: presentPlan(state.project, shown.id),
    slices: shown.slices.map(({ id, title, state }) => ({ id, title, state, ...finishOf(work, id) })),
    waiting: waiting || null,
  };
}

async function lastPlan({ project, content }: WorkState): Promise<BoardPlan | null> {
  const latest = journalIds(project, "closed")
    .map((id) => ({ id, at: statSync(journalPath(project, id, "closed"), { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.at - a.at)
    .slice(0, MAX_CLOSED_READ);
  for (const { id } of latest) {
    const work = await unlessFault(() => readWork(project, id, "closed"));
    if (work instanceof Fault || !work?.accepted || work.closed !== "done") continue;
    const here = work.prefix === project.prefix && work.worktree === project.worktree;
    if (!here || work.branch !== content.snapshot.branch) continue;
    const { title, slices } = work.accepted.plan;
    return {
      ...{ work: id, title, path: presentPlan(project, id), waiting: null },
      slices: slices.map(({ id, title }) => ({ id, title, state: "done", ...finishOf(work, id) })),
    };
  }
  return null;
}

function presentPlan(project: Project, id: string): string | null {
  return existsSync(join(project.root, planPath(id))) ? planPath(id) : null;
}

function finishOf(work: Work | undefined, id: string): Pick<BoardSlice, "commit" | "proof"> {
  const finish = work?.finished.find(({ slice }) => slice === id);
  return { commit: finish?.commit ?? null, proof: finish?.label ?? null };
}

/**
 * Each finding is at the line where its quote is now. One of the last review ends with the code that it quotes.
 * The verifier's stand until its next round, as they do for finishing.
 */
async function findingsOf({ project, content }: WorkState, status: Status): Promise<BoardFinding[]> {
  const last = lastReview(project);
  const all: BoardFinding[] = [
    ...(status.review?.findings ?? []).map((finding) => ({ ...finding, source: "verifier" as const })),
    ...(last?.findings ?? []).map((finding) => ({ ...finding, source: "review" as const })),
  ];
  const paths = [...new Set(all.map(({ path }) => path))];
  const now = await readTexts(project, content.tree, paths);
  const seen = last && (await readTexts(project, last.to, paths));
  return all.flatMap((finding) => {
    const text = now.get(finding.path);
    // A finding about removed code has no quote to follow.
    if (finding.source === "review" && text !== undefined && text === seen?.get(finding.path)) return finding;
    const line = findQuote(text ?? "", finding.quote, finding.line);
    return line ? { ...finding, line } : finding.source === "verifier" ? finding : [];
  });
}

function watched(project: Project): Board["watch"] {
  const { local, gitDir, hasGit } = project;
  const state = [
    { folder: journalFolder(project, "open"), pattern: "*.jsonl" },
    { folder: join(local, "trust"), pattern: "*.jsonl" },
    { folder: join(local, "results"), pattern: "*.json" },
    { folder: reviewFolder(project), pattern: "last-*.json" },
  ];
  const head = hasGit ? [gitDir, join(gitDir, "logs")].map((folder) => ({ folder, pattern: "HEAD" })) : [];
  const places = [...state, ...head].map(nearestPresent);
  return [...new Map(places.map((place) => [join(place.folder, place.pattern), place])).values()];
}

/** For a folder that is not there yet, its making is the news. */
function nearestPresent(place: Board["watch"][number]): Board["watch"][number] {
  const { folder } = place;
  return existsSync(folder) || folder === dirname(folder)
    ? place
    : nearestPresent({ folder: dirname(folder), pattern: basename(folder) });
}
