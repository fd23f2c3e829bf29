/** Ignored files of the user's, such as build output, that a checkout lacks and a check may need. */
import { existsSync, lstatSync, readdirSync, readFileSync, type Stats, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { errorCode } from "../../system/fault.ts";
import type { Project } from "../../system/project.ts";
import { isTempOrCache } from "../file-kinds.ts";
import type { Checkout } from "./checkout.ts";
import { copyAll } from "./copy.ts";
import { listIgnored } from "./ignored.ts";
import { Relocation } from "./relocation.ts";
import { foldersAbove, trackedIn } from "./source.ts";

const MAX_BYTES = 256 * 1024 * 1024;
const MAX_FILES = 10_000;
/** Older than any file, so that even a system that records few reads records the next one. */
const NEVER_READ = new Date("1990-01-01");

/** All but folders, at or under a path from `top`. What cannot be read is left out. */
export function* filesUnder(top: string, path: string): Generator<[path: string, stats: Stats]> {
  try {
    const stats = lstatSync(join(top, path));
    if (!stats.isDirectory()) yield [path, stats];
    else for (const name of readdirSync(join(top, path))) yield* filesUnder(top, `${path}/${name}`);
  } catch (cause) {
    if (!errorCode(cause)) throw cause;
  }
}

/** What the checkout still lacks after a check has run there: that which can be lent to it, and that which is too large. */
export async function missingOutput(
  project: Project,
  checkout: Checkout,
): Promise<{ small: string[]; large: string[] }> {
  const missing = { small: [] as string[], large: [] as string[] };
  const { files } = trackedIn(checkout.layout);
  let [bytesLeft, filesLeft] = [MAX_BYTES, MAX_FILES];
  for (const path of (await listIgnored(project, checkout.layout)).others) {
    if (isTempOrCache(path) || /(?:^|\/)\.belay(?:\/|$)/.test(path)) continue;
    if ([path, ...foldersAbove(path)].some((one) => files.has(one))) continue;
    const lacks = (one: string): boolean => !existsSync(join(checkout.repo.top, one));
    let [bytes, count, lacking] = [0, 0, false];
    for (const [file, { size }] of filesUnder(project.repo.top, path)) {
      lacking ||= lacks(file);
      bytes += size;
      if (++count > filesLeft || bytes > bytesLeft) break;
    }
    if (count > filesLeft || bytes > bytesLeft) {
      if (lacks(path)) missing.large.push(path);
    } else if (lacking) {
      missing.small.push(path);
      bytesLeft -= bytes;
      filesLeft -= count;
    }
  }
  return missing;
}

/** As a part of a path, or in quotes; a plain word such as "build" is not enough. */
export function isNamed(path: string, text: string): boolean {
  const name = basename(path);
  const before = text.split(name);
  return before.slice(1).some((after, at) => {
    const [left, right] = [before[at]?.at(-1) ?? " ", after[0] ?? " "];
    return !/[\w-]/.test(left + right) && (name.includes(".") || /[/\\'"`]/.test(left + right));
  });
}

/** Copies them in. `newAndRead` then names those written after `since` that have been read in the checkout. */
export async function lendOutput(
  project: Project,
  checkout: Checkout,
  paths: readonly string[],
  since: number,
): Promise<{ newAndRead(): string[] }> {
  const [from, to] = [project.repo.top, checkout.repo.top];
  const moves = paths.map((path) => ({ from: join(from, path), to: join(to, path) }));
  await copyAll(moves, { relocation: new Relocation([{ from, to }]), outside: join(checkout.local, "outside") });
  const statsOf = (path: string): Stats | undefined => lstatSync(join(to, path), { throwIfNoEntry: false });
  const watched = paths
    .flatMap((path) => [...filesUnder(from, path)])
    .filter(([path, stats]) => stats.size > 0 && stats.ctimeMs >= since && statsOf(path)?.isFile());
  const isRead = (path: string): boolean => (statsOf(path)?.atimeMs ?? 0) > NEVER_READ.getTime();
  const forget = ([path, { mtime }]: [string, Stats]): void => utimesSync(join(to, path), NEVER_READ, mtime);

  watched.forEach(forget);
  const [probe] = watched;
  if (probe) readFileSync(join(to, probe[0]));
  const recordsReads = !probe || isRead(probe[0]);
  if (probe) forget(probe);
  // One that the check has written anew is the checkout's own.
  const isLent = ([path, { mtimeMs }]: [string, Stats]): boolean =>
    Math.abs((statsOf(path)?.mtimeMs ?? 0) - mtimeMs) < 2;
  return { newAndRead: () => watched.filter(isLent).flatMap(([path]) => (!recordsReads || isRead(path) ? path : [])) };
}
