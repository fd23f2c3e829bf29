/** What must not count as proven, or as owed: an abandoned plan, and an old waiver of a failure that says nothing. */
import { expect, test } from "vitest";
import { CHECK, commits, good, message, ring, shop, start, twoSlices } from "../../scenarios/shop.ts";
import { finish, plan, write } from "../../support/steps.ts";

test.each([
  [[], []],
  [[start, finish()], ["C1"]],
])("of an abandoned plan, trace, ci and pr count only what was finished", async (steps, criteria) => {
  const box = await shop();
  box.git("switch", "--quiet", "--create", "tea");
  await box.agent([plan(twoSlices()), ...steps]);
  await box.belay(["abandon"]);
  await box.agent([good, finish()]);
  for (const command of ["trace", "ci"]) {
    const { code, json } = await box.belay([command, "--json"]);
    expect([code, json.works.flatMap((work) => work.criteria.map(({ id }) => id))]).toEqual([0, criteria]);
  }
  expect((await box.belay(["pr"])).stdout).not.toMatch(/C2|S2/);
});

test.each([
  ["nothing", "exit 1", 2],
  ["only a banner", "printf '\\n> shop@1.0.0 test\\n> node check.js\\n'; exit 1", 2],
  ["its error", "echo Error: the kettle is cold; exit 1", 3],
])(
  "the waiver of a check that prints %s covers one plan, and later work only if it names a cause",
  async (_, run, count) => {
    const box = await shop({ checks: [CHECK, { name: "old", run }] });
    await box.belay(["trust", "--yes"]);
    await box.belay(["verify"]);
    await box.belay(["waive", "old"]);
    await box.agent([plan(twoSlices()), start, finish(), ring, finish()]);
    expect([commits(box), message(box)]).toEqual([2, expect.stringContaining("old waived")]);
    await box.agent([write("later.js", "1\n"), finish()]);
    expect(commits(box)).toBe(count);
    await box.belay(["waive"]);
    await box.belay(["finish", "--yes"]);
    expect(commits(box)).toBe(3);
  },
);

test("a plan is built and checked in a sparse checkout that leaves .belay out", async () => {
  const box = await shop({}, { ".belay/DECISIONS.md": "- Use a kettle\n" });
  box.sh("git sparse-checkout set src");
  const run = await box.agent([plan(twoSlices()), start, finish(), ring, finish()]);
  expect([run.code, commits(box), message(box)]).toEqual([0, 2, expect.stringContaining("exact; test passed")]);
  expect([run.told, box.git("status", "--porcelain")]).toEqual([expect.stringContaining("Use a kettle"), ""]);
});
