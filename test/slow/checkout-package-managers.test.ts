/** Isolated checkouts of projects that real package managers have installed, with no network. */

import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tryOnTree, whyUnknown } from "../../src/proof/checkout/run-on-tree.ts";
import { filesOf, playing, RUN } from "../runner/plans.ts";
import { contentsOf, inCheckout, projectIn } from "../support/checkouts.ts";
import { ownCache } from "../support/environment.ts";
import { has } from "../support/programs.ts";
import { type Sandbox, sandbox } from "../support/sandbox.ts";
import { bash, finish, write } from "../support/steps.ts";

const json = JSON.stringify;

/** S1 and S2 change one file at once, and each one's check passes only on its own version. */
async function twoWorkers(box: Sandbox, file: string, textOf: (id: string) => string, prints: string): Promise<void> {
  const slices = ["S1", "S2"].map((id) => ({ files: [`${id}.txt`], checks: [`test -f ${id}.txt`] }));
  for (const [path, text] of Object.entries(filesOf(slices, { checks: [{ name: "test", run: prints }] })))
    box.write(path, text);
  box.sh("git checkout -q .; git add .belay; git commit -qm Plan");
  const arrived = (id: string): string => join(box.root, `arrived-${id}`);
  const both = `until [ -f ${arrived("S1")} -a -f ${arrived("S2")} ]; do sleep 0.1; done`;
  box.script(
    playing((id) => [
      write(file, textOf(id)),
      bash(
        `${prints}; touch ${arrived(id)}; ${both}; { ${prints}; } 2>/dev/null | tail -1 > ${id}.txt; git checkout ${file}`,
      ),
      finish(`Add ${id}`),
    ]),
  );
  const { code, stdout, stderr } = await box.belay([...RUN, "--workers", "2"]);
  expect(code, stdout + stderr).toBe(0);
  expect([box.read("S1.txt"), box.read("S2.txt")]).toEqual(["S1\n", "S2\n"]);
  expect(stdout).not.toContain("ignored files");
}

describe.each([
  ["npm", "*", "npm install --offline --no-audit", "npm run -s test"],
  ["pnpm", "workspace:*", "pnpm install --offline", "pnpm -s run test"],
])("%s workspaces", (manager, version, install, run) => {
  const core = (word: string): string => `module.exports = "${word}";\n`;
  async function workspace(): Promise<Sandbox> {
    const box = await sandbox({
      files: {
        ".gitignore": "node_modules/\n",
        "package.json": json({
          private: true,
          ...(manager === "npm" && { workspaces: ["packages/*"] }),
          scripts: { test: "tool" },
          dependencies: { core: version, tool: "file:tool-1.0.0.tgz" },
        }),
        "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
        "packages/core/package.json": json({ name: "core", version: "1.0.0" }),
        "packages/core/index.js": core("good"),
        "tool/package.json": json({ name: "tool", version: "1.0.0", bin: "tool.js" }),
        "tool/tool.js":
          '#!/usr/bin/env node\nconsole.log(require("core"));\nprocess.exitCode = +(require("core") === "bad");\n',
      },
    });
    box.env.npm_config_cache = join(box.root, "cache");
    box.env.XDG_CACHE_HOME = ownCache(box.root);
    box.sh(`npm pack -s ./tool; ${install}; git add .; git commit -qm Install`);
    return box;
  }

  test.skipIf(!has(manager))(
    "lead to the checkout's own source, and an install there leaves the user's alone",
    async () => {
      const box = await workspace();
      box.write("packages/core/index.js", core("bad"));
      const project = await projectIn(box, { PATH: `${box.dir}/node_modules/.bin:${box.env.PATH}` });
      const before = contentsOf(box.dir);
      const script = `${run} 2>&1 | tail -1; tool; ! grep -r ${box.dir} node_modules; ${install} >/dev/null; echo broken > node_modules/tool/tool.js`;
      for (const _ of ["new", "reused"]) expect(await inCheckout(project, script, "HEAD")).toBe("good\ngood");
      expect(contentsOf(box.dir)).toEqual(before);
    },
  );

  test.skipIf(!has(manager))("a package that the model breaks is the model's failure", async () => {
    const box = await workspace();
    box.write(".belay/settings.json", json({ checks: [{ name: "test", run }] }));
    const { code, told } = await box.agent([write("packages/core/index.js", core("bad")), finish(), "Stuck."]);
    expect(code).toBe(1);
    expect(told).not.toMatch(/same way|as on the baseline/);
  });

  test.skipIf(manager !== "pnpm" || !has(manager))("each worker of a run has its own", async () => {
    const box = await workspace();

    const before = contentsOf(join(box.dir, "node_modules"));
    await twoWorkers(box, "packages/core/index.js", core, run);
    expect(contentsOf(join(box.dir, "node_modules"))).toEqual(before);
  });
});

