/** An extension that runs one assignment, and supplies a provider that exists nowhere else. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { PiRoleAgents } from "../../src/hosts/pi/agents/role-agents.ts";
import { findProject } from "../../src/system/project.ts";
import { mergeRoles } from "../../src/system/settings/roles.ts";

export default function probe(pi): void {
  const { baseUrl, api } = JSON.parse(readFileSync(join(getAgentDir(), "models.json"), "utf8")).providers.scripted;
  const cost = { input: 0, output: 100, cacheRead: 0, cacheWrite: 0 };
  const model = {
    id: "own",
    name: "own",
    reasoning: false,
    input: ["text"],
    cost,
    contextWindow: 200_000,
    maxTokens: 8_192,
  };
  pi.registerProvider("extra", { baseUrl, api, apiKey: "script1", models: [model] });
  pi.registerTool({
    name: "probe",
    label: "Probe",
    description: "Runs a role.",
    // Otherwise this Pi would hold the writer's lock, which the worker needs.
    annotations: { readOnlyHint: true },
    parameters: Type.Object({ role: Type.String(), model: Type.Optional(Type.String()) }),
    async execute(_id, { role, model }, signal, _update, ctx) {
      const crew = new PiRoleAgents(pi, await findProject(ctx.cwd, getAgentDir()));
      const settings = { ...mergeRoles()[role], model };
      const run = await crew.for(ctx).run({ role, settings, task: "Carry it out.", mayAsk: true, slice: "S1", signal });
      await crew.close();
      return { content: [{ type: "text", text: JSON.stringify(run) }] };
    },
  });
}
