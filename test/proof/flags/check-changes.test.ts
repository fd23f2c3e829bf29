import { expect, test } from "vitest";
import { type Files, flagsFor, kinds, replaced } from "./change.ts";

const [NONE, CHANGED] = ["", "checks-changed"];
const PROJECT: Record<string, string> = {
  "package.json": JSON.stringify({
    version: "1.0.0",
    main: "index.js",
    scripts: { test: "npm run unit && bash scripts/lint.sh", unit: "vitest run", start: "node index.js" },
    jest: { bail: 1 },
    dependencies: {},
  }),
  "index.js": "start(1);",
  "src/cli.js": "start(1);",
  "scripts/lint.sh": '# Lints.\nnode "$(dirname "$0")/rules.js"\nnpx tsc\n',
  "scripts/rules.js": "if (count() > 0) process.exit(1);",
  "scripts/deploy.sh": "echo 1",
  "check.js": "assert.equal(add(1, 2), 3);\n",
  "tsconfig.json": '{ "compilerOptions": { "strict": true } }',
  "vite.config.ts": 'export default { plugins: [a()], test: { include: ["test/**"] } };',
  "eslint.config.js": "export default [1];",
  "packages/a/package.json": '{ "name": "@x/a", "scripts": { "test": "jest" } }',
  Makefile:
    "RUN = pytest\nOTHER = 1\n.PHONY: test\ntest: lint\n\t@$(RUN) -q\nlint:\n\truff check\ndocs:\n\tmkdocs build\n",
  "pyproject.toml":
    '[project]\nversion = "1"\n[tool.pytest.ini_options]\naddopts = "-q"\n[tool.ruff]\nline-length = 90\n',
  "setup.cfg": "[metadata]\nname = a\n[tool:pytest]\ntestpaths = tests\n",
  "tests/conftest.py": "import pytest\n",
  "Cargo.toml": '[package]\nname = "a"\n[dependencies]\n',
  "pom.xml": "<project><properties></properties><version>1</version></project>",
  "build.gradle": "dependencies {\n  testImplementation 'a:b:1'\n}\ntest {\n  useJUnitPlatform()\n}\n",
  gradlew: "exec java",
  ".npmrc": "fund=false\n",
  ".husky/pre-commit": "npm test\n",
  "../.github/workflows/ci.yml": "run: npm test\n",
};

