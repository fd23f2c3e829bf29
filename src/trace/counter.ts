/** `belay trace --counter`: the evidence `fails-before`, for a whole work or branch and with no limit of time. */

import { gatherEvidence } from "../evidence/engine.ts";
import { failsBefore } from "../evidence/fails-before.ts";
import { KINDS } from "../evidence/kinds.ts";
import { runChecks } from "../proof/checks/bind-results.ts";
import { checkKey, readResults } from "../proof/checks/results.ts";
import type { Watcher } from "../proof/checks/run.ts";
import { belayCommits } from "../proof/commit/trailers.ts";
import { diffTrees, treeOfCommit } from "../proof/snapshot/trees.ts";
import type { BranchWork } from "../publish/pull-request.ts";
import { Fault } from "../system/fault.ts";
import { findBase, mergeBase } from "../system/git/base-branch.ts";
import { resolveCommit } from "../system/git/git.ts";
import type { Project } from "../system/project.ts";
import type { Check } from "../system/settings/schema.ts";
import { DEFAULT_SETTINGS } from "../system/settings/schema.ts";
import { readWork } from "../work/journal/store.ts";
import { syncAndLoad } from "../work/status/work-state.ts";
import { confirmedChecks } from "./now.ts";

export interface Counter {
  /** The new tests that fail on the old source, or cannot load there, as they should. */
  telling: string[];
  passAnyway: string[];
  notes: string[];
}

export async function counterProof(
  project: Project,
  { work, base }: { work: BranchWork | undefined; base: string | undefined },
  watcher: Watcher,
): Promise<Counter> {
  const old = await oldSource(project, work, base);
  const checks = checksOf(project, work);
  const { tree } = (await runChecks(project, checks, watcher)).content;
  const results = readResults(project, tree);
  const named = checks.filter((check) => results[checkKey(check)]?.tests);
  if (named.length === 0)
    throw new Fault(
      "No check names its tests. Run `belay verify --all` to see whether they run; a runner must print TAP or write JUnit XML.",
    );

  const runs = named.flatMap((check) => {
    const result = results[checkKey(check)];
    return result?.status === "passed" ? { check, result } : [];
  });
  if (runs.length === 0)
    throw new Fault("The tests do not pass now, so their failing on the old source would say nothing.");
  const files = await diffTrees(project, old, tree);
  const change = { project, from: old, to: tree, committed: tree, files, allow: [], proof: { runs, partial: false } };
  const others = Object.fromEntries(KINDS.map(({ id }) => [id, "off" as const]));
  const settings = { ...DEFAULT_SETTINGS.evidence, ...others, [failsBefore.id]: "report" as const };
  const [evidence] = await gatherEvidence(change, { ...watcher, settings, thorough: true, unbounded: true });
  const notes =
    evidence?.result === "unavailable" ? [`The old source cannot be tried, since ${evidence.summary}.`] : [];
  return { telling: evidence?.tests?.telling ?? [], passAnyway: evidence?.tests?.silent ?? [], notes };
}

/** A slice's check runs only if its plan was accepted on this machine. */
function checksOf(project: Project, work: BranchWork | undefined): Check[] {
  const journal = work && (readWork(project, work.id) ?? readWork(project, work.id, "closed"));
  const checks = [...confirmedChecks(project)];
  for (const { slice, run } of journal?.admitted ?? [])
    if (!checks.some((check) => check.run === run)) checks.push({ name: slice, run });
  return checks;
}

/** From before the work; with no work, from before the open change or the branch. */
async function oldSource(project: Project, work: BranchWork | undefined, given: string | undefined): Promise<string> {
  const head = project.hasGit ? await resolveCommit(project.repo, "HEAD") : null;
  const since = async (base: string | undefined): Promise<string | undefined> =>
    base && head ? treeOfCommit(project, await mergeBase(project.repo, base, head)) : undefined;
  if (given !== undefined) return (await since(await findBase(project.repo, given))) ?? treeOfCommit(project, null);
  const first = work && (await belayCommits(project, null, head)).findLast((commit) => commit.work === work.id);
  if (first) return treeOfCommit(project, first.parent);
  const open = (await syncAndLoad(project)).work;
  const journal = work ? (readWork(project, work.id) ?? readWork(project, work.id, "closed")) : open;
  const found = journal
    ? (journal.finished[0]?.before ?? journal.baseline)
    : await since(head ? await findBase(project.repo) : undefined);
  if (!found) throw new Fault("Cannot tell what the old source is. Give --base <ref>.");
  return found;
}
