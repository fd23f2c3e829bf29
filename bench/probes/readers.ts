/** Runs BENCH_READERS readers, four at a time, before Pi's one request; or with BENCH_BARE only their model calls. */
import assert from "node:assert/strict";
import { type ExtensionAPI, getAgentDir } from "@earendil-works/pi-coding-agent";
import { findProject } from "../../src/system/project.ts";
import { mergeRoles } from "../../src/system/settings/roles.ts";

const AT_ONCE = 4;
const TURNS = 3;

export default function readers(pi: ExtensionAPI): void {
  pi.on("before_agent_start", async (_event, ctx) => {
    const { model, modelRegistry } = ctx;
    assert(model);
    const project = await findProject(ctx.cwd, getAgentDir());
    let job = async (): Promise<void> => {
      const messages = [{ role: "user" as const, content: "Review.", timestamp: 0 }];
      for (let turn = 0; turn < TURNS; turn++) await modelRegistry.streamSimple(model, { messages }).result();
    };
    if (!process.env.BENCH_BARE) {
      const { PiRoleAgents } = await import("../../src/hosts/pi/agents/role-agents.ts");
      const agents = new PiRoleAgents(pi, project).for(ctx);
      job = async () => {
        const run = await agents.run({
          role: "verifier",
          settings: mergeRoles().verifier,
          task: "Review.",
          mayAsk: true,
        });
        if (run.ended !== "completed" || run.findings.length !== 1) process.exit(1);
      };
    }
    for (let left = Number(process.env.BENCH_READERS); left > 0; left -= AT_ONCE)
      await Promise.all(Array.from({ length: Math.min(left, AT_ONCE) }, job));
  });
}
