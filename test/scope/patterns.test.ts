import fc from "fast-check";
import { expect, test } from "vitest";
import { findingsOf, widened, withFindings, withoutFindings } from "../../src/scope/declared.ts";
import { readPatterns, splitLines, splitWords } from "../../src/scope/patterns.ts";
import { pathMatcher } from "../../src/system/globs.ts";
import { findProject } from "../../src/system/project.ts";
import { sandbox } from "../support/sandbox.ts";

test("paths are read as people type them, and those that escape are refused by name", async () => {
  const box = await sandbox({ files: { "src/a.js": "", "@types/b.ts": "" } });
  box.sh("ln -s ../home out; ln -s src lib; ln -s nowhere dead");
  const project = await findProject(box.dir, box.agentDir);
  const typed = splitWords(`./src/, "my docs" src\\b.js @src/c.js @types lib/*.{js,ts} !src/gen src/../x .`);
  expect(readPatterns(project, typed)).toEqual([
    "src",
    "my docs",
    "src/b.js",
    "src/c.js",
    "@types",
    "src/*.{js,ts}",
    "!src/gen",
    "x",
    ".",
  ]);
  for (const path of [
    "../x",
    "src/../../x",
    "{../x,y}",
    "/etc",
    "C:\\x",
    "~/x",
    "out/x",
    "out/**",
    "dead",
    ".git/hooks",
  ]) {
    expect(() => readPatterns(project, ["src", path]), path).toThrow(`${path} `);
  }
});

test("a list from the editor may have a BOM, CRLF, bullets, a title and blank lines", () => {
  expect(splitLines("\uFEFF# Scope\r\n\r\n- `src/`\r\n* my docs\r\n2) #odd.js\r\n")).toEqual([
    "src/",
    "my docs",
    "#odd.js",
  ]);
});

test("accepting never widens the scope, and adding settles exactly what it covers", () => {
  const paths = fc.uniqueArray(fc.constantFrom("a/1", "a/2", "b/1", "c"));
  fc.assert(
    fc.property(paths, paths, fc.constantFrom("a", "b/*", "c"), (strayed, accepted, added) => {
      const scope = withFindings({ patterns: ["z"], findings: [] }, "tree", strayed);
      const after = withoutFindings(scope, (path) => accepted.includes(path));
      expect(after.patterns).toEqual(["z"]);
      expect(findingsOf(withFindings(after, "later", strayed)).sort()).toEqual(strayed.toSorted());
      expect(findingsOf(widened(scope, [added]))).toEqual(strayed.filter((path) => !pathMatcher([added])(path)));
    }),
    { seed: 6 },
  );
});
