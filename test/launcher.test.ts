import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { route, VALUE_OPTIONS } from "../bin/route.js";
import { SUBCOMMANDS } from "../bin/subcommands.js";
import { COMMANDS } from "../src/hosts/commands/catalogue.ts";
import { PACKAGE_ROOT, PI_BIN } from "./support/environment.ts";
import { startProcess } from "./support/processes.ts";
import { type Sandbox, sandbox } from "./support/sandbox.ts";
import { bash } from "./support/steps.ts";
import { toolNames } from "./support/transcript.ts";

const words = (line: string): string[] => line.split(" ").filter(Boolean);

describe("routing", () => {
  test.each([...SUBCOMMANDS, "--help", "-h", "--version", "-v"])("%s is Belay's, with or without --auto", (word) => {
    expect(route([word, "--json"], {})).toEqual({ to: "belay", args: [word, "--json"] });
    expect(route(["--auto", word], {})).toEqual({ to: "belay", args: [word] });
  });

  test.each([
    ["no arguments", "", "", false],
    ["a subcommand's name as a prompt", "-p status", "-p status", false],
    ["--auto first", "--auto -p task", "-p task", true],
    ["--auto between -p and the task", "-p --auto task", "-p task", true],
    ["--auto twice", "--auto task --auto", "task", true],
    ["--auto as a value", "--name --auto", "--name --auto", false],
    ["--auto after a value that looks like an option", "--name --model --auto", "--name --model", true],
    ["--auto after --", "-p -- --auto", "-p -- --auto", false],
    ["an option that lacks its value", "--auto --model", "--model", true],
  ])("starts Pi with Belay: %s", (_name, line, passed, auto) => {
    expect(route(words(line), {})).toEqual({ to: "pi", args: words(passed), extension: true, auto });
  });

  test.each([
    ...["install npm:x", "remove x", "uninstall x", "list", "config", "auth check", "mcp list", "--agent-dir d list"],
    ...["update --extensions", "update --models", "update npm:x -a", "update --extension npm:x"],
  ])("passes `%s` to Pi without the extension", (line) => {
    expect(route(words(line), {})).toEqual({ to: "pi", args: words(line), extension: false, auto: false });
  });

  test.each([
    ...["update self", "update pi", "update --self", "update --all", "update --force", "--auto update pi"],
    ...["update --extensions --self", "update pi --extensions", "update --agent-dir d", "--agent-dir d update self"],
  ])("refuses `%s`, which would replace Pi", (line) => {
    expect(route(words(line), {})).toMatchObject({ to: "message", code: 2 });
  });

  test.each(["PI_SESSION_ID", "BELAY_CHECK"])("refuses --auto, and nothing else, under %s", (name) => {
    expect(route(["--auto", "-p", "task"], { [name]: "1" })).toMatchObject({ to: "message", code: 2 });
    expect(route(["-p", "task"], { [name]: "1" })).toMatchObject({ to: "pi", auto: false });
  });

  test("knows every option of the pinned Pi that would take --auto as its value", async () => {
    const parser = join(PI_BIN, "../../cli/args.js");
    const { parseArgs } = await import(pathToFileURL(parser).href);
    const options = new Set(readFileSync(parser, "utf8").match(/(?<=arg === ")-[a-z-]+[a-z]/g));
    const taking = [...options].filter((option) => !parseArgs([option, "--auto"]).unknownFlags.has("auto"));
    expect(VALUE_OPTIONS).toEqual(expect.arrayContaining(taking));
    expect(taking).toContain("--model");
  });
});

/** The launcher alone under node_modules, with a command line that only reports what it got. */
function installStandIn(box: Sandbox, main: string, peers = ["typebox"]): string {
  const root = join(box.dir, "node_modules", "pi-belay");
  cpSync(join(PACKAGE_ROOT, "bin"), join(root, "bin"), { recursive: true });
  box.write(join(root, "package.json"), '{ "type": "module" }');
  box.write(join(root, "src/hosts/cli/main.ts"), `export async function main(argv: string[]) { ${main} }`);
  for (const peer of peers) box.write(`node_modules/${peer}/index.js`, "");
  box.env.XDG_CACHE_HOME = join(box.root, "cache");
  return join(root, "bin", "belay.js");
}

describe("an installed launcher", () => {
  test("runs TypeScript under node_modules with no warning, and never a stale copy of it", async () => {
    const box = await sandbox({ git: false });
    for (const version of ["old", "old", "new"]) {
      const bin = installStandIn(box, `console.log("${version}", ...argv); process.exitCode = 3;`);
      const exit = await box.run(process.execPath, [bin, "--auto", "status", "--json"]);
      expect(exit).toMatchObject({ code: 3, stdout: `${version} status --json\n`, stderr: "" });
    }
  });

  test("works when the cache cannot be written", async () => {
    const box = await sandbox({ git: false });
    const bin = installStandIn(box, "");
    box.write(join(box.root, "cache"), "a file, not a folder");
    expect(await box.run(process.execPath, [bin, "status"])).toMatchObject({ code: 0, stderr: "" });
  });

  test.each([
    ["@earendil-works/pi-coding-agent", "-p"],
    ["typebox", "status"],
  ])("names %s when it is missing", async (peer, word) => {
    const box = await sandbox({ git: false });
    const exit = await box.run(process.execPath, [installStandIn(box, "", []), word]);
    expect(exit).toMatchObject({ code: 2, stderr: expect.stringContaining(`needs ${peer}`) });
  });
});

describe.skipIf(process.platform === "win32")("on an old Node", () => {
  const AS_NODE_20 = '--import=data:text/javascript,Object.defineProperty(process.versions,"node",{value:"20.0.0"})';

  /** Puts a fake npm first on PATH. The Node it delivers is this one. */
  function fakeNpm(box: Sandbox, ending = ""): void {
    box.write(
      "tools/npm",
      `#!/bin/sh
      echo "npm's own chatter"
      folder="node_modules/\${2%@*}/bin"
      mkdir -p "$folder" && ln -s '${process.execPath}' "$folder/node"
      ${ending}`,
    );
    box.sh("chmod +x tools/npm");
    box.env.PATH = `${box.dir}/tools:${box.env.PATH}`;
  }

  test("installs a newer one once, even when started twice at once, and keeps PATH and the exit code", async () => {
    const box = await sandbox({ git: false });
    const bin = installStandIn(box, "console.log(process.env.PATH); process.exitCode = 3;");
    fakeNpm(box);
    const start = () => box.run(process.execPath, [AS_NODE_20, bin, "status"]);
    const expected = { code: 3, stdout: `${box.env.PATH}\n` };

    const first = await Promise.all([start(), start()]);
    expect(first).toMatchObject([expected, expected]);
    expect(first.map(({ stderr }) => stderr).join()).toContain("Installing Node 24");
    expect(await start()).toMatchObject({ ...expected, stderr: "" });
    expect(box.sh("ls ../cache/belay/node-*")).toBe("node");
  });

  test.each([
    ["npm fails", "exit 1", "exit code 1"],
    ["the download does not run", 'rm "$folder/node"; touch "$folder/node"', "does not run"],
  ])("exits 2 and keeps nothing when %s", async (_name, ending, reason) => {
    const box = await sandbox({ git: false });
    const bin = installStandIn(box, "");
    fakeNpm(box, ending);
    const exit = await box.run(process.execPath, [AS_NODE_20, bin, "status"]);
    expect(exit).toMatchObject({ code: 2, stderr: expect.stringContaining(reason) });
    expect(box.sh("ls ../cache/belay/node-*")).toBe("");
  });

  test.each([
    ["that is handled", 'process.on("SIGTERM", () => process.exit(7));', { code: 7 }],
    ["that is fatal", "", { signal: "SIGTERM" }],
  ])("forwards a signal %s", async (_name, handler, expected) => {
    const box = await sandbox({ git: false });
    const bin = installStandIn(box, `${handler} console.log("ready"); setTimeout(() => {}, 60_000);`);
    fakeNpm(box);
    const { child, done } = startProcess(process.execPath, [AS_NODE_20, bin, "status"], { cwd: box.dir, env: box.env });
    child.stdout.once("data", () => child.kill("SIGTERM"));
    expect(await done).toMatchObject(expected);
  });
});

describe("with the real Pi", () => {
  test("Belay loaded by both `pi install` and the launcher gives each tool once", async () => {
    const box = await sandbox();
    // Pi merges two mentions of one path by itself, so the installed Belay has to be a copy.
    const copy = join(box.root, "copy");
    for (const name of ["package.json", "bin", "src", "prompts"]) {
      cpSync(join(PACKAGE_ROOT, name), join(copy, name), { recursive: true });
    }
    symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(copy, "node_modules"), "junction");
    expect(await box.belay(["install", copy])).toMatchObject({ code: 0 });
    expect(box.read(join(box.agentDir, "settings.json"))).toContain("copy");

    const run = await box.agent([bash('echo "auto=$BELAY_AUTO."')]);
    expect(run).toMatchObject({ code: 0 });
    const tools = toolNames(run.requests[0]).filter((name) => name.startsWith("belay_"));
    expect(tools).toContain("belay_finish");
    expect(tools).toEqual([...new Set(tools)]);
    expect(run.results[0]).toContain("auto=.");
  });

  test("the command line has every subcommand that the launcher sends to it, and a handler for each", async () => {
    for (const [name, { file }] of Object.entries(COMMANDS))
      expect((await import(`../src/hosts/commands/${file}.ts`))[name], name).toBeTypeOf("function");
    const box = await sandbox({ git: false });
    const help = await box.belay(["--help"]);
    expect(help).toMatchObject({ code: 0, stderr: "" });
    for (const name of SUBCOMMANDS) expect(help.stdout).toMatch(new RegExp(`^ +${name}\\b`, "m"));
  });
});
