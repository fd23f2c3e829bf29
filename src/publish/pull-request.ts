/** Gathers what a branch did, from its plans, its log and its commits' trailers. */

import { join } from "node:path";
import { decisionsAt } from "../memory/branch-notes.ts";
import { asEdited, isDecision, type Note, readCatalogue } from "../memory/catalogue.ts";
import type { Entry } from "../memory/entries.ts";
import { ARCHIVE_FOLDER } from "../memory/places.ts";
import { finishedPart } from "../plan/abandoned.ts";
import type { Plan } from "../plan/schema.ts";
import { PLAN_LIMITS } from "../plan/validate.ts";
import { type BelayCommit, belayCommits } from "../proof/commit/trailers.ts";
import { settingsIfOn } from "../proof/trust.ts";
import { Fault } from "../system/fault.ts";
import { findBase } from "../system/git/base-branch.ts";
import { git, gitList, resolveCommit, tryGit } from "../system/git/git.ts";
import { type Project, toRepoPath } from "../system/project.ts";
import { readOptional } from "../system/storage/files.ts";
import { planPath } from "../work/journal/places.ts";
import { journalIds, readWork } from "../work/journal/store.ts";
import { parsePlanFile, readPlanFile } from "../work/records/plan-file.ts";
import { syncAndLoad } from "../work/status/work-state.ts";

export interface Step {
  commit: string | null;
  subject: string;
  /** The label and the checks, as in the trailer. Null when Belay proved nothing. */
  proof: string | null;
  evidence?: string | undefined;
  /** Nobody read its plan before it was built. */
  byPolicy?: boolean;
}

export interface BranchWork {
  id: string;
  plan: Plan;
  /** By slice, for those that are finished. */
  steps: Map<string, Step>;
  ticked: readonly string[];
}

export interface Branch {
  base: string | undefined;
  works: BranchWork[];
  /** Commits that belong to no plan, oldest first. Known only with a base. */
  others: Step[];
  decisions: Note[];
  blockers: Note[];
}

export async function readBranch(
  project: Project,
  order: { work?: string | undefined; base?: string | undefined },
): Promise<Branch> {
  const head = project.hasGit ? await resolveCommit(project.repo, "HEAD") : null;
  const found = head ? await findBase(project.repo, order.base ?? settingsIfOn(project)?.baseBranch) : undefined;
  const since = found === undefined ? null : await resolveCommit(project.repo, found);
  const log = ["log", "-z", "--no-show-signature", "--no-merges", "--reverse", "--format=%H %s"];
  const range = since && !order.work ? await gitList(project.repo, [...log, `${since}..${head}`, "--"]) : [];
  const base = range.length > 0 || order.base !== undefined ? found : undefined;

  const proven = (await belayCommits(project, null, head)).reverse();
  const byId = new Map(proven.map((commit) => [commit.commit, commit]));
  const commits = range.map((line) => ({
    commit: line.slice(0, line.indexOf(" ")),
    subject: line.slice(line.indexOf(" ") + 1),
  }));
  const state = await syncAndLoad(project);
  const open = state.work?.accepted ? [state.work.id] : [];
  const onBranch = [...new Set([...commits.flatMap(({ commit }) => byId.get(commit)?.work ?? []), ...open])];
  const latest = proven.findLast(({ work }) => work)?.work ?? lastClosed(project);
  const ids = order.work ? [order.work] : base || onBranch.length > 0 || !latest ? onBranch : [latest];

  const works: BranchWork[] = [];
  for (const id of ids) {
    const work = await branchWork(project, id, proven);
    if (work) works.push(work);
    else if (order.work)
      throw new Fault(
        `There is no plan for the work ${id}, or only an abandoned one. Its id is its folder's name in .belay/work.`,
      );
  }
  const planned = new Set(works.flatMap(({ steps }) => [...steps.values()].map(({ commit }) => commit)));
  const others = commits
    .filter(({ commit }) => !planned.has(commit))
    .map((step) => ({
      ...step,
      proof: byId.get(step.commit)?.checks ?? null,
      evidence: byId.get(step.commit)?.evidence,
    }));

  const before = base && since && !order.work ? await decisionsAt(project, since) : undefined;
  const nameOf = ({ key, id, title }: Entry): string => key || `${id} ${title}`;
  const decided = before && new Set(before.map(nameOf));
  const isOurs = (note: Note): boolean =>
    note.work
      ? ids.includes(note.work)
      : decided !== undefined && isDecision(note) && !decided.has(nameOf(asEdited(note)));
  const notes = readCatalogue(project).notes.filter(isOurs);
  const blockers = notes.filter(({ type, closed }) => type === "BLOCKER" && !closed);
  return { base, works, others, decisions: notes.filter(isDecision), blockers };
}

