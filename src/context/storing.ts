/** Changes the notes' files as one step: a change that was cut short is finished by the next run. */
import { isUtf8 } from "node:buffer";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Type } from "typebox";
import type { Watcher } from "../proof/checks/run.ts";
import { digest } from "../system/digest.ts";
import { Fault } from "../system/fault.ts";
import { type Project, relativePosix } from "../system/project.ts";
import { readCache, writeCache } from "../system/storage/cache-file.ts";
import { LockBusy, withLock } from "../system/storage/lock.ts";
import { writeWhole } from "../system/storage/whole-writes.ts";
import { confinedPath, readInside } from "./confined.ts";

/** Each path's new text; null removes the file. They are written in order. */
export type Files = ReadonlyMap<string, string | null>;

const PendingSchema = Type.Array(
  Type.Object({ path: Type.String(), before: Type.String(), text: Type.Union([Type.String(), Type.Null()]) }),
);

export function localFolder(project: Project): string {
  return join(project.local, "context", digest([project.worktree, project.prefix]));
}

/** One writer at a time. A second waits, and then finds little left to do. */
export async function asWriter<T>(project: Project, watcher: Watcher, job: () => Promise<T>): Promise<T> {
  const run = (): Promise<T> => {
    finishPending(project);
    return job();
  };
  for (let told = false; ; told = true) {
    try {
      return await withLock(localFolder(project), run, { wait: false });
    } catch (cause) {
      if (!(cause instanceof LockBusy)) throw cause;
    }
    if (watcher.signal?.aborted) throw new Fault("Cancelled.");
    if (!told) watcher.progress?.("Waiting for another process that is writing the module notes");
    await sleep(200);
  }
}

export function assertWritable(project: Project, path: string): void {
  const real = relativePosix(project.root, confinedPath(project, path));
  if (/^(?:AGENTS|CLAUDE|GEMINI)\.md$/i.test(real))
    throw new Fault(`The manifest makes ${real} a note, and Belay does not rewrite that file. Name another.`);
  assertUtf8(project, path);
}

/** Written back, text in another encoding would lose its letters. */
function assertUtf8(project: Project, path: string): void {
  if (readInside(project, path)?.includes("\uFFFD") && !isUtf8(readFileSync(confinedPath(project, path))))
    throw new Fault(`${path} is not UTF-8, so it was not changed. Save it as UTF-8, and try again.`);
}

export function store(project: Project, files: Files): void {
  const changes = [...files].flatMap(([path, text]) => {
    assertWritable(project, path);
    const old = readInside(project, path) ?? null;
    return old === text ? [] : { path, text, before: digest(old) };
  });
  if (changes.length === 0) return;
  writeCache(pendingPath(project), changes);
  finishPending(project);
}

/** Gives the folder that holds the copies. */
export function keepCopies(project: Project, paths: readonly string[]): string {
  const folder = join(localFolder(project), "replaced", new Date().toISOString().replace(/[:.]/g, "-"));
  for (const path of paths) {
    const text = readInside(project, path);
    if (text === undefined) continue;
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

export function writeInside(project: Project, path: string, text: string): void {
  assertUtf8(project, path);
  writeWhole(confinedPath(project, path), text);
}

function finishPending(project: Project): void {
  for (const { path, before, text } of readCache(pendingPath(project), PendingSchema) ?? []) {
    // A file that differs was written before the cut, or has been edited since.
    if (digest(readInside(project, path) ?? null) !== before) continue;
    if (text === null) rmSync(join(project.root, path), { force: true });
    else writeInside(project, path, text);
  }
  rmSync(pendingPath(project), { force: true });
}

function pendingPath(project: Project): string {
  return join(localFolder(project), "pending.json");
}
