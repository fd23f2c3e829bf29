import fc from "fast-check";
import { expect, test } from "vitest";
import { rewritePlan } from "../../src/plan/edit.ts";
import { renderPlan } from "../../src/plan/render.ts";
import { lineKeys, lostLines, withLines } from "../../src/plan/their-lines.ts";
import { parsed, RUNS, validPlans } from "./samples.ts";

const NOTES = [
  "Ask Ana",
  "  - Note: loud",
  "<!-- a --> b -->",
  "```",
  "## Goal",
  "- [ ] S9: Mine",
  "<<<<<<< x",
  "\tChek: `x`",
];

test("wherever a person writes, and whether or not the plan then parses, an amendment keeps their lines", () => {
  const notes = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...NOTES)), { minLength: 1, maxLength: 4 });
  const property = fc.property(validPlans, validPlans, notes, (before, plan, written) => {
    const lines = renderPlan(before).split("\n");
    for (const [at, note] of written) lines.splice(at % lines.length, 0, note);
    const previous = lines.join("\n");
    const next = rewritePlan(previous, plan, []);
    const text = withLines(next, lostLines(previous, next, lineKeys(renderPlan(before))));
    expect(parsed(text).plan).toEqual(plan);
    const own = lineKeys(renderPlan(before));
    for (const [, note] of written) if (!own.has(note)) expect(text).toContain(note.trim());
  });
  fc.assert(property, { ...RUNS, numRuns: 100 });
});
