import fc from "fast-check";
import { expect, test } from "vitest";
import { pairKey } from "../../../src/map/ranking/file-names.ts";
import { headingOf } from "../../../src/map/ranking/heading.ts";
import { readTask } from "../../../src/map/ranking/task.ts";
import { contentTerms, pathTerms, subjectTerms, wholeWord, wordsOf } from "../../../src/map/ranking/words.ts";

const RUNS = { seed: 3, numRuns: 300 };

test.each([
  ["parsing files", "parseFile"],
  ["retries", "MAX_RETRY"],
  ["stopped", "stop_all"],
  ["cached classes", "ClassCache"],
  ["url", "listURLs"],
  ["http server", "HTTPServer"],
  ["keepalive", "keep-alive"],
  ["resume", "résumé"],
  ["café", "cafe\u0301"],
  ["ошибки", "ОшибкаВхода"],
  ["支払", "請求書の支払いを処理する"],
  ["api", "调用ＡＰＩ接口"],
  ["결제", "결제를"],
  ["भुगतान", "// भुगतान।"],
])("the words of %j are found in %j", (asked, held) => {
  expect(wordsOf(asked).length).toBeGreaterThan(0);
  expect(wordsOf(held)).toEqual(expect.arrayContaining(wordsOf(asked)));
});

test.each([
  ["parser", "parse"],
  ["string", "str"],
  ["need", "ne"],
])("%j is not %j", (one, other) => expect(wordsOf(one)).not.toEqual(wordsOf(other)));

test("a file that holds or defines an identifier has its whole word", () => {
  const identifier = fc.stringMatching(/^[_$]{0,2}[a-zA-Zéж支][a-zA-Z0-9_éЖ払]{0,150}$/, { size: "medium" });
  const neighbour = fc.constantFrom(" ", ".", "(", "x-", "->", "“", "—", "\r\n", "\ufeff", "::");
  fc.assert(
    fc.property(identifier, neighbour, neighbour, (name, before, after) => {
      const terms = ` ${contentTerms(`${before}${name}${after.replace("x", "")}y`, [{ name }])}`;
      expect(terms).toContain(` b${wholeWord(name)}!`);
      expect(terms).toContain(` d${wholeWord(name)}!`);
    }),
    RUNS,
  );
});

test("any text gives well-formed terms, the same each time, and can be read as a task", () => {
  fc.assert(
    fc.property(fc.oneof(fc.string({ unit: "binary" }), fc.string(), fc.string({ unit: "grapheme" })), (text) => {
      const terms = () => contentTerms(text, [{ name: text }]) + pathTerms(text) + subjectTerms(text);
      expect(terms()).toMatch(/^(?:[a-z][\p{L}\p{N}\p{M}]*!\d )*$/u);
      expect(terms()).toBe(terms());
      for (const { word } of readTask(text).words) expect(wordsOf(text)).toContain(word);
    }),
    RUNS,
  );
});

test.each([
  ["fix(net/http, cli)!: close it", "fix", ["nethttp", "cli"]],
  ["sync: add a fair lock", "feat", ["sync"]],
  ["[Docs] Say why", "docs", []],
  ["Fixed the lock", "fix", []],
  ["See what happens at this address: nothing", undefined, []],
])("the heading of %j", (subject, type, scopes) => expect(headingOf(subject)).toMatchObject({ type, scopes }));

test.each([
  ["src/tea-pot.ts", "test/teaPot.test.ts"],
  ["pot/__init__.py", "tests/test_pot.py"],
  ["pot.go", "pot_test.go"],
  ["main/Pot.java", "test/PotTest.java"],
  ["lib/pot.rb", "spec/pot_spec.rb"],
  ["pot.c", "include/pot.h"],
])("%s pairs with %s", (one, other) => {
  expect(pairKey(one)).toBe(pairKey(other));
  expect(pairKey(one)).toContain("pot");
});

test("a task stresses its first line that says something, then what comes early or last", () => {
  const filler = "of the ".repeat(300);
  const { words } = readTask(`Please look at this:\r\n\r\nLate courier\r\nA parcel ${filler} middle\r\nTimeout`);
  expect(words.map(({ word }) => word)).toEqual(wordsOf("courier late parcel timeout middle"));
  expect(words.map(({ stress }) => stress === 1)).toEqual([true, true, false, false, false]);
});
