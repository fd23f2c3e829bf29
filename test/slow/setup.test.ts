import { utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { HAS_TMUX, terminal } from "../hosts/tmux.ts";
import { commands, home, treeOf } from "../setup/home.ts";
import { PACKAGE_ROOT } from "../support/environment.ts";

/** Kills the process just before its nth change under the agent's folder. */
const KILLER = `const fs = require("node:fs");
let left = Number(process.env.KILL_AT);
for (const name of ["renameSync", "rmSync"]) {
  const real = fs[name];
  fs[name] = (path, ...rest) => {
    // Clearing away the last kill's draft would shift the count, and a step would be missed.
    const isLitter = name === "rmSync" && String(path).endsWith("-draft");
    const counts = String(path).startsWith(process.env.PI_CODING_AGENT_DIR) && fs.existsSync(path) && !isLitter;
    if (counts && --left === 0) process.kill(process.pid, "SIGKILL");
    return real(path, ...rest);
  };
}
require("node:module").syncBuiltinESMExports();
`;
const INSTALL = "setup install --yes --packs browser --skip-package-install";
const UNINSTALL = "setup uninstall --yes --skip-package-install";

async function killable() {
  const box = await home();
  box.write("../killer.cjs", KILLER);
  box.write(`${box.agentDir}/AGENTS.md`, "Mine");
  const lock = join(box.agentDir, "belay/setup/lock");
  const kill = async (line, step) => {
    const env = { KILL_AT: `${step}`, NODE_OPTIONS: `--require ${JSON.stringify(join(box.root, "killer.cjs"))}` };
    const { code } = await box.belay(line.split(" "), { env });
    // Spares the wait for the dead holder's lock to go stale.
    if (box.exists(lock)) utimesSync(lock, 0, 0);
    return code !== 0;
  };
  const files = () => Object.entries(treeOf(box.agentDir)).filter(([path]) => !path.startsWith("belay"));
  return { box, belay: commands(box), kill, files };
}

test.each([INSTALL, UNINSTALL])("killed at any step, `%s` is all or nothing by the next run", async (line) => {
  const { belay, kill, files } = await killable();
  const clean = files();
  await belay(INSTALL);
  const installed = files();
  const [before, after] = line === INSTALL ? [clean, installed] : [installed, clean];
  let rollbacks = 0;
  for (let step = 1; ; step++) {
    expect((await belay(line === INSTALL ? UNINSTALL : INSTALL)).code).toBe(0);
    expect(files()).toEqual(before);
    if (!(await kill(line, step))) break;
    const { text } = await belay(line.replace(" --yes", ""));
    if (text.includes("rolled back")) rollbacks++;
    expect(files(), `step ${step}`).toEqual(text.includes("Nothing to change") ? after : before);
  }
  expect(rollbacks).toBeGreaterThanOrEqual(5);
});

test("what the user changes between a kill and the next run is kept", async () => {
  const { box, belay, kill } = await killable();
  const [settings, agents] = [`${box.agentDir}/settings.json`, `${box.agentDir}/AGENTS.md`];
  const original = box.read(settings);
  await kill(INSTALL, 7);
  expect(box.read(agents)).toContain("agreement");
  box.write(settings, box.read(settings).replace("dark", "light"));
  box.write(agents, `Top\n${box.read(agents)}`);
  const killed = treeOf(box.agentDir);
  expect(await belay("doctor")).toEqual({ code: 2, text: expect.stringContaining("has not finished") });
  expect((await belay("setup plan")).text).toMatch(/add +the block.*rolled back first/s);
  expect(treeOf(box.agentDir)).toEqual(killed);
  await belay(UNINSTALL);
  expect([box.read(settings), box.read(agents)]).toEqual([original.replace("dark", "light"), "Top\nMine"]);
});

test("a kill inside Pi's installer is rolled back, downloads and all", async () => {
  const { box, belay, files } = await killable();
  const before = files();
  box.write(
    "../pi.cjs",
    `if (process.argv[2] === "--version") console.log("1.0.0");
    else { require("node:fs").mkdirSync(process.env.PI_CODING_AGENT_DIR + "/npm/half", { recursive: true }); process.kill(process.ppid, "SIGKILL"); }`,
  );
  await box.belay(["setup", "install", "--yes"], { env: { BELAY_PI: join(box.root, "pi.cjs") } });
  expect(box.exists(`${box.agentDir}/npm/half`)).toBe(true);
  expect((await belay(UNINSTALL)).text).toContain("rolled back");
  expect(files()).toEqual(before);
});

test("two runs at once both take effect", async () => {
  const box = await home();
  const runs = await Promise.all(["web", "templates"].map((name) => box.belay(["packs", "add", name, "--yes"])));
  expect(runs).toMatchObject([{ code: 0 }, { code: 0 }]);
  expect((await box.belay(["packs"])).stdout.match(/ installed /g)).toHaveLength(2);
});

test("plain Pi loads Belay and the agreement, for the user and for a project", async () => {
  for (const local of [[], ["--local"]]) {
    const box = await home();
    await box.belay(["setup", "install", "--yes", "--packs", "none", ...local]);
    const { requests } = await box.agent(["Hello."], { bare: true, args: ["--approve"] });
    expect(JSON.stringify(requests[0])).toMatch(/^(?=.*Working agreement).*belay_finish/);
  }
});

/** Pi itself stays offline. Only the offer is registered as if it were not. */
async function online() {
  const box = await home();
  const from = (path) => JSON.stringify(join(PACKAGE_ROOT, "src", path));
  box.write(
    `${box.agentDir}/extensions/offer.ts`,
    `import { registerPackOffer } from ${from("hosts/pi/ui/pack-offer.ts")};
    import { findProject } from ${from("system/project.ts")};
    export default (pi) => {
      delete process.env.PI_OFFLINE;
      registerPackOffer(pi, (ctx) => findProject(ctx.cwd));
      process.env.PI_OFFLINE = "1";
    };`,
  );
  return box;
}

test.skipIf(!HAS_TMUX)("the first start offers the packs, and Enter adds web", async () => {
  const box = await online();
  const pi = terminal(box, []);
  await pi.sees(/Add packs to Pi\?.*\[x\] web/s);
  pi.press("Enter");
  await pi.sees("Added web");
  expect((await box.belay(["packs"])).stdout).toMatch(/web +installed/);
});

test.skipIf(!HAS_TMUX)("typing puts the offer away, loses no key, and is the end of it", async () => {
  const box = await online();
  const mark = `${box.agentDir}/belay/packs-offered.json`;
  await box.agent(["Hello."]);
  expect(box.exists(mark)).toBe(false);
  const pi = terminal(box, []);
  await pi.sees("Add packs to Pi?");
  pi.press("-l", "just make tea");
  await pi.sees("just make tea");
  expect(await pi.sees("/belay packs add")).not.toContain("Add packs to Pi?");
  expect([box.exists(mark), box.exists(`${box.agentDir}/npm`)]).toEqual([true, false]);
});

test("inside Pi, /belay packs add asks and then installs", async () => {
  const box = await home();
  const answers = ["Add web", "Make them"];
  const pi = await box.rpc([], { answer: () => answers.shift() });
  await pi.prompt("/belay packs add");
  expect((await box.belay(["packs"])).stdout).toMatch(/web +installed/);
});
