import { expect, test } from "vitest";
import {
  broken,
  commits,
  GOOD,
  good,
  message,
  ring,
  SUM,
  settings,
  shop,
  start,
  status,
  TEST,
  twoSlices,
} from "../../scenarios/shop.ts";
import { sandbox } from "../../support/sandbox.ts";
import { bash, finish, plan, write } from "../../support/steps.ts";

test("branches with like names have separate state", async () => {
  const box = await shop();
  box.git("switch", "-qc", "fix/tea-timer");
  await box.agent([plan(twoSlices()), start, finish()]);
  box.git("switch", "-qc", "fix-tea-timer", "main");
  expect(await status(box)).toMatchObject({
    state: "parked",
    next: expect.stringContaining("git switch fix/tea-timer"),
  });
  await box.agent([plan({ ...twoSlices(), title: "Other" })]);
  expect((await status(box)).work).toMatchObject({ title: "Other", slice: "S1" });
  box.git("switch", "-q", "fix/tea-timer");
  expect((await status(box)).work).toMatchObject({ title: "Tea timer", slice: "S2" });
});

test("a new branch at the same commit is followed; a detached HEAD parks, and names the way back", async () => {
  const box = await shop();
  const steps = [bash("git switch -qc tea"), start, finish(), ring, bash("git switch -q --detach"), finish()];
  const run = await box.agent([plan(twoSlices()), ...steps]);
  expect(run.results[6]).toContain("git switch tea");
  expect([run.code, commits(box), box.git("rev-list", "--count", "main")]).toEqual([1, 1, "1"]);
  expect(await status(box)).toMatchObject({ state: "parked", next: expect.stringContaining("git switch tea") });
  expect((await box.agent([bash("git switch -q tea"), finish()])).code).toBe(0);
  expect(message(box)).toContain("Belay-Slice: S2");
});

test("switching branch before any edit is no reason to park", async () => {
  const box = await shop();
  box.sh("git switch -qc ahead && seq 200 > big.js && git add . && git commit -qm Big && git switch -q main");
  expect((await box.agent([bash("git switch -q ahead"), good, finish()])).code).toBe(0);
  expect(commits(box)).toBe(2);
});

test("what a merge or rebase brings in is not drift; a conflict allows edits and refuses finishing", async () => {
  const box = await shop({}, { "both.js": "base\n" });
  box.sh(`git switch -qc up && echo up > up.js && git add . && git commit -qm Up
    git switch -qc clash && echo theirs > both.js && git commit -qam Theirs
    git switch -q main && echo ours > both.js && git commit -qam Ours`);
  const run = await box.agent([
    plan(twoSlices()),
    start,
    finish(),
    bash("git rebase -q up"),
    ring,
    bash("git merge clash"),
    finish(),
    write("both.js", "resolved\n"),
    bash("git add both.js && git commit -q --no-edit"),
    finish(),
  ]);
  expect(run.results[6]).toContain("A merge is in progress, with conflicts in both.js");
  // The hand-made resolution is proven with the slice. What merely came in, up.js, is not the slice's.
  expect(run.results[9]).toMatch(/S2 is proven \(exact\).*\nFiles: both\.js, ring\.js\n/);
  expect(run.code).toBe(0);
});

test("resetting a slice's commit away reopens the slice", async () => {
  const box = await shop();
  await box.agent([plan(twoSlices()), start, finish()]);
  box.git("reset", "-q", "--soft", "HEAD~");
  expect((await status(box)).work).toMatchObject({ slice: "S1", changed: ["start.js"] });
});

test("a project below the git root runs its checks there, and maps its paths", async () => {
  const checks = [{ name: "test", run: "node src/sum.test.js" }];
  const files = { ".belay/settings.json": settings({ checks }), "src/sum.js": SUM, "src/sum.test.js": TEST };
  const box = await sandbox({
    files: Object.fromEntries(Object.entries(files).map(([path, text]) => [`apps/shop/${path}`, text])),
  });
  const input = twoSlices({ files: ["src/sum.js"], checks: ["grep -q 'b + a' src/sum.js"] });
  const cwd = "apps/shop/src";
  await box.agent([plan(input), good, finish(), write("../../../top.js", "1\n")], { cwd });
  expect([commits(box), box.git("show", "HEAD:apps/shop/src/sum.js")]).toEqual([1, GOOD.trim()]);
  expect((await status(box, cwd)).drift).toEqual(["../../top.js"]);
});

test("a journal outlives its worktree", async () => {
  const box = await shop();
  box.git("worktree", "add", "-q", "../side", "-b", "tea");
  await box.agent([plan(twoSlices()), start, finish()], { cwd: "../side" });
  expect((await status(box)).state).toBe("idle");
  box.sh("git worktree remove ../side && git switch -q tea");
  expect(await status(box)).toMatchObject({ state: "working", drift: [], work: { slice: "S2" } });
});

