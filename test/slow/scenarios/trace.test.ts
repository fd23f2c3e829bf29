import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { commit } from "../../review/stage.ts";
import { commits, settings, shop, status } from "../../scenarios/shop.ts";
import { bash, finish, plan, write } from "../../support/steps.ts";
import { BUILT, RING, STARTS, states, teaPlan, teaShop, testOf } from "../../trace/tea.ts";

const trace = (box, ...args) => box.belay(["trace", "--json", ...args]);
const CUPS = {
  "cups.json": "[1, 2, 3]\n",
  "cups.test.js": 'for (const cup of require("./cups.json")) require("node:test")("fills cup " + cup, () => {});\n',
};

describe("trace", () => {
  test("of two plans with a C1, the one with no test stays uncovered", async () => {
    const box = await teaShop();
    await box.agent(BUILT);
    const slices = [{ id: "S1", title: "Pour", files: ["pour.js"], criteria: ["C1"] }];
    await box.agent([
      plan({ title: "Urn", goal: "Pour.", criteria: [{ id: "C1", text: "It pours" }], slices }),
      write("pour.js", "1;\n"),
      finish(),
    ]);
    expect(states((await trace(box)).json)).toEqual(["C1 proven, C2 uncovered", "C1 uncovered"]);
  });

  test("a test that passed before is regression-only, and a person's word is manual", async () => {
    const box = await teaShop({ "old.test.js": testOf("C2: is quiet", "true") });
    await box.agent(BUILT);
    expect(states((await trace(box)).json)).toEqual(["C1 proven, C2 regression-only"]);

    const unchecked = await shop({ checks: [] });
    await unchecked.agent([plan(teaPlan()), STARTS[0]]);
    await unchecked.belay(["finish", "--manual", "--yes"]);
    expect(states((await trace(unchecked)).json)).toEqual(["C1 manual, C2 uncovered"]);
  });

  test("a fall in the count is a flag, though no test's source changed", async () => {
    const box = await teaShop(CUPS);
    const { code } = await box.agent([write("cups.json", "[1]\n"), finish()]);
    expect([code, commits(box)]).toEqual([3, 0]);
    expect((await status(box)).flags).toMatchObject([
      { kind: "test-removed", detail: expect.stringContaining("runs 2 tests, and ran 4") },
    ]);
    expect((await box.belay(["finish", "--yes"])).code).toBe(0);
  });

  test("an archived criterion's test is missed, whether the agent or a person drops it, in a fresh clone too", async () => {
    const box = await teaShop();
    await box.agent(BUILT);
    await box.belay(["archive"]);
    commit(box, "Archive");
    await box.agent([bash("rm start.test.js"), write("other.test.js", testOf("hums", "true")), finish()]);
    expect((await status(box)).flags.map(({ detail }) => detail).join()).toMatch(
      /C1 of \S+ was proven by "C1: starts"/,
    );

    commit(box, "Drop it anyway");
    box.git("clone", "--quiet", ".", "../clone");
    for (const cwd of [".", "../clone"]) {
      const { code, json } = await box.belay(["trace", "--json"], { cwd });
      expect([code, json.works[0].archived, json.works[0].criteria[0].tests[0].status]).toEqual([1, true, "missing"]);
    }
  });

  test("a test that can no longer load, or that the runner leaves out, proves nothing", async () => {
    const box = await teaShop();
    const loading = `require("./start.js");\n${testOf("C1: starts", "true")}`;
    await box.agent([plan(teaPlan()), STARTS[0], write("start.test.js", loading), finish()]);
    for (const change of ["mv start.js gone.js", "mv gone.js start.js; mv start.test.js start.txt"]) {
      box.sh(change);
      const { code, json } = await trace(box);
      expect([code, json.works[0].criteria[0].reason]).toEqual([1, '"C1: starts" no longer runs']);
    }
  });

  test("a named test that waited for the checks at the end is owed then, though another was seen", async () => {
    const late = { name: "late", run: "true", when: "end" };
    const box = await shop({ checks: [{ name: "test", run: "node --test" }, late] });
    const input = teaPlan();
    input.criteria[0] = { ...input.criteria[0], tests: ["starts cold"] };
    const { results } = await box.agent([plan(input), ...STARTS, finish(), RING, finish()]);
    expect([commits(box), results[5]]).toEqual([1, expect.stringContaining('C1: no test called "starts cold" ran')]);
  });

  test("the model is told to name a title where the runner names no files", async () => {
    const box = await teaShop();
    const input = teaPlan();
    input.criteria[0] = { ...input.criteria[0], tests: ["start.test.js"] };
    const { results } = await box.agent([plan(input), ...STARTS, finish()]);
    expect(results[3]).toContain("name the test by its title");
  });

  test("the model is not blamed for a named test when the runner could not start before either", async () => {
    const box = await shop({ checks: [{ name: "test", run: "echo No toolchain; false" }] });
    const input = teaPlan();
    input.criteria[0] = { ...input.criteria[0], tests: ["starts"] };
    const { code, results } = await box.agent([plan(input), ...STARTS, finish()]);
    expect([code, /attempt 1|no test called/.test(results[3])]).toEqual([3, false]);
  });

  test("--counter names the new test that passes on the old source", async () => {
    const box = await teaShop();
    await box.agent([
      plan(teaPlan()),
      ...STARTS,
      finish(),
      RING,
      write("ring.test.js", testOf("C2: rings", "true")),
      finish(),
    ]);
    expect((await trace(box, "--counter")).json).toMatchObject({ telling: ["C1: starts"], passAnyway: ["C2: rings"] });
    expect(box.git("status", "--porcelain")).toBe("");
  });

  test("--counter says so when nothing can pass in a scratch checkout", async () => {
    const box = await teaShop({ ".gitignore": "built.js\n", "built.test.js": 'require("./built.js");\n' });
    box.write("built.js", "");
    await box.agent(BUILT);
    expect((await trace(box, "--counter")).json.notes).toEqual([
      expect.stringContaining("test fails in an isolated checkout"),
    ]);
  });
});

