/** Large uncommitted files that have been read and stored, so that the next process does neither again. */
import { existsSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { type Static, Type } from "typebox";
import type { Project } from "../../system/project.ts";
import { readCache, writeCache } from "../../system/storage/cache-file.ts";

export const LARGE_BYTES = 1024 * 1024;

const LargeFilesSchema = Type.Record(
  Type.String(),
  /** `entry` is the file's mode and blob in a tree. It holds for the `attributes` under which git filtered the file. */
  Type.Object({ stamp: Type.String(), content: Type.String(), entry: Type.String(), attributes: Type.String() }),
);

/** By absolute path. */
export type LargeFiles = Static<typeof LargeFilesSchema>;

function cachePath(project: Project): string {
  return join(project.local, "results", "large-files.json");
}

export function readLargeFiles(project: Project): LargeFiles {
  return readCache(cachePath(project), LargeFilesSchema) ?? {};
}

export function rememberLargeFiles(project: Project, files: LargeFiles): void {
  const kept = Object.entries(readLargeFiles(project)).filter(([path]) => existsSync(path));
  writeCache(cachePath(project), { ...Object.fromEntries(kept), ...files });
}

/** Whether the private store holds this object. It is then kept for another month. */
export function renewObject(project: Project, id: string): boolean {
  const path = join(project.local, "objects", id.slice(0, 2), id.slice(2));
  if (!existsSync(path)) return false;
  utimesSync(path, new Date(), new Date());
  return true;
}
