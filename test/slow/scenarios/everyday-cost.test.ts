import { expect, test } from "vitest";
import { findProject } from "../../../src/system/project.ts";
import { readSpending } from "../../../src/work/records/spending.ts";
import { ring, shop, start, status, twoSlices } from "../../scenarios/shop.ts";
import { finish, plan } from "../../support/steps.ts";

test("a turn is booked once, to the slice that was open when it began", async () => {
  const box = await shop();
  const args = ["--auto", "--model", "scripted/second", "--continue"];
  const priced = (reply, dollars) => ({ reply, dollars });
  await box.agent([priced(plan(twoSlices()), 1), priced(start, 2)], { args });
  const { id } = (await status(box)).work;
  await box.agent([priced(finish("Start"), 4), priced(ring, 8)], { args });
  const undone = await box.agent([priced("There is debris.", 16)], { args, prompt: "/commit" });
  expect(undone.told).toContain("The user typed /commit");
  await box.agent([priced(finish("Ring"), 32)], { args });

  const bySlice = Map.groupBy(readSpending(await findProject(box.dir), id), ({ slice }) => slice);
  const sums = [...bySlice].map(([slice, all]) => [slice, Math.round(all.reduce((sum, one) => sum + one.dollars, 0))]);
  expect(sums).toEqual([
    [null, 1],
    ["S1", 6],
    ["S2", 56],
  ]);
});
