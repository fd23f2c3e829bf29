import { symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readTestRun } from "../../src/proof/tests/read.ts";
import { askForNames } from "../../src/proof/tests/reporters.ts";
import { PACKAGE_ROOT } from "../support/environment.ts";
import { sandbox } from "../support/sandbox.ts";
import { lines, runIn } from "./run-tests.ts";

const SUITE = `
test("C1: rings # loudly", () => {});
test.skip("snoozes", () => {});
test.todo("hums");
describe("Bell", () => {
  test("is brass", () => {});
  describe("clapper", () => { test("swings <far>", () => { throw new Error("not ok 9 - no test"); }); });
});`;
const SEEN = [
  "passed C1: rings # loudly",
  "skipped snoozes",
  "skipped hums",
  "passed Bell > is brass",
  "failed Bell > clapper > swings <far>",
];

describe("real runners", () => {
  test.each(["spec", "tap", "junit", "junit --test-reporter-destination=out.xml"])(
    "node:test with %s",
    async (reporter) => {
      const box = await sandbox({ files: { "a.test.js": `const { test, describe } = require("node:test");${SUITE}` } });
      const { tests, ran } = await runIn(box, `node --test --test-reporter=${reporter}`);
      expect([tests.map((line) => line.replace("Bell.", "Bell > ")), ran]).toEqual([SEEN, 3]);
    },
  );

  test.each(["npm test", "npx vitest run --reporter=tap"])("Vitest with %s", async (run) => {
    const box = await sandbox({
      files: {
        "package.json": '{ "scripts": { "test": "vitest run" } }',
        "a.test.js": `import { test, describe } from "vitest";${SUITE}`,
      },
    });
    symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(box.dir, "node_modules"), "junction");
    expect((await runIn(box, run)).tests).toEqual(SEEN.map((line) => line.replace(" ", " a.test.js > ")));
  });

  test.each([
    ["no test file", {}, "node --test"],
    ["only a skipped test", { "a.test.js": 'require("node:test").skip("a");' }, "node --test"],
    [
      "a filter that matches nothing",
      { "a.test.js": 'require("node:test")("a");' },
      "node --test --test-name-pattern=zzz",
    ],
  ])("%s is not a pass", async (_name, files, run) => {
    expect(await runIn(await sandbox({ files }), run)).toMatchObject({
      status: "failed",
      ran: 0,
      excerpt: expect.stringContaining("no tests"),
    });
  });

  test.each(["spec", "tap", "junit"])("a suite with nothing in it is no test, with Node's %s", async (reporter) => {
    const source = `const { test, describe } = require("node:test");
describe("C1: rings", () => {});
describe("sum", () => { describe('C2: hums', () => {}); test("sum", () => {}); });`;
    const box = await sandbox({ files: { "a.test.js": source } });
    const { tests, ran } = await runIn(box, `node --test --test-reporter=${reporter}`);
    expect([tests, ran]).toEqual([[expect.stringMatching(/^passed (sum > )?sum$/)], 1]);
  });

  test("an empty report is zero tests from a runner, and a pass from a linter", async () => {
    const box = await sandbox({ files: { empty: '<?xml version="1.0"?><testsuites></testsuites>' } });
    const run = "cp empty test-results.xml";
    expect((await runIn(box, run, { name: "lint" })).status).toBe("passed");
    expect((await runIn(box, run)).status).toBe("failed");
  });

  test("a log that lost its middle gives the tests that are left, and no count", async () => {
    const run = "echo 'ok 1 - first'; head -c 17000000 /dev/zero | tr '\\0' x | fold -w 999; echo; echo 1..9";
    const { status, tests, ran } = await runIn(await sandbox(), run);
    expect([status, tests, ran]).toEqual(["passed", ["passed first"], undefined]);
  });

  test("a linter is no run of tests, and a report counts only if this run wrote it", async () => {
    const report = '<testsuite name="s"><testcase name="old"/></testsuite>';
    const box = await sandbox({ files: { "junit.xml": report, "deep/saved": report } });
    expect(await runIn(box, "echo 'ok, 0 problems in test files'")).toMatchObject({ status: "passed", tests: [] });
    expect((await runIn(box, "cp deep/saved deep/new.out", { report: "deep/*.out" })).tests).toEqual([
      "passed s > old",
    ]);
  });
});

