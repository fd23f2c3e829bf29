import { expect, test } from "vitest";
import { fencedLines } from "../../src/system/text/fences.ts";

test.each([
  ["a fence ends at its like", ["```js", "a", "```", "b"], [true, true, false, false]],
  ["a fence may be indented, and end in CRLF", ["    ~~~\r", "a\r", "  ~~~~ \r"], [true, true, false]],
  ["the other kind of fence is text inside one", ["~~~", "```", "~~~"], [true, true, false]],
  ["a shorter fence is text inside one", ["````", "```", "````"], [true, true, false]],
  ["a fence that names a language closes nothing", ["```", "```js", "```"], [true, true, false]],
  ["a code span opens no fence", ["```a``` b", "c"], [false, false]],
])("%s", (_name, lines, open) => {
  expect(fencedLines(lines)).toEqual(open);
});
