/** What a rewind does to the index. An entry is `<mode> <object id>`, or null where the index agrees with HEAD. */
import { unstage } from "../../proof/commit/commit.ts";
import type { Snapshot } from "../../proof/snapshot/snapshot.ts";
import { git } from "../../system/git/git.ts";
import { type Project, toRepoPath } from "../../system/project.ts";
import type { Edits } from "./points.ts";
import { copyObjects } from "./versions.ts";

/** `committed` are the files that differ between HEAD and where it is going. What the user has staged since stays. */
export function undoStaging(
  { staged }: Snapshot,
  edits: Edits["staged"],
  committed: readonly string[],
): Edits["staged"] {
  const steps = new Map(
    committed.flatMap((path) => (staged.has(path) ? [] : [[path, null as string | null] as const])),
  );
  for (const [path, all] of Map.groupBy(edits, (edit) => edit.path)) {
    const now = staged.get(path) ?? null;
    const wanted = all.reduceRight((entry, { before, after }) => (entry === after ? before : entry), now);
    if (wanted !== now) steps.set(path, wanted);
  }
  return [...steps].map(([path, after]) => ({ path, before: staged.get(path) ?? null, after }));
}

export async function writeIndex(project: Project, steps: Edits["staged"]): Promise<void> {
  await unstage(
    project,
    steps.flatMap(({ path, after }) => (after === null ? path : [])),
  );
  const entries = steps.filter(({ after }) => after !== null);
  if (entries.length === 0) return;
  await copyObjects(project, "repository", stagedBlobs(entries.map(({ after }) => after)));
  const input = entries.map(({ path, after }) => `${after}\t${toRepoPath(project, path)}\0`).join("");
  await git(project.repo, ["update-index", "--add", "--replace", "-z", "--index-info"], { input, detached: true });
}

export function stagedBlobs(entries: readonly (string | null)[]): string[] {
  return entries.flatMap((entry) => /^1[02]\d+ (\w+)$/.exec(entry ?? "")?.[1] ?? []);
}
