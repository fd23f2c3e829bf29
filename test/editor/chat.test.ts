import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeAll, expect, test } from "vitest";
import { FULL } from "../support/length.ts";
import { sandbox } from "../support/sandbox.ts";
import { child, HANG } from "../support/scripted-model.ts";
import { bash, delegate, edit, plan, submit } from "../support/steps.ts";
import { textOf } from "../support/transcript.ts";
import { chatOf, PACK, PNG, slowModel } from "./chat-rig.ts";
import { type Editor, openEditor, photographFailure } from "./editor.ts";
import { workView } from "./work-view.ts";

const TEA = "exports.minutes = (kind) => {\n  if (kind === 'green') return 2;\n  return 4;\n};\n";
const PLAN = {
  title: "Steep oolong",
  goal: "Oolong gets its own time.",
  criteria: [{ id: "C1", text: "Oolong steeps for three minutes" }],
  slices: [{ id: "S1", title: "Add oolong", files: ["src/tea.js"], criteria: ["C1"] }],
};

let editor: Editor;
let ui: ReturnType<typeof chatOf>;
let slow: Awaited<ReturnType<typeof slowModel>>;
const read = (path: string) => ({ tool: "read", args: { path } });
const activeTab = () => editor.page.locator(".tab.active").first().textContent();

beforeAll(async () => {
  const files = { "src/tea.js": TEA, "my notes.txt": "Warm the pot.\n", "big.txt": "tea ".repeat(20_000) };
  const box = await sandbox({ files });
  writeFileSync(join(box.dir, "leaf.png"), PNG, "base64");
  box.write(join(box.agentDir, "extensions/pack.ts"), PACK);
  box.write(join(box.agentDir, "prompts/toast.md"), "---\ndescription: Raise a cup\n---\nDrink to $1.\n");
  box.write(join(box.agentDir, "settings.json"), JSON.stringify({ compaction: { keepRecentTokens: 1 } }));
  slow = await slowModel(box);
  editor = await openEditor({ box });
  ui = chatOf(editor);
});

afterEach(photographFailure);

test("Belay starts when the chat is first shown, and not before", async () => {
  const started = () => editor.box.exists(join(editor.box.home, "started"));
  expect(started()).toBe(false);
  await editor.command("Belay: Focus on Chat View");
  await ui.button("Model: scripted").waitFor();
  expect(started()).toBe(true);
  await editor.screenshot("chat-empty");
});

test("a reply is Markdown, its tools are cards, and the files it names open at their line", async () => {
  const reply = [
    "## Steeping\n\nGreen tea is **two** minutes, in `src/tea.js:2`. Node.js and src/gone.js are no files.",
    "| Tea | Minutes |\n|---|--:|\n| Green | 2 |\n| Black | 5 |",
    "```js\nconst time = minutes('black'); // five\n```",
  ];
  editor.script.push(read("src/tea.js"), edit("src/tea.js", "return 4", "return 5"), bash("echo boiled; exit 3"));
  editor.script.push(reply.join("\n\n"));
  await ui.send("How long does tea steep?");
  await ui.settled("are no files");
  const said = ui.row("Belay");
  expect(await said.getByRole("heading").textContent()).toBe("Steeping");
  expect(await said.getByRole("cell").allTextContents()).toEqual(["Green", "2", "Black", "5"]);
  expect(await ui.row(/^Tool: Bash/).innerText()).toMatch(/boiled.*code 3/s);
  expect(
    await ui
      .row(/^Tool: Bash/)
      .getByRole("img")
      .getAttribute("aria-label"),
  ).toBe("Failed");
  await ui.row("Tool: Edit src/tea.js").getByText("Edit").click();
  expect(await ui.row("Tool: Edit src/tea.js").locator(".added").textContent()).toContain("return 5");

  await expect.poll(() => said.getByRole("link").allTextContents()).toEqual(["src/tea.js:2"]);
  await said.getByRole("link").press("Enter");
  await expect.poll(activeTab).toContain("tea.js");
  await editor.page.getByText("Ln 2, Col 1").waitFor();
  await editor.screenshot("chat-reply");
  editor.box.git("checkout", ".");
});

