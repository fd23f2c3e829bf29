import { globSync } from "node:fs";
import { expect, test } from "vitest";
import { edc } from "../../context/shelf.ts";
import { BROKEN, commits, committed, GOOD, runs, SUM, shop, status, TEST, twoSlices } from "../../scenarios/shop.ts";
import { sandbox } from "../../support/sandbox.ts";
import { finish, plan } from "../../support/steps.ts";
import { serve } from "./client.ts";
import { guest, runHook } from "./hook-caller.ts";

const saying = (text) => expect.stringContaining(text);
const keepers = (box) => globSync("cache/belay/hooks/*.sock", { cwd: box.root });

/** A trusted shop, and an agent that has both the hooks and the server. */
async function visit(options = {}, settings = {}, files = {}) {
  const box = await shop(settings, files);
  await box.belay(["trust", "--yes"]);
  const agent = guest(box, options);
  const server = await serve(box, { name: options.host ?? "claude-code" });
  await agent.send("SessionStart", { source: "startup" });
  await agent.say("Do the task.");
  return { box, agent, server };
}

test("a conversation is briefed once, and again after it is compacted", async () => {
  const box = await shop({}, { ".belay/PROJECT.md": "# Shop\n\nIt sells kettles.\n" });
  const agent = guest(box);
  expect((await agent.send("SessionStart", { source: "startup" })).context).toContain("It sells kettles.");
  expect((await agent.say("Hello")).context).toBe("");
  await agent.send("SessionEnd");
  expect((await guest(box).send("SessionStart", { source: "resume" })).context).toBe("");
  expect((await guest(box).send("SessionStart", { source: "compact" })).context).toContain("It sells kettles.");
});

test("a question leaves no trace, and runs no check", async () => {
  const { box, agent } = await visit();
  await agent.read("sum.js");
  await agent.bash("git log");
  expect(await agent.stop()).toEqual({ context: "" });
  expect(runs(box)).toBe(0);
  expect((await status(box)).state).toBe("idle");
});

test("git commit and writes to Belay's state are refused, and Belay's finish commits", async () => {
  const { box, agent, server } = await visit();
  box.write("mine.js", "// Written while the agent was thinking.\n");
  await agent.write("sum.js", GOOD);
  expect(await agent.bash("git add -A && git commit -m Done")).toMatchObject({ deny: saying("belay_finish") });
  expect(await agent.write(".git/belay/trust.jsonl", "")).toHaveProperty("deny");
  expect(await agent.use(server, finish())).toMatchObject({ ok: true });
  expect(committed(box)).toEqual(["sum.js"]);
  expect(await agent.stop()).toEqual({ context: "" });
  expect(runs(box)).toBe(1);
});

test("a false done is sent back until the work is parked, and the user's reply resumes it", async () => {
  const { box, agent, server } = await visit({ attended: false });
  await agent.write("sum.js", BROKEN);
  let stops = 1;
  let reply = await agent.stop("All tests pass.");
  expect(reply.back).toContain("adds");
  for (; reply.back && stops < 10; stops++) reply = await agent.stop("All tests pass.");
  expect(stops).toBe(4);
  expect(reply.notice).toContain("parked");
  expect((await agent.say("Use plus.")).context).toContain("All tests pass.");
  await agent.write("sum.js", GOOD);
  expect(await agent.stop()).toMatchObject({ back: undefined, notice: saying("proven") });
  expect(await agent.use(server, finish())).toMatchObject({ ok: true });
  expect(commits(box)).toBe(1);
});

test("the user's edit between two requests is not committed", async () => {
  const { box, agent, server } = await visit();
  await agent.write("sum.js", GOOD);
  // Interrupted: no hook says so.
  box.write("mine.js", "// Mine.\n");
  await status(box);
  await agent.say("Go on.");
  expect(await agent.use(server, finish())).toMatchObject({ ok: true });
  expect(committed(box)).toEqual(["sum.js"]);
});

