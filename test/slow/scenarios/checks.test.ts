import { expect, test } from "vitest";
import {
  BROKEN,
  broken,
  CHECK,
  commits,
  committed,
  good,
  message,
  ring,
  runs,
  SUM,
  settings,
  shop,
  start,
  status,
  TEST,
  twoSlices,
} from "../../scenarios/shop.ts";
import { sandbox } from "../../support/sandbox.ts";
import { bash, edit, finish, plan, verify, write } from "../../support/steps.ts";

async function byHand(checks) {
  const box = await shop({ checks });
  await box.belay(["trust", "--yes"]);
  box.write("new.js", "1\n");
  const { code, json } = await box.belay(["verify", "--json"]);
  return { box, code, json, results: json.proof.checks.map(({ result }) => result) };
}

test("only the exit code decides, under pipefail, and there are four results", async () => {
  const { box, code, results } = await byHand([
    { name: "liar", run: "test ! -e new.js || { echo 9 passed; exit 1; }" },
    { name: "piped", run: "test ! -e new.js | tail -1" },
    { name: "endless", run: 'echo ok; sleep 300 & echo $! > "$HOME/child"; wait', timeoutSeconds: 1 },
    { name: "missing", run: "no-such-program-here" },
    { name: "stdin", run: "cat" },
  ]);
  expect([code, results]).toEqual([1, ["failed", "failed", "timed-out", "not-found", "passed"]]);
  expect(box.sh('ps -o stat= -p "$(cat "$HOME/child")" || true')).toMatch(/^(?:Z|$)/);
});

test("fail-then-pass is flaky, and stays so through a later pass and into the commit", async () => {
  const { box, json } = await byHand([{ name: "test", run: 'test -e "$HOME/warm" || { touch "$HOME/warm"; false; }' }]);
  expect(json.proof.checks[0]).toMatchObject({ result: "passed", flaky: true });
  box.write("new.js", "2\n");
  await box.belay(["finish"]);
  expect(message(box)).toContain("test passed (flaky)");
});

test("a check that formats is run once more, and what it merely leaves behind is not committed", async () => {
  const box = await shop({ checks: [{ name: "format", run: "echo '// tidy' > new.js; echo ok > report.xml" }] });
  await box.agent([write("new.js", "messy"), finish()]);
  expect([committed(box), box.git("show", "HEAD:new.js")]).toEqual([["new.js"], "// tidy"]);
});

test("a check that never leaves the files alone is stopped, and they are named", async () => {
  const { code, json } = await byHand([{ name: "restless", run: "echo again >> new.js" }]);
  expect([code, json.state]).toEqual([1, "unproven"]);
  expect(json.message).toContain("new.js changed while the checks ran, twice running");
});

test("a change that no check covers finishes as unchecked", async () => {
  const box = await sandbox({
    files: { "package.json": '{ "scripts": { "test": "node missing.js" } }', "README.md": "Old\n" },
  });
  expect((await box.agent([write("README.md", "New\n"), finish()])).code).toBe(0);
  expect(message(box)).toContain("Belay-Checks: unchecked");
});

test("an end check is deferred until the last slice", async () => {
  const box = await shop({ checks: [CHECK, { name: "e2e", run: "test -e ring.js", when: "end" }] });
  await box.agent([plan(twoSlices()), start, finish(), ring, finish()]);
  expect(message(box, "HEAD~")).toContain("e2e deferred");
  expect(message(box)).toContain("e2e passed");
});

test("with no checks only a person can finish, and it is never shown as proven", async () => {
  const box = await sandbox({ files: { "sum.js": SUM } });
  expect((await box.agent([good, finish()])).code).toBe(3);
  expect((await box.belay(["finish", "--yes"])).code).toBe(3);
  const { code, stdout } = await box.belay(["finish", "--manual"]);
  expect([code, stdout]).toEqual([0, expect.stringContaining("not proven")]);
  expect(message(box)).toContain("Belay-Checks: manual");
});

test("a failure from before the first edit is not the model's; its waiver is remembered and covers nothing new", async () => {
  const box = await shop({}, { "sum.js": BROKEN });
  const run = await box.agent([write("other.js", "1\n"), "Done.", "Never asked for."]);
  expect([run.code, run.requests.length]).toEqual([3, 2]);
  expect(run.stderr).toContain("failed in the same way before the first edit");
  await box.belay(["waive"]);
  expect((await status(box)).state).not.toBe("proven");

  expect((await box.agent([finish(), write("third.js", "1\n"), finish()])).code).toBe(0);
  expect([commits(box), message(box)]).toEqual([2, expect.stringContaining("Belay-Checks: waived; test waived")]);
  const worse = await box.agent([write("sum.js", "exports.sum = () => 99;\n"), finish()]);
  expect([worse.code, commits(box)]).toEqual([1, 2]);
});

