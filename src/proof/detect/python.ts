import { parse, TomlError } from "smol-toml";
import { type Candidate, type Folder, findFiles, upwards } from "./folder.ts";

const CONFIG_FILES = ["pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", "mypy.ini", ".mypy.ini"];
const PROJECT_FILES = [...CONFIG_FILES, "setup.py", "requirements.txt", "Pipfile", "conftest.py", "manage.py"];
const TEST_FILE = /^test(?:s|_\w+)?\.py$|_test\.py$/;
const TEST_FILES_SAMPLED = 10;
const MANAGERS = [
  ["uv", "uv.lock"],
  ["poetry", "poetry.lock"],
  ["pdm", "pdm.lock"],
  ["pipenv", "Pipfile"],
] as const;

interface Environment {
  python: string;
  command(program: string): string;
}

export function pythonChecks(folder: Folder): Candidate[] {
  const hasLooseTests = [folder, folder.child("tests"), folder.child("test")].some(({ names }) =>
    names.some((name) => TEST_FILE.test(name)),
  );
  if (!folder.has(...PROJECT_FILES, "ruff.toml", ".ruff.toml") && !hasLooseTests) return [];

  // Sections are found in the text, so that a file with a syntax error still yields its checks.
  const config = CONFIG_FILES.map((name) => folder.text(name)).join("\n");
  const environment = environmentOf(folder);
  const checks: Candidate[] = [];
  if (folder.has("ruff.toml", ".ruff.toml") || /^\[tool\.ruff[.\]]/m.test(config)) {
    // The project's configuration may say `fix = true`.
    checks.push({ kind: "lint", tool: "python", run: `${environment.command("ruff")} check --no-fix .` });
  }
  const mypy = config.split(/^(?=\[)/m).find((section) => /^\[(?:tool\.)?mypy\]/.test(section));
  if (mypy !== undefined) {
    const target = /^(?:files|packages|modules) *=/m.test(mypy) ? "" : " .";
    checks.push({ kind: "typecheck", tool: "python", run: environment.command("mypy") + target });
  }
  const run = testCommand(folder, config, environment);
  if (run) checks.push({ kind: "test", tool: "python", run, readsProse: config.includes("--doctest-glob") });
  return checks;
}

function testCommand(folder: Folder, config: string, { python, command }: Environment): string | undefined {
  if (folder.has("pytest.ini", "conftest.py") || /^\[(?:tool[.:])?pytest[.\]]/m.test(config)) return command("pytest");
  const tests = findFiles(folder, TEST_FILE);
  if (tests.length === 0) return readPyproject(folder) ? undefined : command("pytest");

  const lists = folder.names.filter((name) =>
    /^(?:requirements.*\.txt|.*requirements\.txt|Pipfile|setup\.py)$/.test(name),
  );
  const sample = tests.slice(0, TEST_FILES_SAMPLED).map((path) => folder.text(path));
  if ([config, ...lists.map(folder.text), ...sample].some((text) => /\bpytest\b/.test(text))) return command("pytest");
  if (folder.text("manage.py").includes("django")) return `${python} manage.py test`;
  // unittest passes in silence over plain test functions, and over files it cannot reach.
  if (!sample.every((text) => /unittest|TestCase/.test(text) && !/^def test/m.test(text))) return command("pytest");
  const start = unittestStart(folder, tests);
  if (start === undefined) return command("pytest");
  return `${python} -m unittest discover${start === "" ? "" : ` -s ${start}`}`;
}

/** The folder from which discovery reaches every test: it descends only into packages. */
function unittestStart(root: Folder, tests: string[]): string | undefined {
  const starts = tests.map((path) => {
    const parts = path.split("/");
    if (!parts.pop()?.startsWith("test")) return undefined;
    let folder = root;
    let depth = 0;
    for (const [at, part] of parts.entries()) {
      folder = folder.child(part);
      if (!folder.has("__init__.py")) depth = at + 1;
    }
    return parts.slice(0, depth).join("/");
  });
  return new Set(starts).size === 1 ? starts[0] : undefined;
}

function environmentOf(folder: Folder): Environment {
  for (const [depth, place] of upwards(folder).entries()) {
    const manager =
      MANAGERS.find(([, file]) => place.has(file))?.[0] ??
      /^\[tool\.(uv|poetry|pdm)\]/m.exec(place.text("pyproject.toml"))?.[1];
    if (manager) {
      const command = (program: string): string =>
        `${manager} run ${manager === "uv" ? extraFlag(folder, program) : ""}${program}`;
      return { python: command("python"), command };
    }
    for (const path of [".venv/bin", ".venv/Scripts", "venv/bin", "venv/Scripts"]) {
      const bin = place.child(path);
      if (!bin.has("python", "python.exe")) continue;
      const python = `${"../".repeat(depth)}${path}/python`;
      return { python, command: (program) => moduleOrProgram(python, program, bin.has(program, `${program}.exe`)) };
    }
  }
  const python = process.platform === "win32" ? "python" : "python3";
  return { python, command: (program) => moduleOrProgram(python, program, false) };
}

// pytest must import the project, and `-m` puts it on the path. Linters are often installed on their own.
function moduleOrProgram(python: string, program: string, isInstalled: boolean): string {
  return isInstalled || program === "pytest" ? `${python} -m ${program}` : program;
}

/** `uv run` installs dependency groups but not extras, where many projects keep their tools. */
function extraFlag(folder: Folder, program: string): string {
  const extras = Object.entries(readPyproject(folder)?.project?.["optional-dependencies"] ?? {});
  const listsProgram = (entry: unknown): boolean => typeof entry === "string" && /^[\w-]+/.exec(entry)?.[0] === program;
  const extra = extras.find(
    ([name, list]) => /^\w[\w-]*$/.test(name) && Array.isArray(list) && list.some(listsProgram),
  );
  return extra ? `--extra ${extra[0]} ` : "";
}

interface Pyproject {
  project?: { "optional-dependencies"?: object };
}

/** Undefined when the file does not parse. */
function readPyproject(folder: Folder): Pyproject | undefined {
  try {
    return parse(folder.text("pyproject.toml"));
  } catch (cause) {
    if (cause instanceof TomlError) return undefined;
    throw cause;
  }
}
