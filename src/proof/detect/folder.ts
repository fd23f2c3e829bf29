import { statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { catchFault, ifPossible } from "../../system/fault.ts";
import { listFolder, readOptional } from "../../system/storage/files.ts";

/** A check before it has a unique name. */
export interface Candidate {
  kind: "lint" | "typecheck" | "check" | "test";
  /** Tells two checks of one kind apart. */
  tool: string;
  run: string;
  /** What the command goes on to run, where that is known. */
  body?: string;
  readsProse?: boolean;
}

/** What detection may learn about a folder. Nothing here throws for a file that cannot be read. */
export interface Folder {
  readonly names: readonly string[];
  /** The folder above, up to the git root. */
  readonly parent: Folder | undefined;
  has(...names: string[]): boolean;
  /** Without BOM or carriage returns; empty when the file is absent or unreadable. */
  text(path: string): string;
  isExecutable(name: string): boolean;
  child(name: string): Folder;
}

const MAX_MANIFEST_BYTES = 2 * 1024 * 1024;
const MAX_FOLDERS_SEARCHED = 60;
const NOT_SOURCE = /^(?:\.|(?:node_modules|vendor|third_party|venv|env|target|build|dist|__pycache__)$)/;

export function openFolder(root: string, top: string): Folder {
  const path = resolve(root);
  const below = relative(top, path);
  const isInside = below !== "" && below.split(/[\\/]/)[0] !== ".." && dirname(path) !== path;
  return folderAt(path, isInside ? openFolder(dirname(path), top) : undefined);
}

function folderAt(path: string, parent: Folder | undefined): Folder {
  const names = unlessUnreadable(() => listFolder(path)) ?? [];
  const folder: Folder = {
    names,
    parent,
    has: (...wanted) => wanted.some((name) => names.includes(name)),
    text: (name) =>
      (unlessUnreadable(() => readOptional(join(path, name), MAX_MANIFEST_BYTES)) ?? "").replace(/^\uFEFF|\r/g, ""),
    isExecutable: (name) => ((unlessUnreadable(() => statSync(join(path, name)).mode) ?? 0) & 0o100) !== 0,
    child: (name) => folderAt(join(path, name), folder),
  };
  return folder;
}

// The file's name still counts, so its tool gets a check, and running that reports the real problem.
function unlessUnreadable<T>(read: () => T): T | undefined {
  return catchFault(
    () => ifPossible(read),
    () => undefined,
  );
}

/** The folder and those above it, nearest first. */
export function upwards(folder: Folder): Folder[] {
  return folder.parent ? [folder, ...upwards(folder.parent)] : [folder];
}

export function sourceFolderNames(folder: Folder): string[] {
  return folder.names.filter((name) => /^\w[\w-]*$/.test(name) && !NOT_SOURCE.test(name));
}

/** Paths of files with a matching name, from a bounded search that tries test folders first. */
export function findFiles(root: Folder, pattern: RegExp): string[] {
  const found: string[] = [];
  const queue = [{ prefix: "", open: (): Folder => root }];
  for (let searched = 0; searched < MAX_FOLDERS_SEARCHED; searched++) {
    const next = queue.shift();
    if (!next) break;
    const folder = next.open();
    for (const name of folder.names) if (pattern.test(name)) found.push(next.prefix + name);
    for (const name of sourceFolderNames(folder)) {
      const entry = { prefix: `${next.prefix}${name}/`, open: (): Folder => folder.child(name) };
      if (/^_*tests?_*$/.test(name)) queue.unshift(entry);
      else queue.push(entry);
    }
  }
  return found;
}
