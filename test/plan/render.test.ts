import fc from "fast-check";
import { expect, test } from "vitest";
import { renderPlan } from "../../src/plan/render.ts";
import { PLAN, parsed, RUNS, validPlans, WRITTEN } from "./samples.ts";

test("writes the documented form and leaves out what is empty", () => {
  expect(renderPlan(PLAN, ["s1"])).toBe(WRITTEN);
});

test("keeps a slice written inside the goal as text", () => {
  const goal = "Brew\n\n## Slices\n- [ ] S9: Extra\n  - Check: `false`\n```\n<!--";
  expect(parsed(renderPlan({ ...PLAN, goal })).plan.slices).toEqual(PLAN.slices);
});

test("reads back every valid plan exactly", () => {
  const roundTrip = fc.property(validPlans, (plan) => {
    expect(parsed(renderPlan(plan))).toEqual({ ok: true, plan, ticked: [], abandoned: false });
  });
  fc.assert(roundTrip, RUNS);
});
