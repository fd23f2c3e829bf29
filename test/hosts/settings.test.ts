import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { Check } from "typebox/value";
import { afterEach, expect, test, vi } from "vitest";
import { runProgram } from "../../src/hosts/commands/program.ts";
import { ALL_SETTINGS, keyNamed, leavesOf, readValue, showValue } from "../../src/preferences/keys.ts";
import { findProject } from "../../src/system/project.ts";
import { valueAt, withSetting } from "../../src/system/settings/edit.ts";
import { DEFAULT_SETTINGS } from "../../src/system/settings/schema.ts";
import { parseSettings } from "../../src/system/settings/settings.ts";
import { good, settings, shop, status } from "../scenarios/shop.ts";
import { PACKAGE_ROOT } from "../support/environment.ts";
import { sandbox } from "../support/sandbox.ts";
import { write } from "../support/steps.ts";

const FILE = ".belay/settings.json";
const own = (box) => join(box.agentDir, "belay/settings.json");

async function run(box, words, dialog) {
  const out = [];
  const say = (text) => out.push(text);
  const project = () => findProject(box.dir, box.agentDir);
  const io = {
    name: "/belay",
    project,
    actor: { kind: "person", dialog },
    out: say,
    err: say,
    models: () => ["a/one", "a/two"],
  };
  const code = await runProgram(["settings", ...words], io);
  return { code, text: out.join("\n") };
}

afterEach(() => vi.unstubAllEnvs());

test("a key is set, shown, overridden and removed", async () => {
  const box = await sandbox();
  await run(box, ["smallchange.FILES", "7", "--project"]);
  expect((await run(box, ["smallChange.files", "5"])).text).toMatch(/overridden.*\nAdd --project/);
  expect(JSON.parse((await run(box, ["smallChange", "--json"])).text).settings).toMatchObject([
    { key: "smallChange.files", value: 7, from: "project", user: 5, project: 7, default: 3 },
    { key: "smallChange.lines", value: 80, from: "default", user: null },
  ]);
  await run(box, ["smallChange", "default", "--project"]);
  expect((await run(box, ["smallChange.files"])).text).toContain("is 5 (user)");
  await run(box, ["roles.verifier.fallback", "one:high,", "a/two"]);
  expect(parse(box.read(own(box))).roles.verifier.fallback).toEqual(["a/one:high", "a/two"]);
});

test("bad input, the agent's shell and a broken file each get a reason, and change nothing", async () => {
  const box = await sandbox();
  const refuses = async (words, why) =>
    expect(await run(box, words)).toEqual({ code: 2, text: expect.stringContaining(why) });
  await refuses(["files", "1"], "Choose from smallChange.files");
  await refuses(["commit", "maybe"], 'one of "ask", "on", "off"');
  await refuses(["maxAttempts", "0"], "must be >= 1");
  await refuses(["map.tokens", ""], "must be integer");
  await refuses(["strict", "2"], "true or false");
  await refuses(["roles", "on"], "is a group");
  await refuses(["roles.model", "a/none"], "not a model");
  await refuses(["checks", '[{"name":"a","run":"b"},{"name":"a","run":"c"}]'], "two checks");
  vi.stubEnv("PI_SESSION_ID", "1");
  await refuses(["commit", "on"], "for a person");
  expect((await run(box, ["commit"])).code).toBe(0);
  vi.unstubAllEnvs();
  expect(box.exists(own(box))).toBe(false);
  box.write(FILE, '{\n"commit" "on" }');
  await refuses(["commit", "off", "--project"], "settings.json:2");
  expect(box.read(FILE)).toBe('{\n"commit" "on" }');
});

test("the editor walks the groups, asks again after a bad value, and saves in either file", async () => {
  const box = await sandbox();
  const answers = [
    "strict",
    "true",
    ":place",
    "smallChange",
    "smallChange.lines",
    "many",
    "40",
    ":done",
    "checks",
    "[]",
    "roles",
    "roles.model",
    "a/two",
  ];
  const asked = [];
  const answer = async (question) => {
    asked.push(question);
    const next = answers.shift();
    if (next && question.options) expect(Object.keys(question.options)).toContain(next);
    return next;
  };
  expect((await run(box, [], { choose: answer, input: answer, edit: answer })).code).toBe(0);
  expect(asked[6]).toContain("must be integer");
  expect(parse(box.read(own(box)))).toEqual({ strict: true });
  expect(parse(box.read(FILE))).toEqual({ smallChange: { lines: 40 }, roles: { model: "a/two" } });
});