test("what a model writes stays text", async () => {
  const { port } = editor.box.model;
  const reply = [
    `<b id="raw">bold</b> <img src="x" onerror="document.title='run'"> <script>document.title='run'</script>`,
    `![a leaf](http://127.0.0.1:${port}/leaf.png) [run](command:belay.restart) [script](javascript:void(0))`,
    `[outside](${join(editor.box.agentDir, "models.json")}) [notes](my%20notes.txt) The end.`,
  ];
  editor.script.push(reply.join("\n\n"));
  await ui.send("<i>Say</i> something odd");
  await ui.settled("The end.");
  const said = ui.row("Belay");
  expect(await said.textContent()).toContain('<b id="raw">bold</b>');
  expect(await ui.row("You").textContent()).toBe("<i>Say</i> something odd");
  expect(await said.locator("b, img, script").count()).toBe(0);
  await expect.poll(() => said.getByRole("link").allTextContents()).toEqual(["a leaf", "notes"]);
  const policy = await editor.chat.locator("meta[http-equiv]").getAttribute("content");
  expect(policy).toMatch(/^default-src 'none';.* img-src data:;/);
});

test("a pack's commands are offered, and each kind of dialog is answered by keyboard", async () => {
  const { keyboard } = editor.page;
  const asked = (name: string) => editor.chat.getByRole("dialog", { name }).waitFor();
  await ui.box.fill("/");
  await editor.chat.getByRole("option", { name: "/belay status" }).waitFor();
  await editor.screenshot("chat-commands");
  await keyboard.type("interv");
  await keyboard.press("Enter");
  expect(await ui.box.inputValue()).toBe("/interview ");
  await keyboard.press("Enter");
  await asked("Which tea?");
  expect(await ui.dialog.textContent()).toContain("<b>Both</b> are hot.");
  // The first Enter is a stray one, and chooses nothing.
  for (const key of ["Enter", "ArrowDown", "ArrowDown", "Enter"]) await keyboard.press(key);
  await asked("With milk?");
  for (const key of ["ArrowDown", "Enter"]) await keyboard.press(key);
  await asked("For whom?");
  await keyboard.type("Ada\n");
  await asked("The order");
  await keyboard.type("Quick:\n");
  await editor.screenshot("chat-editor");
  await keyboard.press("Control+Enter");
  await asked("Anything else?");
  await keyboard.press("Escape");
  await ui.settled('["Black",true,"Ada","Quick:\\nOne cup",null,false]');
  await ui.dialog.waitFor({ state: "detached" });
  expect(await editor.chat.locator("footer").textContent()).toContain(" · brewing");

  await keyboard.type("/toast health\n");
  await ui.settled("Drink to health.");
});

test("files, selections and mentions reach the model, within the limits", async () => {
  await editor.command("Belay: Attach File to Chat");
  await editor.pick("big.txt");
  await ui.log.getByText("big.txt is too large to attach. The limit is 64 KiB").waitFor();
  await editor.page.locator(".view-line", { hasText: "green" }).click();
  for (const key of ["End", "Shift+Home", "Control+Alt+;"]) await editor.page.keyboard.press(key);
  await ui.button("Remove src/tea.js:2").waitFor();
  await editor.command("Belay: Attach File to Chat");
  await editor.pick("leaf.png");
  await ui.button("Remove leaf.png").waitFor();
  await ui.box.fill("Read @note");
  await editor.chat.getByRole("option", { name: "my notes.txt" }).waitFor();
  await editor.screenshot("chat-mention");
  await ui.box.press("Tab");
  await ui.box.press("Enter");

  await ui.log.getByText("scripted cannot see images").waitFor();
  await expect.poll(() => ui.box.inputValue()).toBe('Read @"my notes.txt"');
  await ui.button("Remove leaf.png").click();
  editor.script.push("I read both.");
  await ui.box.press("Enter");
  await ui.settled("I read both.");
  expect(editor.script.told).toContain("Attached: src/tea.js:2\n```\nif (kind === 'green') return 2;\n```");
  expect(editor.script.told).toContain("Attached: my notes.txt\n```\nWarm the pot.\n```");
  expect(await ui.row("You").locator(".chip").allTextContents()).toEqual(["src/tea.js:2", "my notes.txt"]);
});

