/** What a slice wrote under ignored paths. No commit holds it, so it is saved and named before its worktree goes. */
import { cpSync, mkdirSync, type Stats } from "node:fs";
import { basename, join } from "node:path";
import { listIgnored } from "../proof/checkout/ignored.ts";
import { isBookkeeping, isEnvFile } from "../proof/checkout/installed-paths.ts";
import { filesUnder } from "../proof/checkout/missing-output.ts";
import { readLayout } from "../proof/checkout/repositories.ts";
import { isTempOrCache } from "../proof/file-kinds.ts";
import { isOwnFile } from "../proof/snapshot/own-files.ts";
import { type Project, toProjectPath } from "../system/project.ts";
import { listOf } from "../system/text/wording.ts";
import type { Run } from "./context.ts";
import { fileAt } from "./copy-files.ts";
import { readyTime } from "./install.ts";
import { type IgnoredFiles, runFolder } from "./ledger.ts";

const MAX_BYTES = 100 * 1024 * 1024;
/** More than these in a folder of dependencies is an install, which the lock file records. */
const MAX_PATCHED_FILES = 20;

/** An ignored file or folder, and what the slice wrote in it. Paths are from the top. */
export interface Written {
  path: string;
  files: string[];
  bytes: number;
  dependency: boolean;
}

export async function writtenIgnored({ project }: Run, worktree: Project): Promise<Written[]> {
  const { top } = worktree.repo;
  const since = readyTime(worktree) ?? 0;
  const { dependencies, others } = await listIgnored(worktree, await readLayout(worktree, "HEAD"));
  // A package manager's hard links change a file's status whenever it links that file elsewhere.
  const isNew = ({ nlink, mtimeMs, ctimeMs }: Stats): boolean => (nlink > 1 ? mtimeMs : ctimeMs) > since + 1;
  const differs = (file: string): boolean => {
    const theirs = fileAt(join(project.repo.top, file));
    return !theirs || !fileAt(join(top, file))?.equals(theirs);
  };
  // In a worktree of Belay 0.1 there is no telling what was installed when.
  const installed = since > 0 ? dependencies : dependencies.filter(isEnvFile);
  return [...others, ...installed].flatMap((path): Written[] => {
    const dependency = !others.includes(path);
    const isNoise = dependency ? isBookkeeping : isTempOrCache;
    const found = [...filesUnder(top, path)].filter(
      ([file, stats]) =>
        isNew(stats) &&
        !isNoise(file) &&
        !isOwnFile(toProjectPath(worktree, file)) &&
        ((since > 0 && !isEnvFile(file)) || stats.size > MAX_BYTES || (!stats.isSymbolicLink() && differs(file))),
    );
    const bytes = found.reduce((sum, [, { size }]) => sum + size, 0);
    const files = found.flatMap(([file, stats]) => (stats.isFile() || stats.isSymbolicLink() ? file : []));
    return files.length > 0 ? [{ path, files, bytes, dependency }] : [];
  });
}

/** A few files by name, and more by their folder. */
export function namesOf(project: Project, written: readonly Written[]): string[] {
  return written.flatMap(({ path, files }) =>
    files.length <= 3 ? files.map((file) => toProjectPath(project, file)) : `${toProjectPath(project, path)}/`,
  );
}

export async function saveIgnored(run: Run, slice: string, worktree: Project): Promise<void> {
  const written = (await writtenIgnored(run, worktree)).sort((a, b) => a.bytes - b.bytes);
  if (written.length === 0) return;
  const folder = join(runFolder(run.project, run.work), "ignored", basename(worktree.repo.top));
  let room = MAX_BYTES;
  const saved = written.filter(({ files, bytes, dependency }) => {
    if (bytes > room || (dependency && files.length > MAX_PATCHED_FILES)) return false;
    room -= bytes;
    return true;
  });
  if (saved.length > 0) mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const file of saved.flatMap(({ files }) => files))
    cpSync(join(worktree.repo.top, file), join(folder, file), { verbatimSymlinks: true });
  const dropped = written.filter((one) => !saved.includes(one));
  const event = { folder, saved: namesOf(worktree, saved), dropped: namesOf(worktree, dropped) };
  run.ledger.add(slice, { type: "ignored-files", ...event });
  run.say(slice, describeIgnored(event));
}

export function describeIgnored({ folder, saved, dropped }: Omit<IgnoredFiles, "type">): string {
  return [
    "wrote ignored files, which are in no commit.",
    saved.length > 0 && `Saved in ${folder}: ${listOf(saved)}.`,
    dropped.length > 0 && `Not saved, being an install or too large: ${listOf(dropped)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