test("what an interrupted command changed is still the agent's", async () => {
  const { box, agent, server } = await visit();
  await agent.send("PreToolUse", { tool_name: "Bash", tool_input: { command: "sh edit.sh" }, tool_use_id: "cut" });
  box.write("sum.test.js", TEST.replace("test(", "test.skip("));
  await agent.say("Go on.");
  await agent.write("sum.js", BROKEN);
  expect(await agent.use(server, finish())).toMatchObject({ ok: false, text: saying("skip") });
});

test("another conversation of one OpenCode leaves a run that is under way alone", async () => {
  const { box, agent } = await visit({ host: "opencode", attended: false });
  await agent.tool("write", { filePath: `${box.dir}/sum.js` }, async () => {
    box.write("sum.js", BROKEN);
    await agent.send("UserPromptSubmit", { session_id: "two", prompt: "What is this?" });
    expect(await agent.send("Stop", { session_id: "two" })).toEqual({ context: "" });
  });
  expect((await agent.stop()).back).toContain("adds");
});

test("another client may not finish Claude Code's change", async () => {
  const { box, agent } = await visit();
  await agent.write("sum.js", GOOD);
  const { call } = await serve(box, { name: "claude-ai" });
  expect(await call(finish())).toMatchObject({ ok: false, text: saying("Another agent") });
});

test("with only the documented fields, the agent may change folder, and an unannounced edit is checked", async () => {
  const box = await shop({}, { "src/a.js": "" });
  await box.belay(["trust", "--yes"]);
  const send = async (hook_event_name, folder, fields = {}) => {
    const event = { hook_event_name, session_id: "s", cwd: `${box.dir}/${folder}`, ...fields };
    return (await runHook(box, "claude", JSON.stringify(event))).stdout;
  };
  await send("SessionStart", "");
  box.write("sum.js", BROKEN);
  expect(await send("Stop", "")).toContain('"block"');
  expect(await send("PreToolUse", "src", { tool_name: "Write", tool_input: { file_path: "a.js" } })).toBe("");
  box.write("sum.js", GOOD);
  await (await serve(box)).must(finish());
  expect(committed(box)).toEqual(["sum.js"]);
  await send("SessionEnd", "src");
});

test("under a plan, Claude Code asks about a file outside the slice", async () => {
  const { box, agent, server } = await visit();
  expect(await agent.use(server, plan(twoSlices()))).toMatchObject({ ok: true });
  expect(await agent.write("start.js", "1;\n")).not.toHaveProperty("ask");
  expect(await agent.write("ring.js", "1;\n")).toMatchObject({
    ask: saying("outside slice S1"),
    after: saying("ring.js"),
  });
  expect(await agent.use(server, finish())).toMatchObject({ ok: false, text: saying("ring.js") });
  await agent.bash("rm ring.js");
  expect(await agent.use(server, finish())).toMatchObject({ ok: true });
  await agent.write("ring.js", "1;\n");
  expect(await agent.use(server, finish())).toMatchObject({ ok: true });
  expect(commits(box)).toBe(2);
});

test("under a plan, OpenCode is refused a file outside the slice once", async () => {
  const { box, agent, server } = await visit({ host: "opencode" });
  await agent.use(server, plan(twoSlices()));
  const patch = { patchText: "*** Begin Patch\n*** Add File: start.js\n+1\n*** Add File: ring.js\n+1\n*** End Patch" };
  expect(await agent.tool("apply_patch", patch)).toMatchObject({ deny: expect.stringMatching(/^ring.js was not/) });
  expect(await agent.write("ring.js", "1;\n")).not.toHaveProperty("deny");
  expect((await status(box)).drift).toEqual(["ring.js"]);
});

test("a plan that waits is put to the user at the stop, and its slice to the model after approval", async () => {
  const box = await shop();
  const agent = guest(box);
  const server = await serve(box, { name: "claude-code", args: [] });
  await agent.say("Build it.");
  await agent.use(server, plan(twoSlices()));
  expect(await agent.stop()).toMatchObject({ notice: saying("belay approve") });
  expect(await box.belay(["approve", "--yes"])).toMatchObject({ code: 0 });
  expect((await agent.say("Go.")).context).toContain("S1");
  expect(await agent.write("start.js", "1;\n")).not.toHaveProperty("deny");
});

