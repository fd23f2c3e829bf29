import fc from "fast-check";
import { expect, test } from "vitest";
import { addSliceFiles, markAbandoned, rewritePlan, setTicks } from "../../src/plan/edit.ts";
import { renderPlan } from "../../src/plan/render.ts";
import { edited, PLAN, parsed, RUNS, TEXT, validPlans, WRITTEN, withSlice } from "./samples.ts";

const windows = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
const BROKEN = edited("Check: `", "Chek: `");

test.each([
  ["moves a tick", TEXT, ["s2"], edited("[ ] S2", "[x] S2", edited("[x]", "[ ]"))],
  ["leaves an unknown mark on an open slice", edited("[ ]", "[~]"), ["S1"], edited("[ ]", "[~]")],
  ["ticks over an unknown mark", edited("[ ]", "[wip]"), ["S1", "S2"], edited("[ ]", "[x]")],
  ["leaves a capital X", edited("[x]", "[X]"), ["S1"], edited("[x]", "[X]")],
  ["adds a missing box", edited("[ ] ", ""), ["S1", "S2"], edited("[ ]", "[x]")],
])("setTicks %s", (_name, text, done, expected) => {
  expect(setTicks(text, done)).toBe(expected);
  expect(setTicks(windows(text), done)).toBe(windows(expected));
});

test.each([
  ["a line", "Files: `a`", "Files: `a`, `b c`"],
  ["a trailing comma and a comment", "Files: a, <!-- x -->", "Files: a, `b c` <!-- x -->"],
  ["a remark", "Files: a (new)", "Files: a (new), `b c`"],
  ["a nested list", "Files:\n    * a", "Files:\n    * a\n    * `b c`"],
])("addSliceFiles extends %s", (_name, before, after) => {
  const withFiles = (files: string) => windows(edited("Files: `pkg/__init__.py`", files));
  const text = addSliceFiles(withFiles(before), "s2", ["./a", "b c"]);
  expect(text).toBe(withFiles(after));
  expect(parsed(text).plan.slices[1]?.files).toEqual(["a", "b c"]);
});

test("refuses to edit what it cannot read", () => {
  expect(() => setTicks(BROKEN, [])).toThrow(/line 17/);
  expect(() => addSliceFiles(TEXT, "S9", ["a"])).toThrow(/no slice S9/);
});

test.each([
  ["a plan", TEXT],
  ["a plan that does not parse", BROKEN],
  ["a merge conflict", `${TEXT}<<<<<<< HEAD\n`],
])("markAbandoned marks %s once", (_name, text) => {
  const marked = markAbandoned(windows(text));
  expect(marked).toBe(windows(edited("timer\n", "timer\n\nStatus: abandoned\n", text)));
  expect(markAbandoned(marked)).toBe(marked);
});

const NOTED = `---\nowner: Ana\n---\n${edited("  - Depends", "  - Note: loud\n  - Depends", edited("S1:", "**S1**:"))}\n## Risks\nBurns.\n`;

test("rewritePlan changes nothing when the plan is the same", () => {
  expect(rewritePlan(windows(NOTED), PLAN, ["S1"])).toBe(windows(NOTED));
});

test("rewritePlan keeps unchanged slices, notes and unknown sections", () => {
  const plan = { ...withSlice("S2", { skills: [] }), users: "Ana", constraints: [] };
  const moved = edited(
    "  - Note: loud\n  - Depends on: S1\n  - Skills: audio",
    "  - Depends on: S1\n  - Note: loud",
    NOTED,
  );
  const expected = edited("## Constraints\n- No new dependencies", "## Users\n\nAna", moved);
  expect(rewritePlan(windows(NOTED), plan, ["S1"])).toBe(windows(expected));
});

test("rewritePlan keeps the notes of a removed slice, and comments in a changed goal", () => {
  const plan = { ...withSlice("S1", { criteria: ["C1", "C2"] }), goal: "Coffee" };
  plan.slices.pop();
  const text = rewritePlan(edited("it is.", "it is. <!-- why? -->", NOTED), plan, []);
  expect(parsed(text).plan).toEqual(plan);
  expect(text).toMatch(/<!-- why\? -->[\s\S]*Note: loud/);
});

test("rewritePlan repairs a plan that does not parse", () => {
  const own = "\n## Risks\nBurns.\n";
  expect(rewritePlan(windows(BROKEN + own), PLAN, ["S1"])).toBe(windows(WRITTEN + own));
});

test("every edit of a valid plan reads back as asked", () => {
  const edits = fc.property(validPlans, validPlans, (before, plan) => {
    const ticked = plan.slices.slice(0, 1).map(({ id }) => id);
    const text = rewritePlan(`${renderPlan(before)}  - Note: mine\n\n## Risks\nBurns.\n`, plan, ticked);
    expect(text).toMatch(/Note: mine[\s\S]*Burns/);
    expect(parsed(markAbandoned(text))).toEqual({ ok: true, plan, ticked, abandoned: true });
    const files = before.slices.flatMap((slice) => slice.files);
    const widened = parsed(addSliceFiles(text, ticked[0] ?? "", files));
    expect(widened.plan.slices[0]?.files).toEqual(expect.arrayContaining(files));
  });
  fc.assert(edits, { ...RUNS, numRuns: 40 });
});
