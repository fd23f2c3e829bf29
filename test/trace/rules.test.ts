import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { idPattern, testsCalled, testsNamedIn } from "../../src/plan/named-tests.ts";
import { normalisePlan } from "../../src/plan/normalise.ts";
import { parsePlan } from "../../src/plan/parse.ts";
import { renderPlan } from "../../src/plan/render.ts";
import { judge, tiedTo } from "../../src/work/criteria/judge.ts";
import { flagsOfRuns } from "../../src/work/criteria/losses.ts";
import { parseRecord, recordLines } from "../../src/work/criteria/record.ts";
import { testsOfCriterion, verdictOf } from "../../src/work/criteria/verdict.ts";
import { twoSlices } from "../scenarios/shop.ts";

const passed = (...names) => names.map((name) => ({ name, status: "passed" }));
const title = fc.stringMatching(/^[a-z][a-zA-Z0-9 ,:"<>*_\\()[\]-]{0,20}[a-z]$/).filter((text) => !/ {2}/.test(text));

test("an id is found in a title as each language spells it, and not inside another", () => {
  const found = ["C1: rings", "rings [c1]", "test_c1_rings", "TestC1Rings", "bell > C1, C2"];
  const others = ["C10 rings", "ABC1", "abc1", "C1.2 rings", "c1x"];
  expect([...found, ...others].filter((name) => idPattern("C1").test(name))).toEqual(found);
  expect(["adds 1 and 2", "1: adds", "adds [1]"].filter((name) => idPattern("1").test(name))).toEqual([
    "1: adds",
    "adds [1]",
  ]);
});

test("a name picks the test of that title, else its suite or file, however the runner spells it", () => {
  const tests = passed("bell > rings", "bell > rings twice", "tests.test_tea > test_steeps", "tea > TestA > hot_cup");
  const called = (name) => testsCalled(tests, name).map((one) => tests.indexOf(one));
  const names = [
    "rings",
    "Bell",
    "tests/test_tea.py::test_steeps",
    "TestA/hot cup",
    "bell.test.js > rings twice",
    "ring",
  ];
  expect(names.map(called)).toEqual([[0], [0, 1], [2], [3], [1], []]);
});

test("a plan's named tests survive being written and read", () => {
  fc.assert(
    fc.property(fc.uniqueArray(title, { minLength: 1, maxLength: 4 }), (tests) => {
      const input = {
        ...twoSlices(),
        criteria: [
          { id: "C1", text: "It starts", tests },
          { id: "C2", text: "It rings" },
        ],
      };
      expect(testsNamedIn(parsePlan(renderPlan(normalisePlan(input))).plan.criteria[0].text)).toEqual(tests);
    }),
    { seed: 7, numRuns: 60 },
  );
});

test.each([
  " Test: `a`, `b`",
  "\n  - Test: `a`\n  - Test: `b`",
  '\n  * **Tests:** "a" and "b"',
  "\n  - tests:\n    - `a`\n    - `b`",
])("a person may name them as %j", (written) => {
  const text = renderPlan(normalisePlan(twoSlices())).replace("It starts", `It starts${written}`);
  expect(testsNamedIn(parsePlan(text.replaceAll("\n", "\r\n")).plan.criteria[0].text)).toEqual(["a", "b"]);
});

test("the record of a slice's tests reads back, and fits its entry however many there are", () => {
  const provingTests = fc.record({
    criterion: fc.constant("C1"),
    kind: fc.constant("test"),
    name: title.map((text) => `${text}\`x`),
    regressionOnly: fc.constant(false),
  });
  fc.assert(
    fc.property(provingTests, (one) => void expect(parseRecord(recordLines([one]).join("\r\n"))).toEqual([one])),
    { seed: 7 },
  );
  const many = Array.from({ length: 5_000 }, (_, n) => ({
    criterion: n < 4_999 ? "C1" : "C2",
    kind: "test",
    name: `test ${n}`,
  }));
  const text = recordLines(many).join("\n");
  expect([text.length <= 11_000, text.includes("C2")]).toEqual([true, true]);
});

test("an id that another plan has too counts only in a test that this work added", () => {
  const claim = {
    work: "b",
    recorded: [],
    contested: new Set(["c1"]),
    added: ['test.each(cups)("C1: pours %s", () => {'],
  };
  expect(judge({ id: "C1", text: "" }, passed("C1: rings", "C1: pours green"), claim).tests).toEqual(
    passed("C1: pours green"),
  );
});

test("a command after `Test:` says how to run the tests, and names none", () => {
  const commands = ["npm test", "npm run unit", "node --test a.js", "pytest tests/a.py", "go test ./...", "npx jest"];
  const titles = ["make tea", "node is removed", "go test yourself", "jest mocks are reset"];
  expect([...commands, ...titles].flatMap((name) => testsNamedIn(`It rings. Test: \`${name}\``))).toEqual(titles);
});

const witness = (name, more = {}) => ({
  work: "a",
  slice: "S1",
  criterion: "C1",
  kind: "test",
  name,
  regressionOnly: false,
  ...more,
});

test("a line in the log counts only for a test or a check that the plan ties to the criterion", () => {
  const slices = [{ id: "S1", criteria: ["C1"], checks: ["make\nmake ring"] }];
  const tied = [witness("C1: starts"), witness("bell > rings"), witness("make make ring", { kind: "check" })];
  const others = [witness("adds"), witness("true", { kind: "check" })];
  expect(tiedTo({ id: "C1", text: "Test: `rings`" }, slices, [...tied, ...others])).toEqual(tied);
});

test("old tests that did not fit in the record do not make a criterion proven", () => {
  const tests = passed("bell > one", "bell > two");
  const now = { tests: new Map(tests.map((one) => [one.name, one])) };
  const listed = testsOfCriterion([witness("bell > one", { regressionOnly: true })], { tests, missing: [] }, now);
  expect(verdictOf([{ id: "S1", label: "exact" }], listed).state).toBe("regression-only");
});

describe("two runs of a check", () => {
  const flags = (before, after, recorded = []) => {
    const [old, now] = [before, after].map((names) => ({ ran: names.length, tests: passed(...names) }));
    return flagsOfRuns([{ check: "test", before: old, after: now }], () => recorded, false);
  };

  test("raise the same flag for a loss after a further test is added", () => {
    expect(flags(["a", "b", "c"], ["a", "d"])[0].key).toBe(flags(["a", "b", "c"], ["a"])[0].key);
  });

  test("miss a criterion's test that is replaced, and not one that is moved or reworded", () => {
    const old = "a.js > C1: rings at zero";
    const lost = (name) => flags([old], [name], [witness(old)]).length;
    expect(["b.js > C1: rings at zero", "a.js > C1: rings at nought", "a.js > C1: pours"].map(lost)).toEqual([0, 0, 1]);
  });
});
