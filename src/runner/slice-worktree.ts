/** A slice's own worktree and journal. Opening one can be cut short at any step, and done again. */

import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Slice } from "../plan/schema.ts";
import { copyCounts } from "../proof/checks/results.ts";
import { copyWaivers, readTrust, recordTrust, sameChecks } from "../proof/trust.ts";
import { Fault } from "../system/fault.ts";
import { git } from "../system/git/git.ts";
import type { Project } from "../system/project.ts";
import type { WorkEvent } from "../work/journal/events.ts";
import { readWork, record } from "../work/journal/store.ts";
import type { Work } from "../work/journal/work.ts";
import { showProgress, writePlanFile } from "../work/records/plan-file.ts";
import type { Builder, Run } from "./context.ts";
import { copyFiles, copyHooks, copySettings } from "./copy-files.ts";
import { lendMemory } from "./ignored-memory.ts";
import { isolate, isolateAgain, markReady, runSetup } from "./install.ts";
import { mergeOnto, treeWithOwnFiles } from "./merge.ts";
import { acceptance, assignment, copyTrust, seedJournal, termsOf } from "./seed.ts";
import { addWorktree, worktreeAt, worktreeFolder } from "./worktrees.ts";

export function workIn(worktree: Project, work: string): Work | undefined {
  return readWork(worktree, work) ?? readWork(worktree, work, "closed");
}

/** The worktree in which the slice is being built now, if it is ready. */
export async function currentWorktree({ project, work, ledger }: Run, slice: string): Promise<Project | undefined> {
  const worktree = await worktreeAt(project, worktreeFolder(project, work, slice, ledger.bounces(slice).length));
  return worktree && workIn(worktree, work) ? worktree : undefined;
}

/** Edits that were made in the user's checkout, and what a slice worktree's journal must know of them. */
export interface Begun {
  paths: readonly string[];
  events: readonly WorkEvent[];
}

/** At the user's HEAD, with their memory. Its uncommitted edits are those `begun`, or a merge that failed. */
export async function openWorktree(
  run: Run,
  builder: Builder,
  work: Work,
  slice: Slice,
  begun?: Begun,
): Promise<Project> {
  const { project, ledger } = run;
  const bounces = ledger.bounces(slice.id);
  const bounce = bounces.at(-1);
  const base = work.head as string;
  const folder = worktreeFolder(project, work.id, slice.id, bounces.length);
  run.doing(slice.id, "making its worktree");
  const empty = (await worktreeAt(project, folder)) ?? (await addWorktree(project, folder, base));
  mkdirSync(empty.local, { recursive: true });
  // With no journal, only an earlier try at these same steps can have been here.
  for (const name of ["index.lock", "HEAD.lock"]) rmSync(join(empty.gitDir, name), { force: true });

  const ours = await treeWithOwnFiles(project, work, base);
  const merge = bounce && (await mergeOnto(project, work, ours.tree, bounce));
  const tree = merge?.tree ?? ours.tree;
  await git(empty.repo, ["update-ref", "--no-deref", "HEAD", base]);
  await git(empty.repo, ["read-tree", "--no-recurse-submodules", "--reset", "-u", tree], { timeoutMs: 600_000 });
  await git(empty.repo, ["read-tree", "--no-recurse-submodules", "--reset", base]);
  const worktree = await isolate(run, slice.id, empty, tree, "new");
  copySettings(project, worktree);
  await lendMemory(run, worktree);
  copyFiles(project, worktree, begun?.paths ?? []);
  copyCounts(project, worktree);
  const [failure] = await Promise.all([
    runSetup(run, slice.id, worktree),
    builder.equip(worktree),
    copyTrust(run, worktree),
  ]);
  // The edits may be what breaks the setup, and then that is the model's to mend.
  if (failure && !merge && !begun) throw new Fault(failure);
  await copyHooks(project, worktree);
  if (work.accepted) writePlanFile(worktree, work.id, work.accepted.markdown);
  await showProgress(worktree, work);
  markReady(worktree, Date.now());
  const edited = begun?.paths ?? merge?.changed ?? [];
  await seedJournal(run, worktree, { work, slice, base, edited, also: bounce?.also ?? [], more: begun?.events ?? [] });
  return worktree;
}

/** Brings a slice's worktree that an earlier run left up to date with what the user has decided since. */
export async function refreshWorktree(run: Run, left: Project, work: Work, slice: Slice): Promise<Project> {
  const own = readWork(left, work.id);
  const worktree = await isolateAgain(run, slice.id, left, own?.assignment?.base ?? (work.head as string));
  if (!own?.assignment || own.step.finishing) return worktree;
  const amended = own.assignment.terms !== termsOf(work, slice);
  if (amended && work.accepted) writePlanFile(worktree, work.id, work.accepted.markdown);
  if (amended || own.assignment.auto !== run.auto)
    await record(
      worktree,
      own,
      ...(amended ? acceptance(work) : []),
      assignment(run, { ...own.assignment, work, slice }),
    );

  const [ours, theirs] = [readTrust(run.project), readTrust(worktree)];
  const checks = [...(ours.confirmed ?? [])];
  if (!sameChecks(checks, theirs.confirmed ?? []))
    await recordTrust(worktree, { type: "checks-confirmed", checks, by: "policy" });
  await copyWaivers(ours.waivers, worktree);
  return worktree;
}
