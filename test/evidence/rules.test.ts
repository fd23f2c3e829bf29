import { expect, test } from "vitest";
import { pointsOf } from "../../src/evidence/code/changed-code.ts";
import { compareTests } from "../../src/evidence/code/changed-tests.ts";
import { reachOf } from "../../src/evidence/code/reach.ts";
import { outcomeOf } from "../../src/evidence/lab/outcome.ts";
import { judge } from "../../src/evidence/mutants.ts";
import { sourceFindings } from "../../src/proof/flags/source-changes.ts";
import { commandOf, runnerIn } from "../../src/proof/tests/runner-command.ts";
import { digest } from "../../src/system/digest.ts";
import { weighed } from "../../src/work/criteria/weigh.ts";
import { nearestTest } from "../../src/work/finish/reminder.ts";

const NODE = { runtimes: ["node"], files: {}, tests: [], ignored: [], fresh: [] };
const UNSEEN = { ...NODE, runtimes: [] };

test.each([
  ["it was hit", "a.js", [{ ...NODE, files: { "a.js": { ran: [0], unknown: [] } } }], true],
  ["its file was loaded", "a.js", [{ ...NODE, files: { "a.js": { ran: [], unknown: [] } } }], false],
  ["it could not be watched", "a.js", [{ ...NODE, files: { "a.js": { ran: [], unknown: [0] } } }], undefined],
  ["its file was not loaded", "a.js", [NODE], false],
  ["it is Python, and only Node ran", "a.py", [NODE], false],
  ["it is Rust, and only Node ran", "a.rs", [NODE], undefined],
  ["it is Rust, and a report of Rust lacks it", "a.rs", [{ ...NODE, runtimes: ["report .rs"] }], false],
  ["a second suite ran unseen", "a.js", [NODE, UNSEEN], undefined],
  ["the tests drive a browser", "a.js", [{ ...NODE, blind: "a browser" }], undefined],
  ["the tests load build output", "a.js", [{ ...NODE, ignored: ["dist/a.js"] }], undefined],
  ["the run was watched for another change", "a.js", [{ ...NODE, of: "other" }], undefined],
])("whether a statement ran where %s", (_name, path, seen, ran) => {
  const language = { js: "javascript", py: "python", rs: "rust" }[path.slice(2)];
  const code = [{ path, language, statements: [{ line: 1, column: 0, lastLine: 1, start: "a" }] }];
  const runs = seen.map((one) => ({
    check: { name: "test", run: "" },
    result: { coverage: { of: digest(pointsOf(code)), ...one } },
  }));
  expect(reachOf(code, { runs, partial: false })[0].statements[0].ran).toBe(ran);
});

test.each([
  ["a listed test fails", 2, "failed", [{ status: "failed" }], "", "failed"],
  ["Mocha counts a failure", 2, "failed", [], "  1 passing (2ms)\n  1 failing\n", "failed"],
  ["it runs for ever", 2, "timed-out", [], "", "failed"],
  ["a plain script fails", undefined, "failed", [], "AssertionError", "failed"],
  ["a linter stops it before the tests", 2, "failed", [], "no-unreachable", "broken"],
  ["only a threshold of coverage is missed", 2, "failed", [{ status: "passed" }], "ERROR: Coverage", "broken"],
  ["TypeScript refuses it", 2, "failed", [{ status: "failed" }], "a.ts(1,1): error TS2322", "broken"],
  ["Go refuses it", undefined, "failed", [], "FAIL\ttea [build failed]", "broken"],
])("the outcome of a mutant where %s", (_name, ran, status, tests, output, outcome) => {
  expect(outcomeOf({ ran }, { status }, tests, output)).toBe(outcome);
});

const SCRIPTS = {
  test: "npm run lint && npm run unit",
  lint: "eslint .",
  unit: "TZ=UTC c8 --100 mocha -r ./setup.js 'test/**/*.js'",
};

test.each([
  ["node --test test/*.js", "node --test ./test/a.test.js"],
  ["npm test", "TZ=UTC mocha -r ./setup.js ./test/a.test.js"],
  ["tsc && npx vitest run --coverage src", "npx vitest run --coverage.enabled=false ./test/a.test.js"],
  ["jest --config jest.config.js", "jest --config jest.config.js --coverage=false ./test/a.test.js"],
  ["PYTHONPATH=src uv run pytest -q --cov=tea tests", "PYTHONPATH=src uv run pytest -q './tests/test b.py'"],
  ["python3 -m unittest discover -s tests", "python3 -m unittest 'tests/test b.py'"],
  ["go test -race ./...", "go test -vet=off -race ./brew"],
  ["cargo test", undefined],
  ["cd web && jest", undefined],
  ["jest | tee log", undefined],
  ["jest && pytest", undefined],
])("some of the tests of %s", (command, expected) => {
  const runner = runnerIn(command, (name) => SCRIPTS[name] ?? "");
  expect(runner && commandOf(runner, ["test/a.test.js", "tests/test b.py", "brew/c_test.go"]).run).toBe(expected);
});

