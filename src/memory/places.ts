/** Where memory lives, relative to the project's root. Light enough to load at every start. */
import { join } from "node:path";
import type { Project } from "../system/project.ts";
import { listFolder } from "../system/storage/files.ts";

export const PROJECT_FILE = ".belay/PROJECT.md";
export const DECISIONS_FILE = ".belay/DECISIONS.md";
export const INBOX_FILE = ".belay/INBOX.md";
export const HISTORY_FILE = ".belay/HISTORY.md";
export const REFERENCE_FILES = [".belay/ARCHITECTURE.md", ".belay/PATTERNS.md", ".belay/GLOSSARY.md"];
export const WORK_FOLDER = ".belay/work";
export const ARCHIVE_FOLDER = ".belay/archive";

/** Holds a folder of `NOTE_FILES` for each branch, other than the base, on which a note was written. */
export const BRANCHES_FOLDER = ".belay/branches";
export const NOTE_FILES = ["LOG.md", "DECISIONS.md", "INBOX.md"];

export const isDecisionsFile = (path: string): boolean => path.endsWith("/DECISIONS.md");
export const isInboxFile = (path: string): boolean => path.endsWith("/INBOX.md");

/** A work's log, or the project's own. */
export function logPath(work?: string): string {
  return work ? `${WORK_FOLDER}/${work}/LOG.md` : ".belay/LOG.md";
}

export function mayHaveMemory(project: Project): boolean {
  return listFolder(join(project.root, ".belay")).some(
    (name) => name === "work" || name === "branches" || /\.md$/i.test(name),
  );
}