/** With commits off, only the journal knows what was finished last. */
function lastClosed(project: Project): string | undefined {
  return journalIds(project, "closed")
    .flatMap((id) => readWork(project, id, "closed") ?? [])
    .filter(({ accepted, closed, prefix }) => accepted && closed === "done" && prefix === project.prefix)
    .sort((a, b) => a.updatedAt.localeCompare(b.updatedAt))
    .at(-1)?.id;
}

/** `proven` are Belay's commits, oldest first. */
export async function branchWork(
  project: Project,
  id: string,
  proven: readonly BelayCommit[],
): Promise<BranchWork | undefined> {
  const journal = readWork(project, id) ?? readWork(project, id, "closed");
  const archivedPath = `${ARCHIVE_FOLDER}/${id}/PLAN.md`;
  const archived = readOptional(join(project.root, archivedPath), PLAN_LIMITS.bytes);
  const file = await (archived === undefined
    ? readPlanFile(project, journal ?? { id })
    : parsePlanFile(archivedPath, archived));
  if (!file) return undefined;
  if (!file.ok) throw new Fault(file.problem);
  const steps = new Map<string, Step>();
  for (const { slice, commit, label } of journal?.finished ?? []) {
    if (slice && !commit) steps.set(slice, { commit, subject: "", proof: label });
  }
  const own = proven.filter(({ work }) => work === id);
  const reverts = own.length > 0 ? await revertsBeside(project, proven) : "";
  for (const { commit, slices, subject, checks, evidence, byPolicy } of own) {
    for (const slice of slices) {
      // A revert unticks the plan, also where a rebase has since changed the commit's id.
      const stands = file.ticked.includes(slice) && !reverts.includes(commit);
      steps.set(slice, { commit, subject, evidence, byPolicy, proof: stands ? (checks ?? null) : "taken back since" });
    }
  }
  // What was proven is the plan as it then was, whatever the file has been changed to since.
  const committed = journal?.accepted ? undefined : await planAt(project, id, own.at(-1)?.commit);
  const whole = journal?.accepted?.plan ?? committed ?? file.plan;
  const abandoned = file.abandoned || journal?.closed === "abandoned";
  const plan = abandoned ? finishedPart(whole, [...file.ticked, ...steps.keys()]) : whole;
  return plan && { id, plan, steps, ticked: file.ticked };
}

const revertTexts = new WeakMap<readonly BelayCommit[], string>();

/** It walks the whole history, so it is done once for all the works that are read from one list of commits. */
async function revertsBeside(project: Project, proven: readonly BelayCommit[]): Promise<string> {
  const log = ["log", "--no-show-signature", "--format=%b", "--grep=^This reverts commit", "HEAD", "--"];
  const text = revertTexts.get(proven) ?? (await git(project.repo, log));
  revertTexts.set(proven, text);
  return text;
}

async function planAt(project: Project, id: string, commit: string | undefined): Promise<Plan | undefined> {
  if (!commit) return undefined;
  const { ok, stdout } = await tryGit(project.repo, ["show", `${commit}:${toRepoPath(project, planPath(id))}`]);
  const file = ok ? await parsePlanFile(planPath(id), stdout.toString()) : undefined;
  return file?.ok ? file.plan : undefined;
}