describe.skipIf(!has("uv") || !has("python3"))("Python", () => {
  const SOURCE = "src/tea/__init__.py";
  const tea = (word: string): string => `def main():\n    print("${word}")\n`;
  async function project(venv = ".venv"): Promise<{ box: Sandbox; folder: string; active: Record<string, string> }> {
    const box = await sandbox({
      files: {
        ".gitignore": ".venv/\n__pycache__/\n",
        "pyproject.toml": `[project]\nname = "tea"\nversion = "1"\nrequires-python = ">=3.8"\nscripts = { tea = "tea:main" }
[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n`,
        [SOURCE]: tea("good"),
      },
    });
    const folder = join(box.dir, venv);
    Object.assign(box.env, { UV_OFFLINE: "1", UV_CACHE_DIR: join(box.root, "cache"), PYTHONDONTWRITEBYTECODE: "1" });
    box.sh(`UV_PROJECT_ENVIRONMENT=${folder} uv sync -q; git add .; git commit -qm Lock`);
    box.write(SOURCE, tea("edited"));
    const active = { VIRTUAL_ENV: folder, UV_PROJECT_ENVIRONMENT: folder, PATH: `${folder}/bin:${box.env.PATH}` };
    return { box, folder, active };
  }

  test.each([".venv", "../elsewhere"])("an editable install in %s leads to the checkout's own source", async (venv) => {
    const { box, folder, active } = await project(venv);
    const opened = await projectIn(box, active);
    const before = [contentsOf(box.dir), contentsOf(folder)];
    const script = `tea; python -c 'import tea; tea.main()'; (. "$VIRTUAL_ENV/bin/activate"; tea); uv run -q tea; uv pip uninstall -q tea`;
    for (const _ of ["new", "reused"]) expect(await inCheckout(opened, script, "HEAD")).toBe("good\ngood\ngood\ngood");
    expect([contentsOf(box.dir), contentsOf(folder)]).toEqual(before);
  });

  test("one in a Python that is not copied is redirected, or else the result is unknown", async () => {
    const { box, folder, active } = await project("../shared");
    const opened = await projectIn(box, { PATH: active.PATH ?? "" });
    expect(await inCheckout(opened, "tea", "HEAD")).toBe("good");
    const site = box.sh(`echo ${folder}/lib/*/site-packages`);
    box.write(join(site, "__editable___tea_finder.py"), `MAPPING = {'tea': '${box.dir}/source'}\n`);
    const [tree, check] = [box.git("rev-parse", "HEAD^{tree}"), { name: "test", run: "false" }];
    await tryOnTree(opened, { tree, since: Date.now() }, check, {});
    expect(whyUnknown(opened, tree, check)).toContain("cannot be redirected");
  });

  test("each worker of a run has its own", async () => {
    const { box, folder, active } = await project();
    Object.assign(box.env, active);
    const before = contentsOf(folder);
    await twoWorkers(box, SOURCE, tea, "uv run -q tea; tea");
    expect(contentsOf(folder)).toEqual(before);
  });
});
