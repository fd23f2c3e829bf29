import { shop, twoSlices } from "../scenarios/shop.ts";
import { finish, plan, write } from "../support/steps.ts";

export const testOf = (title, condition, verb = "test") =>
  `require("node:test").${verb}(${JSON.stringify(title)}, () => require("node:assert")(${condition}));\n`;

export const teaShop = (files = {}) => shop({ checks: [{ name: "test", run: "node --test" }] }, files);

export function teaPlan(tests = undefined) {
  const slices = twoSlices({ files: ["start*.js"] }, { files: ["ring*.js"] });
  return { ...slices, criteria: [slices.criteria[0], { ...slices.criteria[1], tests }] };
}

export const STARTS = [
  write("start.js", "exports.start = 1;\n"),
  write("start.test.js", testOf("C1: starts", 'require("./start.js").start')),
];
export const RING = write("ring.js", "exports.ring = 1;\n");
export const BUILT = [plan(teaPlan()), ...STARTS, finish("Start"), RING, finish("Ring")];

export const states = ({ works }) =>
  works.map(({ criteria }) => criteria.map(({ id, state }) => `${id} ${state}`).join(", "));
