import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { filesOf, LOG, PLAN, planOf, playing, RUN, taskIn, usual } from "../runner/plans.ts";
import { killGroup } from "../support/processes.ts";
import { type Sandbox, sandbox } from "../support/sandbox.ts";
import { HANG, type Step } from "../support/scripted-model.ts";
import { ask, bash, finish, note, plan, together, write } from "../support/steps.ts";

const JSON_RUN = [...RUN, "--json"];
const subjects = (box: Sandbox): string[] => box.git("log", "--format=%s").split("\n");
const states = (json: { slices: { state: string }[] }): string[] => json.slices.map(({ state }) => state);
const until = (holds: () => boolean): Promise<void> => expect.poll(holds, { timeout: 60_000 }).toBe(true);
const failing = (id: string): Step[] => [
  write(`${id}.txt`, "bad\n"),
  ...Array.from({ length: 9 }, () => finish("Try")),
];

test("a plan from a conversation is carried out on Pi's default model, with its notes, the map and linked dependencies", async () => {
  const box = await sandbox({
    files: {
      ".gitignore": "node_modules/\n",
      "packages/kettle/index.js": "exports.boilKettle = () => 1;\n",
      "check.js": 'process.exit(require("kettle").boilKettle() === require("cups") ? 0 : 1);\n',
    },
  });
  box.write("node_modules/cups/index.js", "module.exports = 2;\n");
  box.sh("ln -s ../packages/kettle node_modules/kettle");
  box.write(".belay/settings.json", JSON.stringify({ checks: [{ name: "test", run: "node check.js" }] }));
  box.write(
    join(box.agentDir, "settings.json"),
    JSON.stringify({ defaultProvider: "scripted", defaultModel: "second" }),
  );
  const slices = [
    { title: "Make boilKettle hotter", files: ["packages/kettle"] },
    { dependsOn: ["S1"], checks: ["true"] },
  ];
  await box.agent([plan(planOf(slices)), note("DECISION", "Use Celsius"), "Planned."]);
  const script = box.script(
    playing((id) =>
      id === "S1"
        ? [write("packages/kettle/index.js", "exports.boilKettle = () => 2;\n"), finish("Heat")]
        : [together(write("S2.txt", "2\n"), finish("Add S2"))],
    ),
  );
  const { code, json, stdout } = await box.belay(["run", "--json"]);

  expect(code, stdout).toBe(0);
  expect(script.requests).toHaveLength(3);
  expect(taskIn(script.requests[0] ?? { messages: [] })).toMatch(
    /Use Celsius[\s\S]*C1: It rings[\s\S]*packages\/kettle\/index\.js/,
  );
  expect(json.slices[1].proof).toBe("exact; test passed, S2#1 passed (regression-only)");
  expect(json.usage.map(({ slice, model }: Record<string, string>) => [slice, model])).toEqual([
    ["S1", "scripted/second"],
    ["S2", "scripted/second"],
  ]);
  expect(json.kept).toEqual([]);
  expect(box.git("status", "--short")).toBe("?? .belay/settings.json");
  expect(box.read(".belay/DECISIONS.md").match(/Use Celsius/g)).toHaveLength(1);
  expect(readdirSync(join(box.dir, "node_modules"))).toEqual(["cups", "kettle"]);
  expect((await box.belay(["status", "--json"])).json.state).toBe("idle");
  expect((await box.belay(["--auto", "run"])).code).toBe(0);
});

test("after a restart in the third attempt a slice gets one more, parks while others go on, and can be resumed", async () => {
  const box = await sandbox({ files: filesOf([{}, {}, { dependsOn: ["S1"] }]) });
  const first = box.script([...failing("S1").slice(0, 3), HANG]);
  const running = box.startBelay(RUN);
  await until(() => first.requests.length === 4);
  killGroup(running.child);
  await running.done;

  const second = box.script(playing((id) => (id === "S1" ? failing(id).slice(1) : usual(id))));
  const { code, json } = await box.belay(JSON_RUN);
  expect([code, ...states(json)]).toEqual([1, "parked", "done", "todo"]);
  expect(second.requests.filter((request) => taskIn(request).includes("slice S1 of"))).toHaveLength(1);
  expect(json.slices[0].attempts).toHaveLength(3);
  expect([box.read(join(json.slices[0].folder, "S1.txt")), box.exists("S1.txt")]).toEqual(["bad\n", false]);
  const status = await box.belay(["status"]);
  expect(status.stdout).toMatch(/parked[\s\S]*belay run --resume S1/);

  const third = box.script(playing());
  expect([(await box.belay(RUN)).code, third.requests.length]).toEqual([1, 0]);
  expect((await box.belay([...RUN, "--resume", "s1", "-m", "Leave out the word"])).code).toBe(0);
  expect(third.told).toMatch(/These attempts failed[\s\S]*Leave out the word/);
  expect(subjects(box)).toEqual(["Add S3", "Add S1", "Add S2", "Start"]);
});

