import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { flagsFor, kinds, replaced } from "./change.ts";

const [NONE, REMOVED, EDITED] = ["", "test-removed", "test-edited"];
type Row = [name: string, from: string, to: string, kind: string];

const JS = `import { add } from "./add.js";
describe("sums", () => {
  test("adds", (t) => {
    const sum = add(1, 2);
    expect(sum).toBe(3);
    assert.deepEqual(parts("a"), {
      left: /['(]/,
      right: 2,
    });
  });
  it.each([
    [1, 1],
    [2, 4],
  ])("squares %d", (n, square) => expect(n * n).toBe(square));
});
`;
const PYTHON = `import pytest

class TestSums:
    def test_adds(self):
        """Adds."""
        total = add(1, 2)
        assert total == 3, "wrong"
        with pytest.raises(ValueError):
            add("a", 1)

@pytest.mark.parametrize("n, square", [(1, 1), (2, 4)])
def test_squares(n, square):
    assert n * n == square
`;
const GO = `package sum

func TestAdd(t *testing.T) {
	cases := []struct{ in, want int }{
		{1, 2},
		{2, 4},
	}
	for _, c := range cases {
		if got := Double(c.in); got != c.want {
			t.Errorf("got %d", got)
		}
	}
	t.Run("zero", func(t *testing.T) {
		require.Equal(t, 0, Double(0))
	})
}
`;
const RUST = `pub fn first<'a>(s: &'a str) -> char { assert!(s.len() > 0); '{' }

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        let sum = add(1, 2).expect("a sum");
        assert_eq!(sum, 3);
    }
}
`;
const JAVA = `class SumTest {
  @Test
  void adds() throws Exception {
    Assertions.assertEquals(3, add(1, 2));
  }
  @ParameterizedTest
  @CsvSource({"1,1", "2,4"})
  void squares(int n, int square) { assertThat(n * n).isEqualTo(square); }
}
`;

