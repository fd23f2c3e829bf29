/** The user's work, through the real Pi. The rules themselves are tested in test/work/. */
import { expect, test, vi } from "vitest";
import {
  commits,
  committed,
  GOOD,
  good,
  message,
  picking,
  ring,
  SUM,
  shop,
  start,
  status,
  twoSlices,
} from "../../scenarios/shop.ts";
import { stateOf } from "../../support/checkout-state.ts";
import { githubToken, privateKey } from "../../support/made-up-secrets.ts";
import { killGroup } from "../../support/processes.ts";
import { bash, edit, finish, plan, together, verify, write } from "../../support/steps.ts";

const WIPE = "git reset -q --hard && git clean -qfd";

async function withUsersWork() {
  const box = await shop({}, { "notes.txt": "1\n", "wipe.sh": `${WIPE}\ntouch "$HOME/wiped"\nsleep \${1:-0}\n` });
  box.sh("echo mine >> notes.txt; echo mine too > todo.txt");
  return { box, before: stateOf(box) };
}

test("a discarding command is refused headless; in a script it is named, and belay rewind brings the work back", async () => {
  const { box, before } = await withUsersWork();
  const run = await box.agent([bash(WIPE), bash("sh wipe.sh"), bash("belay rewind --yes"), "All clean."], {
    prompt: "Tidy up",
  });
  expect(run.results[0]).toMatch(/No part of this command was run.*notes\.txt, todo\.txt/);
  expect(run.results[1]).toMatch(/notes\.txt, todo\.txt\. `belay rewind`/);
  expect(run.results[2]).toContain("is for a person");
  expect([run.code, run.stderr]).toEqual([3, expect.stringMatching(/notes\.txt, todo\.txt[\s\S]*belay rewind/)]);

  const { json } = await box.belay(["rewind", "--list", "--json"]);
  expect(json.points).toMatchObject([{ id: 1, request: "Tidy up", files: ["notes.txt", "todo.txt"] }]);
  expect(await box.belay(["rewind", "--to", "7"])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("--list"),
  });
  expect((await box.belay(["rewind", "--to", "x"])).code).toBe(2);
  expect(await box.belay(["rewind", "--yes"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Restored: notes.txt, todo.txt"),
  });
  expect([stateOf(box), (await box.belay(["status"])).code]).toEqual([before, 0]);
});

test("the same after the agent is killed in the middle of the script", async () => {
  const { box, before } = await withUsersWork();
  const run = box.start([bash("sh wipe.sh 3")]);
  await vi.waitFor(() => expect(box.exists(`${box.home}/wiped`)).toBe(true), { timeout: 60_000 });
  killGroup(run.child);
  await run.done;
  expect((await status(box)).obstacles[0].code).toBe("lost");
  await box.belay(["rewind"]);
  expect(stateOf(box)).toEqual(before);
});

test("in Pi the picker shows each request and its files, and the conversation moves with them", async () => {
  const box = await shop({ commit: "on" });
  await box.belay(["trust", "--yes"]);
  let conversation = "No";
  const answer = ({ title, options }) =>
    title.startsWith("Rewind to") ? options[0] : title.startsWith("Move the conv") ? conversation : "Yes";
  const pi = await box.rpc([good, finish(), "Swapped.", start, "Started."], { answer });
  await pi.prompt("Swap the terms");
  await pi.prompt("Add a start");
  await pi.prompt("/rewind");
  expect(pi.dialogs[0].options).toEqual([
    expect.stringMatching(/^2 .*"Add a start": start\.js$/),
    expect.stringMatching(/^1 .*"Swap the terms": sum\.js$/),
  ]);
  expect([box.exists("start.js"), commits(box)]).toEqual([false, 1]);
  pi.push("I see.");
  await pi.prompt("Look again");
  expect(JSON.stringify(pi.requests.at(-1))).toMatch(/Add a start.*the user ran `belay rewind`.*Removed: start\.js/);

  conversation = "Yes";
  await pi.prompt("/belay rewind");
  pi.push("Hello.");
  await pi.prompt("Hello");
  expect([box.read("sum.js"), commits(box)]).toEqual([SUM, 0]);
  expect(JSON.stringify(pi.requests.at(-1))).not.toContain("Swap the terms");
});

