/** The makers' own packages, installed once and shared by every test. They are no dependencies of Belay. */
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import lockfile from "proper-lockfile";
import { npmConfiguration } from "../setup/npm-configuration.ts";
import { PACKAGE_ROOT } from "./environment.ts";

const PACKAGES = {
  claude: {
    spec: "@anthropic-ai/claude-code@2.1.358",
    program: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
  },
  opencode: { spec: "opencode-ai@1.19.5", program: `opencode-linux-${process.arch}/bin/opencode` },
  codex: { spec: "@openai/codex@0.177.3", program: "@openai/codex/bin/codex.js" },
};

export type AgentName = keyof typeof PACKAGES;

/** `.ci/run` calls this ahead of the tests. */
export async function installAgents(): Promise<void> {
  for (const name of Object.keys(PACKAGES) as AgentName[]) await installedAgent(name);
}

/** The path of the agent's program. No install script runs, since that would be the agent's code with a network. */
export async function installedAgent(name: AgentName): Promise<string> {
  const { spec, program } = PACKAGES[name];
  const folder = join(PACKAGE_ROOT, "node_modules/.cache/agents", `${name}-${spec.split("@").at(-1)}`);
  const complete = join(folder, "complete");
  if (!existsSync(complete)) {
    mkdirSync(folder, { recursive: true });
    const release = await lockfile.lock(folder, { stale: 60_000, retries: { retries: 800, maxTimeout: 1_000 } });
    try {
      if (!existsSync(complete)) {
        const args = ["install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", spec];
        await execa("npm", args, { cwd: folder, env: npmConfiguration() });
        writeFileSync(complete, "");
      }
    } finally {
      await release();
    }
  }
  return join(folder, "node_modules", program);
}
