import { once } from "node:events";
import { createInterface } from "node:readline";
import { expect, test } from "vitest";
import { isAlive } from "../../../src/system/storage/lock.ts";
import { BROKEN, commits, committed, GOOD, runs, SUM, shop, status, TEST, twoSlices } from "../../scenarios/shop.ts";
import { BELAY_BIN } from "../../support/environment.ts";
import { ask, delegate, finish, note, plan, submit, verify } from "../../support/steps.ts";
import { serve, statusOf } from "./client.ts";

test("the tools, the rules and the workflows are offered, and looking changes nothing", async () => {
  const box = await shop();
  const { client, call, must } = await serve(box, { args: [] });
  expect((await client.listTools()).tools.map(({ name }) => name.replace("belay_", "")).sort()).toEqual(
    "ask finish map note plan status verify".split(" "),
  );
  expect(client.getInstructions()).toContain("Work is done only when belay_finish says so");
  const { prompts } = await client.listPrompts();
  expect(prompts.map(({ name }) => name)).toEqual(expect.arrayContaining(["grill-me", "checkpoint", "pair"]));
  for (const { name } of prompts) {
    const { messages } = await client.getPrompt({ name, arguments: { text: "the kettle" } });
    expect(messages[0].content.text, name).toMatch(/\w+ \w+ \w+/);
  }
  expect(
    (await client.getPrompt({ name: "grill-me", arguments: { text: "the kettle" } })).messages[0].content.text,
  ).toContain("the kettle");
  expect((await call({ tool: "belay_map", args: { query: "sum" } })).text).toContain("sum.js");
  await must(statusOf("Hello"));
  await client.close();
  expect(box.git("status", "--porcelain")).toBe("");
  expect(runs(box)).toBe(0);
});

test("a small change is committed only once it passes", async () => {
  const box = await shop();
  const { call, must } = await serve(box);
  box.write("sum.js", BROKEN);
  expect(await call(finish())).toMatchObject({ ok: false, text: expect.stringContaining("adds") });
  expect(commits(box)).toBe(0);
  box.write("sum.js", GOOD);
  await must(finish("Swap"));
  expect(committed(box)).toEqual(["sum.js"]);
  box.write("more.js", "exports.more = 1;\n");
  await must(finish("More"));
  expect(committed(box)).toEqual(["more.js"]);
});

test("what was dirty at the start is the user's, through several changes", async () => {
  const box = await shop();
  box.write("mine.js", "// Mine.\n");
  const { must } = await serve(box);
  for (const path of ["a.js", "b.js"]) {
    box.write(path, "exports.a = 1;\n");
    await must(finish());
    expect(committed(box)).toEqual([path]);
  }
  expect(box.git("status", "--porcelain")).toBe("?? mine.js");
});

test("a look at the state between the edit and the finish does not give the edit to the user", async () => {
  const box = await shop();
  const { call, must } = await serve(box);
  box.write("sum.js", GOOD);
  expect((await call(statusOf())).text).toContain("sum.js");
  await call(note("INBOX", "Subtract too"));
  await must(finish());
  expect(committed(box)).toContain("sum.js");
});

