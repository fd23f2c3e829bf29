import { expect, test } from "vitest";
import { PACKS, sourceOf } from "../../src/setup/packs.ts";
import { treeOf } from "../setup/home.ts";
import { npmConfiguration } from "../setup/npm-configuration.ts";
import { FULL } from "../support/length.ts";
import { sandbox } from "../support/sandbox.ts";
import { plan } from "../support/steps.ts";
import { toolNames } from "../support/transcript.ts";

/** Paths in a prompt differ from one machine to the next. */
const slackFor = (characters: number): number => Math.max(250, characters * 0.1);

const CHOSEN = PACKS.filter(({ name }) => FULL || name === "permissions");

test("the packs install, load with Belay, cost what the list says, and obey a permission rule", async () => {
  const box = await sandbox({
    files: { ".belay/settings.json": '{ "checks": [{ "name": "test", "run": "test -d .belay" }] }' },
  });
  const [settings, servers] = [`${box.agentDir}/settings.json`, `${box.agentDir}/mcp.json`];
  box.write(settings, '{\r\n\t"theme":"dark"\r\n}');
  const rules = { permission: { "*": "allow", bash: { "*": "allow", "touch *": "deny" } } };
  box.write(`${box.agentDir}/extensions/pi-permission-system/config.json`, JSON.stringify(rules));
  const before = treeOf(box.agentDir);
  const env = npmConfiguration();
  const installed = await box.belay(["setup", "install", "--yes", "--packs", FULL ? "all" : "permissions"], { env });
  expect(installed.code, installed.stderr).toBe(0);
  const { findings } = (await box.belay(["doctor", "--json"])).json;
  expect(findings.filter(({ name, status }) => name === "packs" && status === "ok")).toHaveLength(FULL ? 6 : 1);
  if (FULL) expect((await box.belay(["mcp", "list"])).stdout).toContain("browser_navigate");

  const slices = [
    { id: "S1", title: "Tea", files: ["tea.txt"], criteria: ["C1"], checks: ["touch ran && test -f tea.txt"] },
  ];
  const tea = plan({ title: "Tea", goal: "Tea", criteria: [{ id: "C1", text: "There is tea" }], slices });
  const run = await box.agent([tea, "Done."], { bare: true, env: { BELAY_AUTO: "1" } });
  expect(run.stderr).not.toMatch(/Failed to load|conflicts with/);
  expect(toolNames(run.requests[0])).toContain("belay_finish");
  if (FULL)
    expect(toolNames(run.requests[0]).join()).toMatch(/^(?=.*belay_finish)(?=.*web_search)(?=.*subagent).*lsp_/);
  expect(run.results[0]).toMatch(/pi-permission-system.*touch/s);
  expect(box.exists("ran")).toBe(false);

  const [all, browser] = [box.read(settings), FULL ? box.read(servers) : undefined];
  const sizeWith = async (pack?) => {
    box.write(settings, JSON.stringify({ packages: pack ? [sourceOf(pack)] : [] }));
    if (browser) box.write(servers, pack?.server ? browser : "{}");
    const { requests } = await box.agent(["Hello."]);
    return JSON.stringify(requests[0]).length;
  };
  const base = await sizeWith();
  for (const pack of CHOSEN) {
    const added = (await sizeWith(pack)) - base;
    console.log(`${pack.name} adds ${added} characters`);
    expect
      .soft(Math.abs(added - pack.characters), `${pack.name} adds ${added}`)
      .toBeLessThan(slackFor(pack.characters));
  }

  box.write(settings, all);
  if (browser) box.write(servers, browser);
  expect((await box.belay(["setup", "uninstall", "--yes"], { env })).code).toBe(0);
  expect(treeOf(box.agentDir)).toMatchObject(before);
  expect([servers, `${box.agentDir}/npm`, `${box.agentDir}/AGENTS.md`].filter((path) => box.exists(path))).toEqual([]);
});
