import fc from "fast-check";
import { expect, test } from "vitest";
import { contractOf, describeAmendment, sameSlice } from "../../src/plan/contract.ts";
import type { Plan } from "../../src/plan/schema.ts";
import { PLAN, RUNS, validPlans, withSlice } from "./samples.ts";

test.each<[string, Plan, string[]]>([
  ["titles", { ...withSlice("S1", { title: "Other" }), title: "Other" }, []],
  ["wrapping", { ...PLAN, goal: PLAN.goal.replaceAll(" ", "\n") }, []],
  ["the order of files", withSlice("S1", { files: ["test/**/*.{ts,js}", "src/timer.ts"] }), []],
  ["skills and constraints", { ...withSlice("S1", { skills: ["x"] }), constraints: [] }, []],
  ["the goal", { ...PLAN, goal: "Coffee" }, ['Goal: now "Coffee"']],
  ["a criterion", { ...PLAN, criteria: PLAN.criteria.slice(0, 1) }, ['C2: removed, was "A bell rings"']],
  ["a file", withSlice("S2", { files: ["pkg/__init__.py", "src/x.ts"] }), ["S2: adds file `src/x.ts`"]],
  ["a check", withSlice("S2", { checks: [] }), ["S2: removes check `npm run build ⏎   node dist/bell.js`"]],
  ["a dependency", withSlice("S2", { dependsOn: [] }), ["S2: removes dependency on S1"]],
  ["the order of slices", { ...PLAN, slices: PLAN.slices.toReversed() }, ["Order: now S2, S1"]],
])("describes a change to %s, and changes the contract only then", (_name, plan, lines) => {
  expect(describeAmendment(PLAN, plan)).toEqual(lines);
  expect(contractOf(plan) === contractOf(PLAN)).toBe(lines.length === 0);
});

test("shows everything a new slice may touch and run", () => {
  expect(describeAmendment({ ...PLAN, slices: PLAN.slices.slice(1) }, PLAN)).toEqual([
    'S1: new slice "Count down"',
    "S1: adds file `src/timer.ts`",
    "S1: adds file `test/**/*.{ts,js}`",
    "S1: adds criterion C1",
    "S1: adds check `node --test test/timer.test.js`",
  ]);
});

test("compares slices by their terms", () => {
  for (const slice of PLAN.slices) {
    expect(sameSlice(slice, { ...slice, title: "Other", files: slice.files.toReversed() })).toBe(true);
    expect(sameSlice(slice, { ...slice, checks: [] })).toBe(false);
  }
});

test("never changes the contract without a line to show for it", () => {
  const shown = fc.property(validPlans, validPlans, (before, other) => {
    const after = { ...before, slices: other.slices };
    expect(describeAmendment(before, after).length === 0).toBe(contractOf(before) === contractOf(after));
  });
  fc.assert(shown, RUNS);
});

test("a Markdown formatter's emphasis marks and escapes leave the contract as it was", () => {
  const [before, after] = ["Match */* and type/*", "Match _/_ and type/\\*"].map((goal) => ({ ...PLAN, goal }));
  expect([contractOf(after), describeAmendment(before, after)]).toEqual([contractOf(before), []]);
});
