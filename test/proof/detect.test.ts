import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { detectChecks } from "../../src/proof/detect/detect.ts";

type Files = Record<string, string>;

const scratch = mkdtempSync(join(tmpdir(), "belay-detect-"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

function detect(files: Files, root = ".", mode = 0o755): ReturnType<typeof detectChecks> {
  const top = mkdtempSync(join(scratch, "project-"));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(top, path)), { recursive: true });
    writeFileSync(join(top, path), text, { mode });
  }
  return detectChecks(join(top, root), top);
}

const runs = (...args: Parameters<typeof detect>): string[] => detect(...args).map(({ run }) => run);
const node = (scripts: Files, rest = {}): Files => ({ "package.json": JSON.stringify({ scripts, ...rest }, null, 2) });
const JEST = node({ test: "jest" });
const PYTEST = { "pyproject.toml": "[tool.pytest.ini_options]\n" };
const UNITTEST = "import unittest\nclass T(unittest.TestCase): pass\n";
const PYTHON = process.platform === "win32" ? "python" : "python3";
const MAVEN = "-B --fail-at-end test";

describe.each<[string, Files, string[]]>([
  ["an empty folder", {}, []],
  [
    "cheap checks first",
    node({ test: "jest", typecheck: "tsc", lint: "eslint ." }),
    ["npm run lint", "npm run typecheck", "npm test"],
  ],
  ["npm's placeholder", node({ test: 'echo "Error: no test specified" && exit 1' }), []],
  ["a script that does nothing", node({ test: "echo later && exit 0" }), []],
  [
    "the field over a lock",
    { ...node({ test: "jest" }, { packageManager: "pnpm@9.0.0" }), "yarn.lock": "" },
    ["pnpm test"],
  ],
  ["Yarn's built-in check avoided", { ...node({ check: "tsc" }), "yarn.lock": "" }, ["yarn run check"]],
  ["Bun with a script", { ...JEST, "bun.lock": "" }, ["bun run test"]],
  ["Bun's own runner", { ...node({}), "bun.lockb": "", "src/a.test.ts": "" }, ["bun test"]],
  ["Bun with no tests", { ...node({}), "bun.lock": "" }, []],
  ["a watcher's alternative", node({ test: "jest --watch", "test:ci": "jest" }), ["npm run test:ci"]],
  ["watching turned off", node({ test: "jest --watchAll=false -w 2" }), ["npm test"]],
  ["a runner that watches by default", node({ test: "react-scripts test" }), ["CI=true npm test"]],
  ["Angular", node({ test: "ng test" }), ["npm test -- --watch=false"]],
  ["a fix in a called script", node({ lint: "npm run fix", fix: "eslint --fix ." }), []],
  ["a linter in pretest", node({ lint: "eslint .", pretest: "npm run lint", test: "jest" }), ["npm test"]],
  [
    "a linter whose failure test ignores",
    node({ lint: "xo", test: "npm run lint; jest" }),
    ["npm run lint", "npm test"],
  ],
  [
    "check made of the others",
    node({ lint: "xo", test: "jest", check: "run-s lint test" }),
    ["npm run lint", "npm test"],
  ],
  ["check doing more", node({ lint: "xo", check: "npm run lint && knip" }), ["npm run check"]],
  ["scripts that call each other", node({ test: "npm run a && jest", a: "npm test" }), ["npm test"]],
  ["a broken package.json", { "package.json": "{ nope", "pnpm-lock.yaml": "" }, ["pnpm test"]],
  ["a folder named package.json", { "package.json/x": "" }, ["npm test"]],
  ["pytest", PYTEST, [`${PYTHON} -m pytest`]],
  ["a broken pyproject.toml", { "pyproject.toml": "[project\n" }, [`${PYTHON} -m pytest`]],
  ["Python with no tests", { "requirements.txt": "flask\n" }, []],
  [
    "uv with configured tools and an extra",
    {
      "uv.lock": "",
      "pyproject.toml":
        '[tool.ruff.lint]\n[tool.mypy]\nfiles = "src"\n[project.optional-dependencies]\ndev = ["pytest>=8"]\n',
      "tests/test_a.py": "",
    },
    ["uv run ruff check --no-fix .", "uv run mypy", "uv run --extra dev pytest"],
  ],
  ["Poetry", { ...PYTEST, "poetry.lock": "" }, ["poetry run pytest"]],
  ["PDM", { ...PYTEST, "pdm.lock": "" }, ["pdm run pytest"]],
  ["a local environment", { ...PYTEST, ".venv/bin/python": "" }, [".venv/bin/python -m pytest"]],
  ["unittest outside a package", { "tests/test_a.py": UNITTEST }, [`${PYTHON} -m unittest discover -s tests`]],
  [
    "unittest in a package",
    { "tests/test_a.py": UNITTEST, "tests/__init__.py": "" },
    [`${PYTHON} -m unittest discover`],
  ],
  [
    "tests unittest would miss",
    { "tests/test_a.py": UNITTEST, "tests/b/test_b.py": UNITTEST },
    [`${PYTHON} -m pytest`],
  ],
  ["Django", { "manage.py": "import django", "shop/tests.py": "" }, [`${PYTHON} manage.py test`]],
  ["a Cargo workspace", { "Cargo.toml": "[workspace]\n" }, ["cargo test --workspace --no-fail-fast"]],
  ["Maven", { "pom.xml": "" }, [`mvn ${MAVEN}`]],
  ["Gradle", { "build.gradle.kts": "" }, ["gradle test --continue"]],
  ["Make", { Makefile: "check: all\n\t./run\n" }, ["make check"]],
  ["Make without such a target", { Makefile: "test := 1\n.PHONY: check\n" }, []],
  ["Make repeating Go", { "go.mod": "", Makefile: "test: unit\nunit:\n\t@$(GO) test ./...\n" }, ["go test ./..."]],
  ["Make doing more than Go", { "go.mod": "", Makefile: "test:\n\tgo test ./...\n\t./e2e\n" }, ["make test"]],
  ["Make beside Go", { "go.mod": "", Makefile: "test:\n\t./e2e\n" }, ["go test ./...", "make test"]],
  ["a script that calls Make", { ...node({ test: "make test" }), Makefile: "test:\n\t./run\n" }, ["npm test"]],
  [
    "a root that only holds projects",
    { "api/go.mod": "", "examples/go.mod": "", "packages/web/package.json": '{"scripts":{"test":"jest"}}' },
    ["cd api && go test ./...", "cd packages/web && npm test"],
  ],
])("%s", (_name, files, expected) => {
  test("as written, and with a BOM and CRLF", () => {
    expect(runs(files)).toEqual(expected);
    const saved = Object.entries(files).map(([path, text]) => [path, `\uFEFF${text.replaceAll("\n", "\r\n")}`]);
    expect(runs(Object.fromEntries(saved))).toEqual(expected);
  });
});

