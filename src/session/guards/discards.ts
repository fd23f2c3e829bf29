/** What of the user's a shell command would discard. Git is asked, in ways that write nothing. */

import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { DiscardingCall } from "../../proof/checks/shell-verdict.ts";
import { isTempOrCache } from "../../proof/file-kinds.ts";
import { filesIn } from "../../proof/snapshot/snapshot.ts";
import { unlessFault } from "../../system/fault.ts";
import { type Repo, resolveCommit, tryGit } from "../../system/git/git.ts";
import { holding } from "../../system/globs.ts";
import type { Project } from "../../system/project.ts";
import { findProject, isSliceWorktree, relativePosix } from "../../system/project.ts";
import type { Discard } from "../../system/shell/discard.ts";
import { mayActOn } from "../../system/shell/repository.ts";
import { isKnown } from "../../system/shell/sketch.ts";
import { holdsUsersWork, isUsersMemory } from "../../work/authors/record.ts";
import { usersIgnored } from "../../work/restore/ignored-files.ts";
import { readLastSeen } from "../../work/restore/last-seen.ts";
import type { WorkState } from "../../work/status/work-state.ts";

export interface AtRisk {
  files: string[];
  /** No restore point holds these. */
  ignored: string[];
  repositories: string[];
  stashes: string[];
}

export async function usersWorkAtRisk(state: WorkState, calls: readonly DiscardingCall[]): Promise<AtRisk | undefined> {
  const { project, work, content } = state;
  const seen = readLastSeen(project);
  if (!work || !seen || isSliceWorktree(project)) return undefined;
  const isUsers = holdsUsersWork(work);
  const [files, stashes] = [new Set<string>(), new Set<string>()];
  const [ignored, repositories] = [new Set<string>(), new Set<string>()];
  const uncommitted = [...[...filesIn(content.snapshot)].map(([path]) => path), ...content.snapshot.own];
  // The agent's own stash holds the user's work for as long as that is missing from the working tree.
  const stack = seen.sight.stashes.map(({ commit, subject }) => ({
    files: [] as string[],
    subject: seen.agents.stashes.includes(commit) && !work.step.lost?.files.length ? undefined : subject,
  }));

  for (const { call, discard } of calls) {
    const place = await placeOf(state, call);
    if (!place) continue;
    const { repo, pathOf } = place;
    if (discard.kind === "tracked") {
      for (const path of await trackedLosses(repo, place.exact ? discard : { ...discard, pathspecs: [] }))
        files.add(pathOf(path));
    } else if (discard.kind === "clean") {
      const removed = (await cleaned(repo, place.exact ? discard : { ...discard, pathspecs: [] })).map((path) =>
        relativePosix(project.root, join(repo.top, path)),
      );
      const goes = (path: string): boolean => removed.some((gone) => path === gone || path.startsWith(`${gone}/`));
      for (const path of uncommitted.filter(goes)) files.add(path);
      const entries = seen.sight.ignored.map(([entry]) => entry).filter((entry) => goes(entry.replace(/\/$/, "")));
      const inside = removed.filter((path) => !entries.includes(`${path}/`));
      for (const path of [...entries, ...inside].filter(usersIgnored(project, seen))) ignored.add(path);
      for (const [path] of seen.sight.repositories) if (goes(path) && isUsers(path)) repositories.add(path);
    } else if (!place.nested && discard.kind === "push-stash") {
      stack.unshift({
        subject: undefined,
        files: (await trackedLosses(repo, { kind: "tracked", loses: "both", pathspecs: [] })).map(pathOf),
      });
    } else if (!place.nested && discard.kind === "drop-stash") {
      for (const dropped of discard.stash === undefined ? stack.splice(0) : stack.splice(discard.stash, 1)) {
        if (dropped.subject) stashes.add(dropped.subject);
        for (const path of dropped.files) files.add(path);
      }
    }
  }
  const hasFiles = holding(uncommitted);
  const risk = {
    files: [...files].filter((path) => (isUsers(path) || isUsersMemory(work, path)) && hasFiles(path)),
    ignored: [...ignored].filter((path) => !isTempOrCache(path)),
    repositories: [...repositories],
    stashes: [...stashes],
  };
  return Object.values(risk).some(({ length }) => length > 0) ? risk : undefined;
}

/** A run's worktree shares the user's stashes, branches, tags and git settings. */
export function altersSharedRepository({ repo }: Project, calls: readonly DiscardingCall[]): boolean {
  return calls.some(
    ({ call, discard: { kind } }) => kind !== "tracked" && kind !== "clean" && mayActOn(repo.top, call, []),
  );
}

interface Place {
  /** Where the command runs. */
  repo: Repo;
  /** False when only run time knows the folder, so that its paths could mean any file. */
  exact: boolean;
  nested: boolean;
  /** From a path in that repository to one in the project. */
  pathOf(path: string): string;
}

/** Undefined for a repository outside the project. */
async function placeOf({ project }: WorkState, call: DiscardingCall["call"]): Promise<Place | undefined> {
  const { top } = project.repo;
  const exact = isKnown(call.folder) && existsSync(call.folder) && call.gitDir === undefined;
  const folder = exact ? realpathSync.native(call.folder) : top;
  const nested = !mayActOn(top, call, []);
  if (nested && (!exact || relativePosix(top, folder).startsWith(".."))) return undefined;
  const owner = nested ? await unlessFault(() => findProject(folder)) : project;
  if (owner instanceof Error) return undefined;
  const pathOf = (path: string): string => relativePosix(project.root, join(owner.repo.top, path));
  return { repo: { top: folder, env: {} }, exact, nested, pathOf };
}

/** By git's two letters for the index and the working tree. */
const LOSES = { unstaged: /^.[MT]/, staged: /^[AMT][MTD]/, both: /[AMTU]/ };

async function trackedLosses(
  repo: Repo,
  { loses, pathspecs, maybeBranch }: Discard & { kind: "tracked" },
): Promise<string[]> {
  if (maybeBranch && (await resolveCommit(repo, maybeBranch))) return [];
  const status = [
    "--no-optional-locks",
    "status",
    "--porcelain",
    "-z",
    "--no-renames",
    "--untracked-files=no",
    "--ignore-submodules",
  ];
  const { stdout } = await tryGit(repo, [...status, "--", ...pathspecs]);
  return stdout
    .toString()
    .split("\0")
    .flatMap((record) => (LOSES[loses].test(record.slice(0, 2)) ? record.slice(3) : []));
}

/** From the folder that the command runs in. Git has no `-z` here, and quotes odd names much as JSON does. */
async function cleaned(repo: Repo, { options, pathspecs }: Discard & { kind: "clean" }): Promise<string[]> {
  const args = ["-c", "core.quotePath=false", "clean", "--dry-run", ...options, "--", ...pathspecs];
  const { stdout } = await tryGit(repo, args, { env: { LC_ALL: "C" } });
  return [...stdout.toString().matchAll(/^Would remove (.+)$/gm)].map(([, name = ""]) =>
    name.startsWith('"')
      ? name.slice(1, -1).replace(/\\(.)/g, (_, letter: string) => ({ n: "\n", t: "\t", r: "\r" })[letter] ?? letter)
      : name,
  );
}

export function describeRisk({ files, ignored, repositories, stashes }: AtRisk): string[] {
  return [
    ...files,
    ...ignored.map((path) => `${path} (ignored)`),
    ...repositories.map((path) => `the repository ${path}`),
    ...stashes.map((subject) => `the stash "${subject}"`),
  ];
}
