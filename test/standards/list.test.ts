import fc from "fast-check";
import { expect, test } from "vitest";
import { changedLine, choicesOf, newLine, parseList } from "../../src/standards/list.ts";
import { recordStandards } from "../../src/standards/record.ts";
import { withRules } from "./project.ts";

const LIST = ".belay/STANDARDS.md";

test.each([
  ["\uFEFF* [X] a/b.md\r\n", true],
  ["3) [x] `a\\b.md` - from Cursor", true],
  ["+ [ ] ./a/b.md (old)", false],
  ["  - [] a/b.md", false],
  ["- [~] a/b.md", false],
  ["- a/b.md", true],
  ["- [b](../a/b.md)", true],
  ["- Skip: a/b.md", false],
  ["- ~~a/b.md~~", false],
  ["## Skipped\n\n- a/b.md", false],
  ["## Skipped\n\n- [x] a/b.md", true],
  ["- [x] a/b.md\n- [ ] a/b.md", false],
  ["<!-- - [x] a/b.md -->\n```\n- [x] a/b.md\n```\nSee a/b.md", undefined],
])("%j", (text, keep) => {
  expect([...choicesOf(parseList(text))]).toEqual(keep === undefined ? [] : [["a/b.md", keep]]);
  for (const { text: line } of parseList(text)) {
    for (const now of [true, false])
      expect(parseList(changedLine(line, now))).toMatchObject([{ path: "a/b.md", keep: now }]);
  }
});

test("any name reads back as it was written", () => {
  const part = fc.constantFrom("a", " b", "`", "[x]", "~~", "é", "(", " - c", "#", "*", "skip c");
  fc.assert(
    fc.property(fc.array(part), fc.boolean(), (parts, keep) => {
      const path = `a${parts.join("")}.md`;
      expect(parseList(newLine(path, keep))).toMatchObject([{ path, keep }]);
    }),
    { seed: 4 },
  );
});

test("choices change in place, and a repeated or empty one writes nothing", async () => {
  const { box, project } = await withRules({});
  await recordStandards(project, { keep: [], skip: [] });
  expect(box.exists(".belay")).toBe(false);
  box.write(LIST, "\uFEFFOurs\r\n\r\n* [X] a.md (Ana's)\r\n- [X] b.md\r\n");
  for (const _twice of [1, 2]) await recordStandards(project, { keep: ["b.md", "c.md"], skip: ["./a.md"] });
  expect(box.read(LIST)).toBe("\uFEFFOurs\r\n\r\n* [ ] a.md (Ana's)\r\n- [X] b.md\r\n- [x] `c.md`\r\n");
});

test("a newer format is refused, untouched", async () => {
  const { box, project, survey } = await withRules({ ".belay/VERSION": "9\n" });
  await expect(recordStandards(project, { keep: ["a.md"], skip: [] })).rejects.toThrow("Update Belay");
  await expect(survey()).rejects.toThrow("Update Belay");
  expect(box.exists(LIST)).toBe(false);
});
