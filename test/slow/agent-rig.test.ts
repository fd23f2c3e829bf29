import { beforeEach, expect, test } from "vitest";
import { needsNamespace, runAgent, runBeside } from "../support/agents.ts";
import { FULL } from "../support/length.ts";
import { sandbox } from "../support/sandbox.ts";

beforeEach(needsNamespace);

const command = "echo $((6 * 7))";

// In a short run, the tests that use the rig show as much.
test.runIf(FULL).for([
  ["claude", { tool: "Bash", args: { command } }, ["-p", "Count.", "--permission-mode", "bypassPermissions"]],
  ["opencode", { tool: "bash", args: { command } }, ["run", "Count."]],
  [
    "codex",
    { tool: "exec_command", args: { cmd: command } },
    ["exec", "-m", "scripted", "-s", "danger-full-access", "Count."],
  ],
] as const)("%s carries out a scripted tool call", async ([agent, step, args]) => {
  const box = await sandbox({
    files: { ".opencode/plugins/loud.js": 'export const Loud = async () => (console.error("plugin loaded"), {});' },
  });
  const run = await runAgent(box, agent, [step, "Counted."], args);
  expect(run.stdout, run.stderr).toContain("Counted.");
  expect(run.results).toEqual([expect.stringContaining("42")]);
  expect(run.stderr.includes("plugin loaded")).toBe(agent === "opencode");
});

test("the agents' only network is loopback", async () => {
  const list = ["node", "-p", "Object.keys(os.networkInterfaces()).join()"];
  expect((await runBeside(await sandbox(), "claude", [], list)).stdout).toBe("lo\n");
});
