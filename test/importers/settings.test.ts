import { join } from "node:path";
import { expect, test } from "vitest";
import { settingsOf } from "../../src/importers/gedpi-settings.ts";
import { readSettingsFile } from "../../src/system/settings/settings.ts";
import { orchard } from "./orchard.ts";

test.each([
  [{ preferences: { reviewPlanBeforePlannerHandoff: "on" } }, { planReview: "terminal" }, []],
  [{ preferences: { reviewPlanBeforePlannerHandoff: "plannotator" } }, { planReview: "browser" }, []],
  [{ preferences: { autoCommitVerifiedWork: "constructor" } }, {}, ["preferences.autoCommitVerifiedWork"]],
  [
    { agents: { critiqueMode: "always", intercomBridge: true } },
    { "roles.critique": "always" },
    ["agents.intercomBridge"],
  ],
  [
    { agents: { defaultModel: { model: "a/b", thinking: "low" } } },
    { "roles.model": "a/b" },
    ["agents.defaultModel.thinking"],
  ],
  [
    { agents: { roles: { "ged-worker": { model: "new/one", maxParallel: 2 } }, models: { "ged-worker": "old/one" } } },
    { "roles.worker.model": "new/one" },
    ["agents.roles.ged-worker.maxParallel"],
  ],
  [
    { agents: { models: { "ged-plan-reviewer": { model: "a/b", fallbackModels: ["c/d:off"] } } } },
    { "roles.plan-reviewer.model": "a/b", "roles.plan-reviewer.fallback": ["c/d:off"] },
    [],
  ],
])("%j", (file, mapped, unmapped) => {
  const found = settingsOf(file, "user");
  expect(Object.fromEntries(found.settings.map(({ path, value }) => [path.join("."), value]))).toEqual(mapped);
  expect(found.unmapped).toEqual(unmapped);
});

test("settings are added in place, once, and a project's never become the user's", async () => {
  const { box, project, run } = await orchard({
    ".ged/VERSION": "2",
    ".gedoc/settings.json": '{"preferences":{"reviewPlanBeforePlannerHandoff":"off"},"agents":{"enabled":false}}',
  });
  const old = '{"preferences":{"autoCommitVerifiedWork":"on"},"agents":{"enabled":true}}';
  box.write(join(box.home, ".gedcode/settings.json"), old);
  const own = '{\r\n  // Mine\r\n  "commit": "off"\r\n}\r\n';
  box.write(project.userSettings, own);
  expect((await run()).remarks).toEqual([
    expect.stringContaining("no counterpart for preferences.reviewPlanBeforePlannerHandoff"),
    expect.stringContaining("keeps its own commit"),
  ]);
  expect(box.read(project.userSettings)).toContain('{\r\n  // Mine\r\n  "commit": "off",\r\n');
  expect(readSettingsFile(project.userSettings)).toEqual({ commit: "off", roles: { enabled: true } });
  expect(JSON.parse(box.read(".belay/settings.json"))).toEqual({ roles: { enabled: false } });

  box.write(project.userSettings, own);
  box.write(".belay/settings.json", "{}");
  expect((await run()).changes).toEqual([]);
});

test("a settings file that does not parse is named and left alone", async () => {
  const { box, project, run } = await orchard({});
  box.write(join(box.home, ".gedoc/settings.json"), '{"agents":{"enabled":true}}');
  box.write(project.userSettings, "{ oops");
  expect((await run()).problems).toEqual([expect.stringContaining("settings.json:1: not valid JSON")]);
  expect(box.read(project.userSettings)).toBe("{ oops");
});