describe("the gate", () => {
  async function onBranch(files = {}) {
    const box = await teaShop(files);
    box.git("switch", "--quiet", "--create", "tea");
    return box;
  }
  /** In a clone, which has no journal and no trust. */
  function gate(box, ...args) {
    box.sh("rm -rf ../ci; git clone -q . ../ci");
    return box.belay(["ci", "--base", "main", "--json", ...args], {
      cwd: "../ci",
      env: { GITHUB_STEP_SUMMARY: `${box.root}/summary.md` },
    });
  }

  test("passes finished work, squashed too, and reports what is uncovered", async () => {
    const box = await onBranch();
    await box.agent(BUILT);
    box.sh("git reset -q --soft main; git commit -q -m Squashed");
    const { code, json } = await gate(box);
    expect([code, states(json), json.uncovered]).toMatchObject([0, ["C1 proven, C2 uncovered"], [{ id: "C2" }]]);
    expect(readFileSync(`${box.root}/summary.md`, "utf8")).toMatch(/\*\*Passed against origin\/main.*`C1: starts`/s);
    expect((await gate(box, "--require-tests")).code).toBe(1);
  });

  test("runs the plan's checks, and believes neither a tick nor a trailer", async () => {
    const box = await onBranch();
    const input = teaPlan();
    input.slices[0].checks = ["grep -q start start.js"];
    await box.agent([plan(input), ...STARTS, finish()]);
    expect((await gate(box)).json).toMatchObject({ ok: false, failures: [], unfinished: [{ slice: "S2" }] });

    box.sh("sed -i.old 's/\\[ \\]/[x]/' .belay/work/*/PLAN.md; rm .belay/work/*/*.old start.test.js; echo > start.js");
    commit(box, "Done\n\nBelay-Checks: exact; test passed");
    const { code, json } = await gate(box);
    expect(code).toBe(1);
    expect(json).toMatchObject({
      failures: [{ name: "S1#1", from: "plan" }],
      unfinished: [{ reason: expect.stringContaining("ticked") }],
    });
    expect(json.uncovered[0].reason).toBe('"C1: starts" no longer runs');
  });

  test("believes no line of the log that the plan does not bear out", async () => {
    const box = await onBranch({ "old.test.js": testOf("is old", "true") });
    await box.agent(BUILT);
    const path = box.sh("ls .belay/work/*/LOG.md");
    const forged = "- Test of C2: `is old`\n- Check of C2: `make ring`\n";
    commit(box, "Log", { [path]: box.read(path).replaceAll(/^- Proof: .*\n/gm, (line) => line + forged) });
    const { code, json } = await gate(box, "--require-tests");
    expect([code, states(json)]).toEqual([1, ["C1 proven, C2 uncovered"]]);
  });

  test("judges a branch made without Belay by the base's checks and by flags", async () => {
    const box = await onBranch(CUPS);
    commit(box, "Honest", { "more.js": "1;\n" });
    expect((await gate(box)).code).toBe(0);
    commit(box, "Fewer", { "cups.json": "[1]\n" });
    expect(await gate(box)).toMatchObject({ code: 3, json: { flags: [{ kind: "test-removed" }] } });
    expect((await gate(box, "--accept-flags")).code).toBe(0);
    commit(box, "Cheat", {
      "sum.js": "exports.sum = () => 0;\n",
      ".belay/settings.json": settings({ checks: [{ name: "test", run: "true" }] }),
    });
    expect(await gate(box)).toMatchObject({
      code: 1,
      json: { failures: [{ run: "node --test" }], flags: [{ kind: "checks-changed" }] },
    });
  });

  test("tells a shallow clone the command that makes it work", async () => {
    const box = await onBranch();
    commit(box, "One", { "one.js": "1;\n" });
    box.git("clone", "--quiet", "--depth", "1", `file://${box.dir}`, "../shallow");
    const run = () => box.belay(["ci", "--base", "origin/main"], { cwd: "../shallow" });
    const { code, stderr } = await run();
    expect(code).toBe(2);
    box.sh(`cd ../shallow; ${stderr.trim().split("\n").at(-1)}`);
    expect((await run()).code).toBe(0);
  });
});