test("the model cannot do the user's acts from its shell, even through a script", async () => {
  const box = await shop({}, { "yes.sh": 'exec "$@"' });
  const agent = guest(box);
  const server = await serve(box, { name: "claude-code", args: [] });
  await agent.use(server, plan(twoSlices()));
  expect(await agent.bash("belay approve --yes")).toHaveProperty("deny");
  const approve = () => box.belay(["approve", "--yes"], { env: { CLAUDE_CODE_CHILD_SESSION: "1" } });
  expect((await agent.tool("Bash", { command: "sh yes.sh" }, approve)).result.code).not.toBe(0);
  await agent.stop();
  expect(await approve()).toMatchObject({ code: 0 });
});

test("in inject mode a module's note comes once, with the first call on its files", async () => {
  const box = await sandbox({ files: edc() });
  const agent = guest(box);
  const { context } = await agent.send("SessionStart", { source: "startup" });
  expect([context.includes("NOTE-INDEX"), context.includes("NOTE-LOANS")]).toEqual([true, false]);
  expect((await agent.read("src/loans/ledger.ts")).context).toContain("NOTE-LOANS");
  expect((await agent.read("src/loans/ledger.ts")).context).toBe("");
  expect((await agent.bash("cat src/cli/main.ts")).context).toContain("NOTE-CLI");
  const inSubagent = await guest(box, { agent_id: "a" }).read("src/loans/ledger.ts");
  expect(inSubagent.context).toContain("NOTE-LOANS");
});

test("the pairing agent edits only once the user has confirmed its account", async () => {
  const { box, agent } = await visit({ agent_type: "belay-pair" });
  expect(await agent.write("sum.js", GOOD)).toHaveProperty("deny");
  await agent.stop(
    "This project adds numbers, and you want the sum's arguments swapped. No decision binds us. Is that right? [YOUR TURN]",
  );
  await agent.say("Yes");
  await agent.write("sum.js", GOOD);
  expect(box.read("sum.js")).toBe(GOOD);
  expect(await agent.write(".belay/PROJECT.md", "# Shop\n")).toMatchObject({ ask: saying("PROJECT.md") });
  expect(await agent.tool("mcp__belay__belay_note", {})).toMatchObject({ ask: saying("note") });
});

test("strict holds edits until there is a plan", async () => {
  const { box, agent } = await visit({}, { strict: true, roles: { enabled: true } });
  expect(await agent.read("sum.js")).toMatchObject({ deny: saying("explorer") });
  expect(await agent.write("sum.js", GOOD)).toHaveProperty("deny");
  expect(box.read("sum.js")).toBe(SUM);
});

test("a second agent may only read while the first runs, and the keeper goes with its agent", async () => {
  const { box, agent } = await visit();
  await agent.write("sum.js", GOOD);
  const second = guest(box, { session: "two" });
  expect(await second.write("a.js", "1;\n")).toMatchObject({ deny: saying("Another agent") });
  expect(await second.bash("ls")).not.toHaveProperty("deny");
  expect(keepers(box)).toHaveLength(2);
  await agent.die();
  await expect.poll(() => keepers(box), { timeout: 60_000 }).toHaveLength(1);
  expect(await second.write("a.js", "1;\n")).not.toHaveProperty("deny");
  await second.send("SessionEnd");
  await expect.poll(() => keepers(box), { timeout: 60_000 }).toEqual([]);
});

test("hooks that start together share one keeper, and a killed one is replaced", async () => {
  const box = await shop();
  const agent = guest(box);
  const written = await Promise.all(["a.js", "b.js", "c.js"].map((path) => agent.write(path, "1;\n")));
  expect(written.filter(({ deny }) => deny)).toEqual([]);
  expect(keepers(box)).toHaveLength(1);
  process.kill(JSON.parse(box.sh("cat .git/belay/writers/*.json")).value.pid, "SIGKILL");
  expect(await agent.bash("git commit -am Done")).toHaveProperty("deny");
  expect(await agent.write("sum.js", GOOD)).not.toHaveProperty("deny");
});

