/** A tiny project with a real test, and the moves that the scenarios make in it. */
import { type Sandbox, sandbox } from "../support/sandbox.ts";
import { write } from "../support/steps.ts";

export const SUM = "exports.sum = (a, b) => a + b;\n";
export const GOOD = "exports.sum = (a, b) => b + a;\n";
export const BROKEN = "exports.sum = (a, b) => a - b;\n";
export const TEST = `const assert = require("node:assert");
const { test } = require("node:test");
const { sum } = require("./sum.js");

test("adds", () => {
  assert.equal(sum(1, 2), 3);
});
`;

export const good = write("sum.js", GOOD);
export const broken = write("sum.js", BROKEN);

/** Counts its runs outside the repository. */
export const CHECK = { name: "test", run: 'echo run >> "$HOME/runs"; node sum.test.js' };

/** These scenarios write files that no test loads, and count the check's runs. test/evidence/ has the defaults. */
export const LENIENT = { coverage: "off", "new-tests": "off", "fails-before": "off", mutants: "off" };

export function settings(more = {}) {
  return `${JSON.stringify({ checks: [CHECK], ...more, evidence: { ...LENIENT, ...more.evidence } }, null, 2)}\n`;
}

export function shop(more = {}, files = {}, options = {}) {
  return sandbox({
    files: { "sum.js": SUM, "sum.test.js": TEST, ".belay/settings.json": settings(more), ...files },
    ...options,
  });
}

export function twoSlices(first = {}, second = {}) {
  return {
    title: "Tea timer",
    goal: "Time the tea.",
    assumptions: ["Minutes are enough"],
    rejected: ["An hourglass: too slow"],
    criteria: [
      { id: "C1", text: "It starts" },
      { id: "C2", text: "It rings" },
    ],
    slices: [
      { id: "S1", title: "Start", files: ["start.js", "sum.js"], criteria: ["C1"], ...first },
      { id: "S2", title: "Ring", files: ["ring.js"], criteria: ["C2"], dependsOn: ["S1"], ...second },
    ],
  };
}

export const start = write("start.js", "exports.start = 1;\n");
export const ring = write("ring.js", "exports.ring = 1;\n");

export const commits = (box: Sandbox) => Number(box.git("rev-list", "--count", "HEAD")) - 1;
export const committed = (box: Sandbox, at = "HEAD") => box.git("show", "--name-only", "--format=", at).split("\n");
export const message = (box: Sandbox, at = "HEAD") => box.git("log", "-1", "--format=%B", at);
export const status = async (box: Sandbox, cwd = ".") => (await box.belay(["status", "--json"], { cwd })).json;
export const runs = (box: Sandbox) =>
  box.exists(`${box.home}/runs`) ? box.read(`${box.home}/runs`).split("\n").length - 1 : 0;

export function hook(box: Sandbox, name: string, script: string) {
  box.write(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`);
  box.sh(`chmod +x .git/hooks/${name}`);
}

/** A person who picks, in each dialog, the first of these answers that it offers. */
export function picking(...answers: string[]) {
  return ({ options }) => answers.find((answer) => options?.some((option) => option.startsWith(answer)));
}
