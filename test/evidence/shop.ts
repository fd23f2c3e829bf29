/** A small project with a real suite, and an agent that changes it. */

import { InProcessAgent } from "../support/in-process.ts";
import { sandbox } from "../support/sandbox.ts";

export const HEAD = 'const assert = require("node:assert");\nconst { test } = require("node:test");\n';
export const PRICE = "exports.total = (price, count) => {\n  return price * count;\n};\n";
export const PRICE_TEST = `${HEAD}const price = require("./price.js");\ntest("multiplies", () => assert.equal(price.total(2, 3), 6));\n`;
export const DISCOUNT =
  "exports.discount = (sum) => {\n  if (sum > 100) {\n    return sum - 10;\n  }\n  return sum;\n};\n";
export const testOf = (title, body) => `test("${title}", () => {\n  ${body}\n});\n`;
export const GOOD_TEST = testOf(
  "discounts",
  "assert.deepEqual([price.discount(200), price.discount(100)], [190, 100]);",
);

export async function shop(files = {}, settings = {}) {
  const all = { checks: [{ name: "test", run: "node --test" }], ...settings };
  const box = await sandbox({
    files: { ".belay/settings.json": JSON.stringify(all), "price.js": PRICE, "price.test.js": PRICE_TEST, ...files },
  });
  const agent = await InProcessAgent.in(box);
  return {
    box,
    agent,
    change: (edits) =>
      agent.change(() => {
        for (const [path, text] of Object.entries(edits)) box.write(path, text);
      }),
    trailer: (key = "Checks") => box.git("log", "-1", `--format=%(trailers:key=Belay-${key},valueonly,unfold)`),
    evidence: async (id) => (await agent.report()).status.evidence.find((one) => one.id === id),
  };
}
