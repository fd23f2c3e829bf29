import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, expect, test } from "vitest";
import which from "which";
import { parse } from "yaml";
import { npmConfiguration } from "../setup/npm-configuration.ts";
import { PACKAGE_ROOT, PI_BIN } from "../support/environment.ts";
import { FULL } from "../support/length.ts";
import { type Sandbox, sandbox } from "../support/sandbox.ts";
import { finish, write } from "../support/steps.ts";

const WINDOWS = process.platform === "win32";

/** Holds the checkout's files as they are now, committed or not, as a repository of their own. */
let source: Sandbox;
let userEnv: Record<string, string>;

beforeAll(async () => {
  source = await sandbox({ commit: false });
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  for (const path of execFileSync("git", listing, { cwd: PACKAGE_ROOT, encoding: "utf8" }).split("\0")) {
    if (path && existsSync(join(PACKAGE_ROOT, path))) cpSync(join(PACKAGE_ROOT, path), join(source.dir, path));
  }
  source.git("add", "--all");
  source.git("commit", "--quiet", "--message", "Belay");
  userEnv = { ...npmConfiguration(), PATH: pathWithOldestNode() };
});

/** The developer's PATH without what npm added for this run, and with the oldest supported Node on it first. */
function pathWithOldestNode(): string {
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => !folder.includes("node_modules"));
  const [oldest] = which
    .sync("node", { all: true, path: folders.join(delimiter) })
    .map((path) => ({ path, version: execFileSync(path, ["-p", "process.versions.node"], { encoding: "utf8" }) }))
    .filter(({ version }) => Number.parseInt(version, 10) >= 20)
    .sort((a, b) => a.version.localeCompare(b.version, "en", { numeric: true }));
  return [dirname(oldest?.path ?? process.execPath), ...folders].join(delimiter);
}

/** Through bash, which finds npm and installed commands the same way on every system. */
async function succeed(box: Sandbox, command: readonly string[], cwd = "."): Promise<string> {
  const env = { ...userEnv, XDG_CACHE_HOME: join(source.root, "cache") };
  const { code, stdout, stderr } = await box.run("bash", ["-c", '"$@"', "bash", ...command], { cwd, env });
  expect(code, `${command.join(" ")}\n${stdout}${stderr}`).toBe(0);
  return stdout + stderr;
}

async function tarball(box: Sandbox): Promise<string> {
  await succeed(box, ["npm", "pack", source.dir]);
  return join(box.dir, readdirSync(box.dir).find((name) => name.endsWith(".tgz")) ?? "");
}

function gitUrl(): string {
  return `git+${pathToFileURL(source.dir)}`;
}

const SOURCES = [
  ["a tarball", tarball],
  ["a git URL", gitUrl],
] as const;

test.each(FULL ? SOURCES : SOURCES.slice(0, 1))(
  "a global install from %s runs the demo with no git identity",
  async (_name, specifier) => {
    const box = await sandbox({ git: false });
    rmSync(join(box.home, ".gitconfig"));
    const prefix = join(box.root, "prefix");
    await succeed(box, ["npm", "install", "--global", "--prefix", prefix, await specifier(box)]);

    const output = await succeed(box, [join(prefix, WINDOWS ? "" : "bin", "belay"), "demo"]);
    expect(output).not.toContain("ExperimentalWarning");
  },
);

test("a copy installed as `pi install` does it, with no peers, finishes a small change", async () => {
  const box = await sandbox({
    files: {
      ".belay/settings.json": JSON.stringify({ checks: [{ name: "test", run: "node check.js" }] }),
      "check.js": 'process.exit(require("./sum.js")(2, 3) === 5 ? 0 : 1);\n',
      "sum.js": "module.exports = (a, b) => a - b;\n",
    },
  });
  const copy = join(box.root, "copy");
  box.git("clone", "--quiet", source.dir, copy);
  await succeed(box, ["npm", "install", "--omit=dev", "--legacy-peer-deps", "--no-audit", "--no-fund"], copy);
  expect(readdirSync(join(copy, "node_modules"))).not.toContain("typebox");
  expect(existsSync(join(copy, "node_modules/@earendil-works/pi-coding-agent"))).toBe(false);
  expect(await box.run(process.execPath, [PI_BIN, "install", copy])).toMatchObject({ code: 0 });

  const steps = [write("sum.js", "module.exports = (a, b) => a + b;\n"), finish("Add instead of subtracting")];
  const run = await box.agent(steps, { bare: true, env: { BELAY_AUTO: "1" } });

  expect(run.code, run.stderr + run.told).toBe(0);
  expect(box.git("log", "-1", "--format=%B")).toMatch(/^Add instead of subtracting\n.*Belay-Checks/s);
  expect(box.git("status", "--porcelain")).toBe("");
});

test.runIf(FULL && !WINDOWS)("the GitHub Action's own steps install Belay and judge a branch", async () => {
  const box = await sandbox({
    files: { ".belay/settings.json": '{ "checks": [{ "name": "quiet", "run": "test ! -e noise" }] }' },
  });
  box.sh("git switch -q -c loud; touch noise; git add noise; git commit -q -m Noise; mkdir ../runner");
  const env = { ...userEnv, RUNNER_TEMP: join(box.root, "runner"), GITHUB_ACTION_PATH: source.dir, BASE: "main" };
  const exits = [];
  for (const { run } of parse(source.read("action.yml")).runs.steps)
    exits.push(await box.run("bash", ["-ec", run], { env }));
  expect(exits).toMatchObject([{ code: 0 }, { code: 1, stdout: expect.stringContaining("quiet: failed") }]);
});
