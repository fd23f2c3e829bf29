import { posix } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { languageOf } from "../../../src/map/languages/names.ts";
import { outlineOf } from "../../../src/map/languages/parse.ts";
import { MAX_TARGETS, resolverFor } from "../../../src/map/languages/resolve.ts";
import type { Layout } from "../../../src/map/outline.ts";
import { REPOSITORIES } from "./repositories.ts";

async function layoutOf(files: Record<string, string>): Promise<Layout> {
  const paths = Object.keys(files).sort();
  const declares = new Map<string, string[]>();
  for (const [path, text] of Object.entries(files)) {
    const language = languageOf(path);
    if (language && text) declares.set(path, (await outlineOf(language, text)).declares);
  }
  return {
    has: (path) => Object.hasOwn(files, path),
    filesIn: (folder) => paths.filter((path) => posix.dirname(path) === (folder || ".")),
    named: (name) => paths.filter((path) => posix.basename(path) === name),
    declaring: (name) => paths.filter((path) => declares.get(path)?.includes(name)),
    read: (path) => files[path],
  };
}

async function targets(files: Record<string, string>, path: string, text: string) {
  const resolve = resolverFor(await layoutOf({ ...files, [path]: files[path] ?? "" }));
  const { imports } = await outlineOf(languageOf(path) ?? "go", text);
  expect(imports).not.toEqual([]);
  return [...new Set(imports.flatMap((imported) => resolve(path, imported)))].sort().join(" ");
}

describe.each(Object.entries(REPOSITORIES))("%s", (_, { empty, written, cases }) => {
  const files = { ...Object.fromEntries(empty.split(/\s+/).map((path) => [path, ""])), ...written };

  test.each(cases)("in %s, %j leads to %j", async (path, text, expected) => {
    expect(await targets(files, path, text)).toBe(expected);
  });

  test("CRLF and a BOM in other files change nothing", async () => {
    const saved = Object.entries(written).map(([path, text]) => [path, `\uFEFF${text.replaceAll("\n", "\r\n")}`]);
    for (const [path, text, expected] of cases) {
      expect(await targets({ ...files, ...Object.fromEntries(saved) }, path, text)).toBe(expected);
    }
  });

  test("broken configuration gives only files that exist", async () => {
    const odd = fc.constantFrom("null", "1", "[]", "{}", '""', '"*"', '"!"', '"../../.."', '"/"', "[[", "\n");
    const damage = fc.tuple(fc.constantFrom(...Object.keys(written)), fc.nat(), odd, fc.constantFrom(...cases));
    const harmless = fc.asyncProperty(damage, async ([name, at, put, [path, text]]) => {
      const pieces = (written[name] ?? "").split(/("[^"]*")/);
      const broken = pieces.with(at % pieces.length, put).join("");
      const found = await targets({ ...files, [name]: broken }, path, text);
      expect(found.split(" ").filter((file) => file && !(file in files))).toEqual([]);
    });
    await fc.assert(harmless, { seed: 3, numRuns: 40 });
  });
});

test.each([
  ["extends itself", '{ "extends": ["./tsconfig.json", "."] }'],
  ["nests without end", "[".repeat(100_000)],
  ["has the wrong shape", '{ "extends": 1, "references": 2, "compilerOptions": { "paths": [1], "baseUrl": {} } }'],
])("a tsconfig that %s leaves relative imports working", async (_, config) => {
  expect(await targets({ "tsconfig.json": config, "b.ts": "" }, "a.ts", 'import "x"; import "./b";')).toBe("b.ts");
});

test("one import leads to a bounded number of files", async () => {
  const files = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`big/f${index}.go`, ""]));
  const found = await targets({ ...files, "go.mod": "module m" }, "a.go", 'package a\nimport "m/big"');
  expect(found.split(" ")).toHaveLength(MAX_TARGETS);
});

test("a large workspace is not read whole for one import", async () => {
  const members = Array.from({ length: 300 }, (_, n) => [`packages/p${n}/package.json`, `{ "name": "@w/p${n}" }`]);
  const layout = await layoutOf({
    ...Object.fromEntries(members),
    "package.json": '{ "workspaces": ["packages/*"] }',
    "packages/p7/index.js": "",
  });
  const opened = new Set<string>();
  const resolve = resolverFor({ ...layout, read: (path) => opened.add(path) && layout.read(path) });
  expect(resolve("a.js", { from: "@w/p7", names: ["*"] })).toEqual(["packages/p7/index.js"]);
  expect([...opened]).toEqual(["package.json", "packages/p7/package.json"]);
});
