/** Evidence under each real runner, with no set-up. `.ci/run` installs Jest, Mocha, c8 and ts-jest beside pnpm. */
import { realpathSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import which from "which";
import { PACKAGE_ROOT } from "../support/environment.ts";
import { InProcessAgent } from "../support/in-process.ts";
import { has } from "../support/programs.ts";
import { sandbox } from "../support/sandbox.ts";

/** Each language's change adds a function of two branches, and a test of only the first. */
const script = (typed, imports, { source = "tea.js", tests = "tea.test.js" } = {}) => {
  const [head, fn] = typed
    ? [`${imports}import * as tea from "./tea";\n`, (name) => `export const ${name} = (cups: number): number => {`]
    : [`${imports}const tea = require("./tea.js");\n`, (name) => `exports.${name} = (cups) => {`];
  const old = `${typed ? "type Cups = number;" : "// Tea."}\n${fn("water")}\n  return cups * 2;\n};\n`;
  const check = (title, call) => `it("${title}", () => {\n  if (tea.${call}) throw new Error("wrong");\n});\n`;
  const before = head + check("pours", "water(2) !== 4");
  return {
    before: { [source]: old, [tests]: before },
    after: {
      [source]: `${old}${fn("leaves")}\n  if (cups < 9) {\n    return cups + 1;\n  }\n  return 10;\n};\n`,
      [tests]: before + check("weighs", "leaves(2) !== 3"),
    },
    missed: `${source}:9`,
  };
};
const NODE_TEST = 'const { it } = require("node:test");\n';
const TYPED = { source: "tea.ts", tests: "tea.test.ts" };

const OLD_PY = "def water(cups):\n    return cups * 2\n";
const OLD_PY_TEST =
  "import unittest\nimport tea\nclass TestTea(unittest.TestCase):\n    def test_pours(self):\n        self.assertEqual(tea.water(2), 4)\n";
const PYTHON = {
  before: { "src/tea.py": OLD_PY, "test_tea.py": OLD_PY_TEST },
  after: {
    "src/tea.py": `${OLD_PY}def leaves(cups):\n    if (\n        cups < 9\n    ):\n        return cups + 1\n    return 10\n`,
    "test_tea.py": `${OLD_PY_TEST}    def test_weighs(self):\n        self.assertEqual(tea.leaves(2), 3)\n`,
  },
  missed: "src/tea.py:8",
};

const OLD_GO = "package tea\n\nfunc Water(cups int) int { return cups * 2 }\n";
const goTest = (name, call) => `func Test${name}(t *testing.T) {\n\tif tea.${call} {\n\t\tt.Fail()\n\t}\n}\n`;
const OLD_GO_TEST = `package shop\n\nimport (\n\t"shop/tea"\n\t"testing"\n)\n\n${goTest("Pours", "Water(2) != 4")}`;
const GO = {
  before: { "go.mod": "module shop\n\ngo 1.19\n", "tea/tea.go": OLD_GO, "shop_test.go": OLD_GO_TEST },
  after: {
    "tea/tea.go": `${OLD_GO}func Leaves(cups int) int {\n\tif cups < 9 {\n\t\treturn cups + 1\n\t}\n\treturn 10\n}\n`,
    "shop_test.go": OLD_GO_TEST + goTest("Weighs", "Leaves(2) != 3"),
  },
  missed: "tea/tea.go:8",
};

const DEEP = /^2 of 3 changed lines ran · (?:1|a) new test fails without the change · (\d) of \1 mutants caught$/;
const SHALLOW = { "fails-before": "off", mutants: "off" };
const tools = () => join(realpathSync(which.sync("jest")), "..", "..", "..");
const jestConfig = { "jest.config.js": 'module.exports = { preset: "ts-jest" };\n', "tsconfig.json": "{}\n" };

async function finished(run, { before, after }, { files = {}, modules, evidence = {}, check = {} } = {}) {
  const settings = { checks: [{ name: "test", run, ...check }], evidence: { budgetSeconds: 600, ...evidence } };
  const ignored = "node_modules\n__pycache__\n.coverage\ncoverage\ntarget\nCargo.lock\n*.out\n*.info\n";
  const box = await sandbox({
    files: { ".belay/settings.json": JSON.stringify(settings), ".gitignore": ignored, ...before, ...files },
  });
  if (modules) symlinkSync(modules, join(box.dir, "node_modules"));
  // Version managers keep their programs in the real home.
  box.env.RUSTUP_HOME = process.env.RUSTUP_HOME ?? join(homedir(), ".rustup");
  const agent = await InProcessAgent.in(box);
  await agent.change(() => {
    for (const [path, text] of Object.entries(after)) box.write(path, text);
  });
  const said = await agent.finish();
  expect(box.git("status", "--porcelain"), said).toBe("");
  return { said, line: box.git("log", "-1", "--format=%(trailers:key=Belay-Evidence,valueonly,unfold)"), box };
}

const scripts = (test) => ({ "package.json": JSON.stringify({ scripts: { test } }) });

test.runIf(has("jest") && has("pytest") && has("python3.13", "-V") && has("go")).each([
  [
    "Jest with TypeScript",
    "npm test",
    script(true, "declare const it: Function;\n", TYPED),
    () => ({ files: { ...scripts("jest"), ...jestConfig }, modules: tools() }),
  ],
  [
    "Mocha under c8",
    "npm test",
    script(false, ""),
    () => ({ files: scripts("c8 --check-coverage --lines 50 mocha tea.test.js"), modules: tools() }),
  ],
  [
    "Vitest with TypeScript",
    `${join(PACKAGE_ROOT, "node_modules/.bin/vitest")} run --globals`,
    script(true, "", TYPED),
    () => ({}),
  ],
  ["pytest", "PYTHONPATH=src pytest -q", PYTHON, () => ({})],
  ["Python 3.13", "PYTHONPATH=src python3.13 -m unittest", PYTHON, () => ({})],
  [
    "unittest under make",
    "make test",
    PYTHON,
    () => ({ files: { Makefile: "test:\n\tPYTHONPATH=src python3 -m unittest\n" } }),
  ],
  ["Go, tested from another package", "go test ./...", GO, () => ({})],
])("%s gets coverage, fails-before and mutants", async (_name, run, change, options) => {
  const { said, line } = await finished(run, change, options());
  expect(line).toMatch(DEEP);
  expect(said).toContain(`coverage in ${change.missed}: this line never ran`);
});

test.runIf(has("jest") && has("/usr/bin/python3", "-c", "import pytest_cov") && has("go")).each([
  ["node:test with its own coverage", "node --test --experimental-test-coverage", script(false, NODE_TEST), () => ({})],
  [
    "Jest, where the script sets NODE_OPTIONS",
    "npm test",
    script(false, ""),
    () => ({ files: scripts("NODE_OPTIONS=--no-warnings jest --coverage"), modules: tools() }),
  ],
  [
    "pytest-cov with a threshold",
    "PYTHONPATH=src /usr/bin/python3 -m pytest --cov=tea --cov-branch --cov-fail-under=70",
    PYTHON,
    () => ({}),
  ],
  ["Go with its own profile", "go test -coverpkg=./... -coverprofile=own.out ./... && test -s own.out", GO, () => ({})],
])("coverage is gathered beside %s", async (_name, run, change, options) => {
  const { said, line } = await finished(run, change, { ...options(), evidence: SHALLOW });
  expect([line, said]).toEqual(["2 of 3 changed lines ran", expect.stringMatching(/Checks: test passed\n/)]);
});

test.runIf(has("python3"))(
  "code in a child process counts, also one that is killed, and the user's sitecustomize loads",
  async () => {
    const tests = `${NODE_TEST}const { spawn, execSync } = require("node:child_process");
it("serves", async () => {
  execSync("python3 brew.py");
  const server = spawn(process.execPath, ["server.js"]);
  await new Promise((ready) => server.stdout.once("data", ready));
  server.kill("SIGKILL");
});\n`;
    const before = {
      "server.js": "",
      "brew.py": "",
      "a.test.js": "",
      "own/sitecustomize.py": "import builtins\nbuiltins.MINE = 1\n",
    };
    const after = {
      "server.js": 'setInterval(Date.now, 100);\nconsole.log("up");\n',
      "brew.py": "print(MINE)\n",
      "a.test.js": tests,
    };
    expect((await finished("PYTHONPATH=own node --test", { before, after }, { evidence: SHALLOW })).line).toBe(
      "3 of 3 changed lines ran",
    );
  },
);

test.each([
  [
    "a test that fails only while it is watched",
    'it("is plain", () => assert.doesNotMatch(process.env.NODE_OPTIONS ?? "", /probe/));',
    "test fails while it is watched",
  ],
  [
    "a child with an environment of its own",
    'it("says", () => assert.equal(String(execFileSync(process.execPath, ["say.js"], { env: {} })), "tea\\n"));',
    "the tests run it where Belay cannot watch",
  ],
])("%s leaves coverage unavailable, and the check passes", async (_name, body, why) => {
  const head = `${NODE_TEST}const assert = require("node:assert");\nconst { execFileSync } = require("node:child_process");\n`;
  const after = {
    "say.js":
      'function say() {\n  const word = "tea";\n  console.log(word);\n  return word;\n}\nif (require.main === module) say();\n',
    "a.test.js": `${head}require("./say.js");\n${body}\n`,
  };
  const { said, line } = await finished("node --test", { before: { "a.test.js": "" }, after }, { evidence: SHALLOW });
  expect([line, said]).toEqual([
    expect.stringContaining(`coverage unavailable: ${why}`),
    expect.stringMatching(/\(exact\).*test passed\n/s),
  ]);
});

test.runIf(has("cargo"))(
  "Rust gets fails-before and mutants with its tests inline, and coverage from a report",
  async () => {
    const lib = (code, tests) =>
      `pub fn water(cups: u8) -> u8 {\n    cups * 2\n}\n${code}#[cfg(test)]\nmod tests {\n    use super::*;\n    #[test]\n    fn pours() { assert_eq!(water(2), 4); }\n${tests}}\n`;
    const leaves = "pub fn leaves(cups: u8) -> u8 {\n    if cups < 9 {\n        return cups + 1;\n    }\n    10\n}\n";
    const before = {
      "Cargo.toml": '[package]\nname = "tea"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": lib("", ""),
    };
    const after = { "src/lib.rs": lib(leaves, "    #[test]\n    fn weighs() { assert_eq!(leaves(2), 3); }\n") };
    const run =
      "cargo test --offline --lib && printf 'SF:src/lib.rs\\nDA:5,1\\nDA:6,1\\nDA:8,0\\nend_of_record\\n' > lcov.info";
    const { said, line } = await finished(run, { before, after }, { check: { coverage: "lcov.info" } });
    expect([line, said]).toEqual([
      expect.stringMatching(DEEP),
      expect.stringContaining("src/lib.rs:8: this line never ran"),
    ]);
  },
);
