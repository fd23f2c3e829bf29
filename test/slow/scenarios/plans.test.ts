import { expect, test } from "vitest";
import {
  broken,
  commits,
  committed,
  good,
  message,
  ring,
  shop,
  start,
  status,
  twoSlices,
} from "../../scenarios/shop.ts";
import { bash, edit, finish, plan, verify, write } from "../../support/steps.ts";

test("a plan is built slice by slice, with a request prefix that never changes", async () => {
  const box = await shop();
  const input = twoSlices({ checks: ["test -e start.js", "echo 'a; b' | grep -q ';'"] });
  const run = await box.agent([plan(input), start, finish("Start"), ring, finish("Ring"), "Done."]);
  expect(run.results[0]).toMatch(/Open slice S1[\s\S]*`test -e start\.js`, `echo.*` \(regression-only/);
  expect(run.results[2]).toContain("Open slice S2");
  expect(run.results[4]).toContain("The plan is complete");
  expect([run.code, commits(box), box.git("status", "--porcelain")]).toEqual([0, 2, ""]);
  expect(message(box)).toMatch(
    /^Ring\n\nBelay-Work: [\d-]+tea-timer-\w+\nBelay-Slice: S2\nBelay-Accepted: policy\nBelay-Checks: exact; test passed, S1#1 passed, S1#2 passed$/,
  );
  const [log, planFile, ...rest] = committed(box);
  expect(box.read(log).match(/\[EXEC\]/g)).toHaveLength(2);
  expect([box.read(planFile).match(/\[x\]/g).length, rest]).toEqual([2, ["ring.js"]]);

  for (const [index, request] of run.requests.slice(1).entries()) {
    const before = run.requests[index];
    expect(request.tools).toEqual(before.tools);
    expect(request.messages.slice(0, before.messages.length)).toEqual(before.messages);
  }
});

test("a faulty plan is refused with its cause, and leaves no file", async () => {
  const box = await shop();
  const run = await box.agent([
    plan(twoSlices({ checks: ["The page looks tidy"] })),
    plan(twoSlices({ dependsOn: ["S2"] })),
    plan(twoSlices({}, { criteria: ["C1"] })),
    plan(twoSlices({ files: ["../elsewhere.js"] })),
  ]);
  expect(run.results).toEqual(
    [/The page looks tidy/, /cycle/, /C2/, /outside the repository/].map((cause) => expect.stringMatching(cause)),
  );
  expect([run.code, box.git("status", "--porcelain")]).toEqual([0, ""]);
});

test("with nobody there a plan waits; ticks and rewrapping keep its approval, and a new file does not", async () => {
  const box = await shop({ commit: "on" });
  const run = await box.agent([plan(twoSlices()), start, finish()], { args: [] });
  expect([run.code, commits(box), run.stderr]).toEqual([3, 0, expect.stringContaining("belay approve")]);
  expect((await box.belay(["approve"])).stdout).toMatch(/Time the tea[\s\S]*Minutes[\s\S]*hourglass[\s\S]*start\.js/);

  const path = (await status(box)).work.plan;
  const edited = box.read(path).replace("Time the tea", "Time\nthe   tea").replace("- [ ] S2", "* [X] S2");
  box.write(path, `\uFEFF${edited.replaceAll("\n", "\r\n")}`);
  await box.belay(["trust", "--yes"]);
  expect((await status(box)).work).toMatchObject({ slice: "S1", slices: [{}, { state: "todo", ticked: true }] });
  await box.agent([finish()], { args: [] });
  expect([commits(box), box.read(path)]).toEqual([1, expect.stringMatching(/^\uFEFF[\s\S]*Time\r\nthe {3}tea/)]);

  box.write(path, box.read(path).replace("`ring.js`", "`ring.js`, `bell.js`"));
  expect((await status(box)).state).toBe("waiting");
  const { stdout } = await box.belay(["approve"]);
  expect([stdout.includes("bell.js"), stdout.includes("hourglass")]).toEqual([true, false]);
});

test("a rejection from the command line reaches the model with the next message", async () => {
  const box = await shop();
  await box.agent([plan(twoSlices())], { args: [] });
  expect((await box.belay(["approve", "--reject", "Use", "seconds"])).code).toBe(0);
  expect(box.git("status", "--porcelain")).toBe("");
  expect((await box.agent(["Right."], { args: [] })).told).toContain("Their reason: Use seconds");
});

test("a plan that no longer parses opens no gate, is not overwritten, and can be repaired", async () => {
  const box = await shop();
  await box.agent([plan(twoSlices())]);
  const path = (await status(box)).work.plan;
  const damaged = box.read(path).replace("Criteria: C2", "Criteria: C9");
  box.write(path, damaged);
  const read = { tool: "read", args: { path } };
  const run = await box.agent([start, finish(), plan(twoSlices()), read]);
  expect(run.results[1]).toMatch(/PLAN\.md:\d+: .*C[29]/);
  expect(run.results[3]).toContain("Tea timer");
  expect([run.code, commits(box), box.read(path)]).toEqual([2, 0, damaged]);
  await box.agent([edit(path, "C9", "C2"), finish()]);
  expect(commits(box)).toBe(1);
});

test("drift is never reverted, and blocks finishing until it is restored, planned or claimed", async () => {
  const box = await shop();
  const strays = ["a.js", "b.js", "c.js"].map((path) => write(path, "1\n"));
  const widened = plan(twoSlices({ files: ["start.js", "b.js"] }));
  const run = await box.agent([plan(twoSlices()), start, ...strays, finish(), bash("rm a.js"), widened, finish()]);
  expect(run.results[5]).toContain("Changed outside slice S1: a.js, b.js, c.js");
  expect([run.code, commits(box), (await status(box)).drift]).toEqual([1, 0, ["c.js"]]);
  await box.belay(["waive", "c.js"]);
  await box.agent([finish()]);
  expect(box.git("status", "--porcelain")).toBe("?? c.js");
});

test("attempts are counted on disk: after two and a restart, one more parks the slice", async () => {
  const box = await shop();
  const killed = Promise.withResolvers();
  const hang = () => new Promise(() => killed.resolve());
  const first = box.start([plan(twoSlices()), broken, "Done.", "Done.", hang]);
  await killed.promise;
  first.child.kill("SIGKILL");
  await first.done;
  const second = await box.agent(["Done.", "Never asked for."]);
  expect([second.code, second.requests.length]).toEqual([1, 1]);
  expect(await status(box)).toMatchObject({ state: "parked", work: { attempts: { length: 3 } } });
});

test("a slice cannot be finished by saying so, by reusing a finished id, or by dropping its failing check", async () => {
  const box = await shop();
  const input = twoSlices({}, { checks: ["grep -q loud ring.js"] });
  const run = await box.agent([
    plan(input),
    finish(),
    start,
    finish(),
    plan(twoSlices({ files: ["other.js"] })),
    ring,
    verify(),
    plan(twoSlices()),
    finish(),
  ]);
  expect(run.results[1]).toContain("has changed nothing");
  expect(run.results[4]).toContain("S1 is finished and cannot change");
  expect(run.results[7]).toContain("only a person may accept");
  expect([run.code, commits(box)]).toEqual([3, 1]);
});

test("the user's permission extension can refuse a model-written check, which then never runs", async () => {
  const box = await shop();
  box.write(
    `${box.agentDir}/extensions/deny.ts`,
    'export default (pi) => pi.on("tool_call", ({ input }) => /^touch /.test(input.command) ? { block: true, reason: "No touching" } : undefined);',
  );
  const run = await box.agent([plan(twoSlices({ checks: ['touch "$HOME/ran"'] })), start, finish(), "Done."]);
  expect(run.results[0]).toContain("No touching");
  expect([run.code, commits(box), box.exists(`${box.home}/ran`)]).toEqual([1, 0, false]);
});

test("undo takes back the last slice and loses nothing, even after the plan is complete", async () => {
  const box = await shop();
  await box.agent([plan(twoSlices()), start, finish(), ring, finish("Ring the bell")]);
  const undone = box.git("rev-parse", "HEAD");
  box.sh("echo dear > diary.txt && git add diary.txt");
  expect((await box.belay(["undo"])).code).toBe(0);
  expect([commits(box), box.exists("ring.js"), box.git("diff", "--cached", "--name-only")]).toEqual([
    1,
    true,
    "diary.txt",
  ]);
  expect(box.git("for-each-ref", "--format=%(objectname)", "refs/belay")).toBe(undone);
  expect(await status(box)).toMatchObject({ drift: [], work: { slice: "S2", changed: ["ring.js"] } });
  await box.belay(["finish"]);
  expect([commits(box), message(box)]).toEqual([2, expect.stringMatching(/^Ring the bell\n.*Belay-Slice: S2/s)]);

  box.git("update-ref", "refs/remotes/origin/main", "HEAD");
  expect(await box.belay(["undo"])).toMatchObject({ code: 1, stdout: expect.stringContaining("git revert") });
});

test("a fresh clone recovers progress from the trailers, and redoes approval and trust", async () => {
  const box = await shop({ planReview: "off" });
  await box.agent([plan(twoSlices()), start, finish()]);
  box.git("clone", "-q", ".", "../clone");
  const cwd = "../clone";
  expect(await status(box, cwd)).toMatchObject({
    state: "waiting",
    work: { slices: [{ state: "done" }, { state: "todo" }] },
  });
  expect((await box.agent([ring, finish()], { cwd, args: [], prompt: "Finish the Tea timer plan" })).code).toBe(3);
  expect((await box.agent([finish()], { cwd })).code).toBe(0);
  expect(box.git("-C", cwd, "log", "-1", "--format=%B")).toContain("Belay-Slice: S2");
});

test("abandoning keeps the edits, and the plan is not picked up again", async () => {
  const box = await shop();
  await box.agent([plan(twoSlices()), start, finish(), ring]);
  expect((await box.belay(["abandon"])).code).toBe(0);
  await box.agent([good, finish()]);
  expect(box.git("status", "--porcelain")).toBe("?? ring.js");
  box.git("clone", "-q", ".", "../clone");
  expect((await status(box, "../clone")).state).toBe("idle");
});
