import { expect, test } from "vitest";
import {
  commits,
  committed,
  good,
  message,
  picking,
  ring,
  SUM,
  shop,
  start,
  status,
  twoSlices,
} from "../../scenarios/shop.ts";
import { child } from "../../support/scripted-model.ts";
import { ask, bash, delegate, finish, note, plan, submit, write } from "../../support/steps.ts";
import { toolNames } from "../../support/transcript.ts";

const ROLES = { roles: { enabled: true } };
const finding = (severity, quote = "exports.sum") => ({
  path: "sum.js",
  line: 1,
  severity,
  title: "Order",
  quote,
  why: "It matters.",
  fix: "Swap.",
});
const read = (path) => ({ tool: "read", args: { path } });
const other = write("sum.js", "exports.sum = (x, y) => x + y;\n");

test("belay_delegate is there only while roles are on; an explorer's question is answered, and its citations checked", async () => {
  const box = await shop();
  const lie = submit(finding("low"), finding("low", "nowhere()"));
  const explorer = child([{ tool: "ask", args: { question: "Which sum?" } }, lie, lie]);
  const pi = await box.rpc([
    explorer,
    "Hi.",
    delegate("explorer", "Find the sum"),
    delegate("explorer", "The only one"),
  ]);
  await pi.prompt("Hello");
  await pi.prompt("/ged-agents on");
  await pi.prompt("Where is the sum?");
  await pi.prompt("/belay roles off");
  await pi.prompt("Thanks");
  expect([0, 1, -1].map((at) => toolNames(pi.requests.at(at)).includes("belay_delegate"))).toEqual([
    false,
    true,
    false,
  ]);
  expect(pi.results).toEqual([
    expect.stringContaining("asks: Which sum?"),
    expect.stringMatching(/low at sum.js:1: Order.*Dropped/s),
  ]);
  expect(explorer.told).toContain("The only one");
  expect([box.git("status", "--porcelain"), (await status(box)).state]).toEqual(["", "idle"]);
});

test("a high finding blocks until it is fixed; the verifier sees the diff and not the conversation", async () => {
  const box = await shop(ROLES);
  const verifier = child([submit(finding("high")), submit(finding("low"))]);
  const run = await box.agent([verifier, good, finish(), other, finish()], { prompt: "A secret wish" });
  expect(run.results[1]).toMatch(/nothing was committed.*high at sum.js:1: Order.*Next: Fix them/s);
  expect(verifier.told).toMatch(/\+exports.sum = \(a, b\) => b \+ a.*An earlier round found/s);
  expect(verifier.told).not.toContain("A secret wish");
  expect([run.code, message(box)]).toEqual([0, expect.stringMatching(/Belay-Checks: exact.*\nBelay-Review: reviewed/)]);
});

test("after two rounds only a person clears a finding, however the files change", async () => {
  const box = await shop(ROLES);
  const verifier = child([submit(finding("critical")), submit(finding("high")), submit()]);
  const third = write("sum.js", "exports.sum = (p, q) => p + q;\n");
  const run = await box.agent([
    verifier,
    good,
    finish(),
    finish(),
    other,
    finish(),
    third,
    delegate("verifier", "Again"),
    finish(),
  ]);
  expect([verifier.requests.length, run.code, commits(box)]).toEqual([2, 3, 0]);
  expect((await box.belay(["finish", "--yes"])).stdout).toContain("belay waive review");
  await box.belay(["waive", "review"]);
  expect([(await box.belay(["finish"])).code, message(box)]).toEqual([
    0,
    expect.stringContaining("Belay-Review: unreviewed"),
  ]);
});

test("going back to content that was found at fault brings its finding back", async () => {
  const box = await shop(ROLES);
  const verifier = child([submit(finding("critical")), submit()]);
  const pi = await box.rpc([verifier, good, finish(), other, finish(), good, finish()], {
    answer: ({ method, options }) => (method === "select" ? options.find((one) => /^(Yes|Use|Send)/.test(one)) : "No"),
  });
  await box.belay(["trust", "--yes"]);
  await pi.prompt("Swap");
  expect([verifier.requests.length, commits(box), (await status(box)).review.state]).toEqual([2, 0, "blocked"]);
});

