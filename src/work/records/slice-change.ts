/** What one slice changed, whether it is open or finished. */
import { belayCommits } from "../../proof/commit/trailers.ts";
import { graft, treeOfCommit } from "../../proof/snapshot/trees.ts";
import { Fault } from "../../system/fault.ts";
import { resolveCommit } from "../../system/git/git.ts";
import type { Project } from "../../system/project.ts";
import { journalIds, readWork } from "../journal/store.ts";
import type { Work } from "../journal/work.ts";
import { syncAndLoad, type WorkState } from "../status/work-state.ts";

export interface SliceChange {
  description: string;
  /** Trees, or commits that stand for theirs. */
  from: string;
  to: string;
  /** The proof's label, once it is finished. */
  label?: string | undefined;
}

const same = (a: string | null, b: string): boolean => a?.toLowerCase() === b.toLowerCase();

/** Undefined when the plan under way has no such slice. */
export async function plannedSliceChange(state: WorkState, wanted: string): Promise<SliceChange | undefined> {
  const { project, work, slice: open, content } = state;
  const plan = work?.accepted?.plan ?? (state.planFile?.ok ? state.planFile.plan : undefined);
  const slice = plan?.slices.find(({ id }) => same(id, wanted));
  if (!work || !slice) return undefined;
  const description = `slice ${slice.id}: ${slice.title}`;
  if (slice.id === open?.id) return { description, from: work.baseline, to: content.tree };
  const finish = work.finished.find((one) => one.slice === slice.id);
  if (!finish) {
    const instead = open ? `The open slice is ${open.id}.` : "See `belay status`.";
    throw new Fault(`Slice ${slice.id} has no changes in this checkout yet. ${instead}`);
  }
  const change = finish.commit
    ? await committed(project, slice.id, work.id, finish.commit)
    : await uncommitted(project, work, slice.id);
  if (!change) throw new Fault(`Slice ${slice.id} is finished, but its commit is no longer on this branch.`);
  return { ...change, description };
}

/** The latest slice of that id in work that has ended. */
export async function pastSliceChange(project: Project, wanted: string): Promise<SliceChange | undefined> {
  const latest = journalIds(project, "closed")
    .flatMap((id) => readWork(project, id, "closed") ?? [])
    .filter(({ prefix, worktree }) => prefix === project.prefix && worktree === project.worktree)
    .filter(({ finished }) => finished.some(({ slice }) => same(slice, wanted)))
    .sort((a, b) => a.updatedAt.localeCompare(b.updatedAt))
    .at(-1);
  return (
    (latest && (await uncommitted(project, latest, wanted))) ??
    (project.hasGit ? committed(project, wanted) : undefined)
  );
}

/** A slice of the given work, open or ended. With no work named, the plan under way comes first. */
export async function workSliceChange(project: Project, wanted: string, id?: string): Promise<SliceChange> {
  const ended = id && journalIds(project, "closed").includes(id) ? readWork(project, id, "closed") : undefined;
  const finish = ended?.finished.find(({ slice }) => same(slice, wanted));
  let change: SliceChange | undefined;
  if (ended) {
    change = await (finish?.commit
      ? committed(project, wanted, id, finish.commit)
      : uncommitted(project, ended, wanted));
  } else {
    const state = await syncAndLoad(project);
    if (!id || id === state.work?.id) change = await plannedSliceChange(state, wanted);
    if (!id) change ??= await pastSliceChange(project, wanted);
  }
  if (!change) throw new Fault(`This checkout has no changes of a slice ${wanted}${id ? ` of ${id}` : ""}.`);
  return change;
}

/** By its trailers, which outlive a rebase. `first` is the commit that it was given when it was finished. */
async function committed(
  project: Project,
  id: string,
  work?: string,
  first?: string,
): Promise<SliceChange | undefined> {
  const among = async (tip: string) =>
    (await belayCommits(project, null, await resolveCommit(project.repo, tip))).find(
      (one) => (!work || one.work === work) && one.slices.some((slice) => same(slice, id)),
    );
  const found = (await among("HEAD")) ?? (first ? await among(first) : undefined);
  return (
    found && {
      description: `slice ${found.slices.join(", ")}: ${found.subject} (${found.commit.slice(0, 7)})`,
      from: await treeOfCommit(project, found.parent),
      to: await treeOfCommit(project, found.commit),
      label: found.checks,
    }
  );
}

/** Finished where Belay makes no commits. */
async function uncommitted(project: Project, work: Work, id: string): Promise<SliceChange | undefined> {
  const finish = work.finished.find(({ slice }) => same(slice, id));
  if (!finish?.before || finish.commit) return undefined;
  const later = work.finished[work.finished.indexOf(finish) + 1]?.before ?? work.baseline;
  // The baseline has also followed whatever HEAD took in since.
  const to = await graft(project, finish.before, later, finish.changed ?? []);
  return { description: `slice ${finish.slice} of ${work.id}`, from: finish.before, to, label: finish.label };
}
