/** Where setup installs: the user's Pi, or one project. */
import { dirname, join } from "node:path";
import { digest } from "../system/digest.ts";
import type { Project } from "../system/project.ts";

export interface Place {
  local: boolean;
  agentDir: string;
  /** Holds the instructions file. */
  root: string;
  settings: string;
  servers: string;
  /** Where Pi's installer puts packages. */
  downloads: string;
  /** The manifest, journal, lock and backups. A project's are outside its working tree. */
  state: string;
}

export function placeOf(project: Project, local = false): Place {
  const agentDir = dirname(dirname(project.userSettings));
  const pi = local ? join(project.root, ".pi") : agentDir;
  return {
    local,
    agentDir,
    root: local ? project.root : agentDir,
    settings: join(pi, "settings.json"),
    servers: join(pi, "mcp.json"),
    downloads: join(pi, "npm"),
    state: local
      ? join(project.local, `setup-${digest([project.worktree, project.prefix])}`)
      : join(agentDir, "belay", "setup"),
  };
}

export const flagOf = ({ local }: Place): string => (local ? " --local" : "");
