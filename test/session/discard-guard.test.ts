import { expect, test } from "vitest";
import { describeRisk, usersWorkAtRisk } from "../../src/session/guards/discards.ts";
import { judgeCommand } from "../../src/session/guards/judge-command.ts";
import { waive } from "../../src/work/approval/waive.ts";
import { syncAndLoad } from "../../src/work/status/work-state.ts";
import { commits, committed, GOOD, shop } from "../scenarios/shop.ts";
import { stateOf } from "../support/checkout-state.ts";
import { InProcessAgent } from "../support/in-process.ts";

async function start(mine: string) {
  const box = await shop(
    {},
    { "docs/notes.md": "1\n", "half.txt": "1\n", ".gitignore": ".env\n*.log\nnode_modules\n" },
  );
  box.sh(mine);
  return { box, agent: await InProcessAgent.in(box) };
}

const TRACKED = ["docs/notes.md", "half.txt"];
const STASH = 'the stash "On main: mine"';

test("which commands would discard which of the user's work", async () => {
  const { box, agent } =
    await start(`echo 0 > half.txt; git stash push -qm mine; git branch docs; git config alias.nuke 'reset --hard'
    echo 2 >> docs/notes.md; echo 2 >> half.txt; git add half.txt; echo 3 >> half.txt
    mkdir -p drafts node_modules/x; echo 1 > 'drafts/a "b"'; echo 1 > todo; echo 1 > .env; touch node_modules/x/y; git init -q ../other`);
  await agent.shell("echo // >> sum.js; echo 1 > new.js; echo 1 > run.log");
  const view = await syncAndLoad(agent.project);
  const table = {
    "git reset --hard": TRACKED,
    "git nuke": TRACKED,
    "npm test || sh -c 'cd docs && git reset -q --hard HEAD~1'": TRACKED,
    "git checkout .": TRACKED,
    "git checkout -f main": TRACKED,
    "git switch --discard-changes docs": TRACKED,
    'git restore -- "$file"': TRACKED,
    "git checkout -- docs": ["docs/notes.md"],
    "git checkout docs/*.md": ["docs/notes.md"],
    "git -C docs restore .": ["docs/notes.md"],
    "git checkout HEAD half.txt sum.js": ["half.txt"],
    "git rm -rf docs": ["docs/notes.md"],
    "git restore --staged .": ["half.txt"],
    "git reset": ["half.txt"],
    "git clean -f": ["todo"],
    "git clean -fdq": ['drafts/a "b"', "todo"],
    "git clean -fdx -e todo -e drafts": [".env (ignored)"],
    "git stash drop": [STASH],
    "git stash clear": [STASH],
    "git stash && git stash drop": TRACKED,
    "git checkout -- sum.js": [],
    "git restore sum.js": [],
    "git reset -- sum.js": [],
    "git reset --soft HEAD~": [],
    "git checkout docs": [],
    "git checkout -b next": [],
    "git clean -n": [],
    "git clean -fx new.js run.log node_modules": [],
    "git stash && npm test; git stash pop": [],
    "git -C ../other reset --hard": [],
    "git clone -q . copy && cd copy && git reset --hard": [],
    "echo git reset --hard": [],
  };
  const found = {};
  for (const command of Object.keys(table)) {
    const risk = await usersWorkAtRisk(view, judgeCommand(agent.project, command, box.dir).discards ?? []);
    found[command] = risk ? describeRisk(risk) : [];
  }
  expect(found).toEqual(table);
});

test("headless it is refused, also for an edit made since the last call; with only the agent's edits it runs", async () => {
  const { box, agent } = await start(":");
  await agent.shell("echo // >> sum.js; echo 1 > new.js");
  expect(await agent.shell("git reset -q --hard && git clean -qfd")).toBe("");
  expect(box.git("status", "--porcelain")).toBe("");
  box.write("half.txt", "mine\n");
  expect(await agent.shell("git reset --hard")).toMatch(/No part .* in half\.txt\. Nobody is here/);
  expect(box.read("half.txt")).toBe("mine\n");
});