test("what the user has edited before a request is theirs", async () => {
  const box = await shop();
  const { must } = await serve(box);
  box.write("mine.js", "// Mine.\n");
  expect(await must(statusOf("Swap them"))).toMatch(/the user's.*mine.js/);
  box.write("sum.js", GOOD);
  await must(finish());
  expect(committed(box)).toEqual(["sum.js"]);
});

test("what a person abandons or claims beside the server stays theirs", async () => {
  const box = await shop();
  const { must } = await serve(box);
  box.write("junk.js", "1;\n");
  await must(verify());
  await box.belay(["abandon"]);
  box.write("a.js", "1;\n");
  box.write("mine.js", "1;\n");
  await must(statusOf());
  await box.belay(["waive", "mine.js"]);
  await box.belay(["finish", "--yes"]);
  expect(committed(box)).toEqual(["a.js"]);
  box.write("b.js", "1;\n");
  await must(finish());
  expect(committed(box)).toEqual(["b.js"]);
});

test("a client that only looks does not take the worktree", async () => {
  const box = await shop();
  const [builder, looker] = [await serve(box), await serve(box)];
  box.write("sum.js", GOOD);
  await looker.must(statusOf());
  await looker.must({ tool: "belay_map", args: { query: "sum" } });
  await builder.must(finish());
  expect(committed(box)).toEqual(["sum.js"]);
});

test("strict refuses a finish with no plan, unless the request was marked trivial", async () => {
  const box = await shop({ strict: true, roles: { enabled: false } });
  const { call, must } = await serve(box);
  await must(statusOf("trivial: swap them"));
  box.write("sum.js", GOOD);
  await must(finish());
  await must(statusOf("Swap them back"));
  box.write("sum.js", SUM);
  expect(await call(finish())).toMatchObject({ ok: false });
});

test("what the user commits on another branch after the start is nobody's change", async () => {
  const box = await shop();
  const { must } = await serve(box);
  box.sh("git switch -qc other; for n in 1 2 3 4 5; do echo $n > $n.js; done; git add .; git commit -qm Theirs");
  box.write("sum.js", GOOD);
  await must(finish());
  expect(committed(box)).toEqual(["sum.js"]);
});

test("a test or check that was weakened before the first call is noticed", async () => {
  const box = await shop();
  const { call } = await serve(box);
  box.write("sum.js", BROKEN);
  box.write("sum.test.js", TEST.replace("test(", "test.skip("));
  expect(await call(finish())).toMatchObject({ ok: false, text: expect.stringContaining("skip") });
  box.write("sum.test.js", TEST);
  box.write(".belay/settings.json", JSON.stringify({ checks: [{ name: "test", run: "true" }] }));
  expect(await call(finish())).toMatchObject({ ok: false });
  expect(commits(box)).toBe(0);
});

test("a change too large for no plan is refused, and a plan takes it in", async () => {
  const box = await shop();
  const { call, must } = await serve(box);
  const files = ["a.js", "b.js", "c.js", "d.js"];
  for (const path of files) box.write(path, "exports.a = 1;\n");
  expect(await call(finish())).toMatchObject({ ok: false, text: expect.stringContaining("belay_plan") });
  await must(plan(twoSlices({ files })));
  await must(finish());
  expect(committed(box)).toEqual(expect.arrayContaining(files));
});

test("the checks and the plan are approved by elicitation", async () => {
  const box = await shop();
  const { call, asked, must } = await serve(box, { args: [], answer: ({ options }) => options[0] });
  await must(plan(twoSlices()));
  expect(asked.join("\n")).toMatch(/Tea timer.*Ring/s);
  box.write("start.js", "exports.start = 1;\n");
  box.write("stray.js", "1;\n");
  expect(await call(verify())).toMatchObject({ text: expect.stringContaining("stray.js") });
  box.sh("rm stray.js");
  await must(finish());
  box.write("ring.js", "exports.ring = 1;\n");
  await must(finish());
  expect(commits(box)).toBe(2);
  expect(asked.join("\n")).toContain("node sum.test.js");
  expect((await status(box)).state).toBe("idle");
});

test.for([
  ["has no elicitation", undefined],
  ["declines", () => undefined],
])("when the client %s, the plan waits for belay approve", async ([, answer]) => {
  const box = await shop();
  const { call } = await serve(box, { args: [], answer });
  expect((await call(plan(twoSlices()))).text).toContain("belay approve");
  box.write("start.js", "exports.start = 1;\n");
  expect(await call(finish())).toMatchObject({ ok: false });
  expect(runs(box)).toBe(0);
  expect(await box.belay(["approve", "--yes"])).toMatchObject({ code: 0 });
  expect(await call(finish())).toMatchObject({ ok: false, text: expect.stringContaining("belay trust") });
  expect(await box.belay(["trust", "--yes"])).toMatchObject({ code: 0 });
  expect((await call(statusOf("Approved"))).text).toContain("S1");
  expect(await call(finish())).toMatchObject({ ok: false, text: expect.stringContaining("`belay finish` makes it") });
  expect((await box.belay(["finish", "--yes"])).stdout).toContain("Committed");
  expect(committed(box)).toContain("start.js");
  box.write("ring.js", "exports.ring = 1;\n");
  expect((await call(verify())).text).toMatch(/passed.*S2/s);
});

test("a long question is also in a file, and a plan is edited in one", async () => {
  const box = await shop();
  const whole: string[] = [];
  const { must } = await serve(box, {
    args: [],
    answer({ message, options }) {
      const [, verb, path] = /(In full:|Edit and save) (.*)/.exec(message.split("\n")[1]);
      whole.push(box.read(path));
      if (verb !== "In full:") box.write(path, box.read(path).replace("It rings", "It chimes"));
      return whole.length === 1 ? options.find((option) => option.startsWith("Edit")) : options[0];
    },
  });
  await must(plan(twoSlices()));
  expect([whole[0], whole[2]]).toEqual([expect.stringContaining("It rings"), expect.stringContaining("It chimes")]);
  expect(box.sh("find .git/belay -name 'ask-*'")).toBe("");
});

test("a question goes by elicitation, or else waits for the user's reply", async () => {
  const box = await shop();
  const asking = await serve(box, { args: [], answer: () => "Green" });
  expect((await asking.call(ask("Which tea?", ["Black", "Green"]))).text).toContain("Green");
  await asking.client.close();

  const { call } = await serve(box);
  await call(plan(twoSlices()));
  expect((await call(ask("Which tea?"))).text).toContain("belay_status");
  expect((await status(box)).state).toBe("waiting");
  await call(statusOf("Green"));
  expect((await status(box)).state).toBe("working");
});

test("a decision reaches the next conversation", async () => {
  const box = await shop();
  const first = await serve(box);
  await first.call(note("DECISION", "Sums stay integers", { body: "Floats drift." }));
  await first.client.close();
  expect((await (await serve(box)).call(statusOf("Change the sums"))).text).toContain("Sums stay integers");
});

test("a second server may only read until the first has gone", async () => {
  const box = await shop();
  const first = await serve(box);
  await first.call(plan(twoSlices()));
  box.write("start.js", "exports.start = 1;\n");
  const second = await serve(box);
  expect(await second.call(finish())).toMatchObject({ ok: false, text: expect.stringContaining("Another agent") });
  expect((await second.call(statusOf())).text).toContain("S1");
  await first.client.close();
  await second.must(finish());
  expect(committed(box)).toContain("start.js");
});

test("a cancelled call stops its check, and commits nothing", async () => {
  const box = await shop({
    checks: [{ name: "test", run: 'test -e "$HOME/on" || { echo $$ > "$HOME/on"; sleep 600; }' }],
  });
  const { call, must } = await serve(box);
  box.write("sum.js", GOOD);
  const cancel = new AbortController();
  const lines: string[] = [];
  const called = call(finish(), { signal: cancel.signal, onprogress: ({ message }) => lines.push(message) });
  await expect.poll(() => box.exists(`${box.home}/on`), { timeout: 60_000 }).toBe(true);
  cancel.abort();
  await expect(called).rejects.toThrow();
  expect((await call(statusOf())).text).toContain("sum.js");
  await expect.poll(() => isAlive(Number(box.read(`${box.home}/on`))), { timeout: 30_000 }).toBe(false);
  expect(commits(box)).toBe(0);
  expect(lines.join()).toContain("test");
  await must(finish());
});

test("the project is --root, or else the client's root, and never the home folder", async () => {
  const box = await shop();
  for (const [at, options] of [{ args: ["--auto", "--root", box.dir] }, { root: box.dir }].entries()) {
    const { client, must } = await serve(box, { cwd: box.home, ...options });
    await client.listTools();
    box.write(`${at}.js`, "1;\n");
    await must(finish());
    await client.close();
  }
  expect(commits(box)).toBe(2);
  const lost = await serve(box, { cwd: box.home });
  expect(await lost.call(finish())).toMatchObject({ ok: false, text: expect.stringContaining("--root") });
  expect(await box.belay(["serve", "--root", "nowhere"])).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("nowhere is not a folder"),
  });
});

