import { expect, test } from "vitest";
import { waive } from "../../src/work/approval/waive.ts";
import { finish } from "../../src/work/finish/finish.ts";
import { undo } from "../../src/work/finish/undo.ts";
import { BROKEN, commits, committed, GOOD, message, runs, SUM, shop, twoSlices } from "../scenarios/shop.ts";
import { stateOf } from "../support/checkout-state.ts";
import { InProcessAgent } from "../support/in-process.ts";

async function start(mine = ":", run = undefined) {
  const checks = run && { checks: [{ name: "test", run: `echo run >> "$HOME/runs"; ${run}` }] };
  const box = await shop(checks, { "notes.txt": "1\n", "ring.js": "0\n", ".gitignore": ".env\nlib/\n" });
  box.sh(mine);
  return { box, agent: await InProcessAgent.in(box) };
}

/** Runs this the first time only, as a person in another window would. */
const once = (command: string) => `if mkdir "$HOME/once" 2>/dev/null; then ${command}; fi`;

test.each([
  ["between two calls", ":", "echo mine >> notes.txt"],
  ["by popping a stash", "echo mine >> notes.txt; git stash -q", "git stash pop -q"],
  ["as a new file", ":", "echo mine > todo.txt"],
  ["by deleting a file", ":", "rm notes.txt"],
])("an edit that the user makes %s is theirs", async (_name, mine, edit) => {
  const { box, agent } = await start(mine);
  await agent.write("sum.js", GOOD);
  box.sh(edit);
  const theirs = box.git("status", "--porcelain", "notes.txt", "todo.txt");
  await agent.shell("echo 1 > new.js");
  expect(await agent.finish()).toContain("proven (local)");
  expect([committed(box), box.git("status", "--porcelain")]).toEqual([["new.js", "sum.js"], theirs]);
});

test("an edit between two slices is the user's, in the slice or outside it, and is committed on their word", async () => {
  const { box, agent } = await start();
  await agent.plan(twoSlices({}, { files: ["ring.js", "bell.js"] }));
  await agent.write("start.js", "1");
  await agent.finish();
  box.sh("echo mine > ring.js; echo mine > notes.txt");
  await agent.write("bell.js", "1");
  expect((await agent.report()).status).toMatchObject({ drift: [], work: { changed: ["bell.js"] } });
  const asked = [];
  agent.answer = ({ options }) => {
    asked.push(options.add);
    return options.add ? "add" : "commit";
  };
  await agent.finish();
  expect(asked).toEqual(["Add my own edits to ring.js", undefined]);
  expect([committed(box).slice(-2), box.git("status", "--porcelain")]).toEqual([["bell.js", "ring.js"], "M notes.txt"]);
});

test("a file that both edited is in the change and marked; one saved at the prompt is not in it", async () => {
  const { box, agent } = await start();
  await agent.write("sum.js", GOOD);
  box.write("sum.js", `${GOOD}// formatted\n`);
  const bodies = [];
  agent.answer = ({ body, options }) => {
    if (!options.commit) return "yes";
    if (bodies.push(body) === 1) box.write("notes.txt", "mine\n");
    return "commit";
  };
  await agent.finish();
  expect(bodies[0]).toContain("sum.js (+2 -1, with edits of yours)");
  expect([committed(box), box.git("show", "HEAD:sum.js")]).toEqual([["sum.js"], `${GOOD}// formatted`]);
});

test("what a check writes is in the change, and what the user saves meanwhile is not", async () => {
  const { box, agent } = await start(":", `echo formatted > ring.js; ${once("echo mine > notes.txt")}`);
  await agent.write("sum.js", GOOD);
  await agent.finish();
  expect([committed(box), box.read("notes.txt")]).toEqual([["ring.js", "sum.js"], "mine\n"]);
});

