import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Fault } from "../../src/system/fault.ts";
import { writeChecks } from "../../src/system/settings/edit.ts";
import { DEFAULT_SETTINGS } from "../../src/system/settings/schema.ts";
import {
  MAX_SETTINGS_BYTES,
  mergeSettings,
  parseSettings,
  readSettingsFile,
} from "../../src/system/settings/settings.ts";
import { sandbox } from "../support/sandbox.ts";

const RUNS = { seed: 5, numRuns: 200 };
const CHECK = { name: "test", run: "npm test" };
const parse = (text) => parseSettings(text, "s.json");

async function saved(content) {
  const box = await sandbox({ git: false, files: { "s.json": content } });
  return join(box.dir, "s.json");
}

test.each(["", "\uFEFF", "// nothing yet\n", "{}"])("%j sets nothing", (text) => {
  expect(parse(text)).toEqual({});
});

test.each([
  ['{\n"commit": "on"\n"strict": true}', ":3: not valid JSON: comma expected"],
  ['{\r\n\r\n"commit": "yes"}', ':3: "commit" must be one of "ask", "on", "off"'],
  ['{\r"maxAttempts": "3"}', ':2: "maxAttempts" must be integer'],
  ['{"checks": [\n{"name": "a"}]}', /:2: "checks.0" must have .*run/],
  ['{"checks": [{"name": "a", "run": "b",\n"timeout": 1}]}', ':2: "checks.0.timeout" is not a known key'],
  ['{"checks": [{"name": "a", "run": "b"},\n{"name": "a", "run": "c"}]}', ':2: two checks are named "a"'],
  ['{\n"Check": []}', ':2: "Check" must be spelt "checks"'],
  ['{"max_attempts": 1}', ':1: "max_attempts" must be spelt "maxAttempts"'],
  ['{"smallChange": {"files": 1,\n"files": 2}}', ':2: "files" is set twice'],
  ["[]", ":1: the content must be object"],
])("%j is refused with its line and cause", (text, cause) => {
  expect(() => parse(text)).toThrow(cause);
});

test("a key from a later version does not stop the others", () => {
  expect(parse('{"later": {"a": 1}, "commit": "off"}').commit).toBe("off");
});

test("the project overrides the user key by key, and its checks replace the user's", () => {
  const user = { commit: "on", maxAttempts: 9, smallChange: { files: 1 }, checks: [CHECK] };
  expect(mergeSettings(user, { commit: "off", smallChange: { lines: 0 }, checks: [] })).toEqual({
    ...DEFAULT_SETTINGS,
    commit: "off",
    maxAttempts: 9,
    smallChange: { files: 1, lines: 0 },
    checks: [],
  });
});

test("a missing file sets nothing, and one past the limit is refused", async () => {
  const path = await saved(" ".repeat(MAX_SETTINGS_BYTES + 1));
  expect(readSettingsFile(`${path}.absent`)).toEqual({});
  expect(() => readSettingsFile(path)).toThrow("limit of 256 KB");
});

test("writing checks keeps the BOM, comments and line endings", async () => {
  const path = await saved('\uFEFF{\r\n\t// Ours.\r\n\t"commit": "on",\r\n}\r\n');
  writeChecks(path, [CHECK]);
  const text = readFileSync(path, "utf8");
  expect(text).toMatch(/^\uFEFF\{\r\n\t\/\/ Ours\.\r\n\t"commit": "on",/);
  expect(text).not.toMatch(/[^\r]\n/);
  expect(parse(text)).toEqual({ commit: "on", checks: [CHECK] });
});

test.each([
  ["does not parse", Buffer.from('{"commit": '), ":1: not valid JSON"],
  ["is Latin-1", Buffer.from('{\n// café\n"commit": "on"}', "latin1"), /:2: .*UTF-8/],
  ["is UTF-16", Buffer.from('\uFEFF{"commit": "on"}', "utf16le"), /:1: .*UTF-8/],
])("a file that %s is never rewritten", async (_, bytes, cause) => {
  const path = await saved(bytes);
  expect(() => writeChecks(path, [CHECK])).toThrow(cause);
  expect(readFileSync(path)).toEqual(bytes);
});

const check = fc.record({ name: fc.string({ minLength: 1 }), run: fc.string({ unit: "grapheme", minLength: 1 }) });
const settings = fc.record(
  {
    checks: fc.uniqueArray(check, { selector: ({ name }) => name, maxLength: 3 }),
    commit: fc.constantFrom("ask", "on", "off"),
    smallChange: fc.record({ files: fc.nat(), lines: fc.nat() }, { requiredKeys: [] }),
  },
  { requiredKeys: [] },
);

test("line endings, a BOM, comments and trailing commas change nothing", () => {
  const ending = fc.constantFrom("\n", "\r\n", "\r", " // note\n", "\n\n/* note */");
  const property = fc.property(settings, ending, fc.constantFrom("", "\uFEFF"), (value, end, bom) => {
    const text = JSON.stringify(value, null, "\t").replace(/\n(?=\t*[}\]])/g, ",\n");
    expect(parse(bom + text.replaceAll("\n", end))).toEqual(value);
  });
  fc.assert(property, RUNS);
});

test("a file that is cut short is a fault with a line, never fewer settings", () => {
  const property = fc.property(settings, fc.nat(), (value, at) => {
    const text = JSON.stringify(value, null, 2);
    const cut = () => parse(text.slice(0, 1 + (at % (text.length - 1))));
    expect(cut).toThrow(Fault);
    expect(cut).toThrow(/^s\.json:\d+: /);
  });
  fc.assert(property, RUNS);
});
