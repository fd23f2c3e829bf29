/** What setup writes, as the real agents read it. */

import { beforeEach, expect, test } from "vitest";
import { needsNamespace, runAgent, runBeside } from "../support/agents.ts";
import { FULL } from "../support/length.ts";
import { sandbox } from "../support/sandbox.ts";
import { textOf, toolNames } from "../support/transcript.ts";

beforeEach(needsNamespace);

const PAIRING = "the user drives and you navigate";
const said = ({ requests }) => requests[0].messages.map(textOf).join("\n");

async function installed(host, flags) {
  const box = await sandbox();
  const setup = async (action) => {
    const run = await runBeside(box, host, [], ["belay", "setup", action, "--host", host, ...flags, "--yes"]);
    expect(run.code, run.stdout + run.stderr).toBe(0);
  };
  await setup("install");
  return { box, setup };
}

/** guests/real-agents.test.ts runs on the user's installation too. */
const SCOPES = [...(FULL ? [["the user's", []]] : []), ["the project's", ["--local"]]] as [string, string[]][];

test.for(SCOPES)("Claude Code loads %s installation", async ([, flags]) => {
  const { box, setup } = await installed("claude", flags);
  if (flags.length > 0)
    box.write(
      `${box.home}/.claude.json`,
      JSON.stringify({ projects: { [box.dir]: { hasTrustDialogAccepted: true } } }),
    );
  const args = ["-p", "Hello.", "--agent", "belay-pair", "--output-format", "stream-json", "--verbose"];
  const commit = { tool: "Bash", args: { command: "git commit --allow-empty -m Sneak" } };
  const run = await runAgent(box, "claude", [{ tool: "mcp__belay__belay_status", args: {} }, commit, "Hello."], args);
  const events = run.stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(
    events.find(({ subtype }) => subtype === "init"),
    run.stderr,
  ).toMatchObject({
    mcp_servers: [{ name: "belay", status: "connected" }],
    agents: expect.arrayContaining(["belay-pair"]),
    slash_commands: expect.arrayContaining(["belay-review", "belay-planning"]),
  });
  expect(events.find(({ subtype }) => subtype === "hook_response")).toMatchObject({ exit_code: 0 });
  expect(events.at(-1).permission_denials).toMatchObject([{ tool_name: "Bash" }]);
  expect(run.results[1]).toContain("PreToolUse");
  expect(said(run)).toContain(PAIRING);

  await setup("uninstall");
  expect((await runAgent(box, "claude", [], ["mcp", "list"])).stdout).toContain("No MCP servers");
});

test.for(SCOPES)("OpenCode loads %s installation", async ([, flags]) => {
  const { box, setup } = await installed("opencode", flags);
  const args = ["run", "--agent", "belay-pair", "--print-logs", "Hello."];
  const run = await runAgent(box, "opencode", ["Hello."], args);
  expect(toolNames(run.requests[0]), run.stderr).toContain("belay_belay_finish");
  expect(said(run)).toContain(PAIRING);
  expect(said(run)).toContain("belay-review");
  expect(run.stderr).not.toMatch(/failed to load plugin/i);

  await setup("uninstall");
  expect(box.exists(flags.length > 0 ? "opencode.json" : `${box.home}/.config/opencode/opencode.json`)).toBe(false);
});

test.for(SCOPES)("Codex loads %s installation", async ([, flags]) => {
  const { box, setup } = await installed("codex", flags);
  const config = `${box.home}/.codex/config.toml`;
  if (flags.length > 0) box.write(config, `[projects.${JSON.stringify(box.dir)}]\ntrust_level = "trusted"\n`);
  const run = await runAgent(box, "codex", ["Hello."], ["exec", "-m", "scripted", "$belay-pair Hello."]);
  expect(JSON.stringify(run.requests[0].tools), run.stderr).toContain("belay_finish");
  expect(said(run)).toContain(PAIRING);
  expect(said(run)).toContain("belay-review");
  expect(said(run)).not.toContain("belay-housekeeping");

  // This writes the whole table of servers anew.
  await runAgent(box, "codex", [], ["mcp", "add", "mine", "--", "true"]);
  await setup("uninstall");
  const listed = await runAgent(box, "codex", [], ["mcp", "list", "--json"]);
  expect(JSON.parse(listed.stdout)).toMatchObject([{ name: "mine" }]);
});
