/** Lands one finished slice on the user's branch: merges it, proves the merge, and only then moves the branch. */

import { contractOf } from "../plan/contract.ts";
import { addSliceFiles } from "../plan/edit.ts";
import type { Slice } from "../plan/schema.ts";
import { runOnTree } from "../proof/checkout/run-on-tree.ts";
import { copyCounts } from "../proof/checks/results.ts";
import { belayCommits } from "../proof/commit/trailers.ts";
import { isLockFile, isManifest } from "../proof/file-kinds.ts";
import { isOwnFile } from "../proof/snapshot/own-files.ts";
import { readTexts } from "../proof/snapshot/texts.ts";
import { changedPaths, treeOfCommit } from "../proof/snapshot/trees.ts";
import { copyWaivers, readTrust } from "../proof/trust.ts";
import { Fault } from "../system/fault.ts";
import { git, onPaths, tryGit } from "../system/git/git.ts";
import { readStatus } from "../system/git/status.ts";
import { type Project, toProjectPath, toRepoPath } from "../system/project.ts";
import { listOf } from "../system/text/wording.ts";
import { planPath } from "../work/journal/places.ts";
import { readWork, record } from "../work/journal/store.ts";
import { finishedSlices, remainingSlices, type Work } from "../work/journal/work.ts";
import { parsePlanFile, showProgress } from "../work/records/plan-file.ts";
import { widenPlanFile } from "../work/records/plan-notes.ts";
import { syncPlan, untilIndexIsFree } from "./admission.ts";
import type { Delivery, Hold, Run } from "./context.ts";
import { namesOf, writtenIgnored } from "./ignored-files.ts";
import { returnMemory } from "./ignored-memory.ts";
import type { Bounce } from "./ledger.ts";
import { entriesBetween, type Merge, mergeOnto, treeWithOwnFiles } from "./merge.ts";
import { awaitFlags } from "./merge-evidence.ts";
import { proveMerge } from "./prove-merge.ts";
import { recommit } from "./recommit.ts";
import { historyOf, termsOf } from "./seed.ts";
import { workIn } from "./slice-worktree.ts";
import { shareSubmoduleCommits } from "./submodules.ts";

const ROUNDS = 5;

/** Undefined once the slice has landed. */
export async function integrate(run: Run, slice: Slice, delivery: Delivery): Promise<Bounce | Hold | undefined> {
  const { project } = run;
  run.doing(slice.id, "merging");
  if (delivery.worktree) await shareSubmoduleCommits(project, delivery.worktree);
  // The user may commit while the checks run, and then it all starts again.
  for (let round = 0; round < ROUNDS; round++) {
    const found = await syncPlan(run);
    if (!found || finishedSlices(found).includes(slice.id)) return undefined;
    const work = await carryWidening(run, found, slice, delivery);
    const head = work.head as string;
    const ours = await treeWithOwnFiles(project, work, head);
    const merge = await mergeOnto(project, work, ours.tree, delivery, slice.id);
    const proof = await judge(run, work, slice, delivery, merge);
    if (!("checks" in proof)) return proof;

    const commit = await recommit(project, delivery.commit, merge.tree, head, proof.checks);
    const [status, now] = await Promise.all([readStatus(project), treeWithOwnFiles(project, work, head)]);
    if (status.head !== head || status.branch !== work.branch || now.tree !== ours.tree) continue;
    const dirty = status.entries.map(({ path }) => toProjectPath(project, path));
    const inTheWay = dirty.filter((path) => merge.changed.includes(path));
    if (inTheWay.length > 0) return waiting(`It is proven, but you have uncommitted changes in ${listOf(inTheWay)}.`);
    run.ledger.add(slice.id, { type: "delivering", source: delivery.source, commit });
    const objection = await advance(project, commit, ours.own);
    const after = await syncPlan(run);
    await showProgress(project, after ?? readWork(project, work.id, "closed") ?? work);
    if (objection && after && !finishedSlices(after).includes(slice.id))
      return waiting(`It is proven, but git would not move the branch: ${objection}`);
    if (delivery.worktree) {
      await returnMemory(run, delivery.worktree);
      // What a person let into the commit there must not stop its push from here.
      await copyWaivers(
        readTrust(delivery.worktree).waivers.filter(({ failure }) => !failure),
        project,
      );
    }
    run.say(slice.id, `landed as ${commit.slice(0, 7)}`);
    return undefined;
  }
  return waiting("The branch kept moving while the merge was being proven.");
}

