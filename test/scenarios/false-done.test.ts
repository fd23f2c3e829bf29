/** Ways in which unchecked or refused work could pass for done, or the user's own work for the agent's. */
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";
import { bash, finish, plan, write } from "../support/steps.ts";
import { BROKEN, broken, commits, committed, good, hook, SUM, shop, start, status, TEST, twoSlices } from "./shop.ts";

test("a plan cannot be completed by dropping the slice that fails", async () => {
  const box = await shop({ maxAttempts: 1 });
  const whole = twoSlices({}, { files: ["sum.js"] });
  const cut = { ...whole, criteria: whole.criteria.slice(0, 1), slices: whole.slices.slice(0, 1) };
  const run = await box.agent([plan(whole), start, finish(), broken, plan(cut)]);
  expect([run.code, run.results[4]]).toEqual([1, expect.stringContaining("No slice would be left")]);
});

test("policy cannot drop a check that a person approved", async () => {
  const box = await shop();
  await box.agent([plan(twoSlices({ checks: ["test -f kettle"] }))], { args: [] });
  await box.belay(["approve"]);
  const run = await box.agent([start, plan(twoSlices({ checks: ["true"] })), finish()]);
  expect([run.code, commits(box)]).toEqual([3, 0]);
});

test.each([
  ["merge", "git commit --no-edit"],
  ["rebase", "GIT_EDITOR=true git rebase --continue"],
])("a conflict that the agent resolves in a %s is checked", async (operation, conclude) => {
  const box = await shop({ maxAttempts: 1 });
  box.sh("git switch -qc other; echo '// theirs' >> sum.js; seq 200 > big.txt; git add .; git commit -qm Theirs");
  box.sh("git switch -q main; echo '// ours' >> sum.js; git commit -qam Ours");
  const run = await box.agent([bash(`git ${operation} other`), broken, bash(`git add sum.js && ${conclude}`), "Done."]);
  expect([run.code, await status(box)]).toMatchObject([1, { state: "parked", work: { changed: ["sum.js"] } }]);
});

test("a hook's rejection stands in status and in the exit code, though the checks pass", async () => {
  const box = await shop();
  hook(box, "pre-commit", "echo No tea today; exit 1");
  const run = await box.agent([good, finish(), "Committed."]);
  expect([run.code, run.stderr]).toEqual([1, expect.stringContaining("No tea today")]);
  hook(box, "pre-commit", "true");
  expect([(await box.belay(["finish"])).code, commits(box)]).toEqual([0, 1]);
});

test("a waiver covers the failure that was seen, and no other", async () => {
  const box = await shop({ maxAttempts: 1 });
  await box.agent([broken]);
  await box.belay(["waive", "test"]);
  expect([(await box.agent([write("sum.js", "((\n"), finish()])).code, commits(box)]).toEqual([1, 0]);
});

test("failing edits that come along to another branch are still failing", async () => {
  const box = await shop({ maxAttempts: 1 });
  box.sh("GIT_COMMITTER_DATE='2020-01-01T00:00:00Z' git branch old");
  await box.agent([broken]);
  box.git("switch", "-q", "old");
  expect([box.read("sum.js"), (await box.belay(["status"])).code]).toEqual([BROKEN, 1]);
});

test("what the user writes after the agent was killed is theirs", async () => {
  const box = await shop();
  const running = box.start([good, bash("touch ~/here; sleep 5")]);
  while (!box.exists(`${box.home}/here`)) await sleep(50);
  running.child.kill("SIGKILL");
  await running.done;
  await sleep(600);
  box.write("diary.txt", "Dear diary\n");
  await box.agent([finish()]);
  expect(committed(box)).toEqual(["sum.js"]);
});

test("verifying by hand does not hand the user's edits to the agent", async () => {
  const box = await shop();
  box.write("sum.js", `${SUM}// half an idea\n`);
  await box.agent([plan(twoSlices())]);
  await box.belay(["verify"]);
  await box.agent([start, finish()]);
  expect([commits(box), box.git("status", "--porcelain")]).toEqual([1, expect.stringMatching(/^ ?M sum.js$/)]);
});

test("drift into the user's dirty file names a command that gives their content back", async () => {
  const box = await shop({ verifyOnStop: "never" }, { "notes.txt": "old\n" });
  box.write("notes.txt", "mine\n");
  const { results } = await box.agent([plan(twoSlices()), write("notes.txt", "lost\n")]);
  expect(box.sh(/as it was: `(.*?)`/.exec(results[1])[1])).toBe("mine");
});

test("settings that git ignores are never committed", async () => {
  const box = await shop({}, { ".gitignore": ".belay/\n" });
  await box.belay(["trust", "--yes"]);
  box.write("sum.js", `${SUM}\n`);
  await box.belay(["finish"]);
  expect(committed(box)).toEqual(["sum.js"]);
});

test("init in a project with no checks leaves detection on", async () => {
  const box = await sandbox({ files: { "sum.js": SUM, "sum.test.js": TEST } });
  await box.belay(["init"]);
  box.write("package.json", '{ "scripts": { "test": "node sum.test.js" } }');
  expect(await box.belay(["verify"])).toMatchObject({ code: 3, stdout: expect.stringContaining("belay trust") });
});

test("trust with nobody to ask does not call confirmed checks unconfirmed", async () => {
  const box = await sandbox({ files: { "package.json": '{ "scripts": { "test": "node sum.test.js" } }' } });
  await box.belay(["trust", "--yes"]);
  expect(await box.belay(["trust"])).toMatchObject({ code: 0, stdout: expect.stringContaining("Confirmed already") });
});

test("a file that becomes a folder, and one that is no longer tracked, are committed as such", async () => {
  const box = await shop({ smallChange: { files: 9 } }, { tool: "x\n", "local.env": "A=1\n" });
  box.sh("echo dear > diary.txt && git add diary.txt");
  const moves = "rm tool; mkdir tool; echo y > tool/run; git rm -q --cached local.env; echo local.env > .gitignore";
  expect((await box.agent([bash(moves), finish()])).code).toBe(0);
  expect(committed(box)).toEqual([".gitignore", "local.env", "tool", "tool/run"]);
  expect([box.git("status", "--porcelain"), box.read("local.env")]).toEqual(["A  diary.txt", "A=1\n"]);
});
