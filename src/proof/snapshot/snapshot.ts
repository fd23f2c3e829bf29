import { existsSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../../system/digest.ts";
import { Fault, unlessFault } from "../../system/fault.ts";
import { readStatus } from "../../system/git/status.ts";
import { findProject, type Project, SETTINGS_PATH, toProjectPath } from "../../system/project.ts";
import { isTempOrCache } from "../file-kinds.ts";
import { copiedIn } from "./copied-in.ts";
import { describeFile, type FileContent, GONE } from "./file-content.ts";
import { overlookedChanges } from "./overlooked.ts";
import { isOwnFile } from "./own-files.ts";
import { isReviewReport } from "./review-report.ts";

export const MAX_DIRTY_FILES = 20_000;

/** A submodule, or a repository that lies in the project without being one. */
export interface Nested {
  kind: "submodule";
  content: string;
  project: Project;
  snapshot: Snapshot;
}

export type DirtyFile = FileContent | Nested;

/** HEAD plus the content of every changed or untracked, non-ignored file. Taking one writes nothing. */
export interface Snapshot {
  head: string | null;
  /** Null when HEAD is detached. */
  branch: string | null;
  dirty: ReadonlyMap<string, DirtyFile>;
  /** Belay's own files that differ from HEAD. */
  own: readonly string[];
  /**
   * What the checks see and no commit here can hold: a submodule with uncommitted edits, a nested repository, a file
   * that git is told to overlook, and a name that is not UTF-8.
   */
  opaque: readonly string[];
  conflicted: readonly string[];
  /** The `<mode> <object id>` of each file that the index holds in another state than HEAD. */
  staged: ReadonlyMap<string, string>;
  /** Those whose staged version is not what the working tree holds either. */
  partlyStaged: readonly string[];
  /** Ignored files, and ignored folders with a slash at the end. */
  ignored: readonly string[];
  stashes: number;
  /** Equal for equal HEAD and content. */
  fingerprint: string;
}

export async function takeSnapshot(project: Project): Promise<Snapshot> {
  const { head, branch, entries, ignored, stashes } = await readStatus(project, { ignored: true });
  const paths = new Set((await overlookedChanges(project)).filter((path) => !isOwnFile(path)));
  const opaque = new Set(paths);
  const dropped = new Set<string>();
  const staged = new Map<string, string>();
  const partlyStaged: string[] = [];
  const own: string[] = [];
  const conflicted: string[] = [];
  const isCopy = copiedIn(project);

  for (const { kind, path: repoPath, letters, indexEntry } of entries) {
    const path = toProjectPath(project, repoPath.replace(/\/$/, ""));
    if (kind === "conflicted") conflicted.push(path);
    if (kind === "untracked" && (isTempOrCache(repoPath) || isCopy(repoPath) || isReviewReport(project.root, path)))
      continue;
    if (kind === "changed" && letters[0] !== ".") staged.set(path, indexEntry);
    if (kind === "changed" && /^[AMT][^.]$/.test(letters)) partlyStaged.push(path);
    if (repoPath.endsWith("/")) opaque.add(path);
    if (path.includes("\uFFFD") && !existsSync(join(project.root, path))) opaque.add(path);
    else if (isOwnFile(path)) own.push(path);
    else paths.add(path);
    // After `git rm --cached`, a file that is not ignored is listed again as untracked.
    if (kind === "changed" && letters === "D.") dropped.add(path);
    if (kind === "untracked") dropped.delete(path);
  }
  // The settings decide what counts as proof, so they are watched even where git ignores them.
  if (existsSync(join(project.root, SETTINGS_PATH))) paths.add(SETTINGS_PATH);
  if (paths.size > MAX_DIRTY_FILES) throw tooMany(project, [...paths]);

  const dirty = new Map<string, DirtyFile>();
  for (const path of [...paths].sort()) {
    const file = dropped.has(path) && path !== SETTINGS_PATH ? GONE : await describe(project, path);
    if (file) dirty.set(path, file);
    if (!file || (file.kind === "submodule" && hasEdits(file.snapshot))) opaque.add(path);
  }
  return {
    head,
    branch,
    dirty,
    own,
    opaque: [...opaque],
    conflicted,
    staged,
    partlyStaged,
    ignored: ignored
      .filter((path) => !isTempOrCache(path))
      .map((path) => toProjectPath(project, path).replace(/\/$/, "") + (path.endsWith("/") ? "/" : "")),
    stashes,
    fingerprint: digest([head, [...dirty].map(([path, { kind, content }]) => [path, kind, content])]),
  };
}

/** The same content on the same commit and branch, with the same staged and conflicted files. */
export function isSameState(a: Snapshot, b: Snapshot): boolean {
  const stateOf = (one: Snapshot): string => digest([one.fingerprint, one.branch, [...one.staged], one.conflicted]);
  return stateOf(a) === stateOf(b);
}

export function hasEdits({ dirty }: Snapshot): boolean {
  return [...dirty.keys()].some((path) => path !== SETTINGS_PATH);
}

/** Every uncommitted file by its path from the project's root, also those inside nested repositories. */
export function* filesIn({ dirty }: Snapshot, prefix = ""): Generator<[string, FileContent]> {
  for (const [path, file] of dirty) {
    if (file.kind === "submodule") yield* filesIn(file.snapshot, `${prefix}${path}/`);
    else yield [prefix + path, file];
  }
}

/** Undefined for a repository that is not to be looked into: one that git cannot open, or another worktree of this one. */
async function describe(project: Project, path: string): Promise<DirtyFile | undefined> {
  const file = await describeFile(project, path);
  const top = join(project.root, path);
  if (file.kind !== "gone" || !existsSync(join(top, ".git"))) return file;
  const found = await unlessFault(() => findProject(top));
  if (found instanceof Fault || found.commonDir === project.commonDir) return undefined;
  const nested = { ...found, local: project.local };
  const snapshot = await takeSnapshot(nested);
  return { kind: "submodule", content: snapshot.fingerprint, project: nested, snapshot };
}

function tooMany({ root }: Project, paths: readonly string[]): Fault {
  const folders = [...Map.groupBy(paths, (path) => path.split("/")[0])];
  const [largest] = folders.sort((a, b) => b[1].length - a[1].length);
  return new Fault(
    `${paths.length} files are changed or untracked in ${root}, and the limit is ${MAX_DIRTY_FILES}. ` +
      `${largest?.[1].length} are in ${largest?.[0]}: add it to .gitignore, or commit it.`,
  );
}
