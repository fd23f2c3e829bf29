/** Where git ignores Belay's memory, no commit carries it into a slice's worktree or back. This does. */
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { WORK_FOLDER } from "../memory/places.ts";
import { isOwnFile } from "../proof/snapshot/own-files.ts";
import { gitList } from "../system/git/git.ts";
import { type Project, toProjectPath } from "../system/project.ts";
import { withLock } from "../system/storage/lock.ts";
import { planPath } from "../work/journal/places.ts";
import type { Run } from "./context.ts";
import { mergeOwnTexts } from "./merge.ts";

/** Each file as it was when the two sides last agreed. */
const baseOf = ({ local }: Project, path: string): string => join(local, "memory-base", path);
const bytesAt = (path: string): string => (existsSync(path) ? readFileSync(path, "latin1") : "");

async function ignoredMemory(project: Project, work: string): Promise<string[]> {
  const args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"];
  return (await gitList(project.repo, [...args, `:(literal)${project.prefix}.belay`]))
    .map((path) => toProjectPath(project, path))
    .filter((path) => isOwnFile(path) && path !== planPath(work) && !path.endsWith("/"))
    .filter((path) => !path.startsWith(`${WORK_FOLDER}/`) || path.startsWith(`${WORK_FOLDER}/${work}/`));
}

export async function lendMemory({ project, work }: Run, worktree: Project): Promise<void> {
  for (const path of await ignoredMemory(project, work))
    for (const copy of [join(worktree.root, path), baseOf(worktree, path)])
      if (existsSync(join(project.root, path))) write(copy, bytesAt(join(project.root, path)));
}

/** Merges what the slice has noted into the user's files. Doing so twice adds nothing twice. */
export async function returnMemory({ project, work }: Run, worktree: Project): Promise<void> {
  const changed = (await ignoredMemory(worktree, work))
    .map((path) => ({ path, base: bytesAt(baseOf(worktree, path)), theirs: bytesAt(join(worktree.root, path)) }))
    .filter(({ base, theirs }) => base !== theirs);
  if (changed.length === 0) return;
  await withLock(project.local, async () => {
    const copies = changed.map((one) => ({ ...one, ours: bytesAt(join(project.root, one.path)) }));
    for (const [path, text] of await mergeOwnTexts(project, copies)) write(join(project.root, path), text);
  });
  for (const { path, theirs } of changed) write(baseOf(worktree, path), theirs);
}

function write(path: string, bytes: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileAtomic.sync(path, Buffer.from(bytes, "latin1"));
}