test("finds a monorepo's lock file above the root", () => {
  expect(runs({ "pnpm-lock.yaml": "", "apps/shop/package.json": "{" }, "apps/shop")).toEqual(["pnpm test"]);
});

test.skipIf(process.platform === "win32")("prefers a wrapper, even one above the root or not executable", () => {
  expect(runs({ gradlew: "", "app/build.gradle": "" }, "app")).toEqual(["../gradlew test --continue"]);
  expect(runs({ mvnw: "", "pom.xml": "" }, ".", 0o644)).toEqual([`bash ./mvnw ${MAVEN}`]);
});

test("names the checks of a mixed project apart", () => {
  const checks = detect({ ...node({ lint: "xo", test: "jest" }), "go.mod": "" });
  expect(checks.map(({ name }) => name)).toEqual(["lint", "test-npm", "test-go"]);
});

test.each<[string, Files, boolean]>([
  ["a test runner", JEST, false],
  ["a Markdown formatter", node({ lint: "npm run style", style: "prettier --check ." }), true],
  ["a README with doctests", { "Cargo.toml": "", "src/lib.rs": '#![doc = include_str!("../README.md")]' }, true],
])("whether Markdown matters to %s", (_name, files, matters) => {
  expect(detect(files)[0]?.paths?.includes("!**/*.md")).toBe(!matters);
});

test("any manifests give unique names and no error", () => {
  const text = fc.oneof(
    fc.string(),
    fc.json(),
    fc.jsonValue().map((scripts) => JSON.stringify({ scripts })),
  );
  const manifests = fc.record({ "package.json": text, "pyproject.toml": text, Makefile: text, "Cargo.toml": text });
  const property = fc.property(manifests, (files) => {
    const names = detect(files).map(({ name }) => name);
    expect(new Set(names).size).toBe(names.length);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
