import fc from "fast-check";
import { expect, test } from "vitest";
import { tokensIn } from "../../src/audit/tokens.ts";
import { LANGUAGES } from "../../src/map/languages/names.ts";
import { found, total } from "./audited.ts";

const braced = (head: string, declare: string, tail = ""): string =>
  `${head} {\n  ${declare} SUM = 0;\n  for (${declare} i = 0; i < N; i++) {\n    if (i % 2 == 0) {\n      SUM += weigh(i) * 3;\n    }\n  }\n  SUM = SUM + N / 2;\n  return round(SUM);\n}\n${tail}`;
const COPIED = {
  ts: braced("function NAME(N: number)", "let"),
  java: braced("class A { int NAME(int N)", "int", "}"),
  cs: braced("class A { int NAME(int N)", "int", "}"),
  c: braced("int NAME(int N)", "int"),
  php: braced("<?php function NAME(N)", "").replace(/\b(SUM|N|i)\b/g, "$$$1"),
  go: "package a\nfunc NAME(N []int) int {\n\tSUM := 0\n\tfor _, v := range N {\n\t\tif v > 0 {\n\t\t\tSUM += v * 2\n\t\t}\n\t}\n\tSUM = SUM + len(N)\n\treturn SUM\n}\n",
  rs: "fn NAME(N: &[i32]) -> i32 {\n  let mut SUM = 0;\n  for v in N {\n    if *v > 0 {\n      SUM += v * 2;\n    }\n  }\n  SUM += 1;\n  SUM\n}\n",
  py: "def NAME(N):\n    SUM = 0\n    for v in N:\n        if v.price > 0:\n            SUM += v.price * v.count\n        else:\n            SUM -= 1\n    tax = SUM * 0.2\n    return round(SUM + tax)\n",
  rb: "def NAME(N)\n  SUM = 0\n  N.each do |v|\n    if v.price > 0\n      SUM += v.price * v.count\n    end\n  end\n  tax = SUM * 0.2\n  (SUM + tax).round\nend\n",
};

test.each(Object.entries(COPIED))("a renamed copy is a clone in .%s, and other logic is not", async (end, text) => {
  const as = (name, n, sum) => text.replace("NAME", name).replaceAll("SUM", sum).replace(/\bN\b/g, n);
  const first = { [`a.${end}`]: as("first", "count", "sum") };
  expect(await found("clone", { ...first, [`b.${end}`]: as("second", "size", "result") })).toHaveLength(1);
  expect(await found("clone", { ...first, [`b.${end}`]: as("second", "n", "r").replace("+=", "*=") })).toEqual([]);
});

test("a copy is found with its members and literals changed, and under CRLF, a BOM and comments", async () => {
  const copy = total("b", "rows", "acc").replaceAll("price", "cost").replace("0.2", "0.3 /* VAT */");
  const files = { "a.js": total("a"), "b.js": `\uFEFF${copy.replaceAll("\n", "\r\n")}` };
  expect(await found("clone", files)).toEqual(["a.js:1 a"]);
});

test("a block pasted into another function is one clone, and tests may repeat themselves", async () => {
  const block = Array.from({ length: 12 }, (_, n) => `  const v${n} = step${n}(input, options.key${n});`).join("\n");
  const files = { "a.js": `function a() {\n${block}\n}`, "b.js": `function b() {\n  if (x) return 1;\n${block}\n}` };
  expect(await found("clone", files)).toEqual(["a.js:2 a"]);
  expect(await found("clone", { "a.js": total("a"), "a.test.js": total("b") })).toEqual([]);
});

test("an export is used by a test, an entry point, or whatever an entry point passes on", async () => {
  const files = {
    "package.json": JSON.stringify({
      main: "dist/api.js",
      bin: { tea: "./run.js" },
      exports: { "./extra/*": "./dist/extra/*.js" },
      scripts: { seed: "node tools/seed.js" },
    }),
    "src/api.ts": 'export * from "./all.js";\nexport { one as uno } from "./some.js";\nexport const own = 1;',
    "src/all.ts": 'export * as deep from "./deep.js";\nexport const every = 1;',
    "src/deep.ts": "export const below = 1;",
    "src/some.ts":
      "export const one = 1;\nexport const tested = 2;\n// dead\nexport function dead() { return dead(); }\nexport default 3;",
    "src/extra/more.ts": "export const more = 1;",
    "src/orphan.ts": "export function lost() {}",
    "run.js": "export const run = 1;",
    "tools/seed.js": "export const seed = 1;",
    "test/some.test.ts": 'import three, { tested } from "../src/some.js";\n// dead',
  };
  expect(await found("unused-export", files)).toEqual(["some.ts:4 dead", "orphan.ts:1 lost"]);
  expect(await found("unused-file", files)).toEqual(["orphan.ts:1"]);
});

test("namespaces, computed imports, renamed exports and templates are uses", async () => {
  const files = {
    "index.js": `import * as all from "./all.js";\nimport * as part from "./part.js";\nimport { b } from "./renamed.js";
      all[process.argv[2]](part.taken, b); import(\`./locales/\${b}.js\`); const { c } = require("./common.js");`,
    "all.js": "export function any() {}",
    "part.js": "export const taken = 1;\nexport const left = 2;\nexport const shown = 3;",
    "renamed.js": "const a = 1;\nexport { a as b };",
    "common.js": "function c() {}\nfunction d() {}\nmodule.exports = { c, d };",
    ...Object.fromEntries([..."xyz"].map((job) => [`jobs/${job}.js`, "export function perform() {}"])),
    "action.js": "export const undo = register({});",
    "locales/en.js": "export const hello = 1;",
    "App.vue": "<script>import { shown } from './part.js'</script>",
  };
  expect(await found("unused-export", files)).toEqual(["part.js:2 left", "common.js:2 d"]);
});

