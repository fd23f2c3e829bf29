import {
  codeBlocks,
  iniSections,
  isRecord,
  json,
  matchingLines,
  mavenTests,
  pick,
  toml,
  type View,
  whole,
} from "./views.ts";

interface Config {
  /** The programs that read it. */
  readonly tools: RegExp;
  /** Matched against the last two parts of a path. */
  readonly file: RegExp;
  /** The whole file counts, where there is none. */
  readonly view?: View;
}

const named = (pattern: string): RegExp => new RegExp(`(?:^|/)(?:${pattern})$`);
const tools = (names: string): RegExp => new RegExp(`^(?:${names})$`);
const packageKey = (key: string): Omit<Config, "tools"> => ({
  file: named("package\\.json"),
  view: json((value) => ({ [key]: pick(value, key) })),
});
const pyproject = (key: string): Omit<Config, "tools"> => ({
  file: named("pyproject\\.toml"),
  view: toml((value) => ({ [key]: pick(value, "tool", key) })),
});
const ini = (section: RegExp): Omit<Config, "tools"> => ({
  file: named("setup\\.cfg|tox\\.ini"),
  view: iniSections(section),
});
const file = (pattern: string, view?: View): Omit<Config, "tools"> => ({ file: named(pattern), view });
const readBy = (names: string, ...configs: Omit<Config, "tools">[]): Config[] =>
  configs.map((config) => ({ ...config, tools: tools(names) }));

const CODE = "(?:[cm]?[jt]s|json)";
const RC = "(?:\\.(?:[cm]?js|jsonc?|ya?ml|toml))?";
const PYTEST_HOOK =
  /^(?:collect_ignore(?:_glob)?|pytest_(?:collect\w*|ignore_collect|pycollect\w+|runtest\w+|pyfunc_call|sessionfinish|cmdline_main|report_teststatus))$/;
const GRADLE_TEST = /^"?(?:test|Test|check|integrationTest|testing|testOptions)$/;

const viteTests = codeBlocks("js", (tokens, at) => {
  // A bundler rule's `test: /\.svg$/` is not Vitest's.
  return /^"?test$/.test(tokens[at] ?? "") && tokens[at + 1] === ":" && !tokens[at + 2]?.startsWith("/");
});
const pytestHooks = codeBlocks("python", (tokens, at) => PYTEST_HOOK.test(tokens[at] ?? ""));
const gradleTests = codeBlocks("java", (tokens, at) => {
  const [token = "", next = ""] = [tokens[at], tokens[at + 1]];
  if (token === "excludedTaskNames") return true;
  if (token === "tasks") return tokens.slice(at + 1, at + 6).some((word) => GRADLE_TEST.test(word));
  return GRADLE_TEST.test(token) && (next === "{" || next === ".") && tokens[at - 1] !== "." && !token.startsWith('"');
});

/** A new target adds tests, so only the settings that hold tests back are compared. */
const cargoTests = toml((value) => {
  const targets = ["lib", "bin", "test"].flatMap((kind) => pick(value, kind) ?? []).filter(isRecord);
  return {
    autotests: pick(value, "package", "autotests"),
    held: targets
      .filter(
        (target) => [target.test, target.doctest, target.harness].includes(false) || "required-features" in target,
      )
      .map(({ name, test, doctest, harness, ...rest }) => [name, test, doctest, harness, rest["required-features"]]),
    listed: pick(value, "package", "autotests") === false ? pick(value, "test") : undefined,
    members: pick(value, "workspace", "default-members"),
    excluded: pick(value, "workspace", "exclude"),
    assertions: pick(value, "profile", "test", "debug-assertions"),
  };
});

