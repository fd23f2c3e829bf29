/** Where the choices are kept. Light enough to load at every start. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Project } from "../system/project.ts";

export const STANDARDS_FILE = ".belay/STANDARDS.md";

/** Local, so that nothing in a clone can grant it. */
export function consentPath(project: Project): string {
  return join(project.local, "standards-consent.json");
}

export function mayHaveKeptRules(project: Project): boolean {
  return existsSync(join(project.root, STANDARDS_FILE)) || existsSync(consentPath(project));
}
