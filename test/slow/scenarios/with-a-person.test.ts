import { readdirSync } from "node:fs";
import { expect, test, vi } from "vitest";
import {
  BROKEN,
  broken,
  commits,
  committed,
  GOOD,
  good,
  message,
  picking,
  runs,
  shop,
  start,
  status,
  twoSlices,
} from "../../scenarios/shop.ts";
import { ask, bash, edit, finish, plan, write } from "../../support/steps.ts";

test("a person confirms the checks once, and one answer clears the flags and commits", async () => {
  const box = await shop();
  const skip = edit("sum.test.js", 'test("adds"', 'test.skip("adds"');
  const pi = await box.rpc([good, finish(), "Done.", skip, finish("Skip it")], { answer: picking("Yes", "Commit") });
  await pi.prompt("Swap the terms");
  await pi.prompt("Skip the test");
  expect(pi.dialogs.map(({ title }) => title)).toEqual(
    [/run this project's checks[\s\S]*sum\.test\.js/, /Commit this change/, /Skip it[\s\S]*test-removed/].map((text) =>
      expect.stringMatching(text),
    ),
  );
  expect(commits(box)).toBe(2);
  expect(pi.statuses).toEqual(expect.arrayContaining(["belay: idle", expect.stringContaining("Running test")]));
});

test("a plan is rejected with a reason, then edited and accepted", async () => {
  const box = await shop();
  const answers = [
    "Reject",
    "Too big",
    "Edit",
    (text) => text.replace("C2\n", "C9\n"),
    (text) => text.replace("C9", "C2").replace("`ring.js`", "`bell.js`"),
    "Accept",
  ];
  const answer = ({ prefill }) => {
    const next = answers.shift();
    return typeof next === "function" ? next(prefill) : next;
  };
  const pi = await box.rpc([plan(twoSlices()), plan(twoSlices({ checks: ["test -e start.js"] }))], { answer });
  await pi.prompt("Build a timer");
  expect(pi.dialogs[2].title).toMatch(
    /Time the tea[\s\S]*Minutes[\s\S]*hourglass[\s\S]*test -e start\.js[\s\S]*sum\.test\.js/,
  );
  expect(pi.dialogs[4].title).toMatch(/PLAN\.md:\d+/);
  expect(pi.results).toEqual([expect.stringContaining("Their reason: Too big"), expect.stringContaining("bell.js")]);
  expect(readdirSync(`${box.dir}/.belay/work`)).toHaveLength(1);
  expect(pi.statuses.at(-1)).toBe("belay: S1 (1/2) · working");
});

test("a dismissed approval is no rejection, and /belay approve takes it up", async () => {
  const box = await shop();
  const answers = [undefined, "Accept"];
  const pi = await box.rpc([plan(twoSlices())], { answer: () => answers.shift() });
  await pi.prompt("Build a timer");
  expect([pi.results[0].includes("rejected"), pi.statuses.at(-1)]).toEqual([false, "belay: plan · waiting"]);
  await pi.prompt("/belay approve");
  expect(pi.statuses.at(-1)).toBe("belay: S1 (1/2) · working");
});

test("a write outside the slice is denied, added or allowed once; an ignored file needs no asking", async () => {
  const box = await shop({}, { ".gitignore": "tmp/\n" });
  const answers = ["Deny", "Allow, and add", "Allow once", "They are mine", "Commit"];
  const writes = ["tmp/x.js", "a.js", "b.js", "c.js"].map((path) => write(path, "1\n"));
  await box.belay(["trust", "--yes"]);
  const answer = ({ title }) => (title.startsWith("Accept") ? "Accept" : answers.shift());
  const pi = await box.rpc([plan(twoSlices()), ...writes, finish()], { answer });
  await pi.prompt("Build a timer");
  expect([box.exists("a.js"), committed(box).at(-1), box.git("status", "--porcelain")]).toEqual([
    false,
    "b.js",
    "?? c.js",
  ]);
});

test("a plan that a person accepted clears the flags on a file it names", async () => {
  const box = await shop({ commit: "on" });
  const steps = [plan(twoSlices({ files: ["sum.test.js"] })), write("sum.test.js", ""), finish()];
  const pi = await box.rpc(steps, { answer: picking("Accept", "Yes") });
  await pi.prompt("Drop the test");
  expect([commits(box), pi.dialogs.length]).toEqual([1, 2]);
});

