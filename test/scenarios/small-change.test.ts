import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";
import { ask, bash, finish, plan, together, verify, write } from "../support/steps.ts";
import {
  BROKEN,
  broken,
  commits,
  committed,
  GOOD,
  good,
  message,
  runs,
  SUM,
  shop,
  status,
  TEST,
  twoSlices,
} from "./shop.ts";

test("a small change is detected, checked and committed with one extra call and no files", async () => {
  const files = { "package.json": '{ "scripts": { "test": "node sum.test.js" } }', "sum.js": SUM, "sum.test.js": TEST };
  const box = await sandbox({ files });
  const run = await box.agent([good, finish("Swap the terms"), "Done."]);
  expect(run).toMatchObject({ code: 0, stdout: "Done.\n" });
  expect(message(box)).toMatch(
    /^Swap the terms\n\nBelay-Checks: exact; test passed\nBelay-Evidence: 1 of 1 changed line ran · (\d) of \1 mutants? caught$/,
  );
  expect(committed(box)).toEqual(["sum.js"]);
  expect(box.git("status", "--porcelain")).toBe("");
  expect(box.exists(".belay")).toBe(false);
  expect(run.results.at(-1)).toMatch(/State: idle\. Next: .*$/);
});

test("a question leaves nothing behind, in the tree or in git's folder", async () => {
  const box = await sandbox({ files: { "sum.js": SUM } });
  const run = await box.agent([bash("ls && git log --oneline"), "It adds."]);
  expect(run).toMatchObject({ code: 0, stderr: "" });
  expect(box.git("status", "--porcelain", "--ignored")).toBe("");
  expect(box.exists(".git/belay")).toBe(false);
});

test("a false claim is sent back, parked at the limit, and resumed by a new message", async () => {
  const box = await shop();
  const run = await box.agent([broken, "All tests pass.", "Really.", "Trust me.", "Never asked for."]);
  expect(run.code).toBe(1);
  expect(run.requests).toHaveLength(4);
  expect(run.told).toMatch(/-1 == 3[\s\S]*Full log: \S+\.log[\s\S]*attempt 2 of 3/);
  expect(run.stderr).toMatch(
    /parked[\s\S]*"All tests pass\."[\s\S]*split[\s\S]*replan[\s\S]*stronger model[\s\S]*take over/,
  );
  expect([commits(box), box.read("sum.js"), (await status(box)).state]).toEqual([0, BROKEN, "parked"]);

  const again = await box.agent([good, finish()]);
  expect(again.told).toContain("These attempts failed");
  expect([again.code, commits(box)]).toEqual([0, 1]);
});

test("a model that calls finish for ever is parked, and its run ends", async () => {
  const box = await shop({ maxAttempts: 2 });
  const run = await box.agent([broken, ...Array(10).fill(finish())]);
  expect([run.code, run.requests.length, commits(box)]).toEqual([1, 4, 0]);
});

test("a pass at the stop leaves the change proven and uncommitted, and is reused", async () => {
  const box = await shop();
  expect((await box.agent([good, "Done."])).code).toBe(0);
  expect(await status(box)).toMatchObject({ state: "proven", proof: { label: "exact" }, drift: [], flags: [] });
  expect(commits(box)).toBe(0);
  expect((await box.belay(["finish", "-m", "Swap"])).code).toBe(0);
  expect([commits(box), runs(box)]).toEqual([1, 1]);
});

test("an edit through the shell after verifying makes the proof stale", async () => {
  const box = await shop();
  const run = await box.agent([good, verify(), bash("sed -i.bak 's/b + a/a - b/' sum.js && rm sum.js.bak"), finish()]);
  expect(run.results[1]).toContain("test passed");
  expect(run.results[3]).toContain("Check test failed");
  expect([run.code, commits(box)]).toEqual([1, 0]);
});

test("an edit sent in one message with finish is part of what is checked", async () => {
  const box = await shop();
  const run = await box.agent([good, together(broken, finish()), together(good, finish())]);
  expect(run.results[2]).toContain("Check test failed");
  expect([run.code, commits(box), box.git("show", "HEAD:sum.js")]).toEqual([0, 1, GOOD.trim()]);
});

test("twenty files changed through the shell are kept, and finishing needs a plan", async () => {
  const box = await shop();
  const many = bash("mkdir gen; for n in $(seq 20); do echo $n > gen/$n.js; done");
  const run = await box.agent([
    many,
    write("more.js", "1"),
    write("gen/1.js", "2"),
    write("more.test.js", "1"),
    finish(),
  ]);
  expect(run.results[0]).toContain("needs a plan");
  expect(run.results[1]).toMatch(/more\.js was not written[\s\S]*belay_plan/);
  expect(run.results[4]).toContain("needs a plan");
  expect([run.code, commits(box), box.read("gen/1.js"), box.exists("more.js")]).toEqual([1, 0, "2", false]);

  await box.agent([plan(twoSlices({ files: ["gen/", "more.test.js"] })), finish()]);
  expect(committed(box)).toContain("gen/20.js");
});

test("size counts over the whole request, and leaves out added tests and lock files", async () => {
  const box = await shop();
  const lines = (count) => "// line\n".repeat(count);
  const free = [write("big.test.js", lines(500)), write("package-lock.json", lines(500))];
  const run = await box.agent([...free, write("a.js", lines(60)), finish(), write("b.js", lines(60)), finish()]);
  expect(run.results[3]).toContain("is proven");
  expect(run.results[5]).toContain("2 files and 120 lines");
  expect((await box.agent([finish()])).code).toBe(0);
  expect(commits(box)).toBe(2);
});

test("without --auto, a headless run waits for trust and then for the commit", async () => {
  const box = await shop();
  const first = await box.agent([good, finish("Swap")], { args: [] });
  expect([first.code, runs(box)]).toEqual([3, 0]);
  expect(first.stderr).toContain("belay trust");
  expect((await box.belay(["trust"])).code).toBe(3);
  expect((await box.belay(["trust", "--yes"])).code).toBe(0);

  const second = await box.agent([finish("Swap the terms")], { args: [] });
  expect([second.code, commits(box)]).toEqual([3, 0]);
  expect(second.stderr).toContain("belay finish");
  expect((await box.belay(["finish"])).code).toBe(0);
  expect(message(box)).toMatch(/^Swap the terms\n/);
});

test("a question with nobody there ends the run unverified, and the next message answers it", async () => {
  const box = await shop();
  const run = await box.agent([broken, ask("Which currency?", ["EUR", "GBP"]), "Never asked for."]);
  expect([run.code, run.requests.length, runs(box)]).toEqual([3, 2, 0]);
  expect(run.stderr).toMatch(/Which currency\?\s+1\. EUR/);
  expect((await box.agent([good, finish()], { prompt: "EUR" })).code).toBe(0);
});

test("the user's edits between requests stay out of the agent's change", async () => {
  const box = await shop();
  await box.agent([good, "Done."]);
  box.write("notes.js", "// mine\n");
  await box.agent([finish()]);
  expect(committed(box)).toEqual(["sum.js"]);
  expect(message(box)).toContain("Belay-Checks: local");
});
