import { expect, test } from "vitest";
import { redirectVariables } from "../../src/proof/checkout/environment.ts";
import { namesPaths, withUsableShebang } from "../../src/proof/checkout/installed-paths.ts";
import { isNamed } from "../../src/proof/checkout/missing-output.ts";
import { type Idle, LIMITS, surplus } from "../../src/proof/checkout/pool.ts";
import { importFolders } from "../../src/proof/checkout/python.ts";
import { Relocation } from "../../src/proof/checkout/relocation.ts";

const relocation = new Relocation([
  { from: "/no/my app", to: "/no/copy" },
  { from: "/no/envs/x", to: "/no/copy/.venv" },
]);

test.each([
  ["/no/my app/src\n", "/no/copy/src\n"],
  ['{"url":"file:///no/my%20app"}', '{"url":"file:///no/copy"}'],
  ["NODE_PATH='/no/my app/a:/no/my app/b'", "NODE_PATH='/no/copy/a:/no/copy/b'"],
  ["#!/no/envs/x/bin/python", "#!/no/copy/.venv/bin/python"],
  ["sqlite:////no/my app/dev.db", "sqlite:////no/copy/dev.db"],
  ["sqlite:///no/envs/x/dev.db", "sqlite:///no/copy/.venv/dev.db"],
  ["DIR:-/no/envs/x -I/no/envs/x", "DIR:-/no/copy/.venv -I/no/copy/.venv"],
  ["/no/my apple /no/my app-2 /other/no/my app https://no/envs/x $HOME/no/envs/x", undefined],
])("a path in %j", (text, moved) => expect(relocation.text(text)).toBe(moved ?? text));

test("of a folder as plain as /app, only variables that hold paths are changed", () => {
  const env = { PYTHONPATH: "/app/src:/lib", BASE_URL: "/app", HOME: "/app/home", PATH: "/bin" };
  expect(redirectVariables(env, new Relocation([{ from: "/app", to: "/no/copy" }]))).toEqual({
    PYTHONPATH: "/no/copy/src:/lib",
  });
});

test.each([
  ["node_modules/.pnpm/a@1/node_modules/a/node_modules/.bin/a", true],
  ["node_modules/.pnpm-workspace-state-v1.json", true],
  [".venv/bin/activate.fish", true],
  [".venv/lib/python3.12/site-packages/__editable___a_1_finder.py", true],
  [".venv\\Lib\\site-packages\\a-1.dist-info\\direct_url.json", true],
  [".venv/lib/python3.12/site-packages/a/core.py", false],
  ["node_modules/a/index.js", false],
])("%s may name the project's folder: %s", (path, names) => expect(namesPaths(path)).toBe(names));

test.each([
  ["#!/a/bin/python3\nmain()", "#!/a/bin/python3"],
  ["#!/a b/bin/python -E\nmain()", "#!/bin/sh"],
  [`#!/${"a".repeat(130)}/bin/python\nmain()`, "#!/bin/sh"],
  ["#!/usr/bin/env /a/bin/node\nmain()", "#!/usr/bin/env /a/bin/node"],
])("the first line of %j", (script, line) => expect(withUsableShebang(script).split("\n")[0]).toBe(line));

test.each([
  ["a.pth", "/p/src\n", ["/p/src"]],
  ["__editable___a_finder.py", "MAPPING: dict[str, str] = {'a': '/p/lib/a', 'b': '/p/b'}\n", ["/p/lib", "/p"]],
  ["__editable___a_finder.py", "MAPPING = {'a': '/p/source'}\n", undefined],
  ["_a_editable_loader.py", "install('/p/build')", undefined],
])("the editable install %s with %j", (name, text, folders) => expect(importFolders(name, text)).toEqual(folders));

test.each([
  ["pkg/dist", "Cannot find module './dist/a.js'", true],
  ["data.bin", "no such file: data.bin", true],
  ["build", "the build failed in rebuild/a", false],
])("%s is named in %j: %s", (path, text, named) => expect(isNamed(path, text)).toBe(named));

const NOW = 2 * LIMITS.ageMs;
test.each<[string, Partial<Idle>[], number[]]>([
  ["a third of one project", [{ project: "a" }, { project: "a" }, { project: "a" }, {}], [2]],
  ["a ninth", Array.from({ length: 9 }, () => ({})), [8]],
  ["all but the last used, when that fills the room", [{ bytes: LIMITS.bytes + 1 }, {}], [1]],
  ["one unused, old or of a project that is gone", [{ used: 0 }, { made: 0 }, { project: "gone" }, {}], [0, 1, 2]],
])("pruning removes %s", (_, given, removed) => {
  const idle = given.map((one, at) => ({ folder: `${at}`, project: `${at}`, bytes: 1, made: NOW, used: NOW, ...one }));
  expect(surplus(idle, NOW, (project) => project !== "gone").map(({ folder }) => Number(folder))).toEqual(removed);
});
