/** Light enough to load at every start. */
import { join } from "node:path";
import { digest } from "../system/digest.ts";
import type { Project } from "../system/project.ts";

/** Each worktree has its own index, which covers the whole repository. */
export function indexFolder(project: Project): string {
  return join(project.local, "map", digest(project.worktree));
}
