/** Reads the paths, folders and globs that a person gives `/scope`. */
import { existsSync, lstatSync } from "node:fs";
import { join, posix, win32 } from "node:path";
import { Fault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { printable } from "../system/text/wording.ts";
import { locate } from "./locate.ts";

const MAX_PATTERNS = 5_000;

/** Words apart by spaces or commas. Quotes keep a space, and braces a comma. */
export function splitWords(line: string): string[] {
  const words = line.matchAll(/"([^"]*)"|'([^']*)'|`([^`]*)`|(?:\{[^{}\s]*\}|[^\s,])+/g);
  return [...words].map(([whole, ...quoted]) => quoted.find((one) => one !== undefined) ?? whole).filter(Boolean);
}

/** One path a line, as typed in an editor: bullets, comments and blank lines are allowed. */
export function splitLines(text: string): string[] {
  return text
    .split(/\r\n?|\n/)
    .map((line) =>
      line
        .trim()
        .replace(/^(?:[-*+]|\d+[.)])\s+/, "")
        .replace(/^([`"'])(.*)\1,?$/, "$2"),
    )
    .filter((line) => line && !/^#(?:\s|#|$)/.test(line));
}

/** Relative to the project's root. A path that leads out of the repository is a fault that names it. */
export function readPatterns(project: Project, words: readonly string[]): string[] {
  if (words.length > MAX_PATTERNS)
    throw new Fault(`A scope may list ${MAX_PATTERNS} paths at most. Use folders or globs.`);
  return [...new Set(words.map((word) => readPattern(project, word)))];
}

function readPattern(project: Project, word: string): string {
  const refuse = (why: string): Fault => new Fault(`${printable(word)} ${why}. The scope was not changed.`);
  const [, not = "", written = ""] = /^(!?)@?(.*)/s.exec(word) ?? [];
  // Pi's completion puts @ before a path, but a folder may really begin with one.
  const plain = (word.startsWith("@") && existsSync(join(project.root, word)) ? word : written).replace(
    /\\(?![[\]{}*?])/g,
    "/",
  );
  if (/\p{Cc}/u.test(plain)) throw refuse("holds a control character");
  if (win32.isAbsolute(plain) || /^~(?:\/|$)/.test(plain)) throw refuse("is absolute; give it from the project's root");
  const path = posix.normalize(plain).replace(/(?<=.)\/$/, "");
  if (/^\.\.(?:\/|$)/.test(posix.join(project.prefix, path)) || /\{[^}]*\.\.\//.test(path))
    throw refuse("leaves the repository by `..`");

  const steps = path.split("/");
  const wild = steps.findIndex((step) => /[*?{]/.test(step));
  const fixed = join(project.root, ...steps.slice(0, wild < 0 ? undefined : wild));
  const real = locate(project, fixed);
  if (real.kind !== "project") throw refuse("leads out of the working tree");
  if (!existsSync(fixed) && isLink(fixed)) throw refuse("is a link that leads nowhere");
  // A write is judged by where it lands, so a link inside the project stands for its target.
  return not + (posix.join(real.path, ...(wild < 0 ? [] : steps.slice(wild))) || ".");
}

function isLink(path: string): boolean {
  return existsSync(`${posix.dirname(path)}/.`) && lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}