test.each([
  ["before the request", true],
  ["between two calls", false],
])("a version that the user staged %s is their work, though the file is clean", async (_name, early) => {
  const stage = "echo // staged >> sum.js; git add sum.js; git show HEAD:sum.js > sum.js";
  const { box, agent } = await start(early ? stage : ":");
  await agent.write("new.js", "1");
  if (!early) box.sh(stage);
  await agent.write("sum.js", GOOD);
  await agent.finish();
  expect([await agent.stop(), commits(box), box.git("show", ":sum.js")]).toEqual([3, 0, `${SUM}// staged`]);
});

test("a file that the user has reverted is no longer theirs", async () => {
  const { box, agent } = await start("echo // mine >> sum.js");
  await agent.write("new.js", "1");
  box.git("checkout", "sum.js");
  await agent.write("sum.js", GOOD);
  expect(await agent.finish()).toContain("proven (exact)");
});

test.each([
  ["in the same command", (agent) => agent.shell(`git switch -q other && echo // >> sum.js`)],
  [
    "that parked its work",
    async (agent, box) => {
      await agent.plan(twoSlices());
      box.git("switch", "--quiet", "other");
      await agent.write("sum.js", GOOD);
      await agent.request();
    },
  ],
])("an edit just after a switch of branch %s is the agent's", async (_name, edit) => {
  const { box, agent } = await start("git branch other; git commit -q --allow-empty -m Ahead");
  await edit(agent, box);
  expect(await agent.finish()).toContain("proven (exact)");
  expect(committed(box)).toContain("sum.js");
});

test.each([
  ["rewrites .gitignore", "echo dist > .gitignore", [".gitignore", "lib/new.js"]],
  ["adds them by force", "git add -f .env lib", ["lib/new.js"]],
])("ignored files are the user's when the agent %s, unless it made them", async (_name, command, files) => {
  const { box, agent } = await start("echo A=1 > .env; mkdir lib; echo 1 > lib/old.js; sleep 0.05");
  await agent.shell("sed -i s/1/2/ .env; sleep 0.05; echo 1 > lib/new.js");
  await agent.shell(command);
  expect(await agent.finish()).toContain("though the checks saw them: .env, lib/old.js");
  expect(committed(box)).toEqual(files);
});

const LIB = "git init -q lib2; cd lib2; cp ../sum.js .; git add .; git commit -qm lib; cd ..";
test.each([
  ["a submodule", `${LIB}; git submodule -q add ./lib2 lib2; git commit -qm Lib`],
  ["a nested repository", LIB],
  ["a nested repository with no commit", "git init -q lib2; cp sum.js lib2"],
])("an edit in %s is checked, and is never done while it fails", async (_name, mine) => {
  const { box, agent } = await start(mine, `node -e 'require("assert").equal(require("./lib2/sum.js").sum(1, 2), 3)'`);
  await agent.write("lib2/sum.js", GOOD);
  expect(await agent.stop()).toBe(0);
  await agent.write("lib2/sum.js", BROKEN);
  expect(await agent.stop()).toBe(1);
  await agent.write("lib2/sum.js", GOOD);
  await agent.write("new.js", "1");
  expect(await agent.finish()).toMatch(/proven \(local\)[\s\S]*though the checks saw them: lib2/);
  expect(committed(box)).toEqual(["new.js"]);
});

test.each(["skip-worktree", "assume-unchanged"])(
  "an edit to a %s file is checked, and is in no commit",
  async (flag) => {
    const { box, agent } = await start(`git update-index --${flag} sum.js notes.txt`);
    await agent.write("new.js", "1");
    expect(await agent.finish()).toContain("proven (exact)");
    await agent.write("sum.js", BROKEN);
    expect(await agent.stop()).toBe(1);
    await agent.write("sum.js", GOOD);
    await agent.write("new.js", "2");
    await agent.finish();
    expect([committed(box), message(box)]).toEqual([["new.js"], expect.stringContaining("Belay-Checks: local")]);
  },
);