test.each([
  [
    "a.py:3 dead",
    {
      "a.py": "def used():\n  pass\ndef dead():\n  pass\n@route\ndef view():\n  pass\n",
      "test_a.py": "from a import used",
    },
  ],
  ["a.go:2 Dead", { "internal/a/a.go": "package a\nfunc Dead() {}", "b/b.go": "package b\nfunc Public() {}" }],
  [
    "a.rs:1 dead",
    { "src/main.rs": "mod a;\nfn main() { a::used() }", "src/a.rs": "pub fn dead() {}\npub fn used() {}" },
  ],
  ["a.rs:1 dead", { "src/lib.rs": "pub mod a;", "src/a.rs": "pub(crate) fn dead() {}\npub fn api() {}" }],
  [
    "B.java:1 B",
    {
      "A.java": "public class A { public static void main(String[] a) {} }",
      "B.java": "public class B {}",
      "C.java": "@Service\npublic class C {}",
    },
  ],
  ["B.cs:1 B", { "A.cs": "class A { static void Main() {} }", "B.cs": "public class B {}" }],
  ["a.c:1 dead", { "a.c": "int dead(void) { return 1; }\n#define twice(a) dead_end(a)\nint main(void) { return 0; }" }],
  ["a.rb:1 dead", { "a.rb": "def dead\nend\ndef used\nend\ndef used?\nend\nused\nused?" }],
  ["a.php:2 dead", { "a.php": "<?php\nfunction dead() {}\nfunction used() {}\nadd_action('used');" }],
])("%s is unused, and nothing beside it", async (expected, files) => {
  expect(await found("unused-export", files)).toEqual([expected]);
});

test("a Java file whose class is not public is not unused for one dead method", async () => {
  const files = {
    "A.java": "public class A { public static void main(String[] a) { new B(); } }",
    "B.java": "class B { public static void dead() {} }",
  };
  expect(await found("unused-file", files)).toEqual([]);
});

test("a wrapper passes exactly its parameters to the project's own function", async () => {
  const text = `function real(a, b) { return a + b; }
function plain(a: number, b: number): number {\n  return real(a, b);\n}
const arrow = async (a, b) => await real(a, b);
function swapped(a, b) { return real(b, a); }
function bound(a) { return real(a, 1); }
function preset(a, b = 2) { return real(a, b); }
function named(a) { return parseInt(a); }
function guard(a): a is string { return real(a); }`;
  expect(await found("wrapper", { "a.ts": text })).toEqual(["a.ts:2 plain", "a.ts:5 arrow"]);
  const python =
    'def real(a):\n  return a\ndef thin(a):\n  """Doc."""\n  return real(a)\ndef no(a):\n  return not real(a)\n';
  expect(await found("wrapper", { "a.py": python })).toEqual(["a.py:3 thin"]);
});

test("a cycle counts only the imports that load with the file", async () => {
  const a = { "a.ts": '\nimport { b } from "./b.js";\nexport const a = 1;\nexport type A = 1;' };
  const back = (text: string) => found("import-cycle", { ...a, "b.ts": `${text}\nexport const b = 1;` });
  expect(await back('import { a } from "./a.js";')).toEqual(["a.ts:2"]);
  for (const harmless of ['import type { a } from "./a.js";', 'import { A } from "./a.js";', '() => import("./a.js");'])
    expect(await back(harmless)).toEqual([]);
  expect(await found("import-cycle", { "a.py": "import b", "b.py": "from a import x" })).toEqual(["a.py:1"]);
  expect(await found("import-cycle", { "a.py": "import b", "b.py": "def f():\n  import a" })).toEqual([]);
  expect(await found("import-cycle", { "a.h": '#include "b.h"', "b.h": '#include "a.h"' })).toEqual(["a.h:1"]);
  const ruby = { "a.rb": 'require_relative "b"', "b.rb": 'require_relative "a"' };
  expect(await found("import-cycle", ruby)).toEqual(["a.rb:1"]);
});

test("size and branching count code, and not comments, data or a flat switch", async () => {
  const lines = (count: number, line: string) => `${line}\n`.repeat(count);
  const files = {
    "long.js": lines(501, "go();"),
    "made.js": `// Generated from a grammar\n${lines(501, "go();")}`,
    "tiny.js": `function tiny(a) {${"if (a) go();".repeat(200)}}`,
    "talk.js": lines(600, "// if (a) go();"),
    "data.js": `x = [\n${lines(600, "'a',")}]`,
    "ifs.js": `function ifs(a) {\n${lines(16, "if (a) go();")}}\nfunction flat(a) { switch (a) {\n${lines(40, "case 1: go('if');")}} }`,
  };
  expect(await found("oversized-file", files)).toEqual(["long.js:1"]);
  expect(await found("complex-function", files)).toEqual(["ifs.js:1 ifs"]);
});

test("every token of any text starts on the line that it names", () => {
  const piece = fc.constantFrom(...'a 1 \n \n ` $ { } { \' " / /* */ // # \\ = ( """ é'.split(" "), " ");
  fc.assert(
    fc.property(fc.constantFrom(...LANGUAGES), fc.array(piece, { maxLength: 60 }), (language, pieces) => {
      const lines = pieces.join("").split("\n");
      for (const { text, line } of tokensIn(language, lines.join("\n")))
        expect(lines[line - 1]).toContain(text.split("\n")[0]);
    }),
    { seed: 6, numRuns: 500 },
  );
});
