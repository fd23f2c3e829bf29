/** Proves a commit, whatever the working tree holds. */

import { watchSince } from "../evidence/watch.ts";
import { type DueCheck, judgeChecks, owedChecks } from "../proof/checks/due.ts";
import { checkKey, readResults } from "../proof/checks/results.ts";
import type { Watch } from "../proof/coverage/record.ts";
import { prove } from "../proof/prover.ts";
import { captureContent, changedPaths, treeOfCommit } from "../proof/snapshot/trees.ts";
import { Fault } from "../system/fault.ts";
import { SETTINGS_PATH } from "../system/project.ts";
import type { Actor } from "../work/actor.ts";
import type { WorkState } from "../work/status/work-state.ts";

export interface CommitProof {
  checks: DueCheck[];
  /** Some ran in an isolated checkout. */
  aside: boolean;
}

/** Every confirmed check that covers a changed file is due, those marked `"when": "end"` too. */
export async function proveCommit(
  { project, confirmedChecks = [], waivers, settings }: WorkState,
  { commit, changed, from }: { commit: string; changed: readonly string[]; from: string },
  actor: Actor,
): Promise<CommitProof> {
  const owed = owedChecks({ projectChecks: confirmedChecks, changed, end: { changed, reached: true } });
  const tree = await treeOfCommit(project, commit);
  const watching = watchSince(project, settings.evidence, from);
  // A checkout is named by its commit, which also holds Belay's own files.
  const watch = async (): Promise<Watch | undefined> => watching?.(tree);
  const baseline = { tree: from, since: Date.now(), wanted: ({ result }: DueCheck) => result?.ran === 0 };
  const claim = { owed, history: { remembered: waivers }, watch, baseline };
  const passes = Object.entries(readResults(project, tree)).filter(([, { status }]) => status === "passed");
  const known = Object.fromEntries(passes);
  if (owed.every(({ check }) => known[checkKey(check)]))
    return { checks: judgeChecks(owed, known, {}, claim.history), aside: false };

  const content = await captureContent(project);
  // The settings may be uncommitted or ignored for good, and a proof names its checks itself.
  const dirty = (await changedPaths(project, tree, content.tree)).some((path) => path !== SETTINGS_PATH);
  if (!dirty && content.snapshot.opaque.length === 0) {
    const { checks, after, doubt } = await prove(project, claim, { kind: "working-tree", content }, actor);
    // Files that a check adds, such as reports, do no harm.
    if (!doubt && after?.moved.every(({ kind }) => kind === "added")) return { checks, aside: false };
  }
  const order = { tree: commit, head: commit, dependencies: true };
  const { checks, doubt } = await prove(project, claim, { kind: "checkout", order, known }, actor);
  if (doubt?.kind !== "checkout") return { checks, aside: true };
  throw new Fault(
    `Not pushed. ${commit.slice(0, 7)} cannot be checked apart from your uncommitted files, since ${doubt.reason}. Commit or stash those, then push again.`,
  );
}