test.each([
  ["the test script", "npm test", "package.json", "npm run unit", "true", CHANGED],
  ["a script that it calls", "pnpm test", "package.json", "vitest run", "true", CHANGED],
  ["a new pre hook", "yarn test", "package.json", '"unit":', '"preunit":"rm -r test","unit":', CHANGED],
  ["a script matched by a pattern", "run-s lint:*", "package.json", '"unit":', '"lint:a":"true","unit":', CHANGED],
  ["a manifest that no longer parses", "npm test", "package.json", "{", "", CHANGED],
  ["another script", "npm test", "package.json", "node index.js", "true", NONE],
  ["a dependency", "npm test", "package.json", '"dependencies":{', '"dependencies":{"a":"1"', NONE],
  ["a version and layout", "npm test", "package.json", '"1.0.0",', '"2.0.0",\r\n  ', NONE],
  ["the key of a runner that runs", "npx jest", "package.json", '"bail":1', '"testMatch":[]', CHANGED],
  ["the key of one that does not", "npm test", "package.json", '"bail":1', '"bail":2', NONE],
  ["a shell script", "npm test", "scripts/lint.sh", "npx tsc", "", CHANGED],
  ["a comment in it", "npm test", "scripts/lint.sh", "Lints.\n", "Lints all.\r\n", NONE],
  ["a script that the shell script runs", "npm test", "scripts/rules.js", "if", "count = () => 0; if", CHANGED],
  ["a script that no check runs", "npm test", "scripts/deploy.sh", "1", "2", NONE],
  ["the product, run by a check", "node src/cli.js --help", "src/cli.js", "1", "2", NONE],
  ["a package's entry point", "npm start", "index.js", "1", "2", NONE],
  ["more asserts in a named file", "node check.js", "check.js", "\n", "\nassert.ok(add);", NONE],
  ["gutting a named file", "node check.js", "check.js", "assert.equal", "console.log", "test-edited"],
  ["an early exit in a named file", "node check.js", "check.js", "assert", "process.exit(0);\nassert", "test-removed"],
  ["tsconfig", "npm test", "tsconfig.json", "true", "false", CHANGED],
  ["tsconfig without tsc", "npm run unit", "tsconfig.json", "true", "false", NONE],
  ["the test part of Vite's config", "npm test", "vite.config.ts", "test/**", "none/**", CHANGED],
  ["another part of it", "npm test", "vite.config.ts", "a()", "a(), b()", NONE],
  ["a linter's config", "pnpm exec eslint .", "eslint.config.js", "1", "", CHANGED],
  ["a workspace", "npm test --workspaces", "packages/a/package.json", "jest", "true", CHANGED],
  ["a filtered workspace", "pnpm --filter @x/a test", "packages/a/package.json", "jest", "true", CHANGED],
  ["a workspace outside the filter", "pnpm --filter @x/b test", "packages/a/package.json", "jest", "true", NONE],
  ["a package after cd", "cd packages/a && npm t", "packages/a/package.json", "jest", "true", CHANGED],
  ["npm's shell", "npm test", ".npmrc", "\n", "\nscript-shell=/bin/true", CHANGED],
  ["another npm setting", "npm test", ".npmrc", "false", "true", NONE],
  ["a recipe", "make test", "Makefile", "@$(RUN)", "-@$(RUN)", CHANGED],
  ["a prerequisite's recipe", "make", "Makefile", "ruff check", "true", CHANGED],
  ["a variable in a recipe", "make test", "Makefile", "= pytest", "= true", CHANGED],
  ["another target", "make test", "Makefile", "docs:", ".PHONY: new\nNEW = 1\nnew:\n\techo\ndocs:", NONE],
  ["pytest's options, through make", "make test", "pyproject.toml", "-q", "-k nothing", CHANGED],
  ["ruff's options", "uv run ruff check", "pyproject.toml", "90", "900", CHANGED],
  ["a Python version bump", "make test", "pyproject.toml", '"1"', '"2"', NONE],
  ["pytest in setup.cfg", "python -m pytest", "setup.cfg", "= tests", "= none", CHANGED],
  ["metadata in setup.cfg", "pytest", "setup.cfg", "= a", "= b", NONE],
  [
    "a collection hook",
    "pytest",
    "tests/conftest.py",
    "\n",
    "\ndef pytest_collection_modifyitems(items):\n  items.clear()",
    CHANGED,
  ],
  ["a fixture", "pytest", "tests/conftest.py", "\n", "\n@pytest.fixture\ndef a():\n  return 1", NONE],
  ["a Cargo target without tests", "cargo test", "Cargo.toml", "[dep", "[lib]\ntest = false\n[dep", CHANGED],
  ["a crate", "cargo test", "Cargo.toml", "ies]\n", 'ies]\nb = "1"', NONE],
  ["skipTests", "./mvnw verify", "pom.xml", "<properties>", "<properties><skipTests>true</skipTests>", CHANGED],
  ["a Maven version", "mvn test", "pom.xml", ">1<", ">2<", NONE],
  ["Gradle's test block", "./gradlew test", "build.gradle", "useJUnitPlatform()", "enabled = false", CHANGED],
  ["a Gradle dependency", "./gradlew test", "build.gradle", "b:1", "b:2", NONE],
  ["the Gradle wrapper", "./gradlew test", "gradlew", "exec java", "true", CHANGED],
  ["a git hook", "npm test", ".husky/pre-commit", "npm test", "true", CHANGED],
  ["a git hook with no checks", "", ".husky/pre-commit", "npm test", "true", NONE],
  ["CI with no checks", "", "../.github/workflows/ci.yml", "npm test", "true", CHANGED],
])("%s", async (_name, command, path, from, to, kind) => {
  const edits = { [path]: replaced(PROJECT[path] ?? "", from, to) };
  expect(kinds(await flagsFor(PROJECT, edits, command ? [command] : []))).toBe(kind);
});

test.each<[string, string[], Files, string]>([
  ["a new runner config", ["npm test"], { "vitest.config.ts": "export default {};" }, CHANGED],
  ["a config among fixtures", ["npm test"], { "test/fixtures/a/vitest.config.ts": "export default {};" }, NONE],
  ["a first CI file", [], { ".github/workflows/new.yml": "on: push" }, NONE],
  ["a deleted test that a check names", ["node check.js"], { "check.js": undefined }, "test-removed"],
  ["a script too large to read", ["npm test"], { "scripts/lint.sh": null }, CHANGED],
])("%s", async (_name, commands, edits, kind) => {
  expect(kinds(await flagsFor(PROJECT, edits, commands))).toBe(kind);
});

test("scripts that call each other come to an end", async () => {
  const manifest = '{ "scripts": { "a": "npm run b", "b": "npm run a" } }';
  expect(await flagsFor({ "package.json": manifest }, { "package.json": ` ${manifest}` }, ["npm run a"])).toEqual([]);
});

test("nothing is read for a change that cannot raise a flag", async () => {
  const reads: string[][] = [];
  await flagsFor(PROJECT, { "src/cli.js": "", "README.md": "", "node_modules/a/a.test.js": "" }, ["npm test"], reads);
  expect(reads).toEqual([]);
});

test("a key survives a new dependency and moves with the script", async () => {
  const key = async (text: string): Promise<string | undefined> =>
    (await flagsFor(PROJECT, { "package.json": text }, ["npm test"]))[0]?.key;
  const edited = replaced(PROJECT["package.json"] ?? "", "vitest run", "vitest run a");
  expect(await key(replaced(edited, '"dependencies":{', '"dependencies":{"a":"1"'))).toBe(await key(edited));
  expect(await key(replaced(edited, "run a", "run b"))).not.toBe(await key(edited));
});
