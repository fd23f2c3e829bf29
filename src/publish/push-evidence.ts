/** Keeps secrets and the like from leaving the machine. The flags were judged when each commit was made. */

import type { Change } from "../evidence/change.ts";
import { openLines } from "../evidence/describe.ts";
import { type Gathered, gatherEvidence } from "../evidence/engine.ts";
import { changedPaths, diffTrees, treeOfCommit } from "../proof/snapshot/trees.ts";
import { readTrust, recordTrust } from "../proof/trust.ts";
import { waived } from "../proof/waiver.ts";
import { git, resolveCommit } from "../system/git/git.ts";
import { bullets } from "../system/text/wording.ts";
import type { Actor } from "../work/actor.ts";
import { waivedFindings } from "../work/status/waivers.ts";
import type { WorkState } from "../work/status/work-state.ts";
import { nameOfTarget, type Target } from "./push-rules.ts";

const ADVICE =
  "Take each out. For a secret, rewrite the commit that adds it, as with `git rebase -i`: a later commit leaves it in the history. " +
  'If it belongs there, add its file to "evidence.allow" in the settings, or run `belay push` in a terminal, which asks.';

/** What the remote has on any of its branches has left already. */
export async function changeToPush(
  { project, settings }: WorkState,
  target: Target,
  { commit, changed }: { commit: string; changed: readonly string[] },
): Promise<Change> {
  const range = [commit, "--not", `--remotes=${target.remote}`];
  const listed = await git(project.repo, ["rev-list", "--boundary", "--topo-order", ...range, "--"]);
  const known = [...listed.matchAll(/^-(\w+)/gm)].map(([, id]) => id as string);
  const [from, to] = [
    await treeOfCommit(project, listed ? (known[0] ?? null) : commit),
    await treeOfCommit(project, commit),
  ];
  let own = new Set(changed);
  for (const other of known.slice(1))
    own = own.intersection(new Set(await changedPaths(project, await treeOfCommit(project, other), to)));
  const files = (await diffTrees(project, from, to)).filter(({ path }) => own.has(path));
  const history = { range, base: await resolveCommit(project.repo, `refs/remotes/${nameOfTarget(target)}`) };
  return { project, from, to, files, committed: to, history, allow: settings.evidence.allow };
}

/** `objection` says why the change may not be pushed. */
export async function evidenceOnPush(
  { project, settings }: WorkState,
  actor: Actor,
  target: Target,
  change: Change,
): Promise<{ evidence: Gathered[]; objection?: string }> {
  const gather = (): Promise<Gathered[]> => {
    const isWaived = waivedFindings(readTrust(project).waivers);
    return gatherEvidence(change, { ...actor, settings: settings.evidence, isWaived, thorough: true });
  };

  const evidence = await gather();
  const list = bullets(openLines(evidence), 100);
  if (!list) return { evidence };
  const answer = await actor.dialog?.choose({
    title: `This would send these to ${target.remote}`,
    body: list,
    options: { no: "Do not push", yes: "Push them: they belong there" },
  });
  const advice = evidence.find(({ kind, open }) => kind.testsChange && open.length > 0)
    ? "Have it tested, or run `belay push` in a terminal, which asks."
    : ADVICE;
  if (answer !== "yes") return { evidence, objection: `These should not leave this machine:\n${list}\n${advice}` };
  await recordTrust(project, ...evidence.flatMap(({ kind, open }) => open.map(({ key }) => waived(kind.id, key))));
  return { evidence: await gather() };
}
