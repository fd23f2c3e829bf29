import { rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { commands, home, treeOf } from "./home.ts";

const fixes = ({ text }, kind) =>
  JSON.parse(text)
    .findings.filter(({ name }) => name === kind)
    .map(({ fix }) => /`(.*?)`/.exec(fix)[1]);

test.each([true, false])("with git %s and no setup, doctor passes and leaves nothing", async (hasGit) => {
  const box = await home();
  if (!hasGit) rmSync(`${box.dir}/.git`, { recursive: true });
  box.write(".pi/settings.json", "{,}");
  writeFileSync(`${box.agentDir}/AGENTS.md`, Buffer.from("café\n<!-- specpi:start -->\n", "latin1"));
  const before = treeOf(box.root);
  expect(await commands(box)("doctor")).toEqual({
    code: 0,
    text: expect.stringMatching(/warning clash +SpecPi.*warning setup .*not valid JSON/s),
  });
  expect(treeOf(box.root)).toEqual(before);
});

test("a clash's fix names a path in full, and a ref does not hide a repository", async () => {
  const box = await home();
  box.write(`${box.home}/my edc/package.json`, '{"name":"@someone/edc"}');
  const packages = ["git:git@github.com:someone/gedpi.git@fix/x", "ssh://git@host/someone/SpecPi", "../../my edc"];
  box.write(`${box.agentDir}/settings.json`, JSON.stringify({ packages }));
  expect(fixes(await commands(box)("doctor --json"), "clash")).toEqual(
    [packages[0], packages[1], `'${box.home}/my edc'`].map((source) => `pi remove ${source}`),
  );
});

test("the fix for a pin that the user changed works, and damaged settings are then an error", async () => {
  const box = await home();
  const [belay, settings] = [commands(box), `${box.agentDir}/settings.json`];
  await belay("packs add web --yes --skip-package-install");
  box.write(settings, box.read(settings).replace(/access@[\d.]+/, "access@0.0.1"));
  const [fix] = fixes(await belay("doctor --json"), "packs");
  expect((await belay(`${fix.replace("belay ", "")} --yes --skip-package-install`)).code).toBe(0);
  box.write(settings, "{,}");
  expect((await belay("doctor")).code).toBe(2);
});