test("a stuck slice moves to the stronger model; one that only talks parks after both", async () => {
  const box = await sandbox({ files: filesOf([{}, {}], { maxAttempts: 1, run: { strongerModel: "scripted/third" } }) });
  box.script(
    playing((id, request) =>
      id === "S2" ? [] : "model" in request && request.model === "third" ? usual(id) : failing(id),
    ),
  );
  const { json } = await box.belay(JSON_RUN);
  expect(states(json)).toEqual(["done", "parked"]);
  expect(json.slices[1].attempts).toEqual([expect.stringContaining("stopped without finishing"), expect.any(String)]);
});

test("limits on dollars, tokens and time hold across runs until they are raised", async () => {
  const box = await sandbox({ files: filesOf([{}]) });
  const limit = (run: object): void => box.write(join(box.agentDir, "belay/settings.json"), JSON.stringify({ run }));
  const args = ["run", "--auto", "--model", "scripted/second", "--json"];
  limit({ maxDollars: 1 });
  box.script([{ dollars: 0.6, reply: bash("true") }, { dollars: 0.6, reply: bash("true") }, HANG]);
  const first = await box.belay(args);
  expect([first.code, first.json.stopped]).toEqual([1, expect.stringContaining("$1.20, and run.maxDollars is 1")]);

  const idle = box.script([]);
  expect((await box.belay(args)).json.stopped).toContain("run.maxDollars");
  limit({ maxTokens: 100 });
  expect((await box.belay(args)).json.stopped).toContain("run.maxTokens");
  limit({ sliceDollars: 1 });
  expect((await box.belay(args)).json.slices[0]).toMatchObject({
    state: "parked",
    reason: expect.stringContaining("sliceDollars"),
  });
  expect(idle.requests).toEqual([]);

  limit({ sliceMinutes: 0.03 });
  box.script([HANG]);
  expect((await box.belay([...args, "--resume", "S1"])).json.slices[0].reason).toContain("sliceMinutes");
  limit({});
  box.script(playing());
  expect((await box.belay(args)).code).toBe(0);
});

test("a provider's passing errors are waited out and cost no attempt; a lasting one ends the run", async () => {
  const box = await sandbox({ files: filesOf([{}], { maxAttempts: 1, run: { backoffSeconds: 0.01 } }) });
  box.write(join(box.agentDir, "settings.json"), JSON.stringify({ retry: { enabled: false } }));
  const unknown = await box.belay(["run", "--auto", "--model", "nobody/nothing"]);
  expect([unknown.code, unknown.stdout]).toEqual([2, expect.stringContaining("nobody/nothing")]);
  box.script([{ status: 401, message: "Bad key" }]);
  expect(await box.belay(RUN)).toMatchObject({ code: 2, stdout: expect.stringContaining("Bad key") });
  box.script([{ status: 503 }, { status: 429 }, ...usual("S1")]);
  const { code, stderr } = await box.belay(RUN);
  expect([code, stderr.match(/will try again/g)?.length]).toEqual([0, 2]);
});

test("a question and a flag wait for a person, and only --auto lets the model widen its slice", async () => {
  const wider = planOf([{ files: ["S1.txt", "extra.txt"] }, {}, { files: ["S3.txt", "test"] }]);
  const files = filesOf([{}, {}, { files: ["S3.txt", "test"] }]);
  const box = await sandbox({ files: { ...files, "test/a.test.js": 'test("a", () => { expect(1).toBe(1); });\n' } });
  await box.belay(["approve"]);
  await box.belay(["trust", "--yes"]);
  const script = box.script(
    playing((id, request) => {
      if (id === "S1")
        return [plan({ ...wider, goal: "Less." }), plan(wider), write("extra.txt", "x\n"), finish("Add S1")];
      if (id === "S2") return taskIn(request).includes("Green") ? usual(id) : [ask("Which tea?")];
      return [bash("rm -f test/a.test.js"), finish("Add S3")];
    }),
  );
  const args = ["run", "--model", "scripted/scripted", "--json"];
  const { code, json } = await box.belay(args);
  expect([code, ...states(json)]).toEqual([3, "waiting", "waiting", "waiting"]);
  expect(script.told).toContain("only the files of slice S1 may change");
  expect((await box.belay(["status"])).code).toBe(3);
  const asked = script.requests.length;
  expect([(await box.belay(args)).code, script.requests.length]).toEqual([3, asked]);

  expect((await box.belay(["waive"], { cwd: json.slices[2].folder })).code).toBe(0);
  const after = await box.belay([...JSON_RUN, "--resume", "S2", "--message", "Green"]);
  expect(states(after.json)).toEqual(["done", "done", "done"]);
  expect(box.read(PLAN)).toContain("extra.txt");
  expect(box.git("status", "--short")).toBe("");
});

