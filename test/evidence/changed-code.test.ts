import fc from "fast-check";
import { expect, test } from "vitest";
import { compareCode } from "../../src/evidence/code/changed-code.ts";
import { mutate } from "../../src/evidence/code/mutations.ts";
import { withSyntaxTree } from "../../src/map/languages/parse.ts";

const compare = async (path, before, after) =>
  (await compareCode(new Map([[path, before]]), new Map([[path, after]])))[0];
const linesOf = ({ statements }) => statements.filter(({ declares }) => !declares).map(({ changed }) => changed);
const inFunction = (body) => `function f(a) {\n${body}\n}\n`;

test.each([
  ["a new statement", "a.js", inFunction("g();"), inFunction("g();\nh();"), [3]],
  ["a comment", "a.js", inFunction("g();"), inFunction("// Why.\ng(); /* So. */"), []],
  ["formatting and quotes", "a.js", inFunction("g('a', b)"), inFunction('g(\n  "a",\n  b,\n);'), []],
  ["CRLF", "a.js", inFunction("g();"), inFunction("g();").replaceAll("\n", "\r\n"), []],
  ["a deletion", "a.js", inFunction("g();\nh();"), inFunction("h();"), []],
  [
    "a line within a long statement",
    "a.js",
    inFunction("g({\na: 1,\nb: 2,\n});"),
    inFunction("g({\na: 1,\nb: 3,\n});"),
    [4],
  ],
  [
    "two returns that change places",
    "a.js",
    inFunction("if (a) return 1;\nreturn 2;"),
    inFunction("if (a) return 2;\nreturn 1;"),
    [2, 3],
  ],
  ["the body of a one-line function", "a.js", "", "export const f = (a) => a + 1;\n", [1]],
  ["an exported constant", "a.js", "", "exports.limit = 5;\n", [1]],
  ["wiring", "a.js", "", 'const b = require("b");\nmodule.exports = { b };\n', []],
  ["types", "a.ts", inFunction("const b = g(a);"), `type A = 1;\n${inFunction("const b: A = g<A>(a!) as A;")}`, []],
  [
    "a docstring and annotations",
    "a.py",
    "def f(a):\n    return a\n",
    'def f(a: int) -> int:\n    """Why."""\n    return a\n',
    [],
  ],
  ["imports for types", "a.py", "", "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    x = 1\n", []],
  [
    "branches",
    "a.py",
    "",
    "def f(a):\n    try:\n        if a:\n            pass\n        elif g(a):\n            return 1\n    finally:\n        h()\n",
    [3, 5, 6, 8],
  ],
  [
    "Go",
    "a.go",
    "",
    "package a\n\nconst N = 1\n\nfunc F(a int) int {\n\tswitch a {\n\tcase 1:\n\t\treturn 2\n\t}\n\treturn a\n}\n",
    [6, 8, 10],
  ],
  [
    "Rust, less its tests",
    "a.rs",
    "",
    "fn f() -> u8 {\n    1\n}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() { g(); }\n}\n",
    [2],
  ],
  ["a language with no grammar", "a.kt", "", "// Why.\nfun f() {\n  g()\n}\n", [2, 3]],
  [
    "only the tests of a test file",
    "a.test.js",
    "",
    'const a = g();\ndescribe("s", () => {\n  it("t", () => {\n    h();\n  });\n});\n',
    [4],
  ],
])("the changed lines of %s", async (_name, path, before, after, lines) => {
  expect(linesOf(await compare(path, before, after))).toEqual(lines);
});

test("a function that moves to another file is not new", async () => {
  const text = inFunction("return g(a);");
  const files = await compareCode(
    new Map([["a.js", `${text}h();\n`]]),
    new Map(Object.entries({ "a.js": "h();\n", "b.js": text })),
  );
  expect(files.flatMap(linesOf)).toEqual([]);
});

const SAMPLES = [
  ["a.js", "const f = (a) => {\n  if (a > 1 && b) return 2;\n};\n", '{ if (+"1") return undefined; '],
  ["a.ts", "const f = (a: number): boolean => a > 1;\n", "=> undefined as never;"],
  ["a.tsx", "function F({ a }: P) {\n  return a ? <b /> : <i />;\n}\n", "return undefined as never;"],
  [
    "a.py",
    'class A:\n\tdef f(self, a):\n\t\t"""Why."""\n\t\tif a and b:\n\t\t\treturn a + 1\n',
    '"""\n\t\treturn\n\t\tif a',
  ],
  ["a.py", "\n\ndef f(a):\n    return a == 1\n", ":\n    return\n    return a"],
  ["a.py", "def f(a): return a == 1\n", ": return; return a"],
  [
    "a.go",
    "package a\nfunc F(a int) (*T, error) {\n\tif a < 1 {\n\t\treturn nil, nil\n\t}\n\treturn g(a)\n}\n",
    "return *new(*T), *new(error) }",
  ],
  ["a.go", "package a\nfunc (t T) F(a int) (n int) {\n\treturn a - 1\n}\n", "if true { return };"],
  [
    "a.rs",
    "fn f(a: u8) -> io::Result<u8> {\n    if a == 1 { g() } else { h() }\n}\n",
    "return Ok(Default::default());",
  ],
  ["A.java", "class A {\n  boolean f(int a) {\n    return a >= 1;\n  }\n}\n", "if (true) return false;"],
  ["A.cs", "class A {\n  void F(int a) {\n    if (a != 1) G();\n  }\n}\n", "if (true) return ;"],
  ["a.cpp", "int f(int a) {\n  return a * 2;\n}\n", "if (true) return {};"],
  ["a.rb", "def f(a)\n  if a > 1\n    g\n  end\nend\n", "return; if a"],
  ["a.php", "<?php\nfunction f($a) {\n  return $a === 1;\n}\n", "if (true) return null;"],
];

test.each(SAMPLES)("each mutant of %s parses", async (path, text, emptied) => {
  const { statements, language } = await compare(path, "", text);
  const flips = statements.flatMap((one) => one.flips);
  const empty = statements.find(({ emptying }) => emptying).emptying;
  expect([mutate(text, empty), flips.length > 0]).toEqual([expect.stringContaining(emptied), true]);
  for (const mutation of [empty, ...flips])
    expect([mutation.says, await withSyntaxTree(language, mutate(text, mutation), (root) => root.hasError)]).toEqual([
      mutation.says,
      false,
    ]);
});

test("a text that is cut anywhere gives statements within it, and none against itself", async () => {
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...SAMPLES), fc.nat(), async ([path, whole], at) => {
      const text = `${whole.slice(0, at % whole.length)}é😀`;
      for (const { line, lastLine } of (await compare(path, whole, text)).statements)
        expect(line >= 1 && line <= lastLine && lastLine <= text.split("\n").length).toBe(true);
      expect((await compare(path, text, text)).statements).toEqual([]);
    }),
    { seed: 17, numRuns: 100 },
  );
});

test("a chain of thousands of operators is read without running out of stack", async () => {
  expect(linesOf(await compare("a.js", "", `const a = ${Array(6_000).fill("b").join(" + ")};\n`))).toEqual([1]);
});

test.each(SAMPLES.filter(([path, text]) => /\.(?:js|py|go)$/.test(path) && !text.includes("\n\tdef")))(
  "the traps of %s parse",
  async (path, text) => {
    const { statements, language } = await compare(path, "", text);
    const trapped = mutate(text, ...statements.flatMap(({ trap, declares }) => (declares ? [] : (trap ?? []))));
    expect([trapped === text, await withSyntaxTree(language, trapped, (root) => root.hasError)]).toEqual([
      false,
      false,
    ]);
  },
);
