/** The work as it goes on: slices, checks, criteria, log and cost. It changes nothing. */

import { asEdited, readCatalogue } from "../../memory/catalogue.ts";
import { bodyOf } from "../../memory/entries.ts";
import { withoutComments } from "../../memory/prose.ts";
import { type BranchWork, readBranch } from "../../publish/pull-request.ts";
import { Ledger } from "../../runner/ledger.ts";
import { spendingOn } from "../../runner/spending.ts";
import { worktreeAt, worktreeFolder } from "../../runner/worktrees.ts";
import { errorText } from "../../system/fault.ts";
import type { Project } from "../../system/project.ts";
import { redact } from "../../system/secrets/redact.ts";
import { printable, shorten } from "../../system/text/wording.ts";
import { tokensIn, totalOf } from "../../system/usage.ts";
import { testsNow } from "../../trace/now.ts";
import { type TracedCriterion, traceWorks } from "../../trace/trace.ts";
import { readWork } from "../../work/journal/store.ts";
import { remainingSlices, type Work } from "../../work/journal/work.ts";
import { headline } from "../../work/status/describe.ts";
import { assess, faultReport, type Status } from "../../work/status/status.ts";
import { syncAndLoad, type WorkState } from "../../work/status/work-state.ts";
import { type Picture, pictureOf, type Step } from "./graph.ts";
import { renderMarkdown } from "./markdown.ts";
import type { Page } from "./page.ts";

export interface WorkData {
  title: string;
  goal: string;
  headline: string;
  status: Status;
  picture: Picture | null;
  /** What each failing check said, by its name. */
  excerpts: Record<string, string>;
  worktrees: WorktreeData[];
  criteria: TracedCriterion[];
  log: { ref: string; type: string; title: string; at: string; html: string }[];
  cost: { name: string; tokens: number; dollars: number }[];
}

const MAX_ENTRIES = 30;
const NOTHING = {
  title: "No work is open",
  goal: "",
  picture: null,
  excerpts: {},
  worktrees: [],
  criteria: [],
  log: [],
  cost: [],
};

export function workPage(project: Project): Page<never> {
  const work = (): Promise<WorkData> =>
    dataOf(project).catch((cause) => ({
      ...NOTHING,
      headline: "cannot be read",
      status: faultReport(errorText(cause)).status,
    }));
  return { name: "work", title: "The work", reads: { work } };
}

async function dataOf(project: Project): Promise<WorkData> {
  const state = await syncAndLoad(project);
  const { status } = assess(state);
  // With nothing open, the work that ended last is still worth seeing.
  const wanted = state.work && state.planFile?.ok ? { work: state.work.id } : status.work ? undefined : {};
  const work = wanted && (await readBranch(project, wanted)).works.at(-1);
  const notes = readCatalogue(project, { archived: 1 }).notes.filter(
    (note) => note.work === work?.id && note.type !== "INBOX",
  );
  const worktrees = state.work ? await worktreesOf(project, state.work) : [];
  const spent = work ? Map.groupBy(spendingOn(project, work.id), ({ slice }) => slice ?? "Planning") : [];
  return {
    title: printable(work?.plan.title ?? (status.work ? "A small change" : NOTHING.title)),
    goal: printable(work?.plan.goal ?? ""),
    headline: headline(status),
    status,
    picture: work ? pictureOf(stepsOf(work, state, status, worktrees)) : null,
    worktrees,
    excerpts: Object.fromEntries(
      state.checks.map(({ check, result }) => [check.name, printable(result?.excerpt ?? "")]),
    ),
    criteria: work ? ((await traceWorks(project, [work], await testsNow(project)))[0]?.criteria ?? []) : [],
    log: notes
      .slice(-MAX_ENTRIES)
      .reverse()
      .map((note) => {
        const { ref, type, title, at } = note;
        return {
          ref,
          type,
          title: redact(printable(title)),
          at,
          html: renderMarkdown(shorten(redact(withoutComments(bodyOf(asEdited(note)))), 4_000)),
        };
      }),
    cost: [...spent].map(([name, all]) => ({ name, tokens: tokensIn(totalOf(all)), dollars: totalOf(all).dollars })),
  };
}

function stepsOf(
  { plan, steps }: BranchWork,
  { work, slice }: WorkState,
  { state }: Status,
  worktrees: WorktreeData[],
): Step[] {
  return plan.slices.map(({ id, title, dependsOn }): Step => {
    const held = work?.step.held.find((one) => one.slice === id);
    const step = steps.get(id);
    const label = step?.proof === "taken back since" ? undefined : step?.proof?.split(";")[0];
    const as = (tone: Step["tone"], state: string): Step => ({ id, title, dependsOn, tone, state });
    if (label) return label === "exact" || label === "local" ? as("good", "proven") : as("warn", label);
    if (held) return held.waits ? as("warn", "waiting") : as("bad", "parked");
    if (id !== slice?.id)
      return worktrees.some((worktree) => worktree.slice === id) ? as("accent", "begun") : as("muted", "to do");
    return as(state === "failed" || state === "parked" ? "bad" : state === "waiting" ? "warn" : "accent", state);
  });
}

interface WorktreeData {
  slice: string;
  touched: string[];
  /** The commands that have failed in this slice, though they may pass by now. */
  failed: string[];
}

/** What `belay run` has begun in its worktrees. Only journals are read, since a run may remove a worktree at any time. */
async function worktreesOf(project: Project, work: Work): Promise<WorktreeData[]> {
  const ledger = new Ledger(project, work.id);
  const read = async (slice: string): Promise<WorktreeData[]> => {
    const worktree = await worktreeAt(project, worktreeFolder(project, work.id, slice, ledger.bounces(slice).length));
    const step = worktree && readWork(worktree, work.id)?.step;
    const listed = (all: readonly string[]): string[] => [...new Set(all)].map(printable);
    return step ? [{ slice, touched: listed(step.touched), failed: listed(step.failed) }] : [];
  };
  return (await Promise.all(remainingSlices(work).map(({ id }) => read(id).catch(() => [])))).flat();
}