test("malformed messages each get an error, and change nothing", async () => {
  const box = await shop();
  const { child, done } = box.spawn(process.execPath, [BELAY_BIN, "serve"]);
  const lines = createInterface(child.stdout);
  const say = async (message) => {
    child.stdin.write(
      `${typeof message === "string" ? message : JSON.stringify({ jsonrpc: "2.0", id: 1, ...message })}\r\n`,
    );
    return JSON.parse((await once(lines, "line"))[0]);
  };
  const clientInfo = { name: "raw", version: "1" };
  await say({ method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } });
  box.write("sum.js", GOOD);
  const tool = (name, given) => say({ method: "tools/call", params: { name, arguments: given } });
  expect(await say("{ not json")).toMatchObject({ error: { code: -32700 } });
  expect(await say("[1, 2]")).toMatchObject({ error: { code: -32600 } });
  expect(await say({ method: "nothing/known" })).toMatchObject({ error: { code: -32601 } });
  expect(await say({ method: "tools/call", params: { name: 7 } })).toHaveProperty("error");
  expect(await tool("belay_approve", {})).toMatchObject({ error: { code: -32602 } });
  expect(await say({ method: "prompts/get", params: { name: "constructor" } })).toMatchObject({
    error: { code: -32602 },
  });
  for (const [name, given] of [
    ["belay_finish", { summary: 1 }],
    ["belay_plan", { slices: "all" }],
    ["belay_note", {}],
  ])
    expect(await tool(name, given)).toMatchObject({
      result: { isError: true, content: [{ text: expect.stringContaining("Nothing was done") }] },
    });
  expect(await say({ method: "ping" })).toMatchObject({ result: {} });
  child.stdin.end();
  expect(await done).toMatchObject({ code: 0, stderr: "" });
  expect(box.git("status", "--porcelain")).toBe("M sum.js");
  expect((await status(box)).state).toBe("idle");
});

test("with roles on, a reader runs on Pi's model and no worker is offered", async () => {
  const box = await shop({ roles: { enabled: true } }, { "sum.js": SUM });
  const script = box.script([submit()]);
  const { call, client, must } = await serve(box);
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain("belay_delegate");
  expect(await call(delegate("worker", "Build it"))).toMatchObject({ ok: false });
  await must(delegate("explorer", "Where are the sums?"));
  expect(script.told).toContain("Where are the sums?");
});
