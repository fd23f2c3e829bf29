import fc from "fast-check";
import { expect, test } from "vitest";
import { fails, mergeFindings, verdictOf } from "../../src/review/findings.ts";
import { splitIntoParts } from "../../src/review/parts.ts";
import { parseStatus } from "../../src/system/process/jobs.ts";
import { tokensOf } from "../../src/system/text/wording.ts";
import { finding } from "./stage.ts";

test("parts stay within their budget, and together hold every line in order", () => {
  const line = fc.tuple(
    fc.constantFrom("+", "-", " "),
    fc.oneof(
      fc.string(),
      fc.nat(3_000).map((n) => "計".repeat(n)),
    ),
  );
  const hunk = fc.array(line, { minLength: 1, maxLength: 30 });
  fc.assert(
    fc.property(
      fc.array(fc.array(hunk, { maxLength: 3 }), { maxLength: 8 }),
      fc.integer({ min: 300, max: 5_000 }),
      (shapes, tokens) => {
        const files = shapes.map((hunks, index) => ({
          diff: {
            path: `f${index}.js`,
            kind: "modified",
            hunks: hunks.map((lines) => ({ oldLine: 1, newLine: 1, lines: lines.map((one) => one.join("")) })),
          },
          ...{ risk: "low", reasons: [], symbols: [], callers: [], tests: [], origins: [] },
        }));
        const parts = splitIntoParts(files, [], tokens);
        for (const { text } of parts) expect(tokensOf(text)).toBeLessThanOrEqual(tokens);
        expect([...new Set(parts.flatMap(({ paths }) => paths))]).toEqual(files.map(({ diff }) => diff.path));
        const shown = parts.flatMap(({ text }) => text.split("\n")).filter((one) => /^[ +-]/.test(one));
        expect(shown.map((one) => one.slice(1)).join("")).toBe(
          shapes
            .flat(2)
            .map(([, text]) => text)
            .join(""),
        );
      },
    ),
    { seed: 6, numRuns: 60 },
  );
});

test("the same fault from two reviewers is one finding, at the graver severity", () => {
  const merged = mergeFindings([[finding({ severity: "low", title: "No bound" })], [finding(), finding()]]);
  expect(merged).toMatchObject([{ severity: "high", also: ["No bound"] }]);
});

test("two faults on one line, and one fault on two lines, stay apart", () => {
  expect(mergeFindings([[finding(), finding({ title: "Text is subtracted" }), finding({ line: 3 })]])).toHaveLength(3);
});

const clean = { findings: [], dropped: [], unreviewed: [] };
test.each([
  ["nothing", {}, "approve", "low", false],
  ["a low finding", { findings: [finding({ severity: "low" })] }, "approve", "low", true],
  ["a medium finding", { findings: [finding({ severity: "medium" })] }, "conditional", "high", false],
  ["a high finding", { findings: [finding()] }, "reject", "high", true],
  ["a high finding under --fail-on critical", { findings: [finding()] }, "reject", "critical", false],
  ["a dropped high finding", { dropped: [finding()] }, "conditional", "high", false],
  ["a binary file", { unreviewed: [{ failed: false }] }, "conditional", "high", false],
  ["a failed reviewer", { unreviewed: [{ failed: true }] }, "incomplete", "never", true],
])("the verdict on %s", (_name, facts, verdict, failOn, failed) => {
  expect([verdictOf({ ...clean, ...facts }), fails({ ...clean, ...facts }, failOn)]).toEqual([verdict, failed]);
});

test("a status splits at the first equals sign, however it was saved", () => {
  expect(parseStatus("\uFEFFstatus=running\r\n\r\nargs = HEAD --base=main\r\nlog=\r\n")).toEqual({
    status: "running",
    args: "HEAD --base=main",
  });
});
