import { expect, test } from "vitest";
import { renderPlan } from "../../src/plan/render.ts";
import { type Plan, PlanInputSchema } from "../../src/plan/schema.ts";
import { normalisePlan, PLAN_LIMITS, validatePlan } from "../../src/plan/validate.ts";
import { PLAN, parsed, withSlice } from "./samples.ts";

const names = (count: number) => Array.from({ length: count }, (_, index) => `N${index}`);
const chain = (count: number): Plan => ({
  ...PLAN,
  slices: names(count).map((id, index) => ({
    id,
    title: id,
    files: [id],
    criteria: ["C1", "C2"],
    checks: [],
    dependsOn: names(index),
    skills: [],
  })),
});

test("keeps the tool's schema short", () => {
  expect(JSON.stringify(PlanInputSchema).length).toBeLessThan(1500);
});

test.each<[string, Plan, RegExp]>([
  ["no title", { ...PLAN, title: " " }, /no title/],
  ["no goal", { ...PLAN, goal: "" }, /no goal/],
  ["no criteria", { ...PLAN, criteria: [] }, /no criteria/],
  ["no slices", { ...PLAN, slices: [] }, /no slices/],
  ["no files", withSlice("S1", { files: [] }), /"S1" has no files/],
  ["an id that would add a trailer", withSlice("S2", { id: "S2\nBelay-Checks: x" }), /cannot be a slice id/],
  ["ids that differ in case", withSlice("S2", { id: "s1" }), /used twice/],
  ["a criterion in no slice", withSlice("S2", { criteria: [] }), /"C2" belongs to no slice/],
  ["an unknown criterion", withSlice("S1", { criteria: ["C9"] }), /"C9"/],
  ["a cycle", withSlice("S1", { dependsOn: ["s2"] }), /S1 → S2 → S1/],
  ["a slice that waits for itself", withSlice("S1", { dependsOn: ["S1"] }), /S1 → S1/],
  ["an absolute path", withSlice("S1", { files: ["/a"] }), /absolute/],
  ["a drive letter", withSlice("S1", { files: ["C:\\a"] }), /absolute/],
  ["a newline in a path", withSlice("S1", { files: ["a\nb"] }), /control character/],
  ["a terminal escape in a check", withSlice("S1", { checks: ["a\u001b[2K"] }), /control character/],
  ["too many slices", chain(PLAN_LIMITS.slices + 1), /limit is 100/],
  ["too many files", withSlice("S1", { files: names(201) }), /limit is 200/],
  ["too many checks", withSlice("S1", { checks: names(21) }), /limit is 20/],
  ["too much text", { ...PLAN, goal: "é".repeat(140_000) }, /256 KB/],
])("refuses %s", (_name, plan, cause) => {
  expect(validatePlan(plan)[0]?.cause).toMatch(cause);
});

test("accepts, and reads back, as many slices as the limit allows", () => {
  const plan = chain(PLAN_LIMITS.slices);
  expect(parsed(renderPlan(plan)).plan).toEqual(plan);
});

test.each([
  [" ./src/a.ts ", "src/a.ts"],
  [".\\src\\*.ts", "src/*.ts"],
  ["app\\[id]\\page.tsx", "app/[id]/page.tsx"],
  ["app/\\[id\\]/page.tsx", "app/\\[id\\]/page.tsx"],
  ["./", "."],
  ["../shared-types/", "../shared-types/"],
])("normalises the path %s", (written, file) => {
  const plan = normalisePlan(withSlice("S1", { files: [written, written, ""] }));
  expect([plan.slices[0]?.files, validatePlan(plan)]).toEqual([[file], []]);
});