function waiting(reason: string): Hold {
  return { state: "waiting", reason, next: "Commit or put away what is in the way, then run the same command again." };
}

async function judge(
  run: Run,
  work: Work,
  slice: Slice,
  delivery: Delivery,
  merge: Merge,
): Promise<{ checks: string | undefined } | Bounce | Hold> {
  const { project, ledger } = run;
  const { base, source, worktree } = delivery;
  const head = work.head as string;
  const last = ledger.bounces(slice.id).at(-1);
  const landed = (await belayCommits(project, base, head)).flatMap((one) => (one.work === work.id ? one.slices : []));
  const others = work.accepted?.plan.slices.filter(({ id }) => landed.includes(id)) ?? [];
  const also = [...new Set([...(last?.also ?? []), ...others.flatMap(({ checks }) => checks)])];
  const bounce = (reason: string, conflicts: string[] = []): Bounce => ({
    type: "bounced",
    base,
    source,
    reason,
    conflicts,
    also,
  });

  const texts = await readTexts(project, merge.tree, last?.conflicts ?? []);
  const marked = [...texts].flatMap(([path, text]) => (/^(<{7} landed|>{7} this slice)/m.test(text) ? path : []));
  const conflicts = [...new Set([...merge.conflicts, ...marked])];
  if (conflicts.length > 0) return bounce(`It conflicts in ${listOf(conflicts)}.`, conflicts);

  const own = worktree && workIn(worktree, work.id);
  const unjudged = own ? await broughtIn(worktree, own, base, merge.changed) : [];
  if (unjudged.length > 0) {
    return bounce(
      `It also changes ${listOf(unjudged)}, through commits that were made, merged or checked out in its worktree. Restore what the slice does not need.`,
    );
  }
  const asPlanned =
    own?.assignment?.terms === termsOf(work, slice) &&
    demandsOf(own) === demandsOf(work) &&
    remainingSlices(own).length === remainingSlices(work).length - 1;
  // The content is then the very one that the worktree has proven, though that proof may rest on ignored files.
  const provenThere = worktree && base === head && asPlanned;
  const ignored = worktree ? namesOf(worktree, await writtenIgnored(run, worktree)) : [];
  if (provenThere && ignored.length === 0) {
    copyCounts(worktree, project);
    return { checks: undefined };
  }

  run.doing(slice.id, "proving the merge");
  const met = [...(await entriesBetween(project, base, merge.tree)).keys()].filter((path) => !isOwnFile(path));
  const waivers = (worktree ? historyOf(worktree, work.id) : []).flatMap((one) =>
    one.type === "waived" && one.failure ? one : [],
  );
  const builtElsewhere = worktree ? undefined : delivery.commit;
  const together = { ...slice, checks: [...new Set([...slice.checks, ...also])] };
  const proof = await proveMerge(run, {
    work,
    slice: together,
    head,
    merged: merge.tree,
    met,
    waivers,
    builtElsewhere,
  });
  if ("checks" in proof) return (await awaitFlags(run, slice.id, proof.flags)) ?? proof;
  if (provenThere && (!proof.blame || (await needsMoreThanCommit(run, head, merge.changed)))) {
    run.say(slice.id, `is proven only with the ignored files in its worktree: ${listOf(ignored)}`);
    const made = (await belayCommits(project, base, source)).find(({ commit }) => commit === delivery.commit);
    return { checks: made?.checks?.replace(/^exact/, "local") };
  }
  const without =
    ignored.length > 0 ? `\nThe commit lacks the ignored files that the slice wrote: ${listOf(ignored)}` : "";
  if (proof.blame) return bounce(proof.failure + without);
  const next =
    proof.next ?? "Fix it on your branch, or run `belay verify` and `belay waive`; then run the same command again.";
  return {
    state: "waiting",
    reason: `The merge cannot be proven, through no fault of this slice:\n${proof.failure}`,
    next,
  };
}

