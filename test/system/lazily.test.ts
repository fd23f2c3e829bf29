import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lazily } from "../../src/system/lazily.ts";
import { PACKAGE_ROOT } from "../support/environment.ts";

test("loads take turns, and one that fails does not stop the next", async () => {
  const steps = [];
  const load = (name) => async () => {
    steps.push(`${name} begins`);
    await new Promise(setImmediate);
    steps.push(`${name} ends`);
    if (name === "a") throw new Error("missing");
  };
  const results = await Promise.allSettled([lazily(load("a")), lazily(load("b"))]);
  expect(results.map(({ status }) => status)).toEqual(["rejected", "fulfilled"]);
  expect(steps).toEqual(["a begins", "a ends", "b begins", "b ends"]);
});

test("every dynamic import in the sources takes its turn", () => {
  const bare = /(?<!typeof |lazily\(\s*\(\) =>\s*|[\w`])import\("/;
  const files = globSync("src/**/*.ts", { cwd: PACKAGE_ROOT });
  expect(files.filter((file) => bare.test(readFileSync(join(PACKAGE_ROOT, file), "utf8")))).toEqual([]);
});
