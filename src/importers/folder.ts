/** Reads another tool's files. One that cannot be read is named, and the rest still load. */
import { isUtf8 } from "node:buffer";
import { lstatSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { assertInside, MAX_MEMORY_BYTES } from "../memory/reading.ts";
import { errorCode, Fault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { listFolder } from "../system/storage/files.ts";
import type { Original } from "./pieces.ts";

export const MAX_FILES = 10_000;
const PROSE = /\.(?:md|markdown|txt|json|ya?ml)$|\/VERSION$/i;
const CLUTTER = /\/(?:\.git|node_modules|\.DS_Store|Thumbs\.db)$/;

export class Folder {
  originals: Original[] = [];
  /** Files that are not text, such as pictures. */
  binaries: string[] = [];
  readonly problems: string[] = [];
  /** Files that git ignores. Nothing that they say is taken. */
  readonly ignored: Omit<Original, "text">[] = [];
  readonly #unreadable: string[] = [];
  readonly #byName = new Map<string, Original>();
  readonly #project: Project;
  readonly #skip: RegExp | undefined;
  #files = 0;
  #bytes = 0;

  constructor(project: Project, paths: readonly string[], skip?: RegExp) {
    this.#project = project;
    this.#skip = skip;
    for (const path of paths) this.#visit(path, true);
  }

  leaveOut(isIgnored: (path: string) => boolean): void {
    for (const { path, modified } of this.originals.filter((one) => isIgnored(one.path))) {
      this.ignored.push({ path, modified });
      this.#byName.delete(path.toLowerCase());
    }
    this.originals = this.originals.filter(({ path }) => !isIgnored(path));
    this.binaries = this.binaries.filter((path) => !isIgnored(path));
  }

  /** Whatever the letter case of its name. */
  file(path: string): Original | undefined {
    return this.#byName.get(path.toLowerCase());
  }

  text(path: string): string {
    return this.file(path)?.text ?? "";
  }

  /** The folders straight inside one, that hold a file. */
  foldersIn(parent: string): string[] {
    const inside = [...this.originals, ...this.ignored].filter(({ path }) => path.startsWith(`${parent}/`));
    return [...new Set(inside.flatMap(({ path }) => /^[^/]+(?=\/)/.exec(path.slice(parent.length + 1)) ?? []))];
  }

  anyUnreadable(...paths: string[]): boolean {
    return paths.some((path) => this.#unreadable.some((bad) => `${bad}/`.startsWith(`${path.toLowerCase()}/`)));
  }

  #visit(path: string, top: boolean): void {
    if (CLUTTER.test(path) || this.#skip?.test(path)) return;
    let names: string[] = [];
    try {
      names = this.#read(path, top);
    } catch (cause) {
      if (!(cause instanceof Fault) && !errorCode(cause)) throw cause;
      const problem = cause instanceof Fault ? cause.message : `Cannot read ${path}: ${errorCode(cause)}.`;
      this.problems.push(problem.replaceAll(join(this.#project.root, path), path));
      this.#unreadable.push(path.toLowerCase());
    }
    if (++this.#files > MAX_FILES || this.#bytes > 2 * MAX_MEMORY_BYTES) {
      throw new Fault(
        `${path.split("/")[0]} holds over ${MAX_FILES} files or 128 MB, which is more than Belay imports.`,
      );
    }
    for (const name of names) this.#visit(`${path}/${name}`, false);
  }

  /** Takes a file, or gives the names in a folder. */
  #read(path: string, top: boolean): string[] {
    const file = join(this.#project.root, path);
    const own = lstatSync(file, { throwIfNoEntry: false });
    if (!own) return [];
    assertInside(this.#project, path);
    const stats = statSync(file);
    if (stats.isDirectory() && own.isSymbolicLink() && !top) {
      throw new Fault(`${path} is a link to a folder, and was not followed.`);
    }
    if (stats.isDirectory()) return listFolder(file);
    if (!stats.isFile()) throw new Fault(`${path} is not a file.`);
    if (stats.size > MAX_MEMORY_BYTES) throw new Fault(`${path} is larger than the limit of 64 MB.`);
    this.#bytes += stats.size;
    const bytes = readFileSync(file);
    if (isUtf8(bytes) && !bytes.includes(0)) {
      const original = { path, text: new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n"), modified: stats.mtime };
      this.originals.push(original);
      this.#byName.set(path.toLowerCase(), original);
    } else if (PROSE.test(path)) throw new Fault(`${path} is not UTF-8 text. Save it as UTF-8.`);
    else this.binaries.push(path);
    return [];
  }
}