test("thinking and text stream in, a pasted image is sent, and steering comes before a follow-up", async () => {
  await ui.button("Model: scripted").click();
  await editor.pick("slow/thinker");
  await ui.button(/^Thinking level/).click();
  await editor.pick("high");
  await ui.button("Thinking level: high").waitFor();
  await ui.box.evaluate((box, png) => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([Uint8Array.from(atob(png), (one) => one.charCodeAt(0))], "pasted.png"));
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
  }, PNG);
  await ui.button("Remove pasted.png").waitFor();
  await ui.send("What is this leaf?");
  await slow.think("It looks like a camellia.");
  await ui.row("Thinking").getByText("It looks like a camellia.").waitFor();
  await slow.say("It is **tea");
  await ui.log.getByText("It is **tea").waitFor();
  await slow.say("**, freshly picked.");
  await ui.row("Belay").locator("strong", { hasText: "tea" }).waitFor();
  expect(slow.requests[0]?.reasoning_effort).toBe("high");
  expect(JSON.stringify(slow.requests[0])).toContain("data:image/png;base64,");

  await ui.send("Then brew it", "Alt+Enter");
  await ui.send("Be brief");
  const queue = editor.chat.getByRole("list", { name: "Queued messages" }).getByRole("listitem");
  await expect.poll(() => queue.allTextContents()).toEqual(["Steering Be brief", "Follow-up Then brew it"]);
  await editor.screenshot("chat-streaming");
  await slow.end(1_000);
  for (const text of ["Brief.", "Brewed."]) await slow.say(text).then(() => slow.end(1_000));
  await ui.settled("Brewed.");
  expect(await ui.log.innerText()).toMatch(/Be brief\s+Brief\.\s+Then brew it\s+Brewed\./);
  await expect.poll(() => editor.chat.getByRole("group", { name: "Cost" }).textContent()).toContain("$0.30");
  await ui.send("/model");
  await editor.pick("scripted/scripted");
  await ui.button("Model: scripted").waitFor();
});

test("stopping gives back what was queued, and does not send it", async () => {
  editor.script.push(HANG);
  const before = editor.script.requests.length;
  await ui.send("Take your time");
  await expect.poll(() => editor.script.requests.length).toBe(before + 1);
  await ui.send("And another thing", "Alt+Enter");
  await editor.chat.getByRole("list", { name: "Queued messages" }).waitFor();
  await ui.box.press("Escape");
  await ui.settled("Stopped.");
  expect([await ui.box.inputValue(), editor.script.requests.length]).toEqual(["And another thing", before + 1]);
});

test("a crash is explained, and a restart keeps the conversation", async () => {
  await ui.send("/crash");
  await editor.chat.getByRole("alert").getByText("Belay ended unexpectedly (SIGKILL)").waitFor();
  expect(await editor.chat.getByRole("alert").textContent()).toContain("The kettle fell over.");
  await editor.screenshot("chat-crash");
  await ui.button("Restart").click();
  await editor.chat.getByRole("alert").getByRole("button").first().waitFor({ state: "detached" });
  editor.script.push("Back again.");
  await ui.send("Still there?");
  await ui.settled("Back again.");
  expect(await ui.log.textContent()).toContain("Take your time");
  expect(editor.script.requests.at(-1)?.messages.map(textOf)).toContain("How long does tea steep?");
});

test("a conversation is renamed, found by what was said, resumed and branched", async () => {
  const quickInput = editor.page.locator(".quick-input-box input");
  const rows = editor.page.locator(".quick-input-widget .monaco-list-row");
  await editor.command("Belay: Rename Conversation");
  await editor.page.getByText("Name this conversation").waitFor();
  await quickInput.fill("Tea talk");
  await quickInput.press("Enter");
  await editor.page.locator(".pane-header", { hasText: "Tea talk" }).waitFor();
  await editor.command("Belay: New Conversation");
  await editor.chat.getByRole("heading", { name: "Done means proven" }).waitFor();
  editor.script.push("Coffee is fine too.");
  await ui.send("And coffee?");
  await ui.settled("Coffee is fine too.");

  await editor.command("Belay: Search Conversations");
  await expect
    .poll(() => rows.allTextContents())
    .toEqual(["And coffee?", "Tea talk"].map((one) => expect.stringContaining(one)));
  await quickInput.fill("FRESHLY steep");
  await expect.poll(() => rows.allTextContents()).toEqual([expect.stringMatching(/Tea talk.*freshly picked/)]);
  await editor.screenshot("chat-history");
  await quickInput.press("Enter");
  await ui.settled("Back again.");

  await ui.row("You").getByRole("button", { name: "Edit in a new branch" }).press("Enter");
  await expect.poll(() => ui.box.inputValue()).toBe("Still there?");
  editor.script.push("On a branch.");
  await ui.send("Where now?");
  await ui.settled("On a branch.");
  const told = editor.script.requests.at(-1)?.messages.map(textOf);
  expect([told?.includes("Take your time"), told?.includes("Still there?")]).toEqual([true, false]);
  await editor.command("Belay: Search Conversations");
  await quickInput.fill("Back again");
  await expect.poll(() => rows.count()).toBe(1);
  await quickInput.press("Escape");
});

