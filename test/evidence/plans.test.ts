import { expect, test } from "vitest";
import { DISCOUNT, GOOD_TEST, PRICE, PRICE_TEST, shop, testOf } from "./shop.ts";

const QUICK = { evidence: { mutants: "off" } };
const planOf = (criteria, ...slices) => ({
  title: "Discounts",
  goal: "Give discounts.",
  criteria: criteria.map((id) => ({ id, text: `Result ${id}` })),
  slices: slices.map((slice, at) => ({
    id: `S${at + 1}`,
    title: "Step",
    criteria,
    files: ["*.js", "*.txt"],
    ...slice,
  })),
});

async function planned(plan) {
  const made = await shop({}, QUICK);
  const { agent } = made;
  const actor = agent.actor.bind(agent);
  agent.actor = (kind) => ({ ...actor(kind), admit: async () => ({ ran: true, passed: false }) });
  await agent.plan(plan);
  return made;
}

test("a plan ends by naming each criterion that is not proven, after one reminder", async () => {
  const { agent, change, box } = await planned(planOf(["C1", "C2", "C3"], {}));
  const tests = GOOD_TEST.replace("discounts", "C1 discounts") + testOf("C2 is empty", "");
  await change({ "price.js": PRICE + DISCOUNT, "price.test.js": PRICE_TEST + tests });
  expect(await agent.finish()).toMatch(
    /Not finished yet.*- C2, Result C2: none of its tests depends on the change\n- C3, Result C3: no test/s,
  );
  const named = "Not proven: C2 (none of its tests depends on the change); C3 (no test is tied to it).";
  expect((await agent.finish()).split("\n").at(-1)).toBe(`That was the last slice. The plan is complete. ${named}`);
  await agent.stop();
  expect((await box.belay(["status"])).stdout).toContain(named);
  expect(box.sh("cat .belay/work/*/LOG.md")).toContain(
    "- Evidence: 3 of 3 changed lines ran · 1 new test fails without the change",
  );
  const { stdout } = await box.belay(["pr"]);
  expect(stdout).toMatch(/\[x\] C1.*\n- \[ \] C2.*not proven: regression-only.*\n- \[ \] C3.*not proven: no test/);
  expect(stdout).toMatch(/## Evidence\n\n\| Commit.*\| exact \| 3 of 3 changed lines ran/s);
});

test("a later slice cannot break an earlier one's check, and an untested slice proves no criterion", async () => {
  const { agent, change, box } = await planned(planOf(["C1"], { checks: ["grep -q tea menu.txt"] }, {}));
  await change({ "menu.txt": "tea\n" });
  await agent.finish();
  await change({ "menu.txt": "coffee\n", "tax.js": DISCOUNT });
  expect(await agent.finish()).toContain("Check S1#1 failed");
  await change({ "menu.txt": "tea, coffee\n" });
  expect(await agent.finish("Tax", "Not in use yet")).toContain("Not proven: C1 (S2 is untested).");
  expect((await box.belay(["trace", "--json"])).json.works[0].criteria[0].state).toBe("uncovered");
});

test("an assertion that is bent under a plan that policy accepted waits for a person, here and in ci", async () => {
  const { agent, change, box, trailer } = await planned(planOf(["C1"], {}));
  await change({ "price.js": PRICE.replace("*", "+"), "price.test.js": PRICE_TEST.replace("6", "5") });
  await agent.finish("Add", "It is");
  expect(await agent.stop()).toBe(3);
  await box.belay(["finish", "--yes"]);
  expect(trailer("Accepted")).toBe("policy");
  const summary = `${box.root}/summary.md`;
  const { code, json } = await box.belay(["ci", "--base", "HEAD~1", "--json"], {
    env: { GITHUB_STEP_SUMMARY: summary },
  });
  expect([code, json.flags.map(({ kind }) => kind)]).toEqual([3, ["test-edited"]]);
  expect(box.read(summary)).toContain("| coverage | passed | 1 of 1 changed line ran |");
});
