import { utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { PRICE, PRICE_TEST, shop } from "./shop.ts";

const SETTINGS = { evidence: { mutants: "off" } };
const TIMES = "exports.times = (a, b) => a * b;\n";
const using = (name) =>
  `const { times } = require("${name}");\n${PRICE.replace("price * count", "times(price, count)")}`;
const manifest = (dependencies) => JSON.stringify({ name: "shop", dependencies });
const BASE = {
  ".gitignore": "node_modules/\nlib/\ndist/\n",
  "package.json": manifest({ times: "1" }),
  "package-lock.json": "{}\n",
};

test("source that imports a new file under an ignored folder is refused until that is committed too", async () => {
  const { agent, change, box, trailer } = await shop({ ...BASE, "lib/old.js": "" }, SETTINGS);
  await change({ "lib/times.js": TIMES, "price.js": using("./lib/times.js") });
  for (const _again of [1, 2])
    expect(await agent.finish()).toMatch(/fail on the commit alone:\n- lib\/times\.js is ignored by git/);
  expect([await agent.stop(), box.git("log", "--format=%s")]).toEqual([1, "Start"]);
  await agent.shell("mv lib/times.js times.js");
  await change({ "price.js": using("./times.js") });
  await agent.finish();
  expect(trailer()).toBe("exact; test passed");
});

test("an ignored file that nothing needs costs a run, and nothing more", async () => {
  const { agent, change, trailer } = await shop(BASE, SETTINGS);
  await change({ "lib/notes.js": "", "price.js": PRICE.replace("price * count", "count * price") });
  await agent.finish();
  expect([trailer(), trailer("Evidence")]).toEqual([
    "exact; test passed",
    "1 of 1 changed line ran · passes on the commit alone",
  ]);
});

test.each([
  [
    "a patched dependency",
    { "node_modules/times/index.js": `${TIMES}// Patched.\n`, "price.js": using("times") },
    "node_modules/times/index.js: was patched",
  ],
  ["an undeclared package", { "price.js": using("other") }, "imports other, which no package.json declares"],
  [
    "a stale lock file",
    { "package.json": manifest({ times: "1", other: "1" }), "price.js": using("other") },
    "package-lock.json: is stale",
  ],
  ["a declared package", { "price.js": using("times") }, undefined],
])("the label with %s", async (_name, edits, cause) => {
  const installed = { "node_modules/times/index.js": TIMES, "node_modules/other/index.js": TIMES };
  const { agent, change, trailer } = await shop({ ...BASE, ...installed }, SETTINGS);
  await sleep(50);
  await change(edits);
  expect(await agent.finish()).toContain(cause ?? "is proven (exact)");
  expect(trailer()).toBe(`${cause ? "local" : "exact"}; test passed`);
});

test("tests that load stale build output make the label local", async () => {
  const files = { ...BASE, "dist/price.js": PRICE, "price.test.js": PRICE_TEST.replace("./price", "./dist/price") };
  const { agent, change, trailer, box } = await shop(files);
  utimesSync(join(box.dir, "dist/price.js"), 1e9, 1e9);
  await sleep(50);
  await change({ "price.js": PRICE.replace("*", "+") });
  expect(await agent.finish()).toContain("dist/price.js: is stale build output");
  expect(trailer()).toBe("local; test passed");
});

test("an ignored file that the change imports counts, whatever its folder is called and whoever wrote it", async () => {
  const { agent, change } = await shop({ ".gitignore": "logs\n", "src/logs/format.js": TIMES }, SETTINGS);
  await change({ "price.js": using("./src/logs/format.js") });
  expect(await agent.finish()).toContain("src/logs/format.js is ignored by git");
});
