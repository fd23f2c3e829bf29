/** Carries out a plan as one transaction. */
import { dirname, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { errorCode, errorText, Fault, unlessFault } from "../system/fault.ts";
import { relativePosix } from "../system/project.ts";
import { LockBusy, withLock } from "../system/storage/lock.ts";
import { missingFolders, readText, removeEmpty } from "./disk.ts";
import { discard, download, downloadedVersion, dropDownloads, type Installer, verify } from "./installer.ts";
import { manifestPath, ownersIn } from "./manifest.ts";
import type { Place } from "./place.ts";
import { type Plan, planOf, type Request, siteOf } from "./plan.ts";
import { mend } from "./reconcile.ts";
import { dropBackups, isInterrupted, rollBack, transact } from "./transaction.ts";

export interface Applied {
  /** Where the user's overwritten edits are. */
  backups?: string | undefined;
  /** Packages that are no longer loaded, and could not be deleted. */
  leftOver: string[];
}

const RETRY_MS = 100;
const RETRIES = 600;

/**
 * Holds the lock, and leaves no folder of its own behind when nothing is installed.
 * The holder may therefore take the lock's folder with it, so each try makes that anew.
 */
async function locked<T>(place: Place, job: (made: string[]) => Promise<T>): Promise<T> {
  for (let tries = 0; ; tries++) {
    const made = missingFolders(place.state);
    let isHeld = false;
    const held = async (): Promise<T> => {
      isHeld = true;
      try {
        return await job(made);
      } finally {
        if (readText(manifestPath(place.state)) === null) dropBackups(place.state);
      }
    };
    try {
      return await withLock(place.state, held, { wait: false });
    } catch (cause) {
      if (isHeld || tries === RETRIES || !(cause instanceof LockBusy || errorCode(cause) === "ENOENT")) throw cause;
    } finally {
      removeEmpty([place.state, dirname(place.state), ...made]);
    }
    await sleep(RETRY_MS);
  }
}

function undo(place: Place, made: string[]): boolean {
  const folders = rollBack(place.state, mend);
  dropDownloads(place, folders ?? []);
  made.push(...(folders ?? []));
  return folders !== undefined;
}

/** Rolls back a run that was killed, and says whether there was one. */
export async function recover(place: Place): Promise<boolean> {
  return isInterrupted(place.state) && locked(place, async (made) => undo(place, made));
}

/** `agreed` is what the person saw. If the plan is another by now, nothing is done. */
export function apply(place: Place, request: Request, agreed: Plan, installer: Installer): Promise<Applied> {
  return locked(place, async (made) => {
    undo(place, made);
    const plan = planOf(siteOf(place), request);
    if (!isDeepStrictEqual(plan.changes, agreed.changes))
      throw new Fault("The files changed meanwhile, so nothing was done. Run the command again.");
    const names = [...plan.manifest.folders, ...made.map((folder) => relativePosix(place.root, folder))];
    const manifest = { ...plan.manifest, folders: [...new Set(names)] };
    const ours = manifest.folders.map((folder) => resolve(place.root, folder));
    const isEmpty = ownersIn(manifest).length === 0;
    const path = manifestPath(place.state);
    // It holds the files as they were, and an MCP server's entry may have a key in it.
    const record = {
      path,
      before: readText(path),
      after: isEmpty ? null : `${JSON.stringify(manifest, null, 2)}\n`,
      mode: 0o600,
    };
    const precious = plan.changes.some(({ edited }) => edited);
    const folders = [...made, ...ours.flatMap(missingFolders)];

    const backups = await transact(place.state, { writes: [...plan.writes, record], folders, precious }, async () => {
      for (const pack of plan.downloads) await download(installer, pack, place);
      for (const pack of plan.downloads) verify(pack, place);
    }).catch((cause) => {
      undo(place, made);
      throw new Fault(`${errorText(cause)}\nYour files are as they were.`, { cause });
    });

    // Deleting cannot be rolled back, so it follows the commit.
    dropDownloads(place, ours);
    for (const name of plan.discards) await unlessFault(() => discard(installer, name, place));
    if (isEmpty) made.push(...ours);
    return {
      backups: precious ? backups : undefined,
      leftOver: plan.discards.filter((name) => downloadedVersion(place, name)),
    };
  });
}
