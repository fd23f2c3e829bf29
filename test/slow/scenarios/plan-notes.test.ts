/** A person writes in PLAN.md while Belay or the model is about to change it. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { committed, good, shop, start, status, twoSlices } from "../../scenarios/shop.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { finish, plan, write } from "../../support/steps.ts";

const NOTES = ["Green tea only.", "<!-- caf\xe9 -->", "## Risks", "Burns."];

function planFile(box: Sandbox, name = "PLAN.md"): string {
  const [id, ...others] = readdirSync(`${box.dir}/.belay/work`);
  expect(others).toEqual([]);
  return `${box.dir}/.belay/work/${id}/${name}`;
}

/** One note joins the goal, and one is not UTF-8. */
function annotate(box: Sandbox, inGoal = true): void {
  const text = readFileSync(planFile(box), "latin1");
  const noted = inGoal ? text.replace(/(## Goal\n\n.*\n)/, `$1${NOTES[0]}\n`) : `${text}\nNote: ${NOTES[0]}\n`;
  writeFileSync(planFile(box), `${noted}\n${NOTES.slice(1).join("\n")}\n`, "latin1");
}

function expectKept(path: string): void {
  for (const note of NOTES) expect(readFileSync(path, "latin1").split(note), note).toHaveLength(2);
}

test("a rejected first plan keeps its notes, out of every commit, and the next plan takes them over", async () => {
  const box = await shop();
  await box.agent([plan(twoSlices())], { args: [] });
  annotate(box, false);
  const written = readFileSync(planFile(box));
  await box.belay(["approve", "--reject", "Too long"]);
  expect(readFileSync(planFile(box, "PLAN.rejected.md"))).toEqual(written);
  await box.agent([plan({ ...twoSlices(), title: "Egg timer", goal: "Time the egg." })], { args: [] });
  expectKept(planFile(box));
  expect(box.read(planFile(box))).not.toContain("Time the tea");
  await box.belay(["approve", "--reject", "No plan is needed"]);
  await box.agent([good, finish()]);
  expect([committed(box), box.read(planFile(box, "PLAN.rejected.md"))]).toEqual([
    ["sum.js"],
    expect.stringContaining("Burns"),
  ]);
});

test("notes outlast an amendment that replaces the waiting plan, and the rejection of a later one", async () => {
  const box = await shop();
  await box.agent([plan(twoSlices())], { args: [] });
  annotate(box);
  await box.agent([plan({ ...twoSlices(), goal: "Time the egg." })]);
  expectKept(planFile(box));

  await box.agent([plan(twoSlices({ files: ["all.js"] }))], { args: [] });
  writeFileSync(
    planFile(box),
    readFileSync(planFile(box), "latin1").replace("Time the tea.", "$&\nNot all.js!"),
    "latin1",
  );
  await box.belay(["approve", "--reject", "No"]);
  expectKept(planFile(box));
  expect(box.read(planFile(box))).toMatch(/Time the egg[\s\S]*Not all\.js!/);
  expect([box.read(planFile(box)).includes("`all.js`"), (await status(box)).state]).toEqual([false, "working"]);
});

test("notes that are written while Belay asks about widening a slice are kept", async () => {
  const box = await shop();
  await box.agent([plan(twoSlices())]);
  const answer = (question) => {
    annotate(box, false);
    return question.options?.find((option) => /\badd\b/i.test(option));
  };
  const session = await box.rpc([start, write("extra.js", "1\n")], { answer });
  await session.prompt("Go on.");
  expect(box.read(planFile(box))).toContain("`extra.js`");
  expectKept(planFile(box));
});
