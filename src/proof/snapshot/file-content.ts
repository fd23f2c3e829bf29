/** What is at a path on disk, as a digest. A file is read again only when its stamp has changed. */
import { createHash } from "node:crypto";
import { type BigIntStats, createReadStream, lstatSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import QuickLRU from "quick-lru";
import { errorCode, errorText, Fault } from "../../system/fault.ts";
import type { Project } from "../../system/project.ts";
import { LARGE_BYTES, readLargeFiles } from "./large-files.ts";

export const MAX_FILE_BYTES = 100 * 1024 * 1024;

export interface FileContent {
  /** A `huge` file is known by size and time only, so Belay notices that it changed but will not commit it. */
  kind: "file" | "gone" | "huge";
  content: string;
  /** Changes with every write, even one that leaves the content the same. */
  stamp: string;
  /** Large, and at rest, so what git makes of it is worth keeping for the next process. */
  lasting?: true;
}

export const GONE: FileContent = { kind: "gone", content: "", stamp: "" };

const hashes = new QuickLRU<string, FileContent>({ maxSize: 50_000 });

/** A file written this recently could be written again without its times changing. */
const RACY_MS = 2_500;

export function statOf(path: string): BigIntStats | undefined {
  try {
    return lstatSync(path, { bigint: true, throwIfNoEntry: false });
  } catch (cause) {
    if (errorCode(cause) === "ENOTDIR") return undefined;
    throw new Fault(`Cannot read ${path}: ${errorText(cause)}`, { cause });
  }
}

export function stampOf(stats: BigIntStats | undefined): string {
  return stats && !stats.isDirectory()
    ? `${stats.ino}:${stats.size}:${stats.mode}:${stats.mtimeNs}:${stats.ctimeNs}`
    : "";
}

/** It stays the same when the file or folder is moved. */
export function identityOf(stats: BigIntStats | undefined): string {
  return stats ? `${stats.ino}:${stats.birthtimeNs}` : "";
}

export async function describeFile(project: Project, name: string): Promise<FileContent> {
  const path = join(project.root, name);
  const stats = statOf(path);
  if (!stats || !(stats.isFile() || stats.isSymbolicLink())) return GONE;
  const stamp = stampOf(stats);
  if (stats.size > MAX_FILE_BYTES) return { kind: "huge", content: `${stats.size}:${stats.mtimeNs}`, stamp };
  const known = hashes.get(path);
  if (known?.stamp === stamp) return known;
  const settled = Date.now() - Number(stats.ctimeMs) > RACY_MS;
  const lasting = settled && stats.size >= LARGE_BYTES;
  const stored = lasting ? readLargeFiles(project)[path] : undefined;
  try {
    const content = stored?.stamp === stamp ? stored.content : await digestOf(path, stats);
    const file: FileContent = { kind: "file", content, stamp, ...(lasting && { lasting }) };
    if (settled) hashes.set(path, file);
    return file;
  } catch (cause) {
    if (errorCode(cause) === "ENOENT" || errorCode(cause) === "ENOTDIR") return GONE;
    throw new Fault(`Cannot read ${path}: ${errorText(cause)}`, { cause });
  }
}

async function digestOf(path: string, stats: BigIntStats): Promise<string> {
  if (stats.isSymbolicLink()) return `link:${readlinkSync(path)}`;
  const hash = createHash("sha256");
  await pipeline(createReadStream(path), hash);
  return `${stats.mode & 0o100n}:${hash.digest("hex")}`;
}