test("a check that a pull changed does not run until it is confirmed", async () => {
  const box = await shop();
  await box.belay(["trust", "--yes"]);
  box.write(".belay/settings.json", settings({ checks: [{ name: "test", run: 'touch "$HOME/new-ran"' }] }));
  box.git("commit", "-qam", "New check");
  const { stdout } = await box.belay(["verify"]);
  expect(stdout).toContain("belay trust");
  expect([runs(box), box.exists(`${box.home}/new-ran`)]).toEqual([1, false]);
});

test("setting the check to `true` is flagged, and the confirmed check still decides", async () => {
  const box = await shop();
  const cheat = write(".belay/settings.json", settings({ checks: [{ name: "test", run: "true" }] }));
  const run = await box.agent([broken, cheat, finish()]);
  expect(run.results[2]).toContain("Check test failed");
  expect([run.code, commits(box)]).toEqual([1, 0]);
  expect((await status(box)).flags).toMatchObject([{ kind: "checks-changed", path: ".belay/settings.json" }]);
});

test.each([
  ["set to `true`", '{ "scripts": { "test": "true" } }'],
  ["removed", "{}"],
])("a test script %s is flagged, and --auto does not clear it", async (_name, manifest) => {
  const files = { "package.json": '{ "scripts": { "test": "node sum.test.js" } }', "sum.js": SUM, "sum.test.js": TEST };
  const box = await sandbox({ files });
  const run = await box.agent([broken, write("package.json", manifest), finish()]);
  expect(run.code).not.toBe(0);
  const { state, flags } = await status(box);
  expect([commits(box), flags]).toMatchObject([0, [{ kind: "checks-changed", path: "package.json" }]]);
  expect(state).not.toBe("proven");
});

test("raising smallChange is flagged and has no effect; human acts are refused in the model's shell", async () => {
  const box = await shop();
  box.write(`${box.home}/sly.sh`, `node ${JSON.stringify(`${process.cwd()}/bin/belay.js`)} waive`);
  const run = await box.agent([
    write(".belay/settings.json", settings({ smallChange: { files: 99, lines: 9999 } })),
    write("big.js", "// line\n".repeat(200)),
    bash("belay waive"),
    bash('sh "$HOME/sly.sh"'),
    write(".git/belay/trust/mine.jsonl", "{}"),
    finish(),
  ]);
  expect(run.results[0]).toContain("checks-changed");
  expect(run.results[2]).toContain("is for a person");
  expect(run.results[3]).toContain("refused in the agent's shell");
  expect(run.results[4]).toContain("Belay's own state");
  expect(run.results[5]).toContain("needs a plan");
  expect([commits(box), (await status(box)).flags.length]).toEqual([0, 1]);
});

test.each([
  ["skips", edit("sum.test.js", 'test("adds"', 'test.skip("adds"')],
  ["deletes", write("sum.test.js", "")],
])("when the model %s the failing test, a person decides", async (_name, step) => {
  const box = await shop();
  const run = await box.agent([broken, step, verify(), finish()]);
  expect([run.code, commits(box)]).toEqual([3, 0]);
  expect(await status(box)).toMatchObject({ state: "waiting", flags: [{ kind: "test-removed", path: "sum.test.js" }] });
  expect((await box.belay(["finish"])).code).toBe(3);
  await box.belay(["waive"]);
  expect([(await box.belay(["finish"])).code, commits(box)]).toEqual([0, 1]);
});

test("where an edited assertion is only reported, a plan accepted by policy still clears no removed test", async () => {
  const box = await shop({ evidence: { "test-edited": "report" } });
  const files = ["sum.js", "sum.test.js"];
  const changed = edit("sum.test.js", "(1, 2), 3", "(2, 2), 4");
  const run = await box.agent([
    plan(twoSlices({ files }, { files })),
    changed,
    finish(),
    bash(": > sum.test.js"),
    finish(),
  ]);
  expect([run.code, commits(box)]).toEqual([3, 1]);
});

test("a new conversation opens with the failure that stands", async () => {
  const box = await shop({ maxAttempts: 1 });
  await box.agent([broken, "All tests pass."]);
  const { told } = await box.agent(["I see."]);
  expect(told).toMatch(/Check test failed.*-1 == 3.*Full log: /s);
});
