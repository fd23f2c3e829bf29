/**
 * The checkouts that are kept for reuse. Each folder holds one marker, whose name says who has it. Renaming the marker
 * takes the folder, so no lock is needed, and none can go stale under a long check.
 */
import { chmodSync, existsSync, mkdirSync, mkdtempSync, renameSync, statSync, writeFileSync } from "node:fs";
import { hostname, tmpdir, userInfo } from "node:os";
import { dirname, join } from "node:path";
import { Type } from "typebox";
import { digest } from "../../system/digest.ts";
import { errorCode, Fault } from "../../system/fault.ts";
import { realPath } from "../../system/paths.ts";
import type { Project } from "../../system/project.ts";
import { readCache, writeCache } from "../../system/storage/cache-file.ts";
import { listFolder } from "../../system/storage/files.ts";
import { birthOf, isAlive } from "../../system/storage/lock.ts";
import { startsAt } from "./relocation.ts";
import { remove } from "./remove.ts";

const DAY_MS = 24 * 60 * 60_000;
export const LIMITS = { each: 2, all: 8, bytes: 10 * 1024 ** 3, idleMs: 14 * DAY_MS, ageMs: 60 * DAY_MS };

const IDLE = "idle";
const HOST = digest(hostname()).slice(0, 8);
const About = Type.Object({ project: Type.String(), bytes: Type.Number(), made: Type.Number() });

export interface Idle {
  folder: string;
  /** The top of the user's checkout. */
  project: string;
  bytes: number;
  made: number;
  used: number;
}

const ownMarker = (): string => ["busy", HOST, process.pid, birthOf(process.pid) ?? ""].join("-");
const markerOf = (folder: string): string | undefined =>
  listFolder(folder).find((name) => name === IDLE || name.startsWith("busy-"));
const usedAt = (folder: string): number => statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
const prefixOf = ({ repo }: Project): string => `${digest(repo.top).slice(0, 8)}-`;

/** Never inside the project, whose tools would find the checkouts, and whose node_modules theirs would find. */
export function poolFolder({ repo, userSettings }: Project): string {
  const usual = realPath(join(dirname(dirname(userSettings)), "belay-checkouts"));
  if (!startsAt(repo.top, usual)) return usual;
  return realPath(join(tmpdir(), `belay-checkouts-${digest([userInfo().uid, usual]).slice(0, 8)}`));
}

/** The folder that this project used last, or a new one. */
export function take(project: Project, { fresh = false } = {}): string {
  const pool = poolFolder(project);
  mkdirSync(pool, { recursive: true, mode: 0o700 });
  if (process.getuid && statSync(pool).uid !== process.getuid())
    throw new Fault(`${pool} belongs to another user, and a checkout there would hold your .env. Remove it.`);
  chmodSync(pool, 0o700);
  const own = idleIn(pool).filter((one) => one.project === project.repo.top);
  const reused = fresh ? undefined : own.find(({ folder }) => claim(folder, IDLE));
  if (reused) return reused.folder;
  const folder = mkdtempSync(join(pool, prefixOf(project)));
  writeFileSync(join(folder, ownMarker()), "");
  return folder;
}

export function giveBack(project: Project, folder: string, bytes: number): void {
  // A person may have deleted it meanwhile.
  if (!existsSync(join(folder, ownMarker()))) return;
  const file = join(folder, "about.json");
  writeCache(file, { project: project.repo.top, bytes, made: readCache(file, About)?.made ?? Date.now() });
  renameSync(join(folder, ownMarker()), join(folder, IDLE));
}

/** The marker goes last, so that what a kill leaves is known to be abandoned. */
export function discard(folder: string): void {
  try {
    for (const name of listFolder(folder)) if (name !== ownMarker()) remove(join(folder, name));
    remove(folder);
  } catch (cause) {
    // What cannot go, such as a container's files, must not cost a job its result. A later process tries again.
    if (!errorCode(cause)) throw cause;
  }
}

function claim(folder: string, marker: string): boolean {
  try {
    renameSync(join(folder, marker), join(folder, ownMarker()));
    return true;
  } catch (cause) {
    if (errorCode(cause) === "ENOENT") return false;
    throw cause;
  }
}

/** The last used first. One in another format names no project, and so is pruned. */
function idleIn(pool: string): Idle[] {
  return listFolder(pool)
    .map((name) => join(pool, name))
    .filter((folder) => markerOf(folder) === IDLE)
    .map((folder) => {
      const about = readCache(join(folder, "about.json"), About) ?? { project: "", bytes: 0, made: 0 };
      return { folder, ...about, used: usedAt(folder) };
    })
    .sort((a, b) => b.used - a.used);
}

/** Those to remove, of checkouts that are given with the last used first. That one stays whatever its size. */
export function surplus(idle: readonly Idle[], now: number, exists: (project: string) => boolean): Idle[] {
  const kept: Idle[] = [];
  for (const one of idle) {
    const bytes = kept.reduce((sum, other) => sum + other.bytes, one.bytes);
    const room =
      kept.length < LIMITS.all &&
      kept.filter(({ project }) => project === one.project).length < LIMITS.each &&
      (kept.length === 0 || bytes <= LIMITS.bytes);
    if (room && now - one.used < LIMITS.idleMs && now - one.made < LIMITS.ageMs && exists(one.project)) kept.push(one);
  }
  return idle.filter((one) => !kept.includes(one));
}

/** A checkout whose holder was killed is never used again, since the holder's checks may still be writing to it. */
function isAbandoned(folder: string, marker: string | undefined): boolean {
  const [, host, pid, birth] = marker?.split("-") ?? [];
  if (host !== HOST) return marker !== IDLE && Date.now() - usedAt(folder) > DAY_MS;
  return !isAlive(Number(pid)) || (birthOf(Number(pid)) ?? "") !== birth;
}

export function pruneCheckouts(project: Project): void {
  const pool = poolFolder(project);
  for (const folder of listFolder(pool).map((name) => join(pool, name))) {
    const marker = markerOf(folder);
    if (isAbandoned(folder, marker) && (!marker || claim(folder, marker))) discard(folder);
  }
  for (const { folder } of surplus(idleIn(pool), Date.now(), existsSync)) if (claim(folder, IDLE)) discard(folder);
}
