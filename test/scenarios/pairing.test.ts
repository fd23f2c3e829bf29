import { expect, test } from "vitest";
import { isAffirmation } from "../../src/session/guards/pairing.ts";
import { bash, finish, note, plan, write } from "../support/steps.ts";
import { commits, GOOD, good, picking, ring, SUM, shop, start, status, twoSlices } from "./shop.ts";

const ECHO = "It adds numbers, in one file. Right? [YOUR TURN]";

test.each([
  ["Yes", true],
  ["yes, go ahead", true],
  ["That's right. Do it.", true],
  ["Yes, but it also subtracts", false],
  ["Right now it only adds", false],
  ["ok?", false],
  ["Looks good to me", true],
  ["ok, hold on", false],
  ["Okay. Let me think", false],
  ["Make it faster", false],
])("%j confirms: %s", (reply, confirms) => expect(isAffirmation(reply)).toBe(confirms));

test("pairing: no edit before the echo is confirmed, notes by consent, and a pause after each slice", async () => {
  const box = await shop({ commit: "on" });
  let answer = picking("No");
  const pi = await box.rpc([good, bash("touch x"), bash("cat sum.js"), ECHO], { answer: (dialog) => answer(dialog) });
  await pi.prompt("/pair");
  await pi.prompt("Yes, build the timer");
  expect(pi.told).toContain("First, say back");
  expect(pi.results).toEqual([
    expect.stringContaining("has not confirmed"),
    expect.stringContaining("has not confirmed"),
    SUM,
  ]);
  expect(pi.dialogs).toEqual([]);

  pi.push(good, note("DECISION", "Refused"), write(".belay/PROJECT.md", "Mine"), ECHO);
  await pi.prompt("It also rings");
  expect(pi.dialogs[0].title).toContain(ECHO);
  expect(box.git("status", "--porcelain")).toBe("");

  answer = picking("Yes", "Accept");
  pi.push(note("DECISION", "Agreed"), plan(twoSlices()), start, finish(), ring, finish(), "[YOUR TURN]");
  await pi.prompt("Yes");
  expect(box.read(".belay/DECISIONS.md")).toContain("Agreed");
  expect(pi.results.at(-3)).toMatch(/Slice S1 is proven.*pauses after slice S1.*Next: Stop here/s);
  expect([box.exists("ring.js"), commits(box), (await status(box)).state]).toEqual([false, 1, "waiting"]);
  answer = picking("No");
  pi.push(bash("echo - Mongo >> .belay/DECISIONS.md"), ring, finish());
  await pi.prompt("Go on");
  expect([commits(box), box.read(".belay/DECISIONS.md").includes("Mongo")]).toEqual([2, false]);

  await pi.prompt("/pair");
  pi.push(note("BUG", "Unasked"));
  const asked = pi.dialogs.length;
  await pi.prompt("Note it");
  expect([pi.dialogs.length, pi.told.includes("work as usual")]).toEqual([asked, true]);
});

test("headless, --auto does not confirm the echo, and the user's yes does", async () => {
  const box = await shop({ style: "pair" });
  expect(await box.agent([good, plan(twoSlices()), ECHO])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("belay -c -p yes"),
  });
  expect(box.read("sum.js")).toBe(SUM);
  expect((await box.agent([good, finish()], { prompt: "yes", args: ["--auto", "-c"] })).code).toBe(0);
  expect(commits(box)).toBe(1);
});

test("/discuss allows reading and nothing else, until it is ended", async () => {
  const box = await shop();
  const steps = [good, bash("rm sum.js"), plan(twoSlices()), note("DECISION", "Unasked"), bash("cat sum.js")];
  const run = await box.agent(steps, { prompt: "/discuss Why does it add?" });
  expect(run.told).toMatch(/Why does it add\?.*This is a discussion/s);
  expect([run.code, run.results.at(-1), box.git("status", "--porcelain")]).toEqual([0, SUM, ""]);

  const pi = await box.rpc([good, "OK", good], { args: ["-c"], answer: picking("Deny") });
  await pi.prompt("Do it");
  expect(box.read("sum.js")).toBe(SUM);
  await pi.prompt("/discuss off");
  await pi.prompt("Do it");
  expect(box.read("sum.js")).toBe(GOOD);
});
