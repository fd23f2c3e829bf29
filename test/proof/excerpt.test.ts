import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { excerpt, failureMarks } from "../../src/proof/checks/excerpt.ts";

/** `n` is the number of passing tests, and stands in for all else that varies between runs. */
interface Run {
  root: string;
  n: number;
  name: string;
  actual: number;
}

const repeat = (n: number, line: (at: number) => string): string =>
  Array.from({ length: n }, (_, at) => line(at)).join("\n");

const RUNNERS: Record<string, (run: Run) => string> = {
  "node:test": ({ root, n, name, actual }) => `${repeat(n, (at) => `✔ fine ${at} (0.${n}ms)`)}
ℹ pass ${n}
ℹ fail 1

✖ failing tests:

test at a.test.js:${n}:1
✖ ${name} (1.${n}ms)
  AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:

  ${actual} !== 4

      at TestContext.<anonymous> (file://${root}/a.test.js:${n}:9)
      at Test.run (node:internal/test_runner/test:10:2) {`,
  TAP: ({ root, n, name, actual }) => `${repeat(n, (at) => `# Subtest: fine ${at}\nok ${at} - fine ${at}`)}
not ok ${n} - ${name}
  ---
  duration_ms: 1.${n}
  location: '${root}/a.test.js:${n}:1'
  expected: 4
  actual: ${actual}
  stack: |-
    Test.run (node:internal/test_runner/test:10:2)
  ...
# pass ${n}`,
  Vitest: ({ n, name, actual }) => `${repeat(n, (at) => `   \u001b[32m✓\u001b[39m fine ${at} 1ms`)}
   × ${name} ${n}ms

 FAIL  a.test.ts > ${name}
AssertionError: expected { …(9) } to deeply equal { …(9) }

-   "total": 4,
+   "total": ${actual},

 ❯ a.test.ts:${n}:3
    ${n}|   expect(cart).toEqual(full);
 ❯ run node_modules/runner/index.js:1:1

      Tests  1 failed | ${n} passed (${n + 1})`,
  pytest: ({ n, name, actual }) => `${repeat(n, (at) => `a.py::fine_${at} PASSED [ 1%]`)}
=========== FAILURES ===========
___________ ${name} ___________

    def ${name}(cart):
        # edited ${n} times
>       assert cart.total == 4
E       assert ${actual} == 4
E        +  where <Cart at 0x7f00aa000${n}> is in /tmp/pytest-of-me/pytest-${n}/cart0

a.py:${n}: AssertionError
=========== 1 failed, ${n} passed in 0.${n}s ===========`,
  Cargo: ({ n, name, actual }) => `${repeat(n, (at) => `test fine_${at} ... ok`)}
---- ${name} stdout ----

thread '${name}' (${n}) panicked at src/lib.rs:${n}:5:
assertion \`left == right\` failed
  left: ${actual}
 right: 4

test result: FAILED. ${n} passed; 1 failed; finished in 0.${n}s`,
  Go: ({ n, name, actual }) => `${repeat(n, (at) => `--- PASS: fine${at} (0.00s)`)}
--- FAIL: ${name} (0.${n}s)
    a_test.go:${n}: got ${actual}, want 4
FAIL\tshop\t0.${n}s`,
  Maven: ({ root, n, name, actual }) => `${repeat(n, (at) => `[INFO] Running shop.fine${at}`)}
[ERROR] shop.CartTest.${name} -- Time elapsed: 0.${n} s <<< FAILURE!
java.lang.AssertionError: expected:<4> but was:<${actual}>
\tat org.junit.Assert.fail(Assert.java:89)
[ERROR]   CartTest.${name}:${n} expected:<4> but was:<${actual}>
[ERROR] Tests run: ${n}, Failures: 1, Errors: 0, Skipped: 0
[ERROR] Please refer to ${root}/target/surefire-reports for the individual test results.`,
  tsc: ({ n, name, actual }) => `${name}.ts(${n},7): error TS2322: Type '${actual}' is not assignable to type '4'.`,
  ESLint: ({ root, n, name, actual }) =>
    `${root}/${name}.js\n  ${n}:1  error  No magic number: ${actual}  no-magic-numbers\n\n✖ 1 problem (1 error)`,
};

const BASE: Run = { root: "/shop", n: 300, name: "totals", actual: 7777 };
const marksOf = (output: string): string[] => failureMarks(output, []);
const isKnown = (now: string[], before: string[]): boolean => now.every((mark) => before.includes(mark));

describe.each(Object.entries(RUNNERS))("%s", (_name, print) => {
  const marks = (change: Partial<Run>): string[] =>
    failureMarks(print({ ...BASE, ...change }), [change.root ?? BASE.root]);

  test("the excerpt keeps the failure and drops the rest", () => {
    const text = excerpt(print(BASE));
    expect(text).toContain("totals");
    expect(text).toContain("7777");
    expect(text).not.toMatch(/fine|node:internal|node_modules|org\.junit/);
  });
  test("marks survive another root, more passing tests and shifted lines", () => {
    expect(marks({ root: "/scratch/copy", n: 412 })).toEqual(marks({}));
  });
  test("another test or another value is a new failure", () => {
    expect(isKnown(marks({ name: "taxes" }), marks({}))).toBe(false);
    expect(isKnown(marks({ actual: 8 }), marks({}))).toBe(false);
  });
});

test("short output comes back whole, as a terminal shows it", () => {
  expect(excerpt("10%\r100%\r\n\n\u001b[31mno\u001b[0m\r\n")).toBe("100%\n\nno");
});

test("output of an unknown shape keeps its end, and says what is missing", () => {
  expect(excerpt(repeat(900, (at) => `step ${at}`))).toMatch(/^\[… \d+ lines omitted\]\n[\s\S]*step 899$/);
});

const MANY = repeat(900, (at) => `error: rule ${at}`);

test.each([
  ["a second error like the first", "a.ts(1,1): error TS1: x", "a.ts(1,1): error TS1: x\na.ts(9,1): error TS1: x"],
  ["a difference in unknown output", "a.go\nmake: *** [fmt] Error 1", "b.go\nmake: *** [fmt] Error 1"],
  ["a silent failure", "error: x", ""],
  ["a duration under test", "Error: expected 5s to be 4s", "Error: expected 6s to be 4s"],
  ["one more among very many", MANY, `${MANY}\nerror: another`],
  ["a change in output that was not kept", "error: x\n[… 10 bytes omitted …]", "error: x\n[… 90 bytes omitted …]"],
])("%s is new", (_name, before, now) => {
  expect(isKnown(marksOf(now), marksOf(before))).toBe(false);
});

test("fixing one of two failures leaves a known failure", () => {
  expect(isKnown(marksOf("not ok 1 - b"), marksOf("not ok 1 - a\nnot ok 2 - b"))).toBe(true);
});

test("any output gives a bounded excerpt and bounded, sorted, unique marks", () => {
  const known = Object.values(RUNNERS).flatMap((print) => print({ ...BASE, n: 1 }).split("\n"));
  const line = fc.oneof(fc.constantFrom(...known, "x".repeat(3_000)), fc.string({ unit: "binary" }));
  const property = fc.property(fc.array(line, { maxLength: 600, size: "max" }), (lines) => {
    const output = lines.join("\n");
    expect(excerpt(output).length).toBeLessThanOrEqual(2_500);
    const marks = marksOf(output);
    expect(marks).toEqual([...new Set(marks)].sort());
    expect(marks.length).toBeGreaterThan(0);
    expect(marks.length).toBeLessThanOrEqual(200);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});
