/** The roles, for an agent that is not Pi. They read on Pi's own models, and none builds. */

import type { RoleAgents } from "../../roles/role-agents.ts";
import { Team } from "../../roles/team.ts";
import { Fault } from "../../system/fault.ts";
import type { Project } from "../../system/project.ts";
import { prompt } from "../../system/prompts.ts";
import { piModels } from "../pi/agents/reader-models.ts";
import { standaloneModels } from "../pi/agents/standalone.ts";

export async function standaloneRoleAgents(project: Project): Promise<RoleAgents & { close(): Promise<void> }> {
  const { registry, main } = await standaloneModels(project.root);
  const team = new Team(project);
  const roleAgents = team.roleAgents(
    piModels(registry, main, () => {}),
    () => {
      throw new Fault(prompt("hosts/guests/no-worker"));
    },
  );
  return { ...roleAgents, close: () => team.close() };
}
