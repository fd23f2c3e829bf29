/** Turns paths that lead to the user's files into the paths of their copies. */
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { realPath } from "../../system/paths.ts";

/** Both are real paths. */
export interface Move {
  from: string;
  to: string;
}

/** A folder such as `/app`, whose name also occurs in texts that mean something else by it. */
export function isShallow(folder: string): boolean {
  return dirname(dirname(folder)) === dirname(folder);
}

const SPELLINGS: readonly ((path: string) => string)[] = [
  (path) => path,
  (path) => pathToFileURL(path).href,
  // On Windows: as Git Bash writes it, and inside a JSON or Python string.
  (path) => path.replaceAll("\\", "/"),
  (path) => path.replaceAll("\\", "\\\\"),
];
/** Not the tail of another path or of a web address, but perhaps the path of a URL with no host, or an option's value. */
const STARTS = String.raw`(?:(?<![\w.~/})-])|(?<=:///?|:-|(?:^|\s)-[A-Za-z]))`;
const ENDS = String.raw`(?![\w.@+~%-])`;
const ANY_PATH = String.raw`(?:file://)?/[\w.@+~-]+(?:/[\w.@+~-]+)+`;

export class Relocation {
  readonly moves: readonly Move[];
  readonly #spellings = new Map<string, string>();
  readonly #pattern: RegExp;

  constructor(moves: readonly Move[]) {
    // A copy may lie inside what it was copied from, and then stays where it is.
    const settled = moves.map(({ to }) => ({ from: to, to }));
    this.moves = [...moves, ...settled].sort((a, b) => b.from.length - a.from.length);
    for (const { from, to } of this.moves)
      for (const spell of SPELLINGS) if (!this.#spellings.has(spell(from))) this.#spellings.set(spell(from), spell(to));
    const known = [...this.#spellings.keys()].map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    this.#pattern = new RegExp(`${STARTS}(?:(${known.join("|")})${ENDS}|${ANY_PATH})`, "g");
  }

  /** Undefined for a path that has no copy. One that gets there through a link counts too. */
  path(path: string): string | undefined {
    if (!isAbsolute(path)) return undefined;
    const moved = (one: string): string | undefined => {
      const move = this.moves.find(({ from }) => startsAt(from, one));
      return move && join(move.to, one.slice(move.from.length));
    };
    // Link by link, since one further in may lead out again, as a virtual environment's interpreter does.
    const through = (one: string): string | undefined => {
      const above = dirname(one) === one ? undefined : through(dirname(one));
      return above ? join(above, basename(one)) : moved(realPath(one));
    };
    return moved(resolve(path)) ?? through(resolve(path));
  }

  text(text: string): string {
    return text.replace(this.#pattern, (found: string, known: string | undefined) => {
      if (known) return this.#spellings.get(known) ?? found;
      const scheme = found.startsWith("file:") ? "file://" : "";
      const path = this.path(found.slice(scheme.length));
      return path ? scheme + path : found;
    });
  }
}

/** Goes by spelling alone, unlike `isInside`, so that a relative path or a variable's value is in no folder. */
export function startsAt(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}