test("a person's change is not the agent's, and does not cover for the agent's own", async () => {
  const box = await shop();
  await box.agent([good, "Done."]);
  await run(box, ["maxAttempts", "9", "--project"]);
  expect(await status(box)).toMatchObject({ flags: [], work: { changed: ["sum.js"] } });

  await box.agent([write(FILE, settings({ verifyOnStop: "never" })), "Done."]);
  expect((await run(box, ["maxAttempts", "8", "--project"])).text).toContain("The agent has edited this file too");
  expect((await status(box)).flags).toMatchObject([{ kind: "checks-changed" }]);
});

test("every default can be typed as it is shown", () => {
  const withDefault = leavesOf(ALL_SETTINGS).filter(({ path }) => valueAt(DEFAULT_SETTINGS, path) !== undefined);
  expect(withDefault.length).toBeGreaterThan(30);
  for (const { name, path } of withDefault) {
    const usual = valueAt(DEFAULT_SETTINGS, path);
    expect(readValue(keyNamed(name), showValue(usual))).toEqual(usual);
  }
});

test("a comment stays beside its key", () => {
  const text = '{\n    // Mine\n    "commit": "on", // fast\n    "strict": true // careful\n}\n';
  expect(withSetting(text, ["rtk"], false)).toBe(text.replace("true // careful", 'true, // careful\n    "rtk": false'));
  expect(withSetting(text, ["commit"], undefined)).toBe(text.replace('"commit": "on", ', ""));
  expect(withSetting('{\n  "rtk": true,\n  "strict": true\n}', ["strict"], undefined)).toBe('{\n  "rtk": true\n}');
});

test("any run of changes keeps comments, line endings, the BOM and the other keys", () => {
  const files = fc.constantFrom(
    '// one\n{ // two\n\t"$schema": "x", /* three, */\n\t"map": { "tokens": 1 /* four */ },\n\t"maxAttempts": 2, // five\n}\n',
    '{\n  "maxAttempts": 2 // one, two\n  , "map": {\n    // three\n  }\n} // four\n',
    '{"map":{"tokens":1},"maxAttempts":2}\n',
    "// one\n",
  );
  const keys = [["maxAttempts"], ["map", "tokens"], ["run", "maxTokens"], ["run", "maxDollars"], ["$schema"]];
  const changes = fc.array(
    fc.tuple(fc.constantFrom(...keys), fc.option(fc.integer({ min: 1, max: 9 }), { nil: undefined, freq: 2 })),
  );
  const comments = (text) => text.match(/one|two|three|four|five/g);
  const property = fc.property(files, fc.boolean(), changes, (file, windows, steps) => {
    let text = windows ? `\uFEFF${file.replaceAll("\n", "\r\n")}` : file;
    for (const [key, value] of steps) {
      const before = parseSettings(text, FILE);
      text = withSetting(text, key, value);
      for (const one of keys)
        expect(valueAt(parseSettings(text, FILE), one)).toBe(one === key ? value : valueAt(before, one));
    }
    expect([comments(text), text.startsWith("\uFEFF")]).toEqual([comments(file), windows]);
    expect(text).not.toMatch(windows ? /[^\r]\n/ : /\r/);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("the published schema accepts what Belay accepts", () => {
  const schema = JSON.parse(readFileSync(join(PACKAGE_ROOT, "settings.schema.json"), "utf8"));
  const file = { $schema: "./settings.schema.json", ...JSON.parse(JSON.stringify(DEFAULT_SETTINGS)) };
  expect(parseSettings(JSON.stringify(file), FILE)).toEqual(file);
  expect([Check(schema, file), Check(schema, { commit: "maybe" })]).toEqual([true, false]);
});
