/** The real permissions and subagents packs, which are downloaded. */

import { afterEach, beforeAll, expect, test } from "vitest";
import { shop } from "../scenarios/shop.ts";
import { npmConfiguration } from "../setup/npm-configuration.ts";
import { FULL } from "../support/length.ts";
import { child } from "../support/scripted-model.ts";
import { bash } from "../support/steps.ts";
import { chatOf } from "./chat-rig.ts";
import { type Editor, openEditor, photographFailure } from "./editor.ts";

const RULES = { permission: { "*": "allow", bash: { "*": "allow", "uname *": "ask" } } };

let editor: Editor;
let ui: ReturnType<typeof chatOf>;

beforeAll(async () => {
  const box = await shop();
  box.write(`${box.agentDir}/extensions/pi-permission-system/config.json`, JSON.stringify(RULES));
  const env = npmConfiguration();
  const installed = await box.belay(["setup", "install", "--yes", "--packs", "permissions,subagents"], { env });
  expect(installed.code, installed.stderr).toBe(0);
  editor = await openEditor({ box });
  ui = chatOf(editor);
  await editor.command("Belay: Focus on Chat View");
  await ui.button("Model: scripted").waitFor();
});

afterEach(photographFailure);

test.runIf(FULL)("the permissions pack asks in the chat, and its command and its rules are at hand", async () => {
  await ui.box.fill("/perm");
  await editor.chat.getByRole("option", { name: "/permission-system" }).waitFor();
  editor.script.push(bash("uname -s"), "That is the system.");
  await ui.send("Which system is this?");
  await ui.dialog.getByText("uname -s").waitFor();
  await editor.screenshot("packs-permission");
  await ui.button("Yes").click();
  await ui.settled("That is the system.");
  expect(editor.script.results[0]).toMatch(/^(Linux|Darwin)/);

  await ui.send("/permissions");
  await editor.pick("Your tool rules");
  await editor.page.locator(".view-line", { hasText: "uname" }).waitFor();
});

test.runIf(FULL)("the subagents pack's agent shows what it does, and then what it found", async () => {
  const found = Promise.withResolvers<void>();
  const steps = [
    { tool: "read", args: { path: "sum.js" } },
    () => found.promise.then(() => "It **adds** two numbers."),
  ];
  editor.script.push(child(steps, { told: "Look at the sum" }));
  editor.script.push(
    { tool: "subagent", args: { agent: "scout", task: "Look at the sum", async: false } },
    "So it adds.",
  );
  await ui.send("Send a scout");
  const card = editor.chat.getByRole("region", { name: "Subagent scout" });
  await card.getByRole("list", { name: "Activity" }).getByText("sum.js").first().waitFor();
  found.resolve();
  await ui.settled("So it adds.");
  await editor.screenshot("packs-subagent");
  expect(await card.locator("strong").first().textContent()).toBe("adds");
});