test("the model cannot spend the last round before it finishes", async () => {
  const box = await shop(ROLES);
  const verifier = child([submit(), submit(finding("high"))]);
  const early = delegate("verifier", "Look");
  const run = await box.agent([verifier, good, early, other, early, finish()]);
  expect([run.results[3], run.code, commits(box)]).toEqual([expect.stringContaining("the last is kept"), 3, 0]);
});

test("a question can be answered after the user has spoken, by its number only", async () => {
  const box = await shop(ROLES);
  const explorer = child([{ tool: "ask", args: { question: "Which sum?" } }, submit()]);
  const pi = await box.rpc([explorer, delegate("explorer", "Find it"), "Which one?"]);
  await pi.prompt("Where is the sum?");
  pi.push(delegate("explorer", "q7: That one"), delegate("explorer", "q1: The only one"));
  await pi.prompt("The only one");
  expect(pi.results.slice(1)).toEqual(
    ["No explorer waits under q7", "Looked."].map((text) => expect.stringContaining(text)),
  );
  expect(explorer.told).toMatch(/Find it.*The only one/s);
});

test("a verifier that cannot run gives unreviewed, and a clean review proves nothing", async () => {
  const box = await shop(ROLES);
  const run = await box.agent([
    child([{ status: 400 }]),
    write("sum.js", "exports.sum = () => 0;\n"),
    finish(),
    good,
    finish(),
  ]);
  expect(run.results[1]).toContain("test failed");
  expect(run.results[3]).toContain("Review: unreviewed");
  expect([run.stderr, message(box)]).toEqual([
    expect.stringContaining("unreviewed"),
    expect.stringContaining("Belay-Review: unreviewed"),
  ]);
});

test("a review whose findings were all dropped is not shown as clean", async () => {
  const box = await shop(ROLES);
  const lie = submit(finding("high", "nowhere()"));
  const run = await box.agent([child([lie, lie]), good, finish()]);
  expect(run.results[1]).toMatch(/Committed.*no findings, and 1 dropped.*- dropped: high "Order" at sum.js:1/s);
});

test("a risky plan is critiqued before a person sees it, and a plain one is not", async () => {
  const box = await shop(ROLES);
  const gap = submit({ ...finding("high"), path: "", title: "No way back" });
  const critic = child([gap]);
  const risky = plan({ ...twoSlices(), goal: "Migrate the stored passwords." });
  const pi = await box.rpc([critic, risky, risky], {
    answer: ({ method }) => (method === "input" ? "Later" : "Reject"),
  });
  await pi.prompt("Plan it");
  expect(pi.results[0]).toMatch(/not yet put to the user.*No way back/s);
  expect(pi.dialogs[0].title).toMatch(/The plan-reviewer, on this plan:\n- high: No way back/);
  pi.push(plan(twoSlices()));
  await pi.prompt("Something plain");
  expect(critic.requests).toHaveLength(1);
});

test("a worker builds the open slice under the same guards, and the main agent commits it", async () => {
  const box = await shop({ roles: { enabled: true, verifier: { enabled: false }, worker: { enabled: true } } });
  const steps = [ask("Which name?"), start, bash("git commit -am Mine"), plan(twoSlices()), finish(), "Built."];
  const worker = child(steps, { told: "You are a worker" });
  const run = await box.agent([
    worker,
    delegate("worker", "Early"),
    plan(twoSlices()),
    delegate("worker", "Build"),
    delegate("worker", "Call it start"),
    finish(),
  ]);
  expect(run.results[0]).toContain("there is none");
  expect(run.results[2]).toContain("asks: Which name?");
  expect(worker.told).toMatch(
    /Call it start.*Belay makes the commits.*Only the main agent changes the plan.*main agent finishes/s,
  );
  expect(toolNames(worker.requests[0])).not.toContain("belay_delegate");
  expect(run.results[3]).toMatch(/Built\.\nChanged, and not committed: start.js/);
  expect([commits(box), committed(box).at(-1)]).toEqual([1, "start.js"]);
});

