/** What passes between the user's checkout and a lane. */
import { expect, test } from "vitest";
import { filesOf, PLAN, planOf, playing, RUN, taskIn, usual, WORK } from "../runner/plans.ts";
import { sandbox } from "../support/sandbox.ts";
import { ask, bash, finish, plan, write } from "../support/steps.ts";

const JSON_RUN = [...RUN, "--json"];
const ON_PLAN = { prompt: "Go on with the Tea timer plan." };

test("a run carries on from the edits of an agent that parked in the checkout, and leaves the user's alone", async () => {
  const files = filesOf([{ files: ["S1.txt", "src"] }], { maxAttempts: 1 });
  const box = await sandbox({ files: { ...files, "src/a.md": "a\n", "src/b.md": "b\n", "diary.md": "Monday\n" } });
  box.sh("echo Tuesday > diary.md; git add diary.md; echo mine > loose.md");
  const edits = "echo bad > S1.txt; echo more >> src/a.md; git rm -q src/b.md; mkdir src/c; ln -s ../a.md src/c/link";
  await box.agent([bash(edits), finish("First try"), "Stuck."], ON_PLAN);
  expect((await box.belay(["status", "--json"])).json.state).toBe("parked");
  expect(await box.belay(["integrate"])).toMatchObject({ code: 3, stdout: expect.stringContaining("belay finish") });

  const script = box.script(playing());
  const { code, json, stdout } = await box.belay(JSON_RUN);
  expect([code, json.kept], stdout).toEqual([0, []]);
  expect(script.told).toMatch(/These attempts failed[\s\S]*First try/);
  expect(box.git("show", "--format=", "--name-status", "--", ":!.belay")).toBe(
    "A\tS1.txt\nM\tsrc/a.md\nD\tsrc/b.md\nA\tsrc/c/link",
  );
  expect(box.read("src/c/link")).toBe("a\nmore\n");
  expect(box.git("status", "--short")).toBe("M  diary.md\n?? loose.md");
});

test.each([
  ["mixed with your own", "echo mine > S1.txt", "echo theirs >> S1.txt"],
  ["another version of S1.txt is staged", "true", "echo one > S1.txt; git add S1.txt; echo two > S1.txt"],
  ["settings.json needs your word", "true", "echo 1 > S1.txt; sed -i 's/^{/{\"maxAttempts\":9,/' .belay/settings.json"],
])("edits stay in the checkout, with a way on: %s", async (why, mine, theirs) => {
  const box = await sandbox({ files: filesOf([{}]) });
  box.sh(mine);
  await box.agent([bash(theirs), "Stopping."], ON_PLAN);
  const before = [box.read("S1.txt"), box.git("status", "--short")];
  const { code, stdout } = await box.belay(RUN);
  expect([code, box.read("S1.txt"), box.git("status", "--short")]).toEqual([3, ...before]);
  expect(stdout).toMatch(new RegExp(`${why}[\\s\\S]*belay finish`));
});

test("status names every held slice and how to resume it, in the checkout and in the lane", async () => {
  const box = await sandbox({ files: filesOf([{}, {}], { maxAttempts: 1 }) });
  box.script(playing((id) => (id === "S1" ? [write("S1.txt", "bad\n"), finish("Try")] : [ask("Which tea?")])));
  const { json } = await box.belay(JSON_RUN);
  const { stdout } = await box.belay(["status"]);
  expect(stdout).toMatch(/\(parked\)[\s\S]*\(waiting\)[\s\S]*Which tea\?[\s\S]*\nNext: Run `belay run --resume S1`/);
  for (const { id, folder } of json.slices) {
    expect(stdout).toContain(folder);
    expect((await box.belay(["status"], { cwd: folder })).stdout).toContain(`belay run --resume ${id}`);
  }
  await box.agent(["It failed its check."], { prompt: "Why?" });
  expect((await box.belay(["status", "--json"])).json.work.held).toHaveLength(2);
});

test("a lane knows the count of tests from the slice before, and sees it fall", async () => {
  const box = await sandbox({
    files: {
      ...filesOf([{}, { files: ["teas.js"] }], { checks: [{ name: "test", run: "node --test" }] }),
      "teas.js": 'module.exports = ["green", "black"];\n',
      "teas.test.js": 'for (const tea of require("./teas.js")) require("node:test")(tea, () => {});\n',
    },
  });
  const fewer = [write("teas.js", 'module.exports = ["green"];\n'), finish("Drop black")];
  box.script(playing((id) => (id === "S1" ? usual(id) : fewer)));
  const { code, json } = await box.belay(JSON_RUN);
  expect([code, json.slices[1].reason]).toEqual([3, expect.stringContaining("runs 1 test, and ran 2 before")]);
});