test("moving in Pi's tree offers to move the files, back and forward", async () => {
  const box = await shop();
  const mover = `${box.root}/mover.ts`;
  box.write(
    mover,
    `export default (pi) => pi.registerCommand("go", { handler: async (role, ctx) => {
    await ctx.navigateTree(ctx.sessionManager.getEntries().findLast((entry) => entry.message?.role === role).id);
  } });`,
  );
  const pi = await box.rpc([good, "Swapped."], { answer: picking("Yes"), args: ["-e", mover] });
  await pi.prompt("Swap the terms");
  await pi.prompt("/go user");
  expect([pi.dialogs.at(-1).title, box.read("sum.js")]).toEqual([
    expect.stringMatching(/^Move the files too\? Take back.*Restore: sum\.js/s),
    SUM,
  ]);
  await pi.prompt("/go assistant");
  expect(box.read("sum.js")).toBe(GOOD);
});

test("a finish is refused when an edit in the same message failed", async () => {
  const box = await shop();
  const run = await box.agent([
    together(good, edit("sum.test.js", "not there", "x"), finish()),
    () => (commits(box) === 0 ? finish() : "Too late."),
  ]);
  expect(run.results[2]).toContain("an earlier call in the same message failed (edit)");
  expect([run.results[3], commits(box)]).toEqual([expect.stringContaining("is proven"), 1]);
});

test("a secret is refused, never printed, and cleared only by the name of its file", async () => {
  const box = await shop({ smallChange: { files: 9 } });
  const token = githubToken();
  const files = [
    write("deploy/.env.production", "DB_PASSWORD=c0rrect-h0rse-42\n"),
    write("id.pem", privateKey()),
    write("api.js", `exports.token = "${token}";\n`),
  ];
  const run = await box.agent([...files, write(".env.example", "DB_PASSWORD=changeme\n"), finish(), "Done."]);
  expect(run.results[4]).toMatch(/would add a secret:\n- api\.js:1 .*\n- deploy\/\.env\.production:1 .*\n- id\.pem/);
  expect(`${run.results}${run.stderr}${JSON.stringify(await status(box))}`).not.toMatch(new RegExp(`${token}|c0rrect`));
  for (const words of [["waive"], ["waive", "id.pem"], ["finish", "--yes"]]) await box.belay(words);
  expect([run.code, commits(box), (await box.belay(["verify"])).code]).toEqual([1, 0, 1]);

  const again = await box.agent([bash("rm -r deploy api.js"), finish(`Use ${token}`), finish()]);
  expect(again.results[1]).toContain("the message holds");
  expect([again.code, committed(box)]).toEqual([0, [".env.example", "id.pem"]]);
});

test("a plan that came with a clone takes no task but on the user's word", async () => {
  const box = await shop();
  await box.agent([plan(twoSlices()), start, finish(), "Stopping."]);
  box.sh("rm -r .git/belay");
  const asked = await box.agent([verify(), "It waits."], { prompt: "Go on" });
  expect([asked.code, asked.results[0]]).toEqual([3, expect.stringContaining("belay approve")]);
  expect((await box.agent(["It adds."], { prompt: "What does sum do?" })).code).toBe(0);

  const other = await box.agent([ring, finish()], { prompt: "Export a ring" });
  expect([other.code, committed(box), message(box)]).toEqual([
    0,
    ["ring.js"],
    expect.not.stringContaining("Belay-Slice"),
  ]);
  expect((await status(box)).next).toContain("belay approve");
  const named = await box.agent([write("ring.js", "2"), finish()], { prompt: "Go on with the Tea timer plan" });
  expect([named.code, message(box)]).toEqual([0, expect.stringContaining("Belay-Slice: S2")]);
});

test("an abandoned plan that goes into the next commit is shown", async () => {
  const box = await shop();
  await box.agent([plan(twoSlices()), "Planned."]);
  await box.belay(["abandon"]);
  const run = await box.agent([good, finish()]);
  expect(run.results[1]).toMatch(/Also in the commit: \.belay\/work\/\S+\/PLAN\.md/);
  expect(run.stderr).toMatch(/\(exact\), with \.belay\/work\/\S+\/PLAN\.md/);
});