test("an amendment that makes a plan risky is critiqued", async () => {
  const box = await shop(ROLES);
  const critic = child([submit()]);
  await box.agent([critic, plan(twoSlices()), plan({ ...twoSlices(), goal: "Migrate the stored passwords." })]);
  expect(critic.requests).toHaveLength(1);
});

test("a worker is told the user's scope, and held to it", async () => {
  const box = await shop({ roles: { enabled: true, verifier: { enabled: false }, worker: { enabled: true } } });
  const worker = child([write("../x", "1"), start, "Built."], { told: "You are a worker" });
  const run = await box.agent([worker, plan(twoSlices()), delegate("worker", "Build"), finish()], {
    args: ["--auto", "/scope set sum.js"],
  });
  expect(worker.told).toContain("Change only: sum.js");
  expect([box.exists("../x"), commits(box), run.results[2]]).toEqual([
    false,
    0,
    expect.stringContaining("outside the scope that the user set: start.js"),
  ]);
});

test("strict: each guard holds in its order, also against the shell, and names the next move", async () => {
  const box = await shop({ ...ROLES, strict: true }, { "README.md": "Read me\n" });
  const readers = child([{ status: 400 }, submit(), submit(), submit(), submit(), submit()]);
  const moves = [
    [read("README.md"), "Read me"],
    [bash("ls && cat README.md | grep Read"), "Read me"],
    [read("sum.js"), "explorer has not scouted"],
    [bash("cat sum.js"), "explorer has not scouted"],
    [delegate("explorer", "Look"), "counts for nothing"],
    [read("sum.js"), "explorer could not run"],
    [delegate("explorer", "Look"), "Looked."],
    [read("sum.js"), SUM],
    [delegate("planner", "Plan"), "no clarification is recorded"],
    [note("VISION", "The request is enough"), "role planner"],
    [start, "was not written"],
    [bash("echo 1 > start.js"), "planner has not seen"],
    [finish(), "planner has not seen"],
    [plan(twoSlices()), "was not saved"],
    [delegate("planner", "Plan"), "Call belay_plan"],
    [plan(twoSlices()), "accepted"],
    [finish(), "Review: reviewed"],
    [ring, "not been checked since the last commit"],
    [delegate("planner", "Check"), "Build slice S2"],
    [ring, "ring.js"],
    [finish(), "plan is complete"],
    [read("sum.js"), SUM],
  ];
  const run = await box.agent([readers, ...moves.map(([move]) => move)]);
  expect(run.results).toEqual(moves.map(([, result]) => expect.stringContaining(result)));
  expect([run.code, commits(box)]).toEqual([0, 2]);

  const trivial = await box.agent([child([submit()]), read("sum.js"), good, finish()], {
    prompt: "Trivial: swap them",
  });
  expect([trivial.results[0], commits(box)]).toEqual([SUM, 3]);
  expect((await box.agent([read("sum.js")])).results[0]).toContain("explorer has not scouted");
});

test("strict with roles off: the main agent stands in, and that is recorded with its reason", async () => {
  const box = await shop({ strict: true, commit: "on" });
  const steps = [
    read("sum.js"),
    plan(twoSlices()),
    ask("Minutes?", ["Yes"]),
    plan(twoSlices()),
    start,
    finish(),
    finish(),
    ring,
  ];
  const pi = await box.rpc([...steps, plan(twoSlices()), ring], { answer: picking("Yes", "Accept") });
  await pi.prompt("Build it");
  expect([0, 1, 5, 7].map((at) => pi.results[at])).toEqual(
    [SUM, "no clarification", "so you stand in", "Stand in for the planner"].map((text) =>
      expect.stringContaining(text),
    ),
  );
  expect([box.exists("ring.js"), message(box)]).toEqual([true, expect.stringContaining("Belay-Review: fallback")]);
  expect((await status(box)).work.roles).toMatchObject(
    ["explorer", "planner", "verifier"].map((role) => ({
      role,
      outcome: "fallback",
      reason: "roles are switched off",
    })),
  );
});