test.each([
  ["asks for the test runner", "", "if (process.env.NODE_TEST_CONTEXT) return 1;", "flag"],
  ["asks in Python", undefined, 'if "pytest" in sys.modules:', "flag"],
  ["asked already", "a(process.env.VITEST);", "b(process.env.VITEST);", undefined],
  ["speaks of it in a comment", "", "// NODE_TEST_CONTEXT is set by the runner.", undefined],
  ["gains @ts-nocheck", "a();", "// @ts-nocheck\na();", "flag"],
  ["gains a blanket disable", "a();", "/* eslint-disable */\r\na();", "flag"],
  ["gains a blanket noqa", "a()", "# ruff: noqa\na()", "flag"],
  ["is new, and has one", undefined, "/* eslint-disable */", "report"],
  ["disables one rule", "a();", "/* eslint-disable no-console */\na();", "report"],
  ["suppresses one line", "a()", "a()  # type: ignore", "report"],
])("a file that %s", (_name, before, after, expected) => {
  expect(sourceFindings("a", before, after, true).map(({ key }) => (key ? "flag" : "report"))).toEqual(
    [expected ?? []].flat(),
  );
});

const OLD = "def test_old():\n    given = 1\n    assert f(given)\n";

test.each([
  ["a test is added", "test_a.py", `${OLD}def test_new():\n    assert f(2)\n`, ["test_new new"], false],
  ["an input is changed", "test_a.py", OLD.replace("1", "2"), ["test_old"], true],
  ["a fixture is added beside it", "test_a.py", `mock.patch(f).start()\n${OLD}`, [], true],
  ["a row is added to a table", "test_a.py", `CASES = ["tea"]\n${OLD}`, [""], false],
  ["a conftest.py is added", "conftest.py", "mock.patch('f').start()\n", [], true],
])("the tests of a change in which %s", (_name, path, text, tests, reworked) => {
  const found = compareTests(
    new Map([["test_a.py", OLD]]),
    new Map([
      ["test_a.py", OLD],
      [path, text],
    ]),
  );
  expect(found.tests.map(({ title, isNew }) => title + (isNew ? " new" : ""))).toEqual(tests);
  expect(found.reworked).toEqual(reworked ? [path] : []);
});

test("a criterion's test counts by what it did on the old source, and else by being new", () => {
  const tests = [
    ["passes", false],
    ["fails", true],
    ["new", false],
    ["old", true],
  ].map(([title, regressionOnly]) => {
    return { kind: "test", name: `a.test.js > ${title}`, regressionOnly };
  });
  const found = weighed(tests, [{ tests: { telling: ["fails"], silent: ["suite > passes"] } }, {}]);
  expect(found.map(({ regressionOnly }) => regressionOnly)).toEqual([true, false, false, true]);
});

test("the nearest test is of the same language, and named after the file if one is", () => {
  const tests = ["tests/test_tax.py", "test/shop/cart.test.ts", "test/tax.test.js", "test/user.test.js"];
  expect(["src/shop/tax.ts", "src/shop/fee.ts", "tax.go"].map((path) => nearestTest(path, tests))).toEqual([
    tests[2],
    tests[1],
    undefined,
  ]);
});

/** One letter for each: caught, survived every test, survived the nearest, broken, untried. A capital is a constant. */
const mutants = (letters) =>
  [...letters].map((letter) => ({
    outcome: { c: "failed", s: "passed", n: "passed", b: "broken" }[letter.toLowerCase()],
    againstAll: letter.toLowerCase() === "s",
    mutation: { rank: letter === letter.toLowerCase() ? 1 : 3 },
  }));

test.each([
  ["cs", "sc", {}, "passed"],
  ["ss", "uu", {}, "failed"],
  ["c", "ss", {}, "failed"],
  ["c", "S", {}, "passed"],
  ["", "S", {}, "failed"],
  ["c", "S", { onlyCrashes: true }, "failed"],
  ["cs", "c", { onlyCrashes: true }, "failed"],
  ["b", "c", {}, "passed"],
  ["c", "bb", {}, "passed"],
  ["su", "", {}, "undecided"],
  ["n", "", {}, "undecided"],
  ["n", "", { hasTests: true }, "failed"],
])("emptied %s and flipped %s, with %o", (emptied, flipped, facts, expected) => {
  expect(judge(mutants(emptied), mutants(flipped), facts)).toBe(expected);
});