test.each([
  [
    "go test -json",
    '{"Action":"run","Package":"tea","Test":"TestA"}\n{"Action":"pass","Package":"tea","Test":"TestA/hot_cup"}\n{"Action":"skip","Package":"tea","Test":"TestB"}\n{"Action":"pass","Package":"tea"}',
    ["passed tea > TestA > hot_cup", "skipped tea > TestB"],
    1,
  ],
  ["go test with no names", "?   \ttea/cmd\t[no test files]\nok  \ttea\t0.002s", undefined, undefined],
  ["go test with no tests", "?   \ttea\t[no test files]", [], 0],
  ["go test -json with no tests", JSON.stringify({ Action: "output", Output: "?   \ttea\t[no test files]\n" }), [], 0],
  ["pytest's summary", "..s\n2 passed, 1 skipped in 0.01s", [], 2],
  ["Jest's summary", "Tests:       1 failed, 1 skipped, 4 passed, 6 total", [], 5],
  ["Mocha's summary", "  3 passing (5ms)\n  1 failing", [], 4],
  ["flat TAP with no numbers", "ok - a\nnot ok - b # TODO later\n1..2", ["passed a", "skipped b"], 1],
  ["a report cut short", '<testsuite><testcase name="a"/><testcase name="b">', ["passed a"], 1],
])("reads %s", (_name, output, tests, ran) => {
  for (const saved of [output, `\uFEFF${output.replaceAll("\n", "\r\n")}\r\n\r\n`]) {
    const run = readTestRun(saved);
    expect([run && lines(run.tests), run?.ran]).toEqual([tests, ran]);
  }
});

test("any titles and results come back from TAP and from JUnit, amid other output", () => {
  const title = fc.stringMatching(/^[a-z][a-z#&<"\\' -]{0,15}[a-z]$/).filter((text) => !/ {2}/.test(text));
  const cases = fc.array(fc.record({ name: title, status: fc.constantFrom("passed", "failed", "skipped") }), {
    minLength: 1,
  });
  const xml = (text) => text.replace(/[&<"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const inner = { passed: "", failed: "<failure>1..0</failure>", skipped: "<skipped/>" };
  fc.assert(
    fc.property(cases, (tests) => {
      const points = tests.map(
        ({ name, status }, at) =>
          `${status === "failed" ? "not " : ""}ok ${at + 1} - ${name.replace(/[#\\]/g, "\\$&")}${status === "skipped" ? " # SKIP" : ""}`,
      );
      const elements = tests.map(({ name, status }) => `<testcase name="${xml(name)}">${inner[status]}</testcase>`);
      expect(readTestRun(`> build\n${points.join("\n")}\n1..${tests.length}\nDone.`).tests).toEqual(tests);
      expect(readTestRun(`> build\n<testsuite>${elements.join("")}</testsuite>\nDone.`).tests).toEqual(tests);
    }),
    { seed: 7, numRuns: 100 },
  );
});

test("only a command whose end is certain to be a known runner is asked for names", async () => {
  const scripts = {
    test: "tsc && vitest run",
    unit: "jest",
    piped: "vitest | tail",
    own: "vitest --reporter=dot",
    there: "cd web && vitest",
  };
  const box = await sandbox({ git: false, files: { "package.json": JSON.stringify({ scripts }) } });
  const added = (command) => askForNames(command, box.dir, "/r").command.slice(command.length);
  expect(["npm test", "npm test -- a.js", "pnpm run unit", "uv run pytest -q", "go test ./..."].map(added)).toEqual([
    " -- --reporter=default --reporter=junit --outputFile.junit=/r",
    " --reporter=default --reporter=junit --outputFile.junit=/r",
    " --json --outputFile=/r",
    " --junitxml=/r",
    " -v",
  ]);
  const untouched = [
    "npm run piped",
    "npm run own",
    "npm run there",
    "npm test -w web",
    "pytest # all",
    "echo 'a && pytest'",
    "go test -json",
    "make",
  ];
  expect(untouched.map(added).join("")).toBe("");
});
