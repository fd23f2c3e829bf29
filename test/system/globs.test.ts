import fc from "fast-check";
import { expect, test } from "vitest";
import { pathMatcher } from "../../src/system/globs.ts";

const RUNS = { seed: 3, numRuns: 300 };

test.each([
  [["src"], ["src", "src/a/b.ts"], ["src2/a.ts", "lib/src/a.ts", "SRC/a.ts"]],
  [["./src/"], ["src/a.ts"], ["src2"]],
  [["."], ["a", ".env", "a/b"], ["../a"]],
  [["src/*"], ["src/a.ts", "src/.env"], ["src/a/b.ts"]],
  [["*.md"], ["README.md"], ["docs/a.md"]],
  [["packages/*/src"], ["packages/a/src/b/c.ts"], ["packages/a/test/c.ts"]],
  [["**/*.{js,ts}"], ["a.js", ".config/a.ts", "../../shared/a.ts"], ["a.tsx"]],
  [["app/[id]/page.tsx"], ["app/[id]/page.tsx"], ["app/other/page.tsx"]],
  [["app/(shop)/*.tsx"], ["app/(shop)/page.tsx"], ["app/shop/page.tsx"]],
  [["app/[id]/**"], ["app/[id]/a/page.tsx"], ["app/other/page.tsx"]],
  [["app/[...slug]/*.tsx"], ["app/[...slug]/page.tsx"], ["app/other/page.tsx"]],
  [["app/[[...slug]]/**"], ["app/[[...slug]]/page.tsx"], ["app/other/page.tsx"]],
  [["app/[user-id]/**"], ["app/[user-id]/page.tsx"], ["app/other/page.tsx"]],
  [["v[0-9].js"], ["v1.js"], ["va.js"]],
  [["!src/made", "src"], ["src/a.ts"], ["src/made/a.ts", "lib/a.ts"]],
  [["!**/*.md"], ["a.ts"], ["docs/a.md"]],
  [[], [], ["a"]],
])("%j matches %j and not %j", (patterns, inside, outside) => {
  expect([...inside, ...outside].filter(pathMatcher(patterns))).toEqual(inside);
});

const name = fc.string({ unit: fc.constantFrom(..."ab.-é []{}()*?+@$^|,"), maxLength: 6 }).map((rest) => `x${rest}`);
const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));

test("a path matches itself and what is below it, whatever characters it holds", () => {
  const property = fc.property(path, path, (folder, below) => {
    expect([folder, `${folder}/${below}`].map(pathMatcher([folder]))).toEqual([true, true]);
    expect(pathMatcher([folder])(`other/${below}`)).toBe(false);
  });
  fc.assert(property, RUNS);
});

test("an exclusion wins, wherever it stands", () => {
  const property = fc.property(fc.array(path), path, (patterns, file) => {
    expect(pathMatcher([`!${file}`, "**", ...patterns])(file)).toBe(false);
    expect(pathMatcher([...patterns, file, `!${file}`])(file)).toBe(false);
  });
  fc.assert(property, RUNS);
});