test("a second agent reads but does not write, until it takes over; human acts work beside the first", async () => {
  const box = await shop();
  const first = await box.rpc([plan(twoSlices()), "Waiting."]);
  await first.prompt("Plan it");
  expect((await box.belay(["approve"])).code).toBe(0);
  const second = await box.agent([bash("cat sum.js"), start]);
  expect(second.results).toEqual([expect.stringContaining("a + b"), expect.stringContaining("Another agent")]);
  expect([second.code, box.exists("start.js")]).toEqual([3, false]);

  const third = await box.rpc([start, finish()], { args: ["--auto"] });
  await third.prompt("/belay takeover");
  await third.prompt("Go on");
  first.push(ring);
  await first.prompt("Go on");
  expect([commits(box), first.results.at(-1)]).toEqual([1, expect.stringContaining("Another agent")]);
});

test("a damaged journal names its line, opens no gate, blocks no reading and is set aside whole", async () => {
  const box = await shop();
  await box.agent([plan(twoSlices()), start]);
  const path = box.sh("ls .git/belay/journals/open/*");
  box.write(path, `${box.read(path)}{"v":1,"ty`);
  expect((await status(box)).work.slice).toBe("S1");

  const damaged = box.read(path).replace("\n{", "\n?{");
  box.write(path, damaged);
  const run = await box.agent([bash("node -p 6*7"), good, bash("git commit -am x"), finish()]);
  expect(run.results[0]).toContain("42");
  expect(run.results[3]).toMatch(/\.jsonl:2: not valid JSON/);
  expect([run.code, commits(box), box.read("sum.js"), box.read(path)]).toEqual([2, 0, GOOD, damaged]);
  expect((await box.belay(["doctor"])).code).toBe(2);
  await box.belay(["abandon"]);
  expect(box.read(box.sh("ls .git/belay/journals/open/*.damaged-*"))).toBe(damaged);
  expect(await status(box)).toMatchObject({ state: "waiting", work: { title: "Tea timer" } });
});

test("broken settings name their line, open no gate and are never rewritten", async () => {
  const text = '{\n  "commit": "on"\n  "checks": []\n}\n';
  const box = await shop({}, { ".belay/settings.json": text });
  const run = await box.agent([good, finish()]);
  expect([run.code, commits(box), run.results[1]]).toEqual([2, 0, expect.stringContaining("settings.json:3:")]);
  expect([(await box.belay(["init", "--yes"])).code, box.read(".belay/settings.json")]).toEqual([2, text]);
  box.write(".belay/settings.json", settings());
  expect((await box.agent([finish()])).code).toBe(0);
  expect(commits(box)).toBe(1);
});

test("a newer format of the project's files is refused, untouched", async () => {
  const box = await shop({}, { ".belay/VERSION": "2\n" });
  const run = await box.agent([plan(twoSlices())]);
  expect([run.results[0], box.git("status", "--porcelain")]).toEqual([expect.stringContaining("Update Belay"), ""]);
});

test("switched off, Belay guards nothing", async () => {
  const box = await shop();
  await box.belay(["off"]);
  expect((await box.agent([broken, bash("git commit -qam Mine")])).code).toBe(0);
  await box.belay(["on"]);
  await box.agent([good, bash("git commit -qam Again")]);
  expect(commits(box)).toBe(1);
});

test("init writes the detected checks, and the by-hand workflow commits what it verified", async () => {
  const files = { "package.json": '{ "scripts": { "test": "node sum.test.js" } }', "sum.js": SUM, "sum.test.js": TEST };
  const box = await sandbox({ files });
  expect((await box.belay(["init", "--yes"])).code).toBe(0);
  expect(JSON.parse(box.read(".belay/settings.json")).checks).toMatchObject([{ name: "test", run: "npm test" }]);
  expect((await box.belay(["doctor", "--json"])).json.ok).toBe(true);
  box.write("sum.js", GOOD);
  expect((await box.belay(["verify", "--json"])).json).toMatchObject({ ok: true, state: "proven" });
  const { code, json } = await box.belay(["finish", "--json", "-m", "Swap"]);
  expect([code, json.finished.commit, box.git("status", "--porcelain")]).toEqual([0, box.git("rev-parse", "HEAD"), ""]);
  expect((await box.belay(["status", "--nonsense"])).code).toBe(2);
});

test("the demo needs no identity, and shows a false claim being caught", async () => {
  const box = await sandbox({ git: false });
  box.sh('rm "$HOME/.gitconfig"');
  const { code, stdout } = await box.belay(["demo"]);
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/scripted[\s\S]*All tests pass![\s\S]*test failed[\s\S]*exact/),
  ]);
});
