import { readdirSync, statSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MAX_FILE_BYTES } from "../../../src/proof/snapshot/file-content.ts";
import { finish } from "../../../src/work/finish/finish.ts";
import { restoreFolder } from "../../../src/work/journal/places.ts";
import { livePoints, pathsOf } from "../../../src/work/restore/points.ts";
import { listPoints, rewind } from "../../../src/work/restore/rewind.ts";
import { commits, GOOD, SUM, shop, twoSlices } from "../../scenarios/shop.ts";
import { filesOf, stateOf } from "../../support/checkout-state.ts";
import { InProcessAgent } from "../../support/in-process.ts";

const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";

async function start(mine = ":", options = {}) {
  const box = await shop({}, { "notes.txt": LINES, "old.txt": "old\n", ".gitignore": ".env\n" }, options);
  box.sh(mine);
  return { box, agent: await InProcessAgent.in(box) };
}

const USERS_WORK = String.raw`
  echo stashed > old.txt; git stash -q
  echo staged >> notes.txt; git add notes.txt; echo unstaged >> notes.txt
  mkdir drafts; printf 'a\r\nb\n\0\377' > 'drafts/é "x".bin'; chmod 600 drafts/*; ln -s notes.txt link
  echo KEY=1 > .env; git config core.autocrlf input`;

test.each([
  [
    "edits, moves, modes and links",
    "sed -i s/1/one/ notes.txt; mv old.txt new.txt; chmod +x sum.js; rm link; mkdir -p a/b; ln -s x a/b/l",
  ],
  [
    "a reset, a clean and a dropped stash, pruned at once",
    "git reset -q --hard; git clean -qfd; git stash drop -q",
    "git reflog expire --expire=now --all; git gc -q --prune=now",
  ],
  ["a commit of everything, made out of sight", "echo 1 > new.js; git add -A; git commit -qm all"],
  [
    "a folder in place of a file, and a file in place of a folder",
    "rm old.txt; mkdir old.txt; echo 1 > old.txt/x; rm -r drafts; echo 1 > drafts",
  ],
  ["a .gitignore without .env", "echo dist > .gitignore"],
])("a rewind and its redo are exact after %s", async (_name, command, later = ":") => {
  const { box, agent } = await start(USERS_WORK);
  const before = stateOf(box);
  await agent.script(command);
  box.sh(later);
  const after = stateOf(box);
  expect(after).not.toEqual(before);
  expect(await agent.rewind()).toMatchObject({ clashes: [] });
  expect(stateOf(box)).toEqual(before);
  expect((await agent.report()).status.state).toBe("idle");
  await agent.rewind({ redo: true });
  // A stash that is back is not dropped a second time.
  expect(stateOf(box)).toEqual({ ...after, stashes: before.stashes });
});

test("each rewind goes one request further back, past Belay's commits and the work's state", async () => {
  const { box, agent } = await start("echo mine >> notes.txt");
  const states = [stateOf(box)];
  await agent.request("Plan the timer");
  await agent.plan(twoSlices());
  await agent.write("start.js", "1");
  await agent.finish();
  states.push(stateOf(box));
  await agent.request("What is left?");
  await agent.shell("node -v");
  await agent.request("Go on");
  await agent.write("ring.js", "1");
  await agent.finish();
  const done = stateOf(box);
  const listed = livePoints(await listPoints(agent.project));
  expect(listed.map((point) => [point.request, pathsOf(point).at(-1)])).toEqual([
    ["Plan the timer", "start.js"],
    ["Go on", "ring.js"],
  ]);

  await agent.rewind();
  expect(stateOf(box)).toEqual(states[1]);
  expect((await agent.report()).status.work).toMatchObject({ slice: "S2", changed: [] });
  await agent.rewind();
  expect([stateOf(box), (await agent.report()).status.work]).toEqual([states[0], null]);
  expect(await agent.rewind()).toBe("There is nothing to rewind.");
  await agent.rewind({ redo: true });
  await agent.rewind({ redo: true });
  expect([stateOf(box), (await agent.report()).status.state]).toEqual([done, "idle"]);
  await agent.rewind({ to: listed[0].id });
  expect(stateOf(box)).toEqual(states[0]);
});

test("the user's edits between calls and afterwards stay, and a clash is named", async () => {
  const { box, agent } = await start();
  await agent.write("notes.txt", LINES.replace("1", "agent"));
  box.sh("sed -i s/5/user/ notes.txt; echo mine > mine.txt");
  await agent.shell("sed -i s/9/agent/ notes.txt; echo agent > old.txt; echo agent > sum.js");
  box.write("old.txt", "user\n");
  const { clashes, files } = await agent.rewind();
  expect(files.map(({ path }) => path).sort()).toEqual(["notes.txt", "sum.js"]);
  expect(["notes.txt", "old.txt", "mine.txt", "sum.js"].map((path) => box.read(path))).toEqual([
    LINES.replace("5", "user"),
    "user\n",
    "mine\n",
    SUM,
  ]);
  expect(clashes.map(({ path, copy }) => [path, box.read(copy)])).toEqual([["old.txt", "old\n"]]);
});

