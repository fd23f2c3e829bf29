/** Broken code reaches nothing real, and always ends. */
import { spawnSync } from "node:child_process";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { whyNoSandbox } from "../../src/system/process/sandbox.ts";
import { finish } from "../../src/work/finish/finish.ts";
import { DISCOUNT, GOOD_TEST, PRICE, PRICE_TEST, shop, testOf } from "../evidence/shop.ts";
import { available } from "../support/programs.ts";

const confined = available("a sandbox", (await whyNoSandbox()) === undefined);
const PATIENT = { evidence: { budgetSeconds: 600, "fails-before": "off", coverage: "report" } };
const TESTED = { "price.js": PRICE + DISCOUNT, "price.test.js": PRICE_TEST + GOOD_TEST };

/** Only the mutant that reverses the condition does the harm. The test of it passes unless that throws. */
const guarded = (harm) => ({
  "price.js": `${PRICE}exports.safe = async (live) => {\n  if (live) await require("./test/harm.js")();\n  return "safe";\n};\n`,
  "test/harm.js": `module.exports = async () => {\n${harm}\n};\n`,
  "price.test.js": PRICE_TEST + testOf("is safe", 'return price.safe().then((said) => assert.equal(said, "safe"));'),
});

test.runIf(confined)("a mutant reaches neither a file of the user's, nor their server, nor their .env", async () => {
  let connections = 0;
  const server = createServer((socket) => socket.end(String(++connections)));
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void server.close());
  const { agent, change, box } = await shop(
    { ".gitignore": ".env\n", "../shared.env": "COLOUR=green\n", "../notes.txt": "mine" },
    PATIENT,
  );
  box.sh("ln -s ../shared.env .env");
  const harm = `const fs = require("node:fs");
    const tried = (job) => { try { return job(); } catch {} };
    tried(() => fs.writeFileSync(${JSON.stringify(join(box.root, "notes.txt"))}, "gone"));
    const read = [".env", ${JSON.stringify(join(box.dir, ".env"))}].some((path) => tried(() => fs.readFileSync(path, "utf8")));
    await new Promise((done) => require("node:net").connect(${server.address().port}, "127.0.0.1").on("error", done).on("close", done).resume());
    if (read) throw new Error("read");`;
  await change(guarded(harm));
  // It survives, so it ran to its end and read no .env.
  expect(await agent.finish()).toContain("the condition `(live)` can be reversed, and every test still passes");
  expect([box.read("../notes.txt"), connections]).toEqual(["mine", 0]);

  const plain = await box.run(process.execPath, ["-e", 'require("./test/harm.js")()']);
  expect([plain.stderr, box.read("../notes.txt"), connections]).toEqual([expect.stringContaining("read"), "gone", 1]);
});

test.runIf(confined).each([
  ["loops", "for (;;);"],
  [
    "forks",
    'for (let count = 0; count < 400; count++) start("sleep", [MARK]); await new Promise(() => setInterval(Date.now, 99));',
  ],
  ["eats memory", "const held = []; while (held.length < 15) held.push(Buffer.alloc(1e8, 1)); for (;;);"],
])("a mutant that %s is ended with its children, and counts as caught", async (_name, harm) => {
  const mark = `${process.pid}.${Date.now()}`;
  const start = `const MARK = "${mark}"; const start = (...words) => require("node:child_process").spawn(...words, { detached: true, stdio: "ignore" });`;
  const { agent, change, trailer } = await shop({}, PATIENT);
  await change(guarded(`${start} start("sleep", [MARK]); ${harm}`));
  await agent.finish();
  expect(trailer("Evidence")).toContain("2 of 2 mutants caught");
  await expect.poll(() => spawnSync("pgrep", ["-f", `sleep ${mark}`]).status).toBe(1);
});

test("a kill while a mutant runs leaves the user's files as they were, and the next finish goes on", async () => {
  const { box, trailer } = await shop({}, PATIENT);
  await box.belay(["trust", "--yes"]);
  for (const [path, text] of Object.entries(TESTED)) box.write(path, text);
  const { child, done } = box.startBelay(["finish", "--yes"]);
  child.stderr.on("data", (chunk) => String(chunk).includes("mutant 1") && child.kill("SIGKILL"));
  expect((await done).stderr).toContain("mutant 1");
  expect([box.read("price.js"), box.git("status", "--porcelain", "--ignored")]).toEqual([
    TESTED["price.js"],
    "M price.js\n M price.test.js",
  ]);
  expect((await box.belay(["finish", "--yes"])).code).toBe(0);
  expect(trailer("Evidence")).toMatch(/mutants? caught/);
});

test("the deep stage can be skipped, keeps to its budget, and is not repeated for the same content", async () => {
  const skipped = await shop();
  await skipped.change(TESTED);
  const onSkip = (skip) => {
    skip();
    return () => {};
  };
  await finish(skipped.agent.project, { ...skipped.agent.actor(), onSkip }, {});
  expect([skipped.trailer(), skipped.trailer("Evidence")]).toEqual([
    "exact; test passed",
    expect.stringContaining("mutants unavailable: skipped"),
  ]);

  const { agent, change, box, evidence } = await shop({}, { evidence: { budgetSeconds: 0.01 } });
  await change(TESTED);
  await agent.stop();
  expect(await evidence("mutants")).toMatchObject({
    result: "unavailable",
    summary: expect.stringContaining("do not fit"),
  });
  const deep = await box.belay(["verify", "--deep", "--json"]);
  expect(deep.json.evidence.map(({ id, result }) => `${id} ${result}`)).toEqual(
    expect.arrayContaining(["mutants passed", "clean-checkout passed"]),
  );
  agent.onProgress = vi.fn();
  expect(await agent.finish()).toMatch(/mutants? caught/);
  expect(agent.onProgress).not.toHaveBeenCalledWith(expect.stringMatching(/mutant|isolated|old source/));
});

test("with no sandbox only functions are emptied, and doctor names the package", async () => {
  const { agent, change, box, trailer } = await shop({ "tool.rb": "" }, { evidence: { budgetSeconds: 600 } });
  box.write("../bin/bwrap", "#!/bin/sh\necho 'bwrap: no namespaces' >&2; exit 1\n");
  box.sh("chmod +x ../bin/bwrap");
  const PATH = `${join(box.root, "bin")}:${box.env.PATH}`;
  vi.stubEnv("PATH", PATH);
  await change(TESTED);
  await agent.finish();
  expect(trailer("Evidence")).toContain("1 of 1 mutant caught");
  const { stdout } = await box.belay(["doctor"], { env: { PATH } });
  expect(stdout).toMatch(/ok +evidence +\.js: new-tests, coverage, fails-before, mutants\n/);
  expect(stdout).toMatch(/\.rb: new-tests, fails-before, mutants\n.*"coverage" key.*no namespaces\n.*bubblewrap/s);
});