const CONFIGS: readonly Config[] = [
  ...readBy(
    "vitest",
    file(`vitest\\.(?:config|workspace|projects)\\.${CODE}`),
    file(`vite\\.config\\.${CODE}`, viteTests),
  ),
  ...readBy("jest|react-scripts", file(`jest\\.config\\.${CODE}`), packageKey("jest")),
  ...readBy("_?mocha", file(`\\.mocharc${RC}|mocha\\.opts`), packageKey("mocha")),
  ...readBy("ava", file(`ava\\.config\\.${CODE}`), packageKey("ava")),
  ...readBy("tap", file("\\.taprc"), packageKey("tap")),
  ...readBy("jasmine", file(`jasmine\\.${CODE}`)),
  ...readBy("karma", file(`karma\\.conf\\.${CODE}`)),
  ...readBy("playwright", file(`playwright\\.config\\.${CODE}`)),
  ...readBy("cypress", file(`cypress\\.config\\.${CODE}`)),
  ...readBy("nyc|c8", file(`\\.(?:nyc|c8)rc${RC}`), packageKey("nyc"), packageKey("c8")),
  ...readBy("tsc|tsgo|vue-tsc|svelte-check", file("tsconfig(?:\\.[\\w.-]{1,40})?\\.json")),
  ...readBy(
    "eslint|next",
    file(`eslint\\.config\\.${CODE}|\\.eslintrc${RC}|\\.eslintignore|eslint-suppressions\\.json`),
    packageKey("eslintConfig"),
    packageKey("eslintIgnore"),
  ),
  ...readBy(
    "biome",
    file(
      "biome\\.jsonc?",
      json((value) => (isRecord(value) ? { ...value, $schema: undefined } : value)),
    ),
  ),
  ...readBy("oxlint", file("\\.oxlintrc\\.json")),
  ...readBy("xo", file(`xo\\.config\\.${CODE}`), packageKey("xo")),
  ...readBy(
    "prettier",
    file(`\\.prettierrc${RC}|prettier\\.config\\.${CODE}|\\.prettierignore`),
    packageKey("prettier"),
  ),
  ...readBy("depcruise|dependency-cruiser", file(`\\.dependency-cruiser\\.${CODE}`)),
  ...readBy("turbo", file("turbo\\.jsonc?")),
  ...readBy(
    "npm|pnpm|yarn",
    file("\\.npmrc|\\.yarnrc|pnpm-workspace\\.yaml", matchingLines(/^(?:script-?shell|node-?options|if-present)/i)),
  ),
  ...readBy(
    "bun",
    file(
      "bunfig\\.toml",
      toml((value) => pick(value, "test")),
    ),
  ),
  ...readBy(
    "deno",
    file(
      "deno\\.jsonc?",
      json((value) => ({ test: pick(value, "test"), tasks: pick(value, "tasks") })),
    ),
  ),
  ...readBy(
    "pytest|py\\.test|tox|nox|hatch",
    file("\\.?pytest\\.(?:ini|toml)"),
    file("conftest\\.py", pytestHooks),
    pyproject("pytest"),
    ini(/^(?:tool:)?pytest\]/),
  ),
  ...readBy("tox", file("tox\\.(?:ini|toml)"), pyproject("tox")),
  ...readBy("nox", file("noxfile\\.py")),
  ...readBy("ruff", file("\\.?ruff\\.toml"), pyproject("ruff")),
  ...readBy("mypy", file("\\.?mypy\\.ini"), pyproject("mypy"), ini(/^mypy/)),
  ...readBy("(?:based)?pyright", file("pyrightconfig\\.json"), pyproject("pyright")),
  ...readBy("flake8", file("\\.flake8"), ini(/^flake8/)),
  ...readBy("pylint", file("\\.?pylintrc"), pyproject("pylint")),
  ...readBy("black", pyproject("black")),
  ...readBy("coverage", file("\\.coveragerc"), pyproject("coverage"), ini(/^coverage:/)),
  ...readBy("golangci-lint", file("\\.golangci\\.(?:ya?ml|toml|json)")),
  ...readBy("cargo", file("Cargo\\.toml", cargoTests), file("\\.cargo/config(?:\\.toml)?|\\.config/nextest\\.toml")),
  ...readBy(
    "clippy",
    file("\\.?clippy\\.toml"),
    file(
      "Cargo\\.toml",
      toml((value) => ({ own: pick(value, "lints"), shared: pick(value, "workspace", "lints") })),
    ),
  ),
  ...readBy("mvnw?", file("pom\\.xml", mavenTests), file("\\.mvn/maven\\.config")),
  ...readBy("gradlew?", file("(?:build|settings)\\.gradle(?:\\.kts)?", gradleTests)),
  ...readBy("just", file("\\.?[jJ]ustfile")),
  ...readBy("task", file("[tT]askfile\\.ya?ml")),
];

function configsAt(path: string): Config[] {
  const tail = path.split("/").slice(-2).join("/");
  return CONFIGS.filter((config) => config.file.test(tail));
}

export function isToolConfig(path: string): boolean {
  return configsAt(path).length > 0;
}

export function isKnownTool(tool: string): boolean {
  return CONFIGS.some((config) => config.tools.test(tool));
}

/** The parts of the file at `path` that `tool` obeys. */
export function configViews(tool: string, path: string): View[] {
  return configsAt(path)
    .filter((config) => config.tools.test(tool))
    .map((config) => config.view ?? whole(path));
}