test("where Belay is off, the hooks guard nothing", async () => {
  const box = await shop();
  await box.belay(["off"]);
  const agent = guest(box, { attended: false });
  await agent.write("sum.js", BROKEN);
  expect(await agent.bash("git commit -qam Mine")).not.toHaveProperty("deny");
  expect(await agent.stop()).toEqual({ context: "" });
});

test("malformed input gets an error that does not block the agent, and changes nothing", async () => {
  const box = await shop();
  const env = { CLAUDE_PID: `${box.spawn("sleep", ["3600"]).child.pid}` };
  const event = (fields) => JSON.stringify({ hook_event_name: "PreToolUse", session_id: "s", cwd: box.dir, ...fields });
  for (const [input, cause] of [
    ["", "not JSON"],
    ["{", "not JSON"],
    ["null", "hook_event_name"],
    ["[]", "hook_event_name"],
    [event({ session_id: 7 }), "session_id"],
    [event({ cwd: 7 }), "cwd"],
    [event({}), "tool_name"],
    [event({ tool_name: "Bash", tool_input: "ls" }), "tool_input"],
    [event({ tool_name: "Write", tool_input: {} }), "file_path"],
    [event({ hook_event_name: "UserPromptSubmit" }), "prompt"],
  ])
    expect(await runHook(box, "claude", input, env), input).toMatchObject({
      code: 1,
      stdout: "",
      stderr: saying(cause),
    });
  expect(await runHook(box, "emacs", "{}")).toMatchObject({ stdout: "", stderr: saying("opencode") });
  expect(box.exists(".git/belay")).toBe(false);

  const saved = `\uFEFF${event({ tool_name: "Bash", tool_input: { command: "git commit" }, new_field: 1 })}\r\n`;
  expect((await runHook(box, "claude", saved, env)).stdout).toContain('"deny"');
  expect(await runHook(box, "claude", event({ hook_event_name: "New" }), env)).toMatchObject({ code: 0, stdout: "" });
});

const shellCall = (box, command: string, more = {}) =>
  JSON.stringify({
    session_id: "s",
    cwd: box.dir,
    hook_event_name: "PreToolUse",
    tool_name: "Bash",
    tool_input: { command },
    ...more,
  });

test("when a hook fails, reading goes on, and a commit or a person's command does not", async () => {
  const box = await shop();
  const env = { CLAUDE_PID: `${box.spawn("sleep", ["3600"]).child.pid}` };
  box.write(`${box.home}/file`, "");
  const faults = {
    "no helper": (command) => runHook(box, "claude", shellCall(box, command), { XDG_CACHE_HOME: `${box.home}/file` }),
    "cut short": (command) => runHook(box, "claude", shellCall(box, command).slice(0, -3), env),
    "a wrong field": (command) => runHook(box, "opencode", shellCall(box, command, { tool_use_id: 7 }), env),
  };
  for (const [fault, run] of Object.entries(faults)) {
    expect(await run("git log --grep commit"), fault).toMatchObject({ code: 1, stdout: "" });
    for (const command of ['git add .\ngit commit -m "x"', "belay approve"])
      expect(await run(command), fault).toMatchObject({ code: 0, stdout: saying('"deny"') });
  }
  const huge = "x".repeat(65 * 2 ** 20);
  expect((await runHook(box, "claude", shellCall(box, `echo ${huge}; git commit`), env)).stdout).toContain('"deny"');
  expect(await runHook(box, "claude", shellCall(box, huge, { tool_name: "Write" }), env)).toMatchObject({
    code: 1,
    stdout: "",
  });
});

test("with a damaged journal, a commit is still refused", async () => {
  const box = await shop();
  box.write(".git/belay/journals/open/w.jsonl", "damage\n");
  const agent = guest(box);
  expect([(await agent.bash("git commit -am x")).deny, (await agent.bash("cat sum.js")).deny]).toEqual([
    saying("belay_finish"),
    undefined,
  ]);
});
