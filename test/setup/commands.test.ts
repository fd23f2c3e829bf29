import { rmSync, writeFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { claimOffer } from "../../src/setup/offer.ts";
import { findProject } from "../../src/system/project.ts";
import { commands, home, treeOf } from "./home.ts";

const OFFLINE = "--yes --skip-package-install";

async function start(dialog?) {
  const box = await home();
  const [settings, agents] = [`${box.agentDir}/settings.json`, `${box.agentDir}/AGENTS.md`];
  const packages = () => JSON.parse(box.read(settings).trim()).packages;
  return { box, belay: commands(box, dialog), settings, agents, packages };
}

test("plan, a missing confirmation and the agent's shell change nothing", async () => {
  const { box, belay } = await start();
  const before = treeOf(box.root);
  expect(await belay("setup plan")).toEqual({
    code: 0,
    text: expect.stringMatching(/Working agreement.*fetch +npm:pi-web-access@.*it adds web/s),
  });
  expect(await belay("setup install")).toEqual({
    code: 3,
    text: expect.stringContaining("`belay setup install --packs web --yes`"),
  });
  expect((await belay("setup plan --packs none")).text).not.toContain("pi-web-access");
  for (const line of ["setup install --packs wbe", "setup update", "setup instal", "packs add", "packs web"])
    expect((await belay(`${line} --yes`)).code, line).toBe(2);
  vi.stubEnv("PI_SESSION_ID", "s");
  for (const line of ["setup install", "setup uninstall", "packs add web", "packs remove web"])
    expect(await belay(`${line} --yes`)).toEqual({ code: 2, text: expect.stringContaining("is for a person") });
  expect([(await belay("setup plan")).code, (await belay("packs")).code]).toEqual([0, 0]);
  expect(treeOf(box.root)).toEqual(before);
});

test("install and uninstall give every byte back, through links, and keep what Belay stored", async () => {
  const { box, belay, agents, packages } = await start();
  box.write(`${box.agentDir}/belay/wishlist/log`, "evidence");
  box.sh(`cd ~; mkdir dots; mv .pi/agent/settings.json dots; chmod 600 dots/*; printf 'Mine\\r\\nlast' > dots/rules.md
    ln -s ../../dots/settings.json .pi/agent; ln -s ../../dots/rules.md .pi/agent/AGENTS.md`);
  const before = treeOf(box.root);
  expect(await belay("setup install --yes --packs Web,browser")).toMatchObject({ code: 0 });
  expect(packages()).toHaveLength(3);
  expect(box.read(`${box.home}/dots/rules.md`)).toMatch(/^Mine\r\nlast\r\n<!-- belay.*agreement\r\n/s);
  expect(box.read(agents)).toContain("Working agreement");
  expect((await belay("setup install --yes")).text).toBe("Nothing to change.");
  expect((await belay("packs remove web --yes")).code).toBe(0);
  expect(box.exists(`${box.agentDir}/npm/node_modules/pi-web-access`)).toBe(false);
  expect((await belay("packs")).text).toMatch(/web +available.*browser +installed/s);
  expect((await belay("setup uninstall --yes")).code).toBe(0);
  expect(treeOf(box.root)).toEqual(before);
});

test("a project's CLAUDE.md gets the block, and is not hidden", async () => {
  const { box, belay } = await start();
  box.write("CLAUDE.md", "Mine\n");
  const before = treeOf(box.root);
  await belay(`setup install --local --packs browser ${OFFLINE}`);
  expect(box.git("status", "--porcelain", "-uall")).toBe("?? .pi/mcp.json\n?? .pi/settings.json\n?? CLAUDE.md");
  expect(box.read("CLAUDE.md")).toContain("Working agreement");
  await belay(`setup uninstall --local ${OFFLINE}`);
  expect(treeOf(box.root)).toEqual(before);
});

test("an update moves the block to a CLAUDE.md that our AGENTS.md hides", async () => {
  const { box, belay, agents } = await start();
  await belay(`setup install ${OFFLINE}`);
  box.write(`${box.agentDir}/CLAUDE.md`, "Mine\n");
  expect((await belay("doctor")).text).toContain("belay setup update");
  await belay(`setup update ${OFFLINE}`);
  expect([box.exists(agents), box.read(`${box.agentDir}/CLAUDE.md`)]).toEqual([
    false,
    expect.stringContaining("agreement"),
  ]);
});

test("the user's own entry and server stay theirs", async () => {
  const { box, belay, settings, packages } = await start();
  const theirs = { source: "npm:pi-web-access@0.1.0", skills: [] };
  box.write(settings, JSON.stringify({ packages: [theirs] }));
  box.write(`${box.agentDir}/mcp.json`, '{"mcpServers":{"pw":{"command":"npx","args":["@playwright/mcp"]}}}');
  const before = treeOf(box.root);
  expect((await belay("setup install --yes --packs web,browser")).text.match(/you have already/g)).toHaveLength(2);
  expect(packages()).toEqual([theirs, expect.any(String)]);
  expect((await belay("packs remove web --yes")).text).toContain("Belay did not add web");
  await belay("setup uninstall --yes");
  expect(treeOf(box.root)).toEqual(before);
});

test("an edited block needs --force, and its backup outlasts the installation", async () => {
  const { box, belay, agents } = await start();
  await belay(`setup install ${OFFLINE}`);
  box.write(agents, `${box.read(agents).replace("Working", "My")}Mine\n`);
  for (const action of ["update", "uninstall"])
    expect(await belay(`setup ${action} --yes`)).toEqual({ code: 2, text: expect.stringContaining("--force") });
  expect((await belay("doctor")).text).toMatch(/was edited\n.*--force/);
  expect((await belay(`packs add web ${OFFLINE}`)).code).toBe(0);
  const { backups } = JSON.parse((await belay("setup uninstall --yes --force --json")).text);
  expect(box.read(agents)).toBe("Mine\n");
  expect(Object.values(treeOf(backups)).join()).toContain("My agreement");
});

test.each([
  ["NPM_FAILS", "pi-web-access", "could not install"],
  ["NPM_GIVES", "0.0.1", "has version 0.0.1"],
  ["BELAY_PI", "./no-such-pi", "does not run as Pi"],
])("with %s=%s nothing is left", async (name, value, cause) => {
  const { box, belay } = await start();
  const before = treeOf(box.root);
  vi.stubEnv(name, value);
  expect(await belay("setup install --yes")).toEqual({ code: 2, text: expect.stringContaining(cause) });
  expect(treeOf(box.root)).toEqual(before);
});

test.each([
  ["settings.json", '{\n"a": 1,\n}', "settings.json:3: not valid JSON"],
  ["settings.json", "// mine\n{}", "settings.json:1: not valid JSON"],
  ["settings.json", "[]", "must hold a JSON object"],
  ["settings.json", '{"packages":{}}', "must be a list"],
  ["mcp.json", '{"mcpServers":[]}', "must be an object"],
  ["AGENTS.md", Buffer.from("café", "latin1"), "not UTF-8"],
  ["AGENTS.md", "<!-- belay:agreement:start -->\n", "or neither"],
  ["belay/setup/manifest.json", '{"v":2}', "newer Belay"],
])("%s holding %j stops setup before any change", async (name, content, cause) => {
  const { box, belay } = await start();
  box.write(`${box.agentDir}/${name}`, "");
  writeFileSync(`${box.agentDir}/${name}`, content);
  const before = treeOf(box.root);
  expect(await belay(`setup install --packs all ${OFFLINE}`)).toEqual({
    code: 2,
    text: expect.stringContaining(cause),
  });
  expect(treeOf(box.root)).toEqual(before);
});

test("a person is offered the packs with web ticked, and then the plan", async () => {
  const [answers, asked] = [["web", "templates", "add", "yes"], []];
  const { belay, packages } = await start({
    async choose({ options }) {
      asked.push(options);
      return answers.shift();
    },
  });
  await belay("setup install");
  expect(asked[0]).toMatchObject({ web: expect.stringContaining("[x]"), browser: expect.stringContaining("[ ]") });
  expect(packages().slice(1)).toEqual([expect.stringContaining("pi-prompt-template-model@")]);
});

test("doctor names clashes and missing downloads, each with its fix", async () => {
  const { box, belay, settings, agents } = await start();
  box.write(settings, '{"packages":["npm:gedpi@1.0.0","git:github.com/someone/edc@v1","npm:edc-themes"]}');
  box.write(agents, "<!-- specpi:start -->\n<!-- specpi:end -->\n");
  await belay(`packs add web ${OFFLINE}`);
  const { findings } = JSON.parse((await belay("doctor --json")).text);
  expect(
    findings.filter(({ name }) => ["clash", "packs"].includes(name)).map(({ fix }) => /`(.*?)`/.exec(fix)[1]),
  ).toEqual([
    "pi remove npm:gedpi@1.0.0",
    "specpi uninstall",
    "pi remove git:github.com/someone/edc@v1",
    "belay setup update",
  ]);
});

test("the first start's offer is made once, and not at all after setup", async () => {
  const { box, belay } = await start();
  const project = await findProject(box.dir, box.agentDir);
  expect([claimOffer(project).length, claimOffer(project).length]).toEqual([6, 0]);
  rmSync(`${box.agentDir}/belay`, { recursive: true });
  await belay(`setup install ${OFFLINE}`);
  expect(claimOffer(project)).toEqual([]);
});