test("the user's uncommitted file holds a slice back, and clean-up keeps an unmerged commit and an untracked file", async () => {
  const box = await sandbox({ files: filesOf([{}]) });
  box.write("S1.txt", "mine\n");
  const script = box.script(playing());
  const { code, json } = await box.belay(JSON_RUN);
  expect([code, box.read("S1.txt"), subjects(box)]).toEqual([3, "mine\n", ["Start"]]);

  const { folder } = json.slices[0];
  box.sh(`rm S1.txt; cd "${folder}"; echo 1 > more.md; git add more.md; git commit -qm More; echo 2 > loose.md`);
  const after = await box.belay(RUN);
  expect([after.code, script.requests.length, subjects(box)]).toEqual([0, 2, ["Add S1", "Start"]]);
  expect(after.stdout).toMatch(
    /kept, since it holds a commit that is not merged \(\w+\) and uncommitted files \(loose.md\)/,
  );
  expect(box.git("-C", folder, "log", "-1", "--format=%s")).toBe("More");
  expect(box.read(join(folder, "loose.md"))).toBe("2\n");
});

test("a conflict with the user's new commit goes back with markers, in a project below the git root with a setup command", async () => {
  const checks = [
    { name: "test", run: "test -f ready.out" },
    { name: "all", run: "true", when: "end" },
  ];
  const files = { ...filesOf([{}], { checks, run: { setup: "touch ready.out" } }), "S1.txt": "old\n" };
  const box = await sandbox({
    files: Object.fromEntries(Object.entries(files).map(([path, text]) => [`shop/${path}`, text])),
  });
  const commitMeanwhile = (): Step => {
    box.sh("echo mine > shop/S1.txt; git commit -qam Mine");
    return finish("Add S1");
  };
  let repairs = 0;
  const script = box.script(
    playing((id, request) => {
      if (!taskIn(request).includes("It conflicts in S1.txt")) return [write("S1.txt", "S1\n"), commitMeanwhile];
      return [
        bash("cat S1.txt"),
        () =>
          repairs++ === 0 ? finish("Leave the markers") : together(write("S1.txt", "both\n"), finish(`Add ${id}`)),
      ];
    }),
  );
  const { code, json, stdout } = await box.belay(JSON_RUN, { cwd: "shop" });
  expect(code, stdout).toBe(0);
  expect(script.told).toContain("<<<<<<< landed\nmine\n=======\nS1\n");
  expect([box.read("shop/S1.txt"), subjects(box), json.kept]).toEqual(["both\n", ["Add S1", "Mine", "Start"], []]);
  expect(json.slices[0].proof).toContain("all passed");
  expect(box.read(`shop/${LOG}`).match(/Finished S1/g)).toHaveLength(1);
});

test("separate clones of one bare repository build the waves, and another integrates them", async () => {
  const checks = [{ name: "test", run: "test $(cat S1.txt S2.txt 2>/dev/null | grep -c alone) -lt 2" }];
  const box = await sandbox({ files: filesOf([{}, {}, { dependsOn: ["S1", "S2"] }], { checks }) });
  box.sh("git clone -q --bare . ../hub.git");
  let clones = 0;
  const clone = (): string => {
    const cwd = `../clone-${++clones}`;
    box.git("clone", "-q", "../hub.git", cwd);
    return cwd;
  };
  const buildWave = async (): Promise<string[]> => {
    const { matrix } = (await box.belay(["waves", "--json"], { cwd: clone() })).json;
    for (const { slice, branch } of matrix.include) {
      const cwd = clone();
      const head = box.git("-C", cwd, "rev-parse", "HEAD");
      expect((await box.belay([...RUN, "--slice", slice], { cwd })).code).toBe(0);
      expect([box.git("-C", cwd, "rev-parse", "HEAD"), box.git("ls-remote", "../hub.git", branch)]).toEqual([head, ""]);
      box.git("-C", cwd, "push", "-q", "origin", branch);
    }
    return matrix.include.map(({ slice }: { slice: string }) => slice);
  };
  box.script(
    playing((id, request) =>
      taskIn(request).includes("was merged") ? usual(id) : [write(`${id}.txt`, "alone\n"), finish(`Add ${id}`)],
    ),
  );
  expect((await box.belay(["waves", "--json"])).json.waves).toEqual([["S1", "S2"], ["S3"]]);
  expect(await box.belay([...RUN, "--slice", "S3"])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("depends on S1, S2"),
  });
  expect(await buildWave()).toEqual(["S1", "S2"]);

  let cwd = clone();
  expect((await box.belay(["integrate"], { cwd })).code).toBe(3);
  const caught = await box.belay(["integrate", "--auto", "--json"], { cwd });
  expect([caught.code, ...states(caught.json)]).toEqual([1, "done", "failed", "todo"]);
  expect(box.exists(`${cwd}/S2.txt`)).toBe(false);
  expect((await box.belay([...RUN, "--slice", "S2"], { cwd })).code).toBe(0);
  expect((await box.belay(["integrate"], { cwd })).code).toBe(0);
  box.git("-C", cwd, "push", "-q");

  expect(await buildWave()).toEqual(["S3"]);
  cwd = clone();
  expect((await box.belay(["integrate", "--auto", "--json"], { cwd })).json.complete).toBe(true);
  box.git("-C", cwd, "push", "-q");
  expect(await buildWave()).toEqual([]);
  expect(box.git("-C", cwd, "log", "--format=%s")).toBe("Add S3\nAdd S2\nAdd S1\nStart");
});
