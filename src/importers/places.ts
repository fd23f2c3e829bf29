/** Where other tools keep their files, and where Belay keeps what it took. Light enough to load at every start. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Project } from "../system/project.ts";

export const RECORD_FILE = ".belay/IMPORTED.md";
export const TOOL_FOLDERS = { GedPi: ".ged", "GSD-Lite": "gsd-lite", "spec-kit": ".specify", OpenSpec: "openspec" };
export type Tool = keyof typeof TOOL_FOLDERS;

export function toolsIn(project: Project): Tool[] {
  return (Object.keys(TOOL_FOLDERS) as Tool[]).filter((tool) => existsSync(join(project.root, TOOL_FOLDERS[tool])));
}

/** Without its first dot, so that a rule which ignores the original does not ignore the copy. */
export function copyPath(path: string): string {
  return `.belay/imported/${path.replace(/^\./, "")}`;
}
