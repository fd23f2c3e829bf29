import { posix } from "node:path";
import type { Import, Layout } from "../../outline.ts";

export type Resolve = (path: string, imported: Import) => string[];

export function memo<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as Value;
  };
}

/** Joins into the layout's form, in which the top is "" and no path ends in a slash. */
export function join(...parts: string[]): string {
  const path = posix.join(...parts).replace(/\/$/, "");
  return path === "." ? "" : path;
}

export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** A folder and those above it, nearest first. */
export function upFrom(folder: string): string[] {
  const folders = [folder];
  for (let at = folder; at !== ""; folders.push(at)) at = folderOf(at);
  return folders;
}

/** The first answer that any candidate gives. */
export function firstOf<Item, Answer>(items: Item[], answer: (item: Item) => Answer | undefined): Answer | undefined {
  for (const item of items) {
    const found = answer(item);
    if (found !== undefined) return found;
  }
  return undefined;
}

/** Of equally good files, the one that shares the most folders with a path. */
export function closest(files: string[], path: string): string | undefined {
  return firstOf(upFrom(folderOf(path)), (folder) => files.find((file) => !folder || file.startsWith(`${folder}/`)));
}

/** A layout that is asked each question once, and never about a path outside the repository. */
export class Tree {
  readonly has: Layout["has"];
  readonly filesIn: Layout["filesIn"];
  readonly named: Layout["named"];
  readonly declaring: Layout["declaring"];
  /** Not remembered: callers keep what they parse from it. */
  readonly read: Layout["read"];

  constructor(layout: Layout) {
    this.has = memo((path) => !/^(?:\.\.)?(?:\/|$)/.test(path) && layout.has(path));
    this.filesIn = memo((folder) => layout.filesIn(folder));
    this.named = memo((name) => layout.named(name));
    this.declaring = memo((name) => layout.declaring(name));
    this.read = (path) => (this.has(path) ? layout.read(path)?.replace(/^\uFEFF/, "") : undefined);
  }

  first(paths: string[]): string | undefined {
    return paths.find(this.has);
  }

  /** The folders at or above this one that hold a file of this name, nearest first. */
  holding(name: string, folder: string): string[] {
    return upFrom(folder).filter((above) => this.has(above ? `${above}/${name}` : name));
  }
}
