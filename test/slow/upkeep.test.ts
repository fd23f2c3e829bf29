import { createHash } from "node:crypto";
import { once } from "node:events";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { newerVersion } from "../../src/setup/update-check.ts";
import { findProject } from "../../src/system/project.ts";
import { isAlive } from "../../src/system/storage/lock.ts";
import { HAS_TMUX, terminal } from "../hosts/tmux.ts";
import { ring, shop, start, twoSlices } from "../scenarios/shop.ts";
import { PACKAGE_ROOT } from "../support/environment.ts";
import { sandbox } from "../support/sandbox.ts";
import { child } from "../support/scripted-model.ts";
import { bash, finish, plan, submit } from "../support/steps.ts";

const PATIENT = { timeout: 60_000, interval: 200 };
const OURS = JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8"));

/** A registry on loopback whose one package is a tiny pi-belay 9.0.0. */
async function registry(box, repository = OURS.repository) {
  const manifest = {
    name: "pi-belay",
    version: "9.0.0",
    repository,
    bin: { belay: "belay.js" },
    pi: { extensions: ["./next.ts"] },
  };
  box.write(
    "../next/package/next.ts",
    'export default (pi) => pi.on("session_start", (_event, { ui }) => ui.setStatus("next", "the new one"));',
  );
  box.write("../next/package/package.json", JSON.stringify(manifest));
  box.write("../next/package/belay.js", '#!/usr/bin/env node\nconsole.log("the new one");\n');
  box.sh("cd ../next; tar czf next.tgz package");
  const tarball = readFileSync(join(box.root, "next/next.tgz"));
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    const dist = { tarball: `${url}/next.tgz`, shasum: createHash("sha1").update(tarball).digest("hex") };
    const listing = {
      name: "pi-belay",
      "dist-tags": { latest: "9.0.0" },
      versions: { "9.0.0": { ...manifest, dist } },
    };
    if (request.url === "/next.tgz") response.end(tarball);
    else response.writeHead(request.url === "/pi-belay" && repository ? 200 : 404).end(JSON.stringify(listing));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  box.write(join(box.home, ".npmrc"), `registry=${url}\nupdate-notifier=false\n`);
  return { asked, server };
}

function installGlobally(box) {
  const copy = join(box.root, "prefix/lib/node_modules/pi-belay");
  for (const part of ["package.json", "bin", "src", "prompts", "themes", "skills"])
    cpSync(join(PACKAGE_ROOT, part), join(copy, part), { recursive: true });
  symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(box.root, "node_modules"));
  box.sh(`mkdir ../prefix/bin; ln -s ../lib/node_modules/pi-belay/bin/belay.js ../prefix/bin/belay`);
  return copy;
}

describe("updates", () => {
  test("a global copy asks the user's registry, waits for a yes, and is then replaced", async () => {
    const box = await sandbox({ files: { ".npmrc": "registry=not-a-url\n" } });
    await registry(box);
    installGlobally(box);
    const belay = (...args) => box.run(process.execPath, [join(box.root, "prefix/bin/belay"), ...args]);
    expect(await belay("update")).toMatchObject({ code: 3, stdout: expect.stringContaining("belay update --yes") });
    expect(await belay("update", "--yes")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Installed Belay 9.0.0"),
    });
    expect((await belay()).stdout).toContain("the new one");
  });

  test.runIf(HAS_TMUX)("/update installs, and restarts Pi on the same conversation", async () => {
    const box = await sandbox();
    await registry(box);
    const pi = terminal(box, ["Green tea takes two minutes."], { bare: true, args: ["-e", installGlobally(box)] });
    await pi.sees("idle");
    await pi.enter("How long?");
    await pi.sees("two minutes");
    await pi.enter("/update");
    for (const question of ["Install it?", "Restart now?"]) {
      await pi.sees(question);
      pi.press("Enter");
    }
    await pi.sees("the new one");
    await pi.enter("And black?");
    await vi.waitUntil(() => pi.script.requests.length === 2, PATIENT);
    expect(JSON.stringify(pi.script.requests[1])).toContain("two minutes");
  });

  test("a namesake, a missing package, a checkout and a dead registry each install nothing", async () => {
    const box = await sandbox();
    const update = async () =>
      [await box.belay(["update", "--yes"])].map(({ code, stdout, stderr }) => `${code} ${stdout}${stderr}`)[0];
    await registry(box, "github:somebody/else");
    expect(await update()).toMatch(/^2 .*is not this project/);
    await registry(box, null);
    expect(await update()).toMatch(/^0 .*nothing to update to/);
    const { server, asked } = await registry(box);
    expect([await update(), asked]).toEqual([expect.stringMatching(/^2 .*the way you got it/), ["/pi-belay"]]);
    await once(server.close(), "close");
    expect(await update()).toMatch(/^2 The registry could not be asked/);
  });

  test("the look at start-up is kept for four hours, and not made offline or when switched off", async () => {
    const box = await sandbox();
    const { asked, server } = await registry(box);
    for (const name of Object.keys(process.env)) if (/^npm_|proxy$/i.test(name)) vi.stubEnv(name, undefined);
    for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());
    const project = await findProject(box.dir, box.agentDir);
    const after = async (hours) => [await newerVersion(project, undefined, hours * 3_600_000), asked.length];
    expect(await after(0)).toEqual([undefined, 0]);
    vi.stubEnv("PI_OFFLINE", undefined);
    expect([await after(0), await after(3.9), await after(4.1)]).toEqual([
      ["9.0.0", 1],
      ["9.0.0", 1],
      ["9.0.0", 2],
    ]);
    box.write(project.userSettings, '{ "updateCheck": false }');
    expect(await after(9)).toEqual([undefined, 2]);
    box.write(project.userSettings, "{}");
    await once(server.close(), "close");
    expect(await after(9)).toEqual([undefined, 2]);
  });
});