test.each([
  ["someone else's commit", "git commit -q --allow-empty -m Mine", /"Mine" is not the agent's/],
  ["a pushed commit", "git update-ref refs/remotes/origin/main HEAD", /on a remote already/],
  ["another branch", "git switch -qc other", /never changes branch: run `git switch main`/],
  ["an open merge", "git rev-parse HEAD > .git/MERGE_HEAD", /A merge is in progress/],
])("it does not move past %s", async (_name, command, reason) => {
  const { box, agent } = await start();
  await agent.write("sum.js", GOOD);
  await agent.finish();
  await agent.stop();
  box.sh(command);
  const before = stateOf(box);
  expect(await agent.rewind()).toMatch(reason);
  expect(stateOf(box)).toEqual(before);
});

test("a commit of the user's that has nothing to do with it stays; their finish of the agent's change goes", async () => {
  const { box, agent } = await start();
  await agent.write("sum.js", GOOD);
  await agent.stop();
  box.sh("echo mine >> notes.txt; git commit -qm Mine notes.txt");
  await agent.rewind();
  expect([commits(box), box.git("status", "--porcelain")]).toEqual([1, ""]);

  const before = stateOf(box);
  await agent.plan(twoSlices());
  await agent.write("start.js", "1");
  await agent.stop();
  expect((await finish(agent.project, agent.actor("person"), {})).ok).toBe(true);
  await agent.rewind();
  expect(stateOf(box)).toEqual(before);
});

test("it takes back a reset of the branch, a branch that the agent made, and what a killed agent did", async () => {
  const { box, agent } = await start("echo 2 > two.txt; git add two.txt; git commit -qm Two; echo mine >> notes.txt");
  const before = stateOf(box);
  await agent.script("git reset -q --hard HEAD~", { killed: true });
  expect((await agent.report()).status.obstacles[0]).toMatchObject({ code: "lost", reason: /notes\.txt/ });
  await agent.rewind();
  expect(stateOf(box)).toEqual(before);
  await agent.shell("git switch -qc feature");
  await agent.write("sum.js", GOOD);
  await agent.finish();
  await agent.rewind();
  expect([stateOf(box), box.git("branch", "--show-current")]).toEqual([before, "feature"]);
});

test.each([{ commit: false }, { git: false }])("it works with %j", async (options) => {
  const { box, agent } = await start(":", options);
  const before = filesOf(box.dir);
  await agent.shell("rm notes.txt; echo 1 > new.js");
  await agent.finish();
  await agent.rewind();
  expect(filesOf(box.dir)).toEqual(before);
});

test("it reaches into a submodule", async () => {
  const { box, agent } =
    await start(`git init -q ../lib; (cd ../lib; echo a > a; echo b > b; git add .; git commit -qm lib)
    git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm Lib`);
  await agent.write("lib/a", "agent\n");
  await agent.rewind();
  expect(box.git("status", "--porcelain")).toBe("");
  box.write("lib/b", "mine\n");
  const before = stateOf(box);
  expect(await agent.script("cd lib; git checkout -q .; echo x > c")).toMatch(/took away .*: lib\/b/);
  await agent.rewind();
  expect(stateOf(box)).toEqual(before);
});

test("a rewind that is cut short loses nothing, and the next one completes it", async () => {
  const { box, agent } = await start("echo mine >> notes.txt");
  const before = stateOf(box);
  await agent.write("sum.js", GOOD);
  await agent.finish();
  box.write(".git/refs/heads/main.lock", "");
  await expect(agent.rewind()).rejects.toThrow("update-ref");
  box.sh("rm .git/refs/heads/main.lock");
  await agent.rewind();
  expect(stateOf(box)).toEqual(before);
});

test("it waits for an agent that is at work, and never promises a huge file back", async () => {
  const { box, agent } = await start("touch big");
  truncateSync(join(box.dir, "big"), MAX_FILE_BYTES + 1);
  expect(await agent.script("rm big")).toMatch(/took away .*: big\b.*No restore point holds big/s);
  expect(await rewind(agent.project, {}, { carryOut: true })).toMatch(/is at work here/);
  expect(await agent.rewind()).toMatchObject({ clashes: [{ path: "big" }] });
  expect(box.exists("big")).toBe(false);
});

test("a large untracked file is stored once, and points go after 30 days", async () => {
  const { box, agent } = await start("head -c 3000000 /dev/urandom > data.bin");
  const large = () => {
    const files = readdirSync(agent.project.local, { recursive: true }).map((name) =>
      join(agent.project.local, String(name)),
    );
    return files.filter((file) => statSync(file).size > 1e6).map((file) => statSync(file).ino);
  };
  await agent.write("sum.js", GOOD);
  const stored = large();
  await agent.finish();
  await agent.request();
  await agent.write("new.js", "1");
  await agent.finish();
  expect([stored.length, large()]).toEqual([1, stored]);

  const old = new Date(Date.now() - 31 * 24 * 3600_000);
  utimesSync(join(restoreFolder(agent.project), "1.jsonl"), old, old);
  await agent.write("newer.js", "1");
  expect((await listPoints(agent.project)).map(({ id }) => id)).toEqual([2]);
  expect(box.exists("data.bin")).toBe(true);
});
