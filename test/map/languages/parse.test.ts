import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { affectsResolution, isSource, LANGUAGES, languageOf } from "../../../src/map/languages/names.ts";
import { outlineOf } from "../../../src/map/languages/parse.ts";
import type { Definition } from "../../../src/map/outline.ts";
import { SAMPLES } from "./samples.ts";

function written({ line, endLine, exported, kind, owner, name, signature, doc }: Definition) {
  const title = `${line}-${endLine} ${exported ? "+" : "-"}${kind} ${owner ? `${owner}.` : ""}${name}`;
  return [title, signature, doc].filter(Boolean).join(" | ");
}

const marked = ({ exported, name }: Definition) => (exported ? "+" : "-") + name;

describe.each(LANGUAGES)("%s", (language) => {
  const { text, symbols, imports, declares = [] } = SAMPLES[language];

  test("gives the symbols, imports and namespaces", async () => {
    const outline = await outlineOf(language, text);
    expect({
      ...outline,
      symbols: outline.symbols.map(written),
      imports: Object.fromEntries(outline.imports.map(({ from, names }) => [from, names.join(" ")])),
    }).toEqual({ symbols, imports, declares, partial: false });
  });

  test("reads CRLF, a BOM and a missing last line break alike", async () => {
    const saved = `\uFEFF${text.trimEnd().replaceAll("\n", "\r\n")}`;
    expect(await outlineOf(language, saved)).toEqual(await outlineOf(language, text));
  });

  test("keeps what comes before a syntax error", async () => {
    const outline = await outlineOf(language, `${text}\n) ] = (\n`);
    expect(outline.partial).toBe(true);
    expect(outline.symbols.map(written)).toEqual(expect.arrayContaining(symbols.slice(0, -1)));
  });

  test("gives a sound outline of any cut or mutation, whatever its line ends", async () => {
    const place = fc.nat(text.length);
    const piece = fc.constantFrom("", ..."{}()\"'`\\#\n\0é😀", "/*", '"""', "${", "\n#if A\n", "\ud800");
    const edits = fc.array(fc.tuple(place, fc.nat(20), piece), { maxLength: 4 });
    const sound = fc.asyncProperty(edits, fc.option(place, { nil: undefined, freq: 2 }), async (changes, end) => {
      const broken = changes
        .reduce((so, [at, length, put]) => so.slice(0, at) + put + so.slice(at + length), text)
        .slice(0, end);
      const outline = await outlineOf(language, broken);
      for (const { name, line, endLine, signature } of outline.symbols) {
        expect(name).not.toBe("");
        expect(1 <= line && line <= endLine && endLine <= broken.split("\n").length).toBe(true);
        expect(signature).toMatch(/^[^\n]{0,160}$/);
      }
      expect(await outlineOf(language, `\uFEFF${broken.replaceAll("\n", "\r\n")}`)).toEqual(outline);
    });
    await fc.assert(sound, { seed: 3, numRuns: 40 });
  });

  test.each(["(", "{", "class A {\n"])("survives %j nested thousands deep", async (opening) => {
    const { symbols } = await outlineOf(language, text + opening.repeat(2000));
    expect(symbols.length).toBeGreaterThan(0);
  });
});

test.each([
  ["__all__ decides", "python", "__all__ = ['_a']\ndef _a(): pass\ndef b(): pass\n", "+_a -b"],
  ["a definition under a condition", "python", "try:\n  import x\nexcept E:\n  def a(): pass\n", "+a"],
  ["a default export by name", "typescript", "class A {}\nclass B {}\nexport default A;", "+A -B"],
  ["a wrapped default export", "tsx", "function A() {}\nexport default memo(A);", "+A"],
  ["declarations outside a module are global", "typescript", "declare function a(): void;", "+a"],
  ["a namespace's own exports", "typescript", "export namespace N { export const a = 1; const b = 2; }", "+N +a -b"],
  ["braces in a class's head", "typescript", "class A<T = {}> extends B({ c: 1 }) {\n  d() {}\n}", "-A -d"],
  [
    "generic calls without semicolons",
    "typescript",
    "interface A {\n  <T>(a: T): T\n  <T>(): T\n}\ntype B = 1",
    "-A -B",
  ],
  ["a body that lacks a brace", "java", "class A {\n  void b() {\n    if (x) {\n  }\n  void c() {\n  }\n}", "-A -b -c"],
  ["a body that lacks a bracket", "python", "def a():\n  x = f(\n\ndef b():\n  pass\n", "+a +b"],
  ["a CommonJS class", "javascript", "module.exports = class A { b() {} #c() {} };", "+A +b -#c"],
  ["an exported macro", "rust", "#[macro_export]\nmacro_rules! a { () => {} }\nmacro_rules! b { () => {} }", "+a -b"],
  ["items inside a cfg macro", "rust", "cfg_net! {\n    pub fn a() {}\n}\n", "+a"],
  ["both whole branches", "cpp", "#if A\nvoid a() {}\n#else\nvoid b() {}\n#endif\n", "+a +b"],
  ["code that is switched off", "cpp", "#if 0\nvoid a() {}\n#else\nvoid b() {}\n#endif\n", "+b"],
  ["an anonymous namespace", "cpp", "namespace {\nvoid a() {}\n}\n", "-a"],
  ["a header for C and C++", "cpp", '#ifdef X\nextern "C" {\n#endif\nvoid a(void);\n#ifdef X\n}\n#endif\n', "+a"],
  ["a private def", "ruby", "class A\n  private def b; end\n  def c; end\nend\n", "+A -b +c"],
  ["names in any script", "go", "package a\nfunc Ärger() {}\nfunc 名前() {}\n", "+Ärger -名前"],
] as const)("finds and marks: %s", async (_, language, text, expected) => {
  const { symbols, partial } = await outlineOf(language, text);
  expect([symbols.map(marked).join(" "), partial]).toEqual([expected, false]);
});

test("a file too dense to parse gives its start, and does not disturb the next", async () => {
  const outline = await outlineOf("javascript", `function first() {}\nx = [\n${"1,\n".repeat(200_000)}];`);
  expect([outline.symbols.map(marked), outline.partial]).toEqual([["-first"], true]);
  expect((await outlineOf("javascript", "function next() {}")).symbols.map(marked)).toEqual(["-next"]);
});

test("more symbols than the limit give a partial outline", async () => {
  const { symbols, partial } = await outlineOf("cpp", "#define A 1\n".repeat(5001));
  expect([symbols.length, partial]).toEqual([5000, true]);
});

test("an import of more names than the limit counts as whole", async () => {
  const names = Array.from({ length: 300 }, (_, index) => `n${index}`);
  const { imports } = await outlineOf("typescript", `import { ${names} } from "./a";`);
  expect(imports[0]?.names).toEqual([...names.slice(0, 200), "*"]);
});

test.each([
  ["src/a.mts", "typescript", true, false],
  ["A.CPP", "cpp", true, false],
  ["a.kt", undefined, true, false],
  ["a.ts/README", undefined, false, false],
  [".c", undefined, false, false],
  ["web/tsconfig.base.json", undefined, false, true],
  ["go.mod", undefined, false, true],
  ["my-package.json", undefined, false, false],
])("what the name %s says", (path, ...expected) => {
  expect([languageOf(path), isSource(path), affectsResolution(path)]).toEqual(expected);
});
