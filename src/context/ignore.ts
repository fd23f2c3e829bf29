/** What module notes, reviews and audits leave out. */
import { join } from "node:path";
import { Fault } from "../system/fault.ts";
import type { PathMatcher } from "../system/globs.ts";
import type { Project } from "../system/project.ts";
import { readOptional } from "../system/storage/files.ts";
import { shellMatcher } from "./globs.ts";

export const IGNORE_FILE = ".edcignore";
const MAX_BYTES = 256 * 1024;

/** As in EDC, any `--ignore` replaces .edcignore. */
export function ignorePatterns(project: Project, given: readonly string[] = []): string[] {
  if (given.length > 0) return [...given];
  return parseIgnoreFile(readOptional(join(project.root, IGNORE_FILE), MAX_BYTES) ?? "");
}

export function parseIgnoreFile(text: string): string[] {
  if (text.includes("\0")) throw new Fault(`${IGNORE_FILE} is not UTF-8 text. Save it as UTF-8.`);
  return text
    .split(/\r\n?|\n/)
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("#"));
}

/** Patterns start at the project's root. The last one that matches decides, and `!` takes a path back. */
export function ignoreMatcher(patterns: readonly string[]): PathMatcher {
  const rules = patterns.flatMap((written) => {
    const pattern = written.replace(/^!?(?:\.?\/)?/, "").replace(/\\(?=[\w*]|$)/g, "/");
    return pattern ? { ignores: !written.startsWith("!"), matches: shellMatcher(pattern) } : [];
  });
  return (path) => rules.findLast(({ matches }) => matches(path))?.ignores ?? false;
}