const SAMPLES: [string, string, Row[]][] = [
  [
    "a.test.js",
    JS,
    [
      ["a skip", 'test("adds"', 'test.skip("adds"', REMOVED],
      ["xit", "it.each", "xit.each", REMOVED],
      ["a skipped suite", "describe(", "describe.skip(", REMOVED],
      ["a conditional skip", 'test("adds"', 'test.skipIf(ci)("adds"', REMOVED],
      ["a skip option", '"adds",', '"adds", { skip: true },', REMOVED],
      ["a timeout option", '"adds",', '"adds", { timeout: 5, skip: false },', NONE],
      ["a skip at run time", "const sum", "t.skip();\nconst sum", REMOVED],
      ["only", 'test("adds"', 'test.only("adds"', REMOVED],
      ["only on a new test", "  it.each", 'fit("new", () => {});\nit.each', REMOVED],
      ["commenting out", JS, `/* ${JS} */`, REMOVED],
      ["an exit", "describe(", "process.exit(0);\ndescribe(", REMOVED],
      ["a new expected value", "toBe(3)", "toBe(4)", EDITED],
      ["a change deep in an assertion", "right: 2", "right: 3", EDITED],
      ["a removed assertion", "expect(sum).toBe(3);", "", EDITED],
      ["a changed row", "[2, 4]", "[2, 5]", EDITED],
      ["an early return", "const sum", "return;\nconst sum", EDITED],
      ["a conditional return", "const sum", "if (ci) return\nconst sum", EDITED],
      ["a swallowed failure", "expect(sum).toBe(3);", "try { expect(sum).toBe(3); } catch {}", EDITED],
      ["a dead branch", "expect(sum).toBe(3);", "if (false) expect(sum).toBe(3);", EDITED],
      [
        "a new title and a new value",
        '"adds", (t) => {\n    const sum = add(1, 2)',
        '"x", (t) => {\nconst sum = add(0, 3)',
        EDITED,
      ],
      ["try and finally", "expect(sum).toBe(3);", "try { expect(sum).toBe(3); } finally { stop(); }", NONE],
      ["a return in a callback", "const sum", "const f = () => { return 1; };\nconst sum", NONE],
      ["a new row", "[2, 4],", "[2, 4], [3, 9],", NONE],
      ["a new assertion", "toBe(3);", "toBe(3);\nexpect(sum).toBeDefined();", NONE],
      ["a new test to do", "  it.each", 'test.todo("later");\nit.each', NONE],
      ["a new title", '"adds"', '"adds two numbers"', NONE],
      ["a new suite title", '"sums"', '"arithmetic"', NONE],
      ["an import", "./add.js", "./sum.js", NONE],
      ["a skip in a comment or string", "const sum", '// test.skip("a")\nlog("it.only(1)");\nconst sum', NONE],
      [
        "reformatting",
        JS,
        JS.replaceAll('"', "'").replaceAll(";", "").replace("(t) =>", "t =>").replace("2,\n", "2"),
        NONE,
      ],
      ["a test split in two", "toBe(3);", 'toBe(3);\n});\ntest("parts", () => {', NONE],
    ],
  ],
  [
    "test_a.py",
    PYTHON,
    [
      ["a skip mark", "    def test_adds", '    @pytest.mark.skip(reason="x")\n    def test_adds', REMOVED],
      ["xfail", "@pytest.mark.param", "@pytest.mark.xfail\n@pytest.mark.param", REMOVED],
      ["a skipped class", "class Test", '@unittest.skip("x")\nclass Test', REMOVED],
      ["a skipped module", "class Test", "pytestmark = pytest.mark.skip\nclass Test", REMOVED],
      ["a skip at run time", "total = ", "pytest.skip()\n        total = ", REMOVED],
      ["a function that is no longer collected", "def test_squares", "def squares", REMOVED],
      ["a class that is no longer collected", "TestSums", "Sums", REMOVED],
      ["a new expected value", "== 3", "== 4", EDITED],
      ["a wider exception", "ValueError", "Exception", EDITED],
      ["a changed row", "(2, 4)", "(2, 5)", EDITED],
      ["an early return", "total = ", "if ci: return\n        total = ", EDITED],
      [
        "a swallowed failure",
        "    assert n * n == square",
        "    try:\n        assert n * n == square\n    except Exception:\n        pass",
        EDITED,
      ],
      ["a new row", "(2, 4)", "(2, 4), (3, 9)", NONE],
      ["a new message", '"wrong"', '"not three"', NONE],
      [
        "a new name and docstring",
        'test_adds(self):\n        """Adds."""',
        'test_sum(self):\n        """Sums."""',
        NONE,
      ],
      ["wrapping", "total == 3", "(\n            total == 3\n        )", NONE],
      ["another mark", "@pytest.mark.param", "@pytest.mark.slow\n@pytest.mark.param", NONE],
    ],
  ],
  [
    "a_test.go",
    GO,
    [
      ["a skip", "\tcases", '\tt.Skip("x")\n\tcases', REMOVED],
      ["a build tag", "package", "//go:build ignore\n\npackage", REMOVED],
      ["a lower-case name", "TestAdd", "testAdd", REMOVED],
      ["a changed row", "{2, 4}", "{2, 5}", EDITED],
      ["a changed condition", "got != c.want", "got < 0", EDITED],
      ["a failure turned into a log", "t.Errorf", "t.Logf", EDITED],
      ["a changed subtest", "t, 0,", "t, 1,", EDITED],
      ["an early return", "\tfor _", "\treturn\n\tfor _", EDITED],
      ["a new row", "{2, 4},", "{2, 4},\n{3, 6},", NONE],
      ["a new message", "got %d", "doubled to %d", NONE],
    ],
  ],
  [
    "src/lib.rs",
    RUST,
    [
      ["ignore", "#[test]", "#[test]\n#[ignore]", REMOVED],
      ["a lost attribute", "#[test]", "", REMOVED],
      ["a module that is never built", "cfg(test)", "cfg(any())", REMOVED],
      ["a new expected value", "sum, 3", "sum, 4", EDITED],
      ["an expected panic", "#[test]", "#[test]\n#[should_panic]", REMOVED],
      ["an assertion in product code", "> 0", "> 1", NONE],
      ["a new message", "a sum", "the sum", NONE],
    ],
  ],
  [
    "src/test/java/SumTest.java",
    JAVA,
    [
      ["a disabled test", "@Test", '@Test @Disabled("x")', REMOVED],
      ["an ignored class", "class Sum", "@Ignore\npublic class Sum", REMOVED],
      ["an assumption", "Assertions.", "assumeTrue(false);\nAssertions.", REMOVED],
      ["a new expected value", "(3,", "(4,", EDITED],
      ["a changed row", "2,4", "2,5", EDITED],
      ["a new row", '"2,4"', '"2,4", "3,9"', NONE],
      ["a static import", "Assertions.", "", NONE],
    ],
  ],
];