test("a job outlives Pi, can be tailed and stopped with its children, and is not the agent's to start", async () => {
  const box = await sandbox();
  const listed = async () => (await box.belay(["jobs", "--json"])).json.jobs;
  await box.agent([], { prompt: `/jobs run sleep 600 & echo "child  $!" --limit; wait` });
  const output = await vi.waitUntil(async () => (await box.belay(["jobs", "tail", "--json"])).json.output, PATIENT);
  const pid = Number(/^child {2}(\d+) --limit$/.exec(output)[1]);
  expect([isAlive(pid), await listed()]).toMatchObject([true, [{ id: 1, status: "running" }]]);
  await box.belay(["jobs", "stop", "1"]);
  await box.belay(["jobs", "run", "--", "sh", "-c", "exit 7"]);
  await vi.waitUntil(async () => (await listed())[1].status !== "running", PATIENT);
  expect([isAlive(pid), await listed()]).toMatchObject([
    false,
    [{ failureKind: "stopped" }, { status: "failed", exitCode: 7 }],
  ]);
  const { results } = await box.agent([bash(`node "${PACKAGE_ROOT}/bin/belay.js" jobs run true`)]);
  expect(results[0]).toContain("is for a person");
});

test.runIf(process.platform === "linux")(
  "a job leaves nothing behind in another group, or when its process is killed",
  async () => {
    const box = await sandbox();
    const started = async (command: string): Promise<number> => {
      await box.belay(["jobs", "run", command]);
      return Number(await vi.waitUntil(async () => (await box.belay(["jobs", "tail", "--json"])).json.output, PATIENT));
    };
    const stopped = await started("set -m; sleep 600 & echo $!; wait");
    await box.belay(["jobs", "stop", "1"]);
    const ended = await started("set -m; sleep 600 & echo $!");
    const orphan = await started("echo $$; exec sleep 600");
    const runner = Number(readFileSync(`/proc/${orphan}/stat`, "utf8").split(" ")[3]);
    process.kill(runner, "SIGKILL");
    await vi.waitUntil(() => !isAlive(runner), PATIENT);
    expect((await box.belay(["jobs", "stop", "3"])).stdout).toContain("Stopped job 3");
    // Pi trims a message, which would shift a first row that began with a space.
    expect((await box.belay(["jobs"])).stdout).toMatch(/^1 {4}stopped.*\n2 {4}/);
    await expect.poll(() => [stopped, ended, orphan].filter(isAlive), PATIENT).toEqual([]);
  },
);

test("/usage tells cost by model, role and slice, and the provider's quota", async () => {
  const box = await shop({ roles: { enabled: true, critique: "off", verifier: { model: "scripted/third" } } });
  const priced = (dollars, reply) => ({ dollars, reply });
  const verifier = child([priced(0.5, submit()), priced(0.5, submit())]);
  const steps = [
    priced(0.25, plan(twoSlices())),
    priced(0.5, start),
    priced(0, finish()),
    priced(2, ring),
    priced(0, finish()),
    priced(0, "Done."),
  ];
  const pi = await box.rpc([verifier, ...steps], { args: ["--auto", "--model", "scripted/second"] });
  await pi.prompt("Time the tea");
  await pi.prompt("/usage");
  expect(pi.notices.at(-1)).toMatch(
    /model scripted\/second.*\$2\.75\n.*scripted\/third.*\$1\.00\n.*role main.*role verifier.*slice S2.*\$2\.50\n.*scripted requests: 99 left/s,
  );
  const { by } = (await box.belay(["usage", "--json"])).json.work;
  expect(by.slice.map(({ name, dollars }) => [name, dollars.toFixed(2)])).toEqual([
    ["planning", "0.25"],
    ["S1", "1.00"],
    ["S2", "2.50"],
  ]);
});
