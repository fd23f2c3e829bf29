/** Moves the edits of a slice that an agent began in the user's checkout into the slice's worktree. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { changedPaths, treeOfCommit } from "../proof/snapshot/trees.ts";
import { git, gitList, onPaths } from "../system/git/git.ts";
import { readStatus } from "../system/git/status.ts";
import { type Project, SETTINGS_PATH, toProjectPath } from "../system/project.ts";
import { listOf } from "../system/text/wording.ts";
import type { WorkEvent } from "../work/journal/events.ts";
import type { Work } from "../work/journal/work.ts";
import type { WorkState } from "../work/status/work-state.ts";
import { type Refusal, untilIndexIsFree } from "./admission.ts";
import type { Builder, Run } from "./context.ts";
import { fileAt } from "./copy-files.ts";
import { currentWorktree, openWorktree } from "./slice-worktree.ts";

/** A file leaves the checkout only while the worktree holds the same, so a kill at any step loses nothing. */
export async function takeOver(run: Run, state: WorkState, builder: Builder | undefined): Promise<Refusal | undefined> {
  const { project, work, slice } = state;
  const paths = work?.step.touched ?? [];
  if (work?.id !== run.work || paths.length === 0) return undefined;
  const refusal = (why: string): Refusal => ({
    code: 3,
    reason:
      `Slice ${slice?.id ?? "work"} was begun in this checkout: ${listOf(paths)}. ${why}\n` +
      'Finish it here, with `belay -c -p "go on"` or `belay finish`, or put those files back as they were. Then run this command again.',
  });
  if (!builder || !slice) return refusal("Only `belay run`, without --slice, takes such edits over.");
  const objection = await objectionTo(state, work);
  if (objection) return refusal(`A run cannot take it over, since ${objection}.`);

  const earlier = await currentWorktree(run, slice.id);
  if (!earlier && run.ledger.bounces(slice.id).length > 0) return refusal("An earlier run has built it too.");
  const worktree = earlier ?? (await openWorktree(run, builder, work, slice, { paths, events: eventsOf(work) }));
  const differing = paths.filter((path) => {
    const [here, there] = [project, worktree].map(({ root }) => fileAt(join(root, path)));
    return here && there ? !here.equals(there) : here !== there;
  });
  if (differing.length > 0)
    return refusal(`Its worktree has another version of ${listOf(differing)}: ${worktree.root}`);
  await putBack(project, paths);
  run.say(slice.id, `carries on from the agent's edits, which have moved to ${worktree.root}: ${listOf(paths)}`);
  return undefined;
}

async function objectionTo({ project, content, strayed }: WorkState, work: Work): Promise<string | undefined> {
  const touched = new Set(work.step.touched);
  const among = (paths: readonly string[]): string => listOf([...new Set(paths)].filter((path) => touched.has(path)));
  const differing = async (...args: string[]): Promise<string[]> =>
    (await gitList(project.repo, ["diff", "--name-only", "--no-renames", "--no-relative", "-z", ...args])).map((path) =>
      toProjectPath(project, path),
    );
  const mixed = among(await changedPaths(project, work.baseline, await treeOfCommit(project, work.head)));
  if (mixed) return `the edits to ${mixed} are mixed with your own, or partly committed`;
  const unstaged = new Set(await differing());
  const twice = among((await differing("--cached")).filter((path) => unstaged.has(path)));
  if (twice) return `another version of ${twice} is staged`;
  const odd = [...content.snapshot.dirty].filter(([, { kind }]) => kind !== "file" && kind !== "gone");
  const special = among([SETTINGS_PATH, ...strayed, ...odd.map(([path]) => path)]);
  return special ? `the change to ${special} needs your word` : undefined;
}

/** Starting a run is a person's word, so the slice has its attempts afresh. Its agent hears of the old ones. */
function eventsOf({ step }: Work): WorkEvent[] {
  return [
    ...step.attempts.map((account) => ({ type: "attempt-failed", account }) as const),
    { type: "retried", by: "person" },
    ...step.waivers.filter(({ of }) => of === "flags"),
  ];
}

async function putBack(project: Project, paths: readonly string[]): Promise<void> {
  const { entries } = await readStatus(project);
  const taken = new Set(paths);
  const moved = entries.filter(({ path }) => taken.has(toProjectPath(project, path)));
  for (const { kind, path } of moved) if (kind === "untracked") rmSync(join(project.repo.top, path), { force: true });
  const tracked = moved.flatMap(({ kind, path }) => (kind === "untracked" ? [] : path));
  if (tracked.length === 0) return;
  await untilIndexIsFree(project);
  const [args, options] = onPaths(["restore", "--quiet", "--source=HEAD", "--staged", "--worktree"], tracked);
  await git(project.repo, args, { ...options, detached: true });
}
