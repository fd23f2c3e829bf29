/** One agent writes in a worktree at a time. Its lock also says whose hand a change is from. */
import { existsSync, lstatSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { type Static, Type } from "typebox";
import { readCache, writeCache } from "../system/cache-file.ts";
import { digest } from "../system/digest.ts";
import { errorCode } from "../system/fault.ts";
import { isAlive } from "../system/lock.ts";
import type { Project } from "../system/project.ts";

const WriterSchema = Type.Object({
  pid: Type.Integer({ minimum: 1 }),
  agent: Type.String(),
  /** In a `run`, changed files count as the agent's. In a `call`, new commits do too. */
  phase: Type.Enum(["idle", "run", "call"]),
  /** The work that this run is on. */
  work: Type.Optional(Type.String()),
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
  if (isAlive(writer.pid)) return true;
  const lastAlive = statSync(writerPath(project), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const changed = existsSync(join(project.root, path)) ? lstatSync(join(project.root, path)).ctimeMs : 0;
  return writer.phase === "call" && changed <= lastAlive + 2 * HEARTBEAT_MS;
}

export function setWriter(project: Project, writer: Omit<Writer, "pid">): void {
  writeCache(writerPath(project), { ...writer, pid: process.pid });
}

export function clearWriter(project: Project): void {
  rmSync(writerPath(project), { force: true });
}
