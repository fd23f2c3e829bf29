import { expect, test } from "vitest";
import { pluginOf } from "../../src/setup/hosts/texts.ts";
import { sandbox } from "../support/sandbox.ts";

test("the plugin refuses a commit and lets reading go on, also when the Belay that it starts is gone", async () => {
  const box = await sandbox({ files: { "plugin.mjs": pluginOf(["no-such-belay"]) }, git: false });
  const plugin = await import(`${box.dir}/plugin.mjs`);
  expect(Object.keys(plugin)).toEqual(["Belay"]);
  const hooks = await plugin.Belay({ client: { tui: { showToast: async () => {} } }, directory: box.dir });
  const call = (command) => hooks["tool.execute.before"]({ tool: "bash", sessionID: "s" }, { args: { command } });
  await expect(call("git commit -am x")).rejects.toThrow("was not run");
  await expect(call("git log")).resolves.toBeUndefined();
});
