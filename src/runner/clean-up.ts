/** Removes the worktrees of a slice that has landed, unless they hold anything that is nowhere else. */
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isTempOrCache } from "../proof/file-kinds.ts";
import { captureContent, changedPaths } from "../proof/snapshot/trees.ts";
import { errorText } from "../system/fault.ts";
import { git, isAncestor, onPaths } from "../system/git/git.ts";
import { readStatus } from "../system/git/status.ts";
import { type Project, toProjectPath } from "../system/project.ts";
import { listOf } from "../system/text/wording.ts";
import { rivalWriter } from "../work/authors/writer.ts";
import type { Run } from "./context.ts";
import { saveIgnored } from "./ignored-files.ts";
import { returnMemory } from "./ignored-memory.ts";
import { historyOf } from "./seed.ts";
import { workIn } from "./slice-worktree.ts";
import { emptySubmodules, withOwnCommits } from "./submodules.ts";
import { removeWorktree, worktreeAt, worktreeFolder } from "./worktrees.ts";

export interface Kept {
  slice: string;
  folder: string;
  reason: string;
}

/** `tip` is the branch that the slice is on now. */
export async function cleanUp(run: Run, slice: string, tip: string): Promise<Kept[]> {
  const { project, work, ledger } = run;
  const kept: Kept[] = [];
  const rounds = ledger.bounces(slice).length;
  for (let round = 0; round <= rounds; round++) {
    const folder = worktreeFolder(project, work, slice, round);
    const remove = async (): Promise<string | undefined> => {
      const worktree = await worktreeAt(project, folder);
      if (!worktree) return undefined;
      await returnMemory(run, worktree);
      const needed = await whyKeep(run, slice, worktree, tip);
      if (needed) return needed;
      await emptySubmodules(worktree);
      return removeWorktree(project, folder);
    };
    const reason = await remove().catch(errorText);
    if (reason && existsSync(folder)) kept.push({ slice, folder, reason });
  }
  if (kept.length === 0 && rounds > 0) ledger.add(slice, { type: "cleared" });
  return kept;
}

async function whyKeep(run: Run, slice: string, worktree: Project, tip: string): Promise<string | undefined> {
  if (rivalWriter(worktree, "")) return "an agent is working there";
  const { head, entries } = await readStatus(worktree);
  const made = entries.length > 0 ? await madeByBelay(run, worktree) : new Set();
  const left = entries.filter(
    ({ kind, path }) => !made.has(toProjectPath(worktree, path)) && !(kind === "untracked" && isTempOrCache(path)),
  );
  const submodules = await withOwnCommits(run.project, worktree);
  const reasons = [
    submodules.length > 0 && `commits in the submodule ${listOf(submodules)} that yours lacks`,
    head && !(await isDelivered(run, slice, head, tip)) && `a commit that is not merged (${head.slice(0, 7)})`,
    left.length > 0 &&
      `uncommitted files (${listOf(
        left.map(({ path }) => path),
        5,
      )})`,
  ].filter(Boolean);
  if (reasons.length > 0) return `it holds ${reasons.join(" and ")}`;

  await saveIgnored(run, slice, worktree);
  const { untracked = [], changed = [] } = Object.groupBy(entries, ({ kind }) => kind);
  for (const { path } of untracked) rmSync(join(worktree.repo.top, path), { force: true });
  if (changed.length > 0) {
    const [args, options] = onPaths(
      ["restore", "--quiet"],
      changed.map(({ path }) => path),
    );
    await git(worktree.repo, args, { ...options, detached: true });
  }
  return undefined;
}

/** The copy of the settings and what the setup and the checks wrote, as long as nobody has changed them since. */
async function madeByBelay({ work }: Run, worktree: Project): Promise<Set<string>> {
  const baseline = workIn(worktree, work)?.baseline;
  if (!baseline) return new Set();
  const made = historyOf(worktree, work).flatMap((event) =>
    event.type === "opened" ? event.dirt : event.type === "claimed" && event.by === "belay" ? event.paths : [],
  );
  const changed = new Set(await changedPaths(worktree, baseline, (await captureContent(worktree)).tree));
  return new Set(made.filter((path) => !changed.has(path)));
}

/** A commit whose merge failed went into the next worktree, and so counts once any later one has landed. */
async function isDelivered({ project, ledger }: Run, slice: string, head: string, tip: string): Promise<boolean> {
  const events = ledger.of(slice);
  const first = events.findIndex((event) => "source" in event && event.source === head);
  for (const event of first < 0 ? [] : events.slice(first)) {
    const carries = event.type === "delivering" && (event.source === head || events[first]?.type === "bounced");
    if (carries && (await isAncestor(project.repo, event.commit, tip))) return true;
  }
  return isAncestor(project.repo, head, tip);
}
