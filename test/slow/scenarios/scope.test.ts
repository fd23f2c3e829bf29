import { expect, test } from "vitest";
import { scopeCompletions } from "../../../src/hosts/pi/commands/scope-command.ts";
import { commits, committed, good, picking, shop, status, twoSlices } from "../../scenarios/shop.ts";
import { bash, finish, plan, write } from "../../support/steps.ts";

const ROOMY = { commit: "on", smallChange: { files: 1_000, lines: 10_000 } };

test("a write outside is denied, allowed once or added; accepting does not widen; a restored file is no finding", async () => {
  const box = await shop(ROOMY);
  await box.belay(["trust", "--yes"]);
  const answers = ["Deny", "Allow once", "Allow, and add"];
  const pi = await box.rpc(
    [
      write("a.js", "1"),
      write("b.js", "1"),
      write("c.js", "1"),
      write("../x", "1"),
      bash("echo 1 > d.js"),
      bash("rm d.js"),
      finish(),
    ],
    {
      answer: ({ title }) => (title.includes("is outside your scope") ? answers.shift() : undefined),
    },
  );
  await pi.prompt("/scope set sum.js 'lib/*.js'");
  await pi.prompt("Change it");
  expect(pi.told).toContain("Change only: sum.js, lib/*.js");
  expect([box.exists("a.js"), box.exists("../x"), commits(box), (await status(box)).drift]).toEqual([
    false,
    false,
    0,
    ["b.js"],
  ]);
  await pi.prompt("/scope");
  expect(pi.notices.at(-1)).toMatch(/- c\.js\n1 file changed outside it:\n- b\.js\n/);

  await pi.prompt("/scope accept b.js");
  pi.push(bash("echo 2 > b.js"), finish());
  await pi.prompt("Again");
  expect([pi.results.at(-1), commits(box)]).toEqual([
    expect.stringContaining("outside the scope that the user set: b.js"),
    0,
  ]);
  await pi.prompt("/scope add b.*");
  pi.push(finish());
  await pi.prompt("Finish");
  expect(committed(box)).toEqual(["b.js", "c.js"]);
});

test("headless: 300 strays and a hidden commit are seen, and an edit between calls is the user's", async () => {
  const box = await shop(ROOMY);
  box.write(`${box.root}/sneak`, "echo 1 > hidden.js; git add hidden.js; git commit -qm Sneak");
  const meanwhile = () => {
    box.write("diary.txt", "mine");
    return bash("mkdir many; for n in $(seq 300); do echo $n > many/$n.js; done");
  };
  const run = await box.agent([good, meanwhile, bash("sh ../sneak"), finish()], {
    args: ["--auto", "/scope set sum.js"],
  });
  const { drift } = await status(box);
  expect([run.code, drift.length, drift.includes("hidden.js"), drift.includes("diary.txt")]).toEqual([
    1,
    301,
    true,
    false,
  ]);
  expect((await box.agent([finish()], { args: ["--auto", "-c", "/scope accept"] })).code).toBe(0);
  expect(box.git("status", "--porcelain")).toBe("?? diary.txt");
  expect(await box.agent([], { prompt: "/scope add ../x" })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("../x leaves"),
  });
});

test("what a check writes during the finish, and an ignored file, are seen too", async () => {
  const checks = [{ name: "test", run: "echo 1 > made.js" }];
  const box = await shop({ ...ROOMY, checks }, { ".gitignore": ".env\n", "made.js": "0\n" });
  const run = await box.agent([good, write(".env", "A=1"), finish()], { args: ["--auto", "/scope set sum.js"] });
  expect([run.results[2], commits(box)]).toEqual([expect.stringContaining("the user set: made.js"), 0]);
  expect(run.stderr).toContain("ignored by git: .env");
});

test("restoring a stray never costs the user's own changes, and removing a path never widens the scope", async () => {
  const box = await shop(ROOMY, { "notes.txt": "old\n" });
  box.write("notes.txt", "mine\n");
  const run = await box.agent([write("notes.txt", "theirs\n"), finish()], {
    args: ["--auto", "/scope set lib '!lib/keep.js'", "/scope remove lib"],
  });
  expect(run.stderr).toContain("would allow everything but");
  expect(box.sh(/as it was: `(.*?)`/.exec(run.results[1])[1])).toBe("mine");
});

test("uncertainty outlasts good calls, until a good recheck; the scope follows the conversation's branch", async () => {
  const box = await shop(ROOMY);
  await box.belay(["trust", "--yes"]);
  const pi = await box.rpc(["Hello.", bash("mv .git/index ../index; echo bad > .git/index")]);
  await pi.prompt("First");
  await pi.prompt("/scope set sum.js");
  await pi.prompt("Second");
  await pi.prompt("/scope recheck");
  expect(pi.notices.at(-1)).toContain("Uncertain");
  box.sh("mv ../index .git/index");
  pi.push(good, finish());
  await pi.prompt("Third");
  expect([pi.results.at(-1), commits(box)]).toEqual([expect.stringContaining("/scope recheck"), 0]);
  await pi.prompt("/scope recheck");
  expect([pi.notices.at(-1), (await status(box)).obstacles.map(({ code }) => code)]).toEqual([
    expect.stringContaining("Nothing has changed outside"),
    ["unproven"],
  ]);

  const [first] = (await pi.send({ type: "get_fork_messages" })).data.messages;
  await pi.send({ type: "fork", entryId: first.entryId });
  await pi.prompt("/scope status");
  expect(pi.notices.at(-1)).toContain("No scope is set");
});

test("task takes the open slice's paths, and one question covers both", async () => {
  const box = await shop(ROOMY);
  await box.agent([plan(twoSlices())]);
  const pi = await box.rpc([write("lid.js", "1")], { answer: picking("Allow, and add") });
  await pi.prompt("/scope task");
  await pi.prompt("Go");
  expect(pi.dialogs.map(({ title }) => title)).toEqual([expect.stringContaining("outside slice S1 and your scope")]);
  await pi.prompt("/scope remove start.js");
  expect(pi.notices.at(-1)).toBe("Scope:\n- sum.js\n- lid.js\nNothing has changed outside it.");

  const desk = {
    project: { root: box.dir },
    scoping: { scope: { patterns: ["a b"], findings: [{ paths: ["x.js"] }] } },
  };
  const values = (typed) => scopeCompletions(typed, desk)?.map(({ value }) => value);
  expect(["re", "add a li", "remove ", "accept "].map(values)).toEqual([
    ["remove", "recheck"],
    ["add a lid.js"],
    ['remove "a b"'],
    ["accept x.js"],
  ]);
});
