import { expect, test } from "vitest";
import { finish, plan, write } from "../support/steps.ts";
import { RING, STARTS, states, teaPlan, teaShop, testOf } from "../trace/tea.ts";
import { commits } from "./shop.ts";

test("a named test that is missing or skipped blocks the finish, and one that passes is traced to its commit", async () => {
  const box = await teaShop();
  const ringTest = (verb) => write("ring.test.js", testOf("rings at zero", 'require("./ring.js").ring', verb));
  const steps = [
    plan(teaPlan(["rings at zero"])),
    ...STARTS,
    finish(),
    RING,
    finish(),
    ringTest("skip"),
    finish(),
    ringTest("test"),
    finish(),
  ];
  const { code, results } = await box.agent(steps);
  expect(results[5]).toContain('C2: no test called "rings at zero" ran');
  expect(results[7]).toContain('C2: "rings at zero" was skipped');
  expect([code, commits(box)]).toEqual([0, 2]);

  const { json } = await box.belay(["trace", "--json"]);
  expect(states(json)).toEqual(["C1 proven, C2 proven"]);
  expect(json.works[0].criteria[1]).toMatchObject({
    text: "It rings",
    commit: box.git("rev-parse", "HEAD"),
    tests: [{ name: "rings at zero" }],
  });
  expect((await box.belay(["pr"])).stdout).toContain("| C1: It starts | proven | `C1: starts` |");
});