/** No commit passes in a checkout of its own, since the checks need build output; or this one needs a new install. */
async function needsMoreThanCommit(
  { project, settings, signal }: Run,
  head: string,
  changed: readonly string[],
): Promise<boolean> {
  if (settings.run.setup) return false;
  if (changed.some((path) => isManifest(path) || isLockFile(path))) return true;
  const trials = await runOnTree(project, { tree: head, where: "on your branch" }, readTrust(project).confirmed ?? [], {
    signal,
  });
  return trials.some((trial) => "unknown" in trial || trial.result.status !== "passed");
}

/** The contract without the slices' files. An agent can edit its worktree's copy of the plan, and have that accepted by policy. */
function demandsOf({ accepted }: Work): string | undefined {
  const plan = accepted?.plan;
  return plan && contractOf({ ...plan, slices: plan.slices.map((slice) => ({ ...slice, files: [] })) });
}

/** When a slice worktree's HEAD moves its baseline follows, so the finish has not seen those files as drift or for flags. */
async function broughtIn(worktree: Project, own: Work, base: string, changed: readonly string[]): Promise<string[]> {
  const before = own.finished.at(-1)?.before;
  if (!before || !historyOf(worktree, own.id).some((event) => event.type === "moved" && event.head !== base)) return [];
  const moved = new Set(await changedPaths(worktree, await treeOfCommit(worktree, base), before));
  return changed.filter((path) => moved.has(path));
}

/** Files that were added to the slice where it was built. From another machine, that takes `--auto`. */
async function carryWidening(run: Run, work: Work, slice: Slice, { source, worktree }: Delivery): Promise<Work> {
  const path = planPath(work.id);
  const text = !worktree && run.auto ? (await readTexts(run.project, source, [path])).get(path) : undefined;
  const parsed = text === undefined ? undefined : await parsePlanFile(path, text);
  const theirs = parsed?.ok ? parsed.plan : worktree && workIn(worktree, work.id)?.accepted?.plan;
  const known = work.accepted?.plan.slices.find(({ id }) => id === slice.id)?.files ?? [];
  const added = theirs?.slices.find(({ id }) => id === slice.id)?.files.filter((file) => !known.includes(file)) ?? [];
  if (added.length === 0 || !work.accepted) return work;
  const widened = await parsePlanFile(path, addSliceFiles(work.accepted.markdown, slice.id, added));
  if (!widened.ok) throw new Fault(widened.problem);
  run.say(slice.id, `was widened to ${listOf(added)}`);
  widenPlanFile(run.project, work, slice.id, added, widened.text);
  return record(run.project, work, { type: "plan-accepted", plan: widened.plan, markdown: widened.text, by: "policy" });
}

/**
 * Belay's own uncommitted files take their merged form first, which a second try would arrive at again. Then one
 * git command moves the files and the branch. It outlives a kill, and itself refuses to overwrite the user's work.
 */
async function advance(project: Project, commit: string, own: readonly string[]): Promise<string | undefined> {
  const differing = own.length > 0 ? await entriesBetween(project, "HEAD", commit) : undefined;
  const paths = own.filter((path) => differing?.has(path)).map((path) => toRepoPath(project, path));
  await untilIndexIsFree(project);
  if (paths.length > 0) {
    const [args, options] = onPaths(["restore", "--quiet", `--source=${commit}`, "--staged", "--worktree"], paths);
    await git(project.repo, args, { ...options, detached: true });
  }
  const flags = [
    "--ff-only",
    "--quiet",
    "--no-squash",
    "--no-autostash",
    "--no-overwrite-ignore",
    "--no-verify-signatures",
  ];
  const { ok, stderr } = await tryGit(project.repo, ["merge", ...flags, commit], {
    detached: true,
    timeoutMs: 600_000,
  });
  return ok ? undefined : stderr;
}
