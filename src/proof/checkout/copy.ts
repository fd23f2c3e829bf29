/**
 * Keeps a copy equal to its original. It remembers how both looked, so that a second time it only has to look at each
 * file, and copies those that have changed on either side. No link in the copy leads back to the user's files.
 */
import {
  accessSync,
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  type Stats,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { setImmediate as yieldTurn } from "node:timers/promises";
import { errorCode } from "../../system/fault.ts";
import { realPath } from "../../system/paths.ts";
import { Cancelled } from "../checks/run.ts";
import {
  isBookkeeping,
  isEnvFile,
  isInterpreter,
  isToolCache,
  namesPaths,
  withUsableShebang,
} from "./installed-paths.ts";
import { isShallow, type Move, type Relocation, startsAt } from "./relocation.ts";
import { remove } from "./remove.ts";

/** Inode, size, and the times of the last write and change. No program can set the last. */
type Stamp = [number, number, number, number];

/** How an original and its copy looked when they were equal. A folder has its entries too. */
export type Copied = [original: Stamp, copy: Stamp, entries?: Record<string, Copied | null>];

export interface CopyOptions {
  relocation: Relocation;
  /** Takes the copies of what links lead to beyond the project, such as a package from `npm link`. */
  outside: string;
  signal?: AbortSignal | undefined;
}

export interface CopyResult {
  /** By the path of the copy. */
  copied: Record<string, Copied | null>;
  changed: boolean;
  bytes: number;
  /** Originals that have no copy. */
  omitted: string[];
  /** When a file in each original was last written, bookkeeping aside. */
  written: Map<string, number>;
}

/** A file written this recently could be written again without its times changing. */
const RACY_MS = 2_000;
const UNSETTLED: Stamp = [0, -1, 0, 0];
const MAX_SCRIPT_BYTES = 4 * 1024 * 1024;
const BUSY_MS = 30;

const stampOf = ({ ino, size, mtimeMs, ctimeMs }: Stats): Stamp => [ino, size, mtimeMs, ctimeMs];
const matches = (stamp: Stamp | undefined, stats: Stats | undefined): boolean =>
  !!stamp &&
  !!stats &&
  stamp[3] === stats.ctimeMs &&
  stamp[2] === stats.mtimeMs &&
  stamp[1] === stats.size &&
  stamp[0] === stats.ino;
const IF_THERE = { throwIfNoEntry: false } as const;

export async function copyAll(
  moves: readonly Move[],
  options: CopyOptions,
  earlier: CopyResult["copied"] = {},
): Promise<CopyResult> {
  const copier = new Copier(options);
  const { copied, written } = copier.result;
  for (const { from, to } of moves) copier.pending.set(to, from);
  // Links add to it meanwhile.
  for (const [to, from] of copier.pending) {
    mkdirSync(dirname(to), { recursive: true });
    copier.newest = 0;
    copied[to] = await copier.entry(from, to, earlier[to]);
    written.set(from, copier.newest);
  }
  return copier.result;
}

class Copier {
  readonly pending = new Map<string, string>();
  readonly result: CopyResult = { copied: {}, changed: false, bytes: 0, omitted: [], written: new Map() };
  newest = 0;
  readonly #options: CopyOptions;
  #yielded = performance.now();

  constructor(options: CopyOptions) {
    this.#options = options;
  }

  /** Null when there is no copy. Only a folder is waited for, since a promise for each file costs more than its look. */
  entry(from: string, to: string, known: Copied | null | undefined): Copied | null | Promise<Copied | null> {
    try {
      const original = lstatSync(from, IF_THERE);
      const copy = lstatSync(to, IF_THERE);
      if (original?.isDirectory()) return this.#folder(from, to, original, copy, known);
      this.result.bytes += original?.size ?? 0;
      if (original && original.mtimeMs > this.newest && !isBookkeeping(from)) this.newest = original.mtimeMs;
      if (known && matches(known[0], original) && matches(known[1], copy)) return known;
      this.result.changed = true;
      if (copy) remove(to);
      if (original?.isSymbolicLink()) return this.#link(from, to, original);
      // A socket or a pipe belongs to a process of the user's.
      return original?.isFile() ? this.#file(from, to, original) : null;
    } catch (cause) {
      return this.#omit(from, cause);
    }
  }

  #omit(from: string, cause: unknown): null {
    // An install may be under way, or a container may have left files that only its user can read.
    if (!["ENOENT", "EACCES", "EPERM"].includes(errorCode(cause) ?? "")) throw cause;
    this.result.omitted.push(from);
    return null;
  }

  async #folder(
    from: string,
    to: string,
    original: Stats,
    copy: Stats | undefined,
    known: Copied | null | undefined,
  ): Promise<Copied | null> {
    if (performance.now() - this.#yielded > BUSY_MS) {
      await yieldTurn();
      if (this.#options.signal?.aborted) throw new Cancelled();
      this.#yielded = performance.now();
    }
    const before = known?.[2];
    const same = !!before && matches(known[0], original) && matches(known[1], copy);
    let names: string[];
    try {
      names = same ? Object.keys(before) : this.#list(from);
    } catch (cause) {
      remove(to);
      return this.#omit(from, cause);
    }
    if (!same) {
      this.result.changed = true;
      if (!copy?.isDirectory()) {
        if (copy) remove(to);
        mkdirSync(to);
      }
      chmodSync(to, original.mode | 0o700);
      const wanted = new Set(names);
      for (const name of copy ? readdirSync(to) : []) if (!wanted.has(name)) remove(join(to, name));
    }
    const entries: Record<string, Copied | null> = Object.create(null);
    let untouched = same;
    for (const name of names) {
      const earlier = before && Object.hasOwn(before, name) ? before[name] : undefined;
      const entry = this.entry(from + sep + name, to + sep + name, earlier);
      entries[name] = entry instanceof Promise ? await entry : entry;
      untouched &&= entries[name] === earlier;
    }
    return untouched && known ? known : [...this.#seal(to, original), entries];
  }

  /** A `.git` file points at a repository of the user's. */
  #list(folder: string): string[] {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => !(entry.name === ".git" && !entry.isDirectory()) && !isToolCache(folder + sep + entry.name))
      .map(({ name }) => name);
  }

  /** Package managers and Python judge by the original's time what is up to date. */
  #seal(to: string, original: Stats): [Stamp, Stamp] {
    if (!original.isSymbolicLink()) utimesSync(to, original.atimeMs / 1000, original.mtimeMs / 1000);
    const settled = Date.now() - original.ctimeMs > RACY_MS;
    return [settled ? stampOf(original) : UNSETTLED, stampOf(lstatSync(to))];
  }

  #file(from: string, to: string, original: Stats): Copied | null {
    const { relocation } = this.#options;
    const rewritable = isEnvFile(to) ? !relocation.moves.some((move) => isShallow(move.from)) : namesPaths(to);
    const bytes = rewritable && original.size <= MAX_SCRIPT_BYTES ? readFileSync(from) : undefined;
    const binary = bytes?.includes(0);
    const text = !binary || to.endsWith(".exe") ? bytes?.toString() : undefined;
    const moved = text && relocation.text(text);
    if (!moved || moved === text) copyFileSync(from, to, constants.COPYFILE_FICLONE);
    else if (!binary) writeFileSync(to, withUsableShebang(moved), { mode: original.mode });
    else {
      // On Windows a Python script is a program that holds the path of the user's interpreter.
      this.result.omitted.push(from);
      return null;
    }
    return this.#seal(to, original);
  }

  #link(from: string, to: string, original: Stats): Copied | null {
    const target = resolve(dirname(from), readlinkSync(from));
    const inside = this.#options.relocation.path(target);
    const stays = !inside && (isInterpreter(from) || isReadOnly(target));
    const copy = inside ?? (stays ? target : this.#copyOutside(realPath(target)));
    if (!copy) {
      this.result.omitted.push(from);
      return null;
    }
    const kind = statSync(from, IF_THERE)?.isDirectory() ? "junction" : "file";
    symlinkSync(stays ? copy : relative(dirname(to), copy) || ".", to, kind);
    const [stamp, copyStamp] = this.#seal(to, original);
    // What it leads to is found again each time.
    return [inside || stays ? stamp : UNSETTLED, copyStamp];
  }

  /** Where the copy will be. A package comes with those beside it, which are its dependencies. */
  #copyOutside(target: string): string | undefined {
    const { outside, relocation } = this.#options;
    const parent = basename(dirname(target)).startsWith("@") ? dirname(dirname(target)) : dirname(target);
    const root = basename(parent) === "node_modules" ? parent : target;
    if ([homedir(), ...relocation.moves.map(({ from }) => from)].some((path) => startsAt(root, path))) return undefined;
    const place = (path: string): string => join(outside, path.replace(":", ""));
    const covered = [...this.pending].some(([to, from]) => to === place(from) && startsAt(from, root));
    if (!covered) this.pending.set(place(root), root);
    return place(target);
  }
}

/** Such as Nix's store, or a device. */
function isReadOnly(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return statSync(path).isCharacterDevice();
  } catch (cause) {
    return errorCode(cause) === "EACCES" || errorCode(cause) === "EROFS";
  }
}