test.runIf(FULL)("the permission settings lead to the pack and to Belay's own", async () => {
  await editor.command("Belay: Open Permission Settings");
  await editor.page.getByText("Add the permissions pack").waitFor();
  await editor.pick("Belay's settings");
  await ui.dialog.getByRole("button", { name: /^planReview/ }).waitFor();
  await editor.screenshot("chat-settings");
  await ui.button("Stop").click();
  await ui.dialog.waitFor({ state: "detached" });
});

test.runIf(FULL)(
  "a plan that is decided in a terminal takes its dialog away, and the model hears the decision",
  async () => {
    await ui.startNew();
    editor.script.push(plan(PLAN), plan(PLAN), "On to the work.");
    await ui.send("Add oolong");
    await ui.dialog.getByText("Oolong steeps for three minutes").waitFor();
    await editor.screenshot("chat-plan");
    await editor.box.belay(["approve", "--reject", "Too weak"]);
    await expect.poll(() => editor.script.results.at(-1)).toContain("Their reason: Too weak");
    await ui.log
      .getByRole("article", { name: /^Tool: Plan/ })
      .nth(1)
      .waitFor();
    await ui.dialog.waitFor();
    await editor.box.belay(["approve"]);
    await ui.log.getByText("On to the work.").waitFor();
    expect(editor.script.results.at(-1)).toContain("The plan was accepted elsewhere.");
    await ui.dialog.waitFor({ state: "detached" });
    expect((await editor.box.belay(["abandon"])).code).toBe(0);
  },
);

test.runIf(FULL)(
  "commands in a message and in a dialog are shown letter for letter, and a double click answers once",
  async () => {
    const message = "Run `this`:\n```\nboil\npour\n```\nSee http://127.0.0.1/a%20b";
    await ui.startNew();
    await ui.send(message);
    await ui.settled("OK");
    expect.soft(await ui.row("You").textContent()).toBe(message);
    expect(await ui.row("You").getByRole("link").getAttribute("href")).toBe("http://127.0.0.1/a%20b");

    await ui.send("/twice");
    await ui.button("Yes").hover();
    expect.soft(await ui.dialog.textContent()).toContain("echo `pour\nboil` `date`");
    const { mouse } = editor.page;
    await mouse.down().then(() => mouse.up());
    await editor.chat.getByRole("dialog", { name: "And again?" }).waitFor();
    await ui.button("Yes").hover();
    await mouse.down({ clickCount: 2 }).then(() => mouse.up({ clickCount: 2 }));
    await editor.page.keyboard.press("Escape");
    await ui.settled("Answered");
    expect(await ui.row("Note").textContent()).toBe("Answered true,false");
  },
);

test.runIf(FULL)("a restart gives back what was queued with its attachments, and does not send it", async () => {
  editor.script.push(HANG);
  const before = editor.script.requests.length;
  await ui.send("Wait for the kettle");
  await expect.poll(() => editor.script.requests.length).toBe(before + 1);
  await editor.command("Belay: Attach File to Chat");
  await editor.pick("my notes.txt");
  await ui.button("Remove my notes.txt").waitFor();
  await ui.send("Then read this", "Alt+Enter");
  await editor.chat.getByRole("list", { name: "Queued messages" }).waitFor();
  await ui.send("/restart");
  await expect.poll(() => ui.box.inputValue()).toBe("Then read this");
  await ui.settled("Wait for the kettle");
  expect.soft(editor.script.requests.length).toBe(before + 1);
  expect(await ui.button("Remove my notes.txt").count()).toBe(1);
  await ui.button("Remove my notes.txt").click();
});

test.runIf(FULL)(
  "/compact stops the run, gives back what was queued, and leaves a summary in the conversation's place",
  async () => {
    const { script } = editor;
    await ui.startNew();
    await ui.send("/compact");
    await ui.settled("Nothing to compact");
    script.push("Sencha is green.", HANG);
    await ui.send("What is sencha?");
    await ui.settled("Sencha is green.");
    const before = script.requests.length;
    await ui.send("And matcha?");
    await expect.poll(() => script.requests.length).toBe(before + 1);
    await ui.send("And gyokuro?", "Alt+Enter");
    await editor.chat.getByRole("list", { name: "Queued messages" }).waitFor();
    script.push("We spoke of leaves.");
    await ui.send("/compact keep the names");
    await ui.settled("Earlier messages were summarised");
    expect(await ui.box.inputValue()).toBe("And gyokuro?");
    expect(JSON.stringify(script.requests.slice(before + 1))).toContain("keep the names");

    script.push("Shaded.");
    await ui.box.press("Enter");
    await ui.settled("Shaded.");
    const told = JSON.stringify(script.requests.at(-1));
    expect([told.includes("We spoke of leaves."), told.includes("What is sencha?")]).toEqual([true, false]);
  },
);

