import { existsSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { isInside, realPath } from "../paths.ts";
import { readOptional } from "../storage/files.ts";
import type { GitCall } from "./git.ts";
import { isKnown, knownStart, type Sketch } from "./sketch.ts";

const MAX_GIT_FILE_BYTES = 8192;

/**
 * Whether a git call may act on the worktree at `top`; when run time decides, it may.
 * `created` holds the repositories that the script will have made by then.
 */
export function mayActOn(top: string, { folder, gitDir }: GitCall, created: readonly Sketch[]): boolean {
  const target = gitDir ?? folder;
  if (!isKnown(target)) {
    if (created.some((made) => !isKnown(made) && isInside(made, target))) return false;
    const parent = realPath(dirname(`${knownStart(target)}x`));
    return isInside(parent, top) || isInside(top, parent);
  }
  const real = realPath(target);
  if (gitDir !== undefined) return real === realPath(join(top, ".git")) || real === linkedGitDir(top);
  if (!isInside(top, real)) return false;
  const made = new Set(created.map(realPath));
  for (let at = real; relative(top, at) !== ""; at = dirname(at)) {
    if (made.has(at) || existsSync(join(at, ".git"))) return false;
  }
  return true;
}

/** In a linked worktree or a submodule, `.git` is a file that names the real folder. */
function linkedGitDir(top: string): string | undefined {
  const path = join(top, ".git");
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
  const link = /^gitdir: (.+)/.exec(readOptional(path, MAX_GIT_FILE_BYTES) ?? "")?.[1];
  return link === undefined ? undefined : realPath(resolve(top, link.trim()));
}
