import { createHash } from "node:crypto";
import { type BigIntStats, createReadStream, existsSync, lstatSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { digest } from "../system/digest.ts";
import { errorCode, errorText, Fault } from "../system/fault.ts";
import { git } from "../system/git.ts";
import { readStatus } from "../system/git-status.ts";
import { type Project, SETTINGS_PATH, toProjectPath } from "../system/project.ts";
import { isLitter } from "./file-kinds.ts";
import { isOwnFile } from "./own-files.ts";
import { isReviewReport } from "./review-report.ts";

export const MAX_DIRTY_FILES = 20_000;
export const MAX_FILE_BYTES = 100 * 1024 * 1024;

export interface DirtyFile {
  /** A `huge` file is known by size and time only, so Belay notices that it changed but will not commit it. */
  kind: "file" | "gone" | "huge" | "submodule";
  content: string;
}

/** HEAD plus the content of every changed or untracked, non-ignored file. Taking one writes nothing. */
export interface Snapshot {
  head: string | null;
  /** Null when HEAD is detached. */
  branch: string | null;
  dirty: ReadonlyMap<string, DirtyFile>;
  /** Belay's own files that differ from HEAD. */
  own: readonly string[];
  /** What Belay cannot see into: dirty submodules, nested repositories and names that are not UTF-8. */
  opaque: readonly string[];
  conflicted: readonly string[];
  /** Equal for equal HEAD and content. */
  fingerprint: string;
}

export async function takeSnapshot(project: Project): Promise<Snapshot> {
  const { head, branch, entries } = await readStatus(project);
  const paths = new Set<string>();
  const dropped = new Set<string>();
  const own: string[] = [];
  const opaque: string[] = [];
  const conflicted: string[] = [];

  for (const { kind, path: repoPath, letters, submodule } of entries) {
    const path = toProjectPath(project, repoPath);
    if (kind === "conflicted") conflicted.push(path);
    if (kind === "untracked" && (isLitter(repoPath) || isReviewReport(project.root, path))) continue;
    if (/^S.(M.|.U)$/.test(submodule)) opaque.push(path);
    if (repoPath.endsWith("/") || (path.includes("\uFFFD") && !existsSync(join(project.root, path)))) opaque.push(path);
    else if (isOwnFile(path)) own.push(path);
    else paths.add(path);
    // After `git rm --cached`, a file that is not ignored is listed again as untracked.
    if (kind === "changed" && letters === "D.") dropped.add(path);
    if (kind === "untracked") dropped.delete(path);
  }
  // The settings decide what counts as proof, so they are watched even where git ignores them.
  if (existsSync(join(project.root, SETTINGS_PATH))) paths.add(SETTINGS_PATH);
  if (paths.size > MAX_DIRTY_FILES) throw tooMany([...paths]);

  const dirty = new Map<string, DirtyFile>();
  for (const path of [...paths].sort()) {
    const gone = dropped.has(path) && path !== SETTINGS_PATH;
    dirty.set(path, gone ? { kind: "gone", content: "" } : await describeFile(join(project.root, path)));
  }
  return { head, branch, dirty, own, opaque, conflicted, fingerprint: digest([head, [...dirty]]) };
}

function tooMany(paths: readonly string[]): Fault {
  const folders = [...Map.groupBy(paths, (path) => path.split("/")[0])];
  const [largest] = folders.sort((a, b) => b[1].length - a[1].length);
  return new Fault(
    `${paths.length} files are changed or untracked, and the limit is ${MAX_DIRTY_FILES}. ` +
      `${largest?.[1].length} are in ${largest?.[0]}: add it to .gitignore, or commit it.`,
  );
}

const hashes = new Map<string, { stamp: string; file: DirtyFile }>();

/** A file written this recently could be written again without its times changing. */
const RACY_MS = 2_500;

async function describeFile(path: string): Promise<DirtyFile> {
  try {
    const stats = lstatSync(path, { bigint: true });
    const stamp = `${stats.ino}:${stats.size}:${stats.mode}:${stats.mtimeNs}:${stats.ctimeNs}`;
    const known = hashes.get(path);
    if (known?.stamp === stamp) return known.file;
    const settled = Date.now() - Number(stats.ctimeMs) > RACY_MS;
    const file = await readDirtyFile(path, stats);
    if (hashes.size > 2 * MAX_DIRTY_FILES) hashes.clear();
    if (settled && file.kind === "file") hashes.set(path, { stamp, file });
    return file;
  } catch (cause) {
    if (errorCode(cause) === "ENOENT" || errorCode(cause) === "ENOTDIR") return { kind: "gone", content: "" };
    throw new Fault(`Cannot read ${path}: ${errorText(cause)}`, { cause });
  }
}

async function readDirtyFile(path: string, stats: BigIntStats): Promise<DirtyFile> {
  if (stats.isSymbolicLink()) return { kind: "file", content: `link:${readlinkSync(path)}` };
  if (stats.isDirectory() && existsSync(join(path, ".git"))) {
    return { kind: "submodule", content: await git({ top: path, env: {} }, ["rev-parse", "HEAD"]) };
  }
  if (!stats.isFile()) return { kind: "gone", content: "" };
  if (stats.size > MAX_FILE_BYTES) return { kind: "huge", content: `${stats.size}:${stats.mtimeNs}` };
  const hash = createHash("sha256");
  await pipeline(createReadStream(path), hash);
  return { kind: "file", content: `${stats.mode & 0o100n}:${hash.digest("hex")}` };
}