test.runIf(FULL)("Enter straight after typing in the history opens the first match", async () => {
  await ui.startNew();
  editor.script.push("Rooibos is no tea.");
  await ui.send("What about rooibos?");
  await ui.settled("Rooibos is no tea.");
  await ui.startNew();
  await ui.send("/resume");
  const search = editor.page.getByPlaceholder("Search everything that was said");
  await search.fill("rooibosh");
  await expect.poll(() => editor.page.locator(".quick-input-widget .monaco-list-row").count()).toBe(0);
  // In one step, so that the list has had no time to follow.
  await search.evaluate((input: HTMLInputElement) => {
    input.value = "rooibos";
    input.dispatchEvent(new InputEvent("input", { bubbles: true }));
    input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", code: "Enter", keyCode: 13, bubbles: true }));
  });
  await expect.poll(() => ui.log.textContent()).toContain("Rooibos is no tea.");
});

test.runIf(FULL)("approving the plan that was read does not answer the chat's dialog about another", async () => {
  const { box, page, script } = editor;
  await ui.startNew();
  await box.agent([plan(PLAN)], { args: [] });
  await editor.command("Belay: Refresh Work");
  await workView(editor).shows("Steep oolong, waits for approval");
  await editor.command("Belay: Approve Plan");
  await page.getByPlaceholder("Approve the plan that is shown?").waitFor();
  script.push(plan({ ...PLAN, slices: [{ ...PLAN.slices[0], checks: ["node src/tea.js"] }] }));
  await ui.send("Add a check");
  await ui.dialog.getByText("check: node src/tea.js").waitFor();
  await editor.pick("Approve");
  await expect.poll(() => workView(editor).notified("The plan has changed since it was shown").count()).toBe(1);

  await editor.command("Notifications: Clear All Notifications");
  await editor.command("Belay: Approve Plan");
  await expect.poll(() => script.results.at(-1)).toContain("The user accepted the plan.");
  await ui.button("Stop").waitFor({ state: "hidden" });
  expect((await box.belay(["abandon"])).code).toBe(0);
});

test("a subagent shows what it does, and then what it found", async () => {
  await editor.box.belay(["roles", "on"]);
  await ui.send("/restart");
  await ui.startNew();
  const found = Promise.withResolvers<void>();
  const explorer = child([read("src/tea.js"), () => found.promise.then(() => submit())]);
  editor.script.push(explorer, delegate("explorer", "Find the steeping times"), "That is all.");
  await ui.send("Explore");
  const card = editor.chat.getByRole("region", { name: "Subagent explorer" });
  await card.getByRole("list", { name: "Activity" }).getByText("src/tea.js").waitFor();
  found.resolve();
  await ui.settled("That is all.");
  expect(await card.textContent()).toMatch(/Find the steeping times.*Looked\./s);
  await editor.screenshot("chat-subagent");
});

test.runIf(FULL)(
  "a copy of the conversation takes a folder from the Explorer, and signing in opens a terminal",
  async () => {
    const { page, script } = editor;
    await ui.send("/fork");
    await editor.pick("From here");
    await editor.command("View: Show Explorer");
    await page.getByRole("treeitem", { name: "src", exact: true }).click({ button: "right" });
    // A menu ignores a click that comes as it opens.
    await page.getByRole("menuitem", { name: "Attach File to Chat" }).click({ delay: 300 });
    await ui.button("Remove src/").waitFor();
    script.push("One file.");
    await ui.send("What is in here?");
    await ui.settled("One file.");
    const told = script.requests.at(-1)?.messages.map(textOf);
    expect(told).toEqual(expect.arrayContaining(["Explore", "What is in here?\n\nAttached: src/\n```\ntea.js\n```"]));

    await ui.send("/login");
    await ui.log.getByText("When you are signed in").waitFor();
    await page.locator(".terminal-wrapper.active .xterm").waitFor();
  },
);