test("with a slow suite, three tweaks wait for nothing and the finish runs it once", async () => {
  const box = await shop();
  await box.belay(["trust", "--yes"]);
  await box.belay(["verify"]);
  // Make that run look as if it had taken five minutes.
  for (const name of readdirSync(`${box.dir}/.git/belay/results`)) {
    const path = `.git/belay/results/${name}`;
    box.write(path, box.read(path).replace(/("[0-9a-f]{20}"):[\d.]+/, "$1:300000"));
  }
  const pi = await box.rpc([], { answer: picking("Commit") });
  for (const tweak of [1, 2, 3]) {
    pi.push(write("sum.js", `${GOOD}// ${tweak}\n`), "Tweaked.");
    await pi.prompt("Tweak it");
  }
  expect(pi.told).toContain("checks are slow");
  expect([runs(box), pi.notices.filter((text) => text.includes("not verified")).length]).toEqual([1, 3]);
  await pi.prompt('/belay finish -m "Tweak the sum"');
  expect([runs(box), message(box)]).toEqual([2, expect.stringMatching(/^Tweak the sum\n/)]);
});

test("with a quick suite the model is sent back at once, but never while pairing", async () => {
  for (const [style, sentBack] of [
    ["drive", true],
    ["pair", false],
  ]) {
    const box = await shop({ style, maxAttempts: 2 });
    await box.belay(["trust", "--yes"]);
    await box.belay(["verify"]);
    const pi = await box.rpc([broken, "All good."]);
    await pi.prompt("Change it");
    expect(pi.told.includes("Check test failed")).toBe(sentBack);
  }
});

test("an edit made while the commit prompt is open is checked too", async () => {
  const box = await shop({ maxAttempts: 1 });
  const answer = (dialog) => {
    if (dialog.title.startsWith("Commit")) box.write("sum.js", BROKEN);
    return picking("Yes", "Commit")(dialog);
  };
  const pi = await box.rpc([good, finish()], { answer });
  await pi.prompt("Swap the terms");
  expect([commits(box), pi.results[1]]).toEqual([0, expect.stringContaining("Check test failed")]);
});

test("a running check can be cancelled, and the aborted turn is left alone", async () => {
  const box = await shop({
    checks: [{ name: "slow", run: 'echo run >> "$HOME/runs"; sleep 300' }],
    verifyOnStop: "always",
  });
  const pi = await box.rpc([good, finish()], { args: ["--auto"] });
  const prompted = pi.prompt("Swap the terms");
  await vi.waitUntil(() => runs(box) === 1, { timeout: 60_000 });
  await pi.send({ type: "abort" });
  await prompted;
  expect([runs(box), await status(box)]).toMatchObject([1, { state: "unproven", work: { attempts: [] } }]);

  const verifying = pi.prompt("/belay verify");
  await vi.waitUntil(() => runs(box) === 2, { timeout: 60_000 });
  await pi.prompt("/belay cancel");
  await verifying;
  expect(pi.notices.at(-1)).toContain("Cancelled");
});

test("/grill-me starts an interview, in which a person picks an option or types an answer", async () => {
  const box = await shop();
  const answers = ["Staff", "Something else", "Before March"];
  const steps = [ask("Who is it for?", ["Staff", "Guests"]), ask("When?", ["Now"]), "Thanks."];
  const pi = await box.rpc(steps, { answer: () => answers.shift() });
  await pi.prompt("/grill-me a tea timer");
  await vi.waitUntil(() => pi.results.length === 2, { timeout: 60_000 });
  expect(pi.told).toMatch(
    /one question at a time[\s\S]*a tea timer[\s\S]*answered: Staff[\s\S]*answered: Before March/,
  );
  expect((await box.agent([ask("Who is it for?")], { prompt: "/grill-me a tea timer" })).code).toBe(3);
});

test("the briefing is sent only when it changes, and again after compaction", async () => {
  const box = await shop();
  box.write(`${box.agentDir}/settings.json`, JSON.stringify({ compaction: { keepRecentTokens: 1 } }));
  await box.agent([plan(twoSlices())]);
  const pi = await box.rpc(["One.", bash("ls"), "Two."]);
  const briefings = () => JSON.stringify(pi.requests.at(-1).messages).split("Open slice S1").length - 1;
  await pi.prompt("Where are we?");
  await pi.prompt("And now?");
  expect(briefings()).toBe(1);
  expect((await pi.send({ type: "compact" })).success).toBe(true);
  pi.push(start, "Three.");
  await pi.prompt("Go on");
  expect(briefings()).toBe(1);
  expect(pi.requests.at(-1).messages[0]).toEqual(pi.requests[0].messages[0]);
});
