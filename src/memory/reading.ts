/** Reads memory files. One that cannot be read is named, and the rest still load. */
import { existsSync, lstatSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join, relative } from "node:path";
import { Fault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { readOptional } from "../system/storage/files.ts";

export const MAX_MEMORY_BYTES = 64 * 1024 * 1024;

export interface Source {
  /** Relative to the project's root. */
  path: string;
  text: string;
}

/** The file's text with any BOM kept, or undefined when there is none. Any other trouble is a fault that names it. */
export function readMemory(project: Project, path: string): string | undefined {
  assertInside(project, path);
  const text = readOptional(join(project.root, path), MAX_MEMORY_BYTES);
  if (text?.includes("\0")) throw new Fault(`${path} is not UTF-8 text. Save it as UTF-8.`);
  return text;
}

export function readSources(project: Project, paths: readonly string[]): { sources: Source[]; problems: string[] } {
  const sources: Source[] = [];
  const problems: string[] = [];
  for (const path of paths) {
    try {
      const text = readMemory(project, path);
      if (text !== undefined) sources.push({ path, text });
      if (text?.includes("\uFFFD"))
        problems.push(`Some letters in ${path}, which is not UTF-8 throughout. Save it as UTF-8.`);
    } catch (cause) {
      if (!(cause instanceof Fault)) throw cause;
      problems.push(cause.message.replace(join(project.root, path), path));
    }
  }
  return { sources, problems };
}

/** A clone may bring a link to any file of the user's, which must be neither sent to a model nor written to. */
export function assertInside(project: Project, path: string): void {
  let nearest = join(project.root, path);
  while (!existsSync(nearest)) {
    if (existsSync(`${dirname(nearest)}/.`) && lstatSync(nearest, { throwIfNoEntry: false })) {
      throw new Fault(`${path} is a link that leads nowhere.`);
    }
    nearest = dirname(nearest);
  }
  const way = relative(project.repo.top, realpathSync.native(nearest));
  if (/^\.\.(?:[\\/]|$)|^\.git(?:[\\/]|$)/.test(way) || isAbsolute(way)) {
    throw new Fault(`${path} leaves the project, and was not followed.`);
  }
}