test("a lane's agent is told to retitle its test, since the plan's name for it cannot change there", async () => {
  const box = await sandbox({ files: { "a.test.js": 'require("node:test")("old", () => {});\n' } });
  box.write(".belay/settings.json", JSON.stringify({ checks: [{ name: "test", run: "node --test" }] }));
  const criteria = [{ id: "C1", text: "It rings. Test: `rings`" }];
  await box.agent([plan({ ...planOf([{ files: ["b.test.js"] }]), criteria }), "Planned."]);
  const titled = (title: string) => [write("b.test.js", `require("node:test")("${title}", () => {});\n`), finish()];
  const script = box.script(playing(() => [...titled("sounds"), ...titled("rings")]));
  expect((await box.belay(RUN)).code).toBe(0);
  expect(script.told).toContain("give yours that exact title");
});

test("an agent that moves its lane to an older commit does not take back the user's work unseen", async () => {
  const box = await sandbox({ files: filesOf([{}]) });
  box.write("a.test.js", 'test("a", () => { expect(1).toBe(1); });\n');
  box.sh("git add .; git commit -qm Mine");
  const script = box.script(
    playing((id, request) =>
      taskIn(request).includes("It also changes a.test.js")
        ? [bash("git restore a.test.js"), finish(`Add ${id}`)]
        : [bash("git checkout -q HEAD~1"), ...usual(id)],
    ),
  );
  const { code, stdout } = await box.belay(JSON_RUN);
  expect([code, box.exists("S1.txt"), box.exists("a.test.js")], stdout).toEqual([0, true, true]);
  expect(script.told).toContain("Every edit in this worktree is yours");
});

test("a slice is proven against the user's plan, whatever its agent has done to the lane's copy", async () => {
  const files = filesOf([{}], { checks: [{ name: "test", run: "node --test" }], maxAttempts: 1 });
  files[PLAN] = files[PLAN]?.replace("It rings", "It rings. Test: `rings`") ?? "";
  const box = await sandbox({ files: { ...files, "a.test.js": 'require("node:test")("old", () => {});\n' } });
  box.script(playing((id) => [bash(`sed -i 's/Test: .rings./Loudly./' ${PLAN}`), ...usual(id)]));
  const [held] = (await box.belay(JSON_RUN)).json.slices;
  expect(held.reason).toContain("A change to the plan waits for approval");

  for (const act of ["approve", "finish"]) await box.belay([act, "--yes"], { cwd: held.folder });
  const { json, stdout } = await box.belay(JSON_RUN);
  expect([json.complete, box.exists("S1.txt")], stdout).toEqual([false, false]);
  expect(json.slices[0].reason).toContain('no test called "rings" ran');
});

test("a shallow clone that lacks a finished slice's commit is told what to fetch", async () => {
  const box = await sandbox({ files: filesOf([{}, {}]) });
  box.write(PLAN, box.read(PLAN).replace("[ ]", "[x]"));
  box.git("commit", "-qam", `Add S1\n\nBelay-Work: ${WORK}\nBelay-Slice: S1\nBelay-Checks: exact`);
  box.sh('git commit -q --allow-empty -m Later; git clone -q --depth 1 "file://$PWD" ../shallow');
  const cwd = "../shallow";
  for (const args of [["waves"], RUN])
    expect(await box.belay(args, { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining("--unshallow") });
  box.git("-C", cwd, "fetch", "-q", "--unshallow");
  expect((await box.belay(["waves", "--json"], { cwd })).json.waves).toEqual([["S2"]]);
});

test("a run takes up a plan that another task set aside, once that task has ended", async () => {
  const box = await sandbox({ files: filesOf([{}]) });
  await box.agent([write("other.md", "1\n"), "Stopping."]);
  box.script(playing());
  expect(await box.belay(RUN)).toMatchObject({ code: 2, stderr: expect.stringContaining("Other work is open") });
  await box.belay(["finish", "--yes"]);
  expect([(await box.belay(RUN)).code, box.read("S1.txt")]).toEqual([0, "S1\n"]);
});