test("a person is asked, and what they let go is no loss and no change", async () => {
  const { box, agent } = await start("echo mine > half.txt");
  const before = stateOf(box);
  agent.answer = () => "no";
  expect(await agent.shell("git checkout .")).toContain("They did not allow it");
  agent.answer = ({ title }) => (title.includes("half.txt") ? "yes" : undefined);
  expect(await agent.shell("git checkout .")).toBe("");
  expect([box.read("half.txt"), await agent.stop()]).toEqual(["1\n", 0]);
  await agent.rewind();
  expect(stateOf(box)).toEqual(before);
});

test.each([
  ["echo mine > half.txt; echo 1 > todo", "git reset -q --hard; git clean -qfd", "half.txt, todo."],
  ["echo mine > half.txt; git stash push -qm mine", "git stash clear", STASH],
  ["echo a > half.txt; git add half.txt; echo b > half.txt", "git add -A", "the staged version of half.txt"],
  ["echo mine > .belay/PROJECT.md", "git clean -qfd", ".belay/PROJECT.md."],
  ["git init -q tool; git -C tool commit -q --allow-empty -m One", "rm -rf tool", "tool. No restore point holds tool"],
  ["git branch other; git commit -q --allow-empty -m Two; echo mine > half.txt", "git checkout -qf other", "half.txt."],
])("after `%s`, a script's `%s` is named at once, and is not done", async (mine, script, names) => {
  const { agent } = await start(mine);
  await agent.write("new.js", "1");
  const note = await agent.script(script);
  expect(note).toContain(`uncommitted work of the user's: ${names}`);
  expect(note.includes("`belay rewind`")).toBe(!names.includes("No restore point"));
  expect(await agent.finish()).not.toContain("Committed");
  expect(await agent.stop()).not.toBe(0);
});

test("work that is stashed and popped again, or only moved, is not lost; a loss is let go only by name", async () => {
  const { box, agent } = await start("echo mine > half.txt; echo mine too > todo");
  expect(await agent.shell("git stash -q")).toContain("git stash pop");
  expect(await agent.shell("git stash pop -q")).toBe("");
  await agent.write("sum.js", GOOD);
  expect(await agent.finish()).toContain("proven (local)");
  expect(committed(box)).toEqual(["sum.js"]);

  expect(await agent.shell("mv todo done")).not.toContain("took away");
  await agent.rewind();
  await agent.shell("rm todo");
  await agent.stop();
  expect((await waive(agent.project, [])).text).toContain("Name what you mean: lost");
  expect((await waive(agent.project, [{ word: "lost", path: "lost" }])).text).toContain("Let go: todo");
  expect([(await agent.report()).exitCode, commits(box)]).toEqual([0, 0]);
});

test.each([
  ["edited a file of the agent's", "echo // >> sum.js", "echo // mine >> sum.js", "git checkout -- sum.js", "sum.js"],
  ["filled in an ignored file of the agent's", "echo A= > .env", "echo A=1 > .env", "git clean -fdx", ".env (ignored)"],
  [
    "added to an ignored folder of the agent's",
    "mkdir out; : > out/a",
    ": > out/b",
    "git clean -fdx",
    "out/ (ignored)",
  ],
  ["filled an ignored folder", ":", "mkdir -p out/raw; : > out/raw/a", "cd out && git clean -fdx", "out/raw (ignored)"],
  ["written a skill", ":", "mkdir .belay/skills; : > .belay/skills/a.md", "git clean -fd", ".belay/skills/a.md"],
  [
    "made a repository",
    ":",
    "git init -q tool; git -C tool commit -q --allow-empty -m One",
    "git clean -ffd",
    "the repository tool",
  ],
])("between two requests the user has %s, and it is guarded", async (_name, agents, mine, command, name) => {
  const { box, agent } = await start("echo out >> .git/info/exclude");
  await agent.shell(`echo 1 > new.js; ${agents}`);
  await agent.stop();
  box.sh(`sleep 0.05; ${mine}; sleep 0.05`);
  expect(await agent.shell(command)).toContain(`uncommitted work in ${name}. Nobody is here`);
});

test("a loss is not mended by the agent writing that file anew", async () => {
  const { box, agent } = await start("echo mine > half.txt");
  await agent.script("git reset -q --hard");
  await agent.write("half.txt", "the agent's\n");
  await agent.stop();
  expect((await agent.report()).status.obstacles[0]).toMatchObject({ code: "lost" });
  await agent.rewind();
  expect([box.read("half.txt"), (await agent.report()).exitCode]).toEqual(["mine\n", 0]);
});
