/** The two ways into the index: waiting until it is whole, and taking it as it stands. */

import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Watcher } from "../proof/checks/run.ts";
import { Fault } from "../system/fault.ts";
import { type GitStatus, readStatus } from "../system/git/status.ts";
import { lazily } from "../system/lazily.ts";
import type { Project } from "../system/project.ts";
import { Database, discardIndex, indexPath, isDamage, openIfThere } from "./database.ts";
import { indexFolder } from "./places.ts";
import { findDifference, type Scan } from "./scan.ts";

/** Brings the index up to date and reads it. Damage causes a rebuild, and another process a wait. `read` may be called twice. */
export async function withFreshIndex<T>(project: Project, watcher: Watcher, read: (db: Database) => T): Promise<T> {
  const listedAt = Date.now();
  // The index is usually fresh, so it is read while git looks.
  const [status, guess] = await Promise.all([
    readStatus(project),
    Promise.resolve().then(() => withIndexAsIs(project, (db) => ({ scan: db.get<Scan>("scan"), value: read(db) }))),
  ]);
  if (guess?.scan && (await isFresh(project, status, guess.scan))) return guess.value;
  const listing = { listedAt, status };
  const [{ LockBusy, withLock }, { refresh }] = await Promise.all([
    lazily(() => import("../system/storage/lock.ts")),
    lazily(() => import("./refresh.ts")),
  ]);
  const update = async (known: typeof listing | undefined): Promise<T> => {
    const db = new Database(indexPath(project), { create: true });
    try {
      await refresh(project, db, watcher, known);
      return read(db);
    } finally {
      db.close();
    }
  };
  for (let waited = false; ; waited = true) {
    const job = (): Promise<T> =>
      update(waited ? undefined : listing).catch((cause) => {
        if (!isDamage(cause)) throw cause;
        discardIndex(project);
        return update(undefined);
      });
    try {
      return await withLock(indexFolder(project), job, { wait: false });
    } catch (cause) {
      if (!(cause instanceof LockBusy)) throw cause;
    }
    if (watcher.signal?.aborted) throw new Fault("Cancelled.");
    watcher.progress?.("Waiting for another process that is indexing");
    await sleep(100);
  }
}

/** Undefined when there is no usable index yet. It never waits. */
export function withIndexAsIs<T>(project: Project, read: (db: Database) => T): T | undefined {
  let db: Database | undefined;
  try {
    const open = openIfThere(project);
    db = open;
    return open?.transaction(() => read(open));
  } catch (cause) {
    if (!isDamage(cause)) throw cause;
    // A file with no tables may be a new one that another process is creating.
    if (!/no such table: meta/.test(String(cause))) discardIndex(project);
    return undefined;
  } finally {
    db?.close();
  }
}

/** With `seen`, the index must also be as it was when that scan was read from it. */
export async function isFresh(project: Project, status: GitStatus, seen?: Scan): Promise<boolean> {
  let db: Database | undefined;
  try {
    db = openIfThere(project);
    const last = db?.get<Scan | null>("scan");
    if (!db || !last || last.head !== status.head || (seen && seen.at !== last.at)) return false;
    const { scan, changed, removed } = await findDifference(project, db, status);
    // A new stamp is worth storing even when no file changed, since it makes the next look quick.
    return changed.size + removed.length === 0 && isDeepStrictEqual({ ...scan, at: last.at }, last);
  } catch (cause) {
    if (isDamage(cause)) return false;
    throw cause;
  } finally {
    db?.close();
  }
}
