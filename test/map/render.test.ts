import fc from "fast-check";
import { expect, test } from "vitest";
import { mainSymbols } from "../../src/map/main-symbols.ts";
import { readTask } from "../../src/map/ranking/task.ts";
import { renderSurvey } from "../../src/map/render.ts";
import { tokensOf } from "../../src/system/text/wording.ts";

const define = (name, more = {}) => ({
  name,
  kind: "function",
  line: 1,
  endLine: 5,
  signature: `function ${name}()`,
  exported: true,
  ...more,
});
const surveyOf = (files, notes = []) => ({ files, matched: true, unknown: [], complete: true, notes });

test("any map fits its budget, keeps its order and its notes, and gives each path one line", () => {
  const text = fc.string({
    unit: fc.constantFrom("a", "/", "\n", "茶", "😀", " ", "\x1b"),
    minLength: 1,
    size: "medium",
  });
  const file = fc.record({
    path: text.map((name) => `f${name}`),
    definitions: fc.array(fc.tuple(text, text).map(([name, doc]) => define(name, { doc }))),
    tests: fc.array(text),
  });
  fc.assert(
    fc.property(fc.array(file, { minLength: 1 }), fc.integer({ min: 20, max: 1_500 }), (files, tokens) => {
      const { text, paths } = renderSurvey(surveyOf(files, ["Partial."]), tokens);
      expect(tokensOf(text)).toBeLessThanOrEqual(tokens);
      expect(paths).toEqual(files.slice(0, paths.length).map(({ path }) => path));
      expect(text.split("\n").filter((line) => !line.startsWith("  "))).toHaveLength(paths.length + 1);
      expect(text).toMatch(/Partial\.$/);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("a file that was described before is only named", () => {
  const files = ["a.ts", "b.ts"].map((path) => ({ path, definitions: [define("go", { doc: "Goes." })], tests: [] }));
  expect(renderSurvey(surveyOf(files), 100, new Set(["a.ts"])).text).toBe("a.ts\nb.ts\n  1: function go() // Goes.");
});

test("the symbols that the task speaks of come first, and then the exported ones", () => {
  const all = [define("helper", { exported: false }), define("pour"), define("boilWater", { exported: false })];
  expect(mainSymbols(all, readTask("water is cold")).map(({ name }) => name)).toEqual(["boilWater", "pour", "helper"]);
});
