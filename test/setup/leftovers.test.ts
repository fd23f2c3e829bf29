import { mkdirSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../support/environment.ts";
import { commands, home } from "./home.ts";

const OFFLINE = "--yes --skip-package-install";

test("a run that waits for the lock goes on when the holder takes the folder with it", async () => {
  const box = await home();
  mkdirSync(`${box.agentDir}/belay/setup/lock`, { recursive: true });
  const { promise: asked, resolve } = Promise.withResolvers<void>();
  const choose = async () => {
    resolve();
    return "yes";
  };
  const waiting = commands(box, { choose } as never)("setup install --skip-package-install");
  await asked;
  await sleep(150);
  rmSync(`${box.agentDir}/belay`, { recursive: true });
  expect((await waiting).code).toBe(0);
});

test("a teammate's path is not taken for this copy, and uninstall names what it has no record of", async () => {
  const box = await home();
  const belay = commands(box);
  const theirs = `${box.root}/elsewhere/${JSON.parse(box.read(`${PACKAGE_ROOT}/package.json`)).name}`;
  box.write(".pi/settings.json", JSON.stringify({ packages: [theirs] }));
  await belay(`setup install --local ${OFFLINE}`);
  expect(JSON.parse(box.read(".pi/settings.json")).packages).toEqual([theirs, expect.any(String)]);
  expect((await belay("setup plan uninstall --local")).text).not.toContain("no record");
  rmSync(`${box.dir}/.git/belay`, { recursive: true });
  expect((await belay(`setup uninstall --local ${OFFLINE}`)).text.match(/no record/g)).toHaveLength(2);
});

test("an offline uninstall says which downloads go, and keeps the browser's screenshots", async () => {
  const box = await home();
  const [belay, npm] = [commands(box), `${box.agentDir}/npm`];
  await belay("packs add browser --yes");
  box.write(`${npm}/.playwright-mcp/page.png`, "picture");
  expect((await belay(`setup uninstall ${OFFLINE}`)).text).toContain("delete @playwright/mcp");
  expect([box.exists(`${npm}/node_modules`), box.read(`${npm}/.playwright-mcp/page.png`)]).toEqual([false, "picture"]);
});

test("a manifest that was repaired in an editor that adds a BOM is read", async () => {
  const box = await home();
  const [belay, manifest] = [commands(box), `${box.agentDir}/belay/setup/manifest.json`];
  await belay(`setup install ${OFFLINE}`);
  box.write(manifest, `\uFEFF${box.read(manifest)}`);
  expect((await belay(`setup uninstall ${OFFLINE}`)).text).toContain("Belay is uninstalled");
});
