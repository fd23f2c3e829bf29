/** Puts saved versions in the working tree. */
import { chmodSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { readBlobs } from "../../proof/snapshot/blobs.ts";
import { MAX_FILE_BYTES, statOf } from "../../proof/snapshot/file-content.ts";
import { foldersOf } from "../../system/globs.ts";
import type { Project } from "../../system/project.ts";
import type { Clash } from "./undo-edits.ts";
import { ownStore, type SavedVersion } from "./versions.ts";

interface Wanted {
  path: string;
  after: SavedVersion;
}

/** Returns the files that something else is in the way of. Removals come first, since they may clear the way. */
export async function writeFiles(project: Project, root: string, files: readonly Wanted[]): Promise<Clash[]> {
  // A link in place of a folder would lead the write somewhere else.
  const isReachable = (path: string): boolean =>
    foldersOf(path).every((folder) => statOf(join(root, folder.slice(0, -1)))?.isDirectory() ?? true);
  for (const { path } of files.filter(({ path, after }) => after === null && isReachable(path))) {
    rmSync(join(root, path), { force: true });
    for (const folder of foldersOf(path).reverse()) removeIfEmpty(project, join(root, folder));
  }
  const clashes: Clash[] = [];
  for (const batch of batchesOf(files.filter(({ after }) => after !== null))) {
    const ids = batch.flatMap(({ after }) => (after && "blob" in after ? after.blob : []));
    const contents = await readBlobs(ownStore(project), ids);
    const bytes = new Map(ids.map((id, at) => [id, contents[at] ?? ""]));
    for (const { path, after } of batch) {
      const target = join(root, path);
      if (isReachable(path)) removeIfEmpty(project, target);
      if (!isReachable(path) || statOf(target)?.isDirectory()) {
        clashes.push({ path, reason: "a folder or a link is in its way", earlier: after });
        continue;
      }
      // Beside it and then renamed, so that the file is whole or as it was. Git status counts such a name as a temporary file.
      const draft = join(dirname(target), `.#belay-${process.pid}`);
      mkdirSync(dirname(target), { recursive: true });
      rmSync(draft, { force: true });
      if (after && "link" in after) symlinkSync(after.link, draft);
      else if (after && "blob" in after) {
        writeFileSync(draft, bytes.get(after.blob) ?? "", { mode: after.mode });
        chmodSync(draft, after.mode);
      } else continue;
      renameSync(draft, target);
    }
  }
  return clashes;
}

/** The project's root, what lies above it, and the folder that marks a project below the git root all stay. */
function removeIfEmpty({ root, prefix }: Project, path: string): void {
  const folder = join(path, ".").replace(/[\\/]$/, "");
  const stays = join(root, "/").startsWith(join(folder, "/")) || (prefix !== "" && folder === join(root, ".belay"));
  if (!stays && statOf(folder)?.isDirectory() && readdirSync(folder).length === 0) rmdirSync(folder);
}

/** Each batch is read into memory at once. */
function batchesOf(files: readonly Wanted[]): Wanted[][] {
  const batches: Wanted[][] = [];
  let room = 0;
  for (const file of files) {
    const size = file.after && "size" in file.after ? file.after.size : 0;
    if (size >= room) {
      batches.push([]);
      room = MAX_FILE_BYTES;
    }
    batches.at(-1)?.push(file);
    room -= size;
  }
  return batches;
}
