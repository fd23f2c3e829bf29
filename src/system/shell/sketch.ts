import { isAbsolute, resolve } from "node:path";

/**
 * A sketch is text with gaps for what only run time knows. Equal gaps stand for equal values, which is how
 * `git init "$d"` and a later `cd "$d"` are seen to name one folder. Gaps are marked with Unicode noncharacters.
 */
export type Sketch = string;

const MAX_PATH_CHARACTERS = 1024;
const OPEN = "\uFDD0";
const CLOSE = "\uFDD1";

/** The gap for an inherited variable is labelled with its name. */
export function gap(label: string): Sketch {
  return `${OPEN}${label}${CLOSE}`;
}

/** What a glob or a brace list matches. Unlike other gaps, it cannot split its word into unrelated ones. */
export const MATCH: Sketch = gap("%");

export function isKnown(sketch: Sketch): boolean {
  return !sketch.includes(OPEN);
}

export function known(sketch: Sketch): string | undefined {
  return isKnown(sketch) ? sketch : undefined;
}

/** The text before the first gap. */
export function knownStart(sketch: Sketch): string {
  return sketch.split(OPEN, 1)[0] ?? "";
}

/** `git` for `/usr/bin/git`, `$BIN/git` and `C:\Git\Git.exe`. */
export function programName(word: Sketch = ""): string {
  const name = word.slice(Math.max(word.lastIndexOf("/"), word.lastIndexOf("\\")) + 1);
  return /\.(exe|cmd|bat|ps1)$/i.test(name) ? name.slice(0, -4).toLowerCase() : name;
}

/** Where `cd path` leads from `base`. A path that starts with a gap may be anywhere, so it hangs from the root. */
export function resolveSketch(base: Sketch, path: Sketch): Sketch {
  // Git Bash spells C:\ as /c/.
  const native = process.platform === "win32" ? path.replace(/^\/([a-z])(\/|$)/i, "$1:/") : path;
  const resolved = resolve(path.startsWith(OPEN) ? "/" : base, native);
  const hadGap = !isKnown(path) || (!isAbsolute(path) && !isKnown(base));
  const lost = resolved.length > MAX_PATH_CHARACTERS || (hadGap && isKnown(resolved));
  return lost ? resolve("/", gap("%lost")) : resolved;
}

/** The word as a POSIX shell must be given it to read it back unchanged. */
export function quoteShell(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