test.each([
  [
    "the change is stashed and popped",
    `${once("git stash -q")}; node sum.test.js; code=$?; git stash pop -q; exit $code`,
  ],
  [
    "git puts back a committed file",
    `${once(": > sum.test.js")}; node sum.test.js; code=$?; test -s sum.test.js || git checkout -q sum.test.js; exit $code`,
  ],
  ["that happens on every run", "git stash -q; node sum.test.js; code=$?; git stash pop -q; exit $code"],
  [
    "a committed file is edited and put back",
    `cp sum.test.js "$HOME/t"; ${once(": > sum.test.js")}; node sum.test.js; code=$?; cmp -s "$HOME/t" sum.test.js || cp "$HOME/t" sum.test.js; exit $code`,
  ],
])("failing code is not proven when, during the check, %s", async (_name, check) => {
  const { box, agent } = await start(":", check);
  await agent.write("sum.js", BROKEN);
  await agent.finish();
  expect([commits(box), (await agent.report()).exitCode]).toEqual([0, 1]);
});

test("a check that rewrites the same bytes on every run is believed, and from then on runs once", async () => {
  const { box, agent } = await start(":", "touch sum.js notes.txt");
  await agent.write("sum.js", GOOD);
  expect(await agent.finish()).toContain("proven (exact)");
  await agent.write("sum.js", SUM);
  await agent.finish();
  expect([commits(box), runs(box)]).toEqual([2, 3]);
});

test("a slice whose only file was claimed and restored has no change, and so no proof", async () => {
  const { box, agent } = await start();
  await agent.plan(twoSlices());
  await agent.write("start.js", "1");
  await agent.write("sum.js", GOOD);
  await agent.stop();
  await waive(agent.project, [{ word: "sum.js", path: "sum.js" }]);
  const byHand = (order = {}) => finish(agent.project, agent.actor("person"), order);
  await byHand();
  await undo(agent.project);
  box.sh("git checkout -q sum.js; rm start.js");
  expect((await byHand({ yes: true })).text).toContain("has changed nothing");
  expect(await agent.finish()).toContain("has changed nothing");
  await agent.stop();
  expect(commits(box)).toBe(0);
  await byHand({ manual: true });
  expect(message(box)).toContain("Belay-Checks: manual");
});

test.each([
  ["pops their stash", "echo mine >> notes.txt; git stash push -q notes.txt", "git stash pop -q", []],
  ["moves their untracked file", "echo mine > app/draft.md", "git mv app web", ["app/a.js", "web/a.js"]],
  ["moves their ignored file", "echo mine > app/local.json", "git mv app web", ["app/a.js", "web/a.js"]],
  [
    "stops ignoring their folder",
    "mkdir lib; echo mine > lib/data.csv",
    "echo app/local.json > .gitignore",
    [".gitignore"],
  ],
])("the user's work stays theirs when the agent %s", async (_name, mine, command, paths) => {
  const { box, agent } = await start(
    "mkdir app; echo 1 > app/a.js; echo app/local.json >> .gitignore; git add -A; git commit -qm App",
  );
  await agent.write("sum.js", GOOD);
  await agent.stop();
  box.sh(`sleep 0.05; ${mine}; sleep 0.05`);
  const before = stateOf(box);
  expect(await agent.shell(command)).toBe("");
  expect(await agent.finish()).toContain("proven (local)");
  expect(box.git("show", "--name-only", "--no-renames", "--format=").split("\n")).toEqual([...paths, "sum.js"].sort());
  await agent.rewind();
  expect(stateOf(box)).toEqual(before);
});

test("a file with the user's edits is still theirs to give once the agent has renamed it", async () => {
  const { box, agent } = await start("echo mine >> notes.txt");
  await agent.shell("git mv notes.txt diary.txt");
  await agent.finish();
  expect([commits(box), (await agent.report()).status.obstacles]).toEqual([
    0,
    [{ code: "shared", reason: expect.stringContaining("diary.txt") }],
  ]);
});

test("a rewind leaves an ignored file of the user's that a script of the agent's committed", async () => {
  const { box, agent } = await start("echo PORT=1 > .env");
  const before = stateOf(box);
  await agent.script("echo dist > .gitignore; git add -A; git commit -qm All");
  await agent.rewind();
  expect(stateOf(box)).toEqual(before);
});
