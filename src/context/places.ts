/** Where the module notes are. Light enough to load at every start. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Project } from "../system/project.ts";

export const OWN_FOLDER = ".belay/context";
const EDC_FOLDER = "edc-context";

export function manifestPath(folder: string): string {
  return `${folder}/manifest.json`;
}

export function notesFolder(project: Project): string | undefined {
  return [OWN_FOLDER, EDC_FOLDER].find((folder) => existsSync(join(project.root, manifestPath(folder))));
}

/** What Belay and EDC write themselves. It belongs to no module, so writing it makes no note stale. */
export function isToolOutput(path: string): boolean {
  return /^(?:\.belay\/|\.edc\/|edc-context\/|(?:AGENTS\.md|\.edcignore|review-[^/]*\.(?:md|sarif))$)/.test(path);
}
