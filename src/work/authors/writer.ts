/** One agent writes in a worktree at a time. Its lock also says whose hand a change is from. */

import { rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { type Static, Type } from "typebox";
import { statOf } from "../../proof/snapshot/file-content.ts";
import { isOwnFile } from "../../proof/snapshot/own-files.ts";
import { digest } from "../../system/digest.ts";
import { errorCode } from "../../system/fault.ts";
import { holding } from "../../system/globs.ts";
import type { Project } from "../../system/project.ts";
import { readCache, writeCache } from "../../system/storage/cache-file.ts";
import { isAlive } from "../../system/storage/lock.ts";

const WriterSchema = Type.Object({
  pid: Type.Integer({ minimum: 1 }),
  agent: Type.String(),
  /** In a `run`, changed files count as the agent's. In a `call`, new commits do too. */
  phase: Type.Enum(["idle", "run", "call"]),
  /** The work that this run is on. */
  work: Type.Optional(Type.String()),
  /** The only files that the calls under way can change. Absent when they can change any, or are not seen. */
  only: Type.Optional(Type.Array(Type.String())),
  /** When the first of the calls that can change a file began. */
  since: Type.Optional(Type.Number()),
  /** The user's uncommitted work that they have let this call discard. */
  discards: Type.Optional(Type.Array(Type.String())),
});

export type Writer = Static<typeof WriterSchema>;

export function writerPath(project: Project): string {
  return join(project.local, "writers", `${digest(project.worktree)}.json`);
}

/** The lock as it stands, even if its owner has died. */
export function readWriter(project: Project): Writer | undefined {
  return readCache(writerPath(project), WriterSchema);
}

export function rivalWriter(project: Project, agent: string): Writer | undefined {
  const writer = readWriter(project);
  return writer && writer.agent !== agent && isAlive(writer.pid) ? writer : undefined;
}

/** During a call the lock is touched this often, so that it tells when a killed agent was last alive. */
export const HEARTBEAT_MS = 200;

export function beat(project: Project): void {
  try {
    utimesSync(writerPath(project), new Date(), new Date());
  } catch (cause) {
    if (!errorCode(cause)) throw cause;
  }
}

/** Whether a change that has just been found is the agent's. What changed after its death is the user's. */
export function isByWriter(project: Project, writer: Writer | undefined, path: string): boolean {
  if (!writer || writer.phase === "idle") return false;
  // Belay's own tools write its own files.
  const writes = !writer.only || holding(writer.only)(path) || (writer.phase === "call" && isOwnFile(path));
  if (!writes || isAlive(writer.pid)) return writes;
  return (writer.phase === "call" || !!writer.only) && changedInLife(project, join(project.root, path));
}

/** When the agent may have written what has just been found. It begins at 0 where its calls are not seen. */
export function writingSpan(project: Project, writer: Writer): [number, number] | undefined {
  if (writer.only?.length === 0) return undefined;
  return [writer.since ?? 0, isAlive(writer.pid) ? Date.now() : lastAlive(project)];
}

/** Whether a move of HEAD or a stash that has just been found is the agent's. */
export function isGitByWriter(project: Project, writer: Writer | undefined): boolean {
  if (writer?.phase !== "call" || writer.only) return false;
  const marks = [join(project.gitDir, "logs", "HEAD"), join(project.commonDir, "logs", "refs", "stash")];
  return isAlive(writer.pid) || marks.every((path) => changedInLife(project, path));
}

/** Whether it is safe to say so of the index, which the user may have changed since the agent's death. */
export function isIndexByWriter(project: Project, writer: Writer): boolean {
  return isAlive(writer.pid) || changedInLife(project, join(project.gitDir, "index"));
}

function lastAlive(project: Project): number {
  return (statSync(writerPath(project), { throwIfNoEntry: false })?.mtimeMs ?? 0) + 2 * HEARTBEAT_MS;
}

function changedInLife(project: Project, path: string): boolean {
  return Number(statOf(path)?.ctimeMs ?? 0) <= lastAlive(project);
}

export function setWriter(project: Project, writer: Omit<Writer, "pid">): void {
  writeCache(writerPath(project), { ...writer, pid: process.pid });
}

export function clearWriter(project: Project): void {
  rmSync(writerPath(project), { force: true });
}
