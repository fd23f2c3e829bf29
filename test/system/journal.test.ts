import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { Type } from "typebox";
import { expect, test } from "vitest";
import {
  appendToJournal,
  DamagedJournal,
  MAX_JOURNAL_BYTES,
  parseJournal,
  readJournal,
} from "../../src/system/storage/journal.ts";
import { sandbox } from "../support/sandbox.ts";

const SCHEMAS = { said: Type.Object({ text: Type.String() }) };
const said = (text) => ({ type: "said", text });
const line = (text) => JSON.stringify({ v: 1, at: "2026-01-01T00:00:00.000Z", ...said(text) });
const texts = (events) => events.map(({ text }) => text);
const parse = (text) => texts(parseJournal(text, "j", SCHEMAS));
const read = (path) => texts(readJournal(path, SCHEMAS));
const newPath = async () => join((await sandbox({ git: false })).dir, "j.jsonl");

test("events come back in order, with a version and a time", async () => {
  const path = join(await newPath(), "..", "new", "j.jsonl");
  expect(read(path)).toEqual([]);
  appendToJournal(path, [said("a"), said("b\n\u2028")]);
  appendToJournal(path, [said("c")]);
  expect(readJournal(path, SCHEMAS)).toEqual(
    ["a", "b\n\u2028", "c"].map((text) => ({ v: 1, at: expect.stringMatching(/^\d{4}-.*Z$/), ...said(text) })),
  );
});

test.each([
  ["CRLF and a BOM", `\uFEFF${line("a")}\r\n${line("b")}\r\n`],
  ["CR", `${line("a")}\r${line("b")}\r`],
  ["blank lines", `\n${line("a")}\n \n${line("b")}\n\n `],
  ["no last newline", `${line("a")}\n${line("b")}`],
])("a journal saved with %s reads the same, and can be added to", async (_, text) => {
  const path = await newPath();
  writeFileSync(path, text);
  expect(read(path)).toEqual(["a", "b"]);
  appendToJournal(path, [said("c")]);
  expect(read(path)).toEqual(["a", "b", "c"]);
});

test.each([
  ['{"v":1,"ty', "not valid JSON"],
  ["null", "not an event"],
  ['{"type":"said","text":"a"}', "not an event"],
  ['{"v":1,"at":"x","type":7}', "not an event"],
  ['{"v":1,"at":"x","type":"said","text":1}', '"text" must be string'],
  ['{"v":1,"type":"said","text":"a"}', '"at" must be'],
])("the whole line %s is damage, even as the last", (damaged, cause) => {
  const text = `${line("a")}\n${damaged}\n`;
  expect(() => parse(text)).toThrow(DamagedJournal);
  expect(() => parse(text + line("b"))).toThrow(`j:2: ${cause}`);
});

test.each([
  ["a note", `${line("a")}\nchecked by hand`],
  ["two events", `${line("a")}\n${line("b")}${line("c")}`],
  ["a trailing comma", `${line("a")}\n${line("b")},`],
])("a last line with %s was not torn by a crash, so it is reported and kept", async (_, text) => {
  const path = await newPath();
  writeFileSync(path, text);
  expect(() => read(path)).toThrow(":2: not valid JSON");
  appendToJournal(path, [said("d")]);
  expect(readFileSync(path, "utf8").startsWith(`${text}\n`)).toBe(true);
});

test("zeros that a power cut left at the end are dropped", () => {
  expect(parse(`${line("a")}\n\0\0\0`)).toEqual(["a"]);
  expect(parse(`${line("a")}\n{"v\0\0\0`)).toEqual(["a"]);
});

test("dropping a torn line cuts at the right byte when the text before it is not UTF-8", async () => {
  const path = await newPath();
  writeFileSync(path, `${line("café")}\n{"v":1,"at`, "latin1");
  appendToJournal(path, [said("b")]);
  expect(read(path)).toEqual(["caf\uFFFD", "b"]);
});

test.each(['"type":"rewound"', '"type":"toString"', '"type":"labelled","label":"untested"'])(
  "an event with %s is a newer Belay's, and no damage that `abandon` would set aside",
  (fields) => {
    const schemas = { labelled: Type.Object({ label: Type.Enum(["exact"]) }) };
    const reading = () => parseJournal(`{"v":1,"at":"x",${fields}}\n`, "j", schemas);
    expect(reading).toThrow(/^j:1: written by a newer Belay .* Update Belay/);
    expect(reading).not.toThrow(DamagedJournal);
  },
);

test("a newer format, and a journal past the limit, are named as such", async () => {
  expect(() => parse('{"v":2}\n')).toThrow("j:1: written by a newer Belay");
  const path = await newPath();
  writeFileSync(path, "");
  truncateSync(path, MAX_JOURNAL_BYTES + 1);
  expect(() => read(path)).toThrow("larger than the limit");
});

test("a crash at any byte loses only the event being written", async () => {
  const path = await newPath();
  const text = fc.string({ unit: fc.constantFrom(...'a"\\{}[],\n\ré😀\u2028'), maxLength: 30 });
  const property = fc.property(fc.array(text, { minLength: 1, maxLength: 4 }), fc.nat(), (written, back) => {
    writeFileSync(path, "");
    appendToJournal(path, written.map(said));
    const bytes = readFileSync(path);
    const cut = bytes.length - (back % bytes.length);
    truncateSync(path, cut);
    // An event is whole once everything but its newline is there.
    const whole = written.slice(0, bytes.subarray(0, cut + 1).filter((byte) => byte === 10).length);
    expect(read(path)).toEqual(whole);
    appendToJournal(path, [said("next")]);
    expect(read(path)).toEqual([...whole, "next"]);
  });
  fc.assert(property, { seed: 11, numRuns: 100 });
});