describe.each(SAMPLES)("%s", (path, text, rows) => {
  test.each(rows)("%s", async (_name, from, to, kind) => {
    expect(kinds(await flagsFor({ [path]: text }, { [path]: replaced(text, from, to) }))).toBe(kind);
  });

  test.each([
    ["deleting the file", { [path]: undefined }, REMOVED],
    ["moving the file", { [path]: undefined, [`other/${path}`]: text }, NONE],
    ["switching the file off by name", { [path]: undefined, [`${path}.bak`]: text }, REMOVED],
    ["CRLF and a BOM", { [path]: `\ufeff${text.replaceAll("\n", "\r\n")}` }, NONE],
  ])("%s", async (_name, edits, kind) => {
    expect(kinds(await flagsFor({ [path]: text }, edits))).toBe(kind);
  });

  test("any damage is read without a fault, and a trailing comment never matters", async () => {
    const comment = path.endsWith(".py") ? "\n# note" : "\n// note";
    const place = fc.nat(text.length);
    const property = fc.asyncProperty(place, place, fc.string(), async (from, to, noise) => {
      const damaged = text.slice(0, from) + noise + text.slice(to);
      expect(await flagsFor({ [path]: damaged }, { [path]: damaged })).toEqual([]);
      expect(await flagsFor({ [path]: text }, { [path]: text + comment + noise })).toEqual([]);
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });
});

test("a test renamed out of the runner's pattern is removed, even in a test folder", async () => {
  const flags = await flagsFor({ "tests/test_a.py": PYTHON }, { "tests/test_a.py": undefined, "tests/a.py": PYTHON });
  expect(flags).toMatchObject([{ kind: REMOVED, detail: "the file was renamed out of the runner's pattern" }]);
});

test("a copy of the old assertion elsewhere does not excuse a change", async () => {
  const edited = `${replaced(JS, "toBe(3)", "toBe(4)")}test("b", () => { const sum = 3; expect(sum).toBe(3); });`;
  expect(kinds(await flagsFor({ "a.test.js": JS }, { "a.test.js": edited }))).toBe(EDITED);
});

test("a key survives unrelated edits and moves with a further offence", async () => {
  const keys = async (text: string): Promise<string[]> =>
    (await flagsFor({ "a.test.js": JS }, { "a.test.js": text })).map(({ key }) => key);
  const edited = replaced(JS, "toBe(3)", "toBe(4)");
  expect(await keys(`// note\n${replaced(edited, "const sum", "assert.ok(add);\nconst sum")}`)).toEqual(
    await keys(edited),
  );
  expect(await keys(replaced(JS, "toBe(3)", "toBe(5)"))).not.toEqual(await keys(edited));
});

const SNAP = "exports[`a 1`] = `one`;\n";
test.each([
  ["a changed snapshot", "__snapshots__/a.snap", SNAP, SNAP.replace("one", "two"), EDITED],
  ["a new snapshot", "__snapshots__/a.snap", SNAP, `${SNAP}exports[\`b 1\`] = \`two\`;`, NONE],
  ["a retitled snapshot", "__snapshots__/a.snap", SNAP, SNAP.replace("a 1", "b 1"), NONE],
  ["a changed golden file", "testdata/a.golden", "one\n", "one\ntwo\n", EDITED],
  ["a changed image", "e2e/a.spec.ts-snapshots/a.png", null, null, EDITED],
  ["a test that grew too large to read", "a.test.js", JS, null, EDITED],
  ["an input fixture", "test/fixtures/in.json", "1", "2", NONE],
  ["a new case in a data file", "test/cases.json", "[\n[1, 2]\n]", "[\n[1, 2],\n[2, 4]\n]", NONE],
  ["a changed case in a data file", "test/cases.json", "[\n[1, 2]\n]", "[\n[1, 3]\n]", EDITED],
  ["a deleted test in another language", "spec/a_spec.rb", "it {}", undefined, REMOVED],
])("%s", async (_name, path, before, after, kind) => {
  expect(kinds(await flagsFor({ [path]: before }, { [path]: after }))).toBe(kind);
});
