import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ModelRegistry, ModelRuntime } from "@earendil-works/pi-coding-agent";
import { onTestFinished, vi } from "vitest";
import { PiRoleAgents } from "../../src/hosts/pi/agents/role-agents.ts";
import { findProject } from "../../src/system/project.ts";
import { mergeRoles } from "../../src/system/settings/roles.ts";
import { type SandboxOptions, sandbox } from "../support/sandbox.ts";
import { type Step, startScriptedModel } from "../support/scripted-model.ts";

export const CART =
  "export function total(items) {\n  let sum = 0;\n  for (const item of items) sum += item.price;\n  return sum;\n}\n";

export const finding = (changes: object = {}) => ({
  path: "src/cart.js",
  line: 3,
  severity: "high",
  title: "Quantity is ignored",
  quote: "sum += item.price;",
  why: "Two of an item cost as much as one.",
  fix: "Multiply.",
  ...changes,
});

export { submit } from "../support/steps.ts";

/** A crew on Pi's real model registry, in this process. */
export async function stage(steps: readonly Step[], options: SandboxOptions = {}) {
  const box = await sandbox({ ...options, files: { "src/cart.js": CART, ...options.files } });
  // A worker inherits this process's environment, which must hold none of the developer's keys.
  for (const name of Object.keys(process.env)) if (!name.startsWith("VITEST")) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
  const server = await startScriptedModel(box.agentDir);
  const script = server.script(steps);
  const modelsPath = join(box.agentDir, "models.json");
  const { providers } = JSON.parse(readFileSync(modelsPath, "utf8"));
  providers.keyless = { ...providers.scripted, apiKey: undefined };
  writeFileSync(modelsPath, JSON.stringify({ providers }));
  const runtime = await ModelRuntime.create({ modelsPath, authPath: join(box.agentDir, "auth.json") });
  await runtime.setRuntimeApiKey("scripted", script.args.at(-1) ?? "");
  const modelRegistry = new ModelRegistry(runtime);

  const costs: number[] = [];
  const pi = {
    getThinkingLevel: () => "off",
    getAllTools: () => [],
    getCommands: () => [],
    appendUsage: ({ usage }) => costs.push(usage.cost.total),
  };
  const owner = new PiRoleAgents(pi as never, await findProject(box.dir, box.agentDir));
  const crew = owner.for({
    modelRegistry,
    model: modelRegistry.find("scripted", "scripted"),
    cwd: box.dir,
    isProjectTrusted: () => true,
  } as never);
  onTestFinished(async () => {
    await owner.close();
    await server.close();
    vi.unstubAllEnvs();
    if (server.errors.length > 0) throw server.errors[0];
  });
  const run = ({ role = "verifier", settings = {}, ...rest }: Record<string, unknown> = {}) =>
    crew.run({ role, task: "Review.", mayAsk: false, ...rest, settings: { ...mergeRoles().verifier, ...settings } });
  return { box, script, crew, owner, run, dollars: () => costs.reduce((sum, cost) => sum + cost, 0) };
}
