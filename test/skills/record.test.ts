import fc from "fast-check";
import { expect, test } from "vitest";
import { parseRecord, renderEntry } from "../../src/skills/record-format.ts";

const ENTRY = {
  name: "tea",
  source: "npm:tea",
  hash: "ab12",
  managed: true,
  uses: [
    { work: "pot", slice: "S1", done: true },
    { work: "cup", slice: "S2", done: false },
  ],
};
const TEXT = `# Skills\n\n${renderEntry(ENTRY).join("\n")}\n`;

test.each([
  ["a BOM and CRLF", `\uFEFF${TEXT.replaceAll("\n", "\r\n")}`],
  ["other bullets, and tabs", TEXT.replaceAll("  - ", "\t* ").replace("- tea", "1. tea")],
  ["blank lines and trailing spaces", TEXT.replaceAll("\n", "  \n\n")],
  ["bold and capitals", TEXT.replace("- tea", "- **tea**").replace("Used by:", "**USED BY:**")],
  ["a wrapped line", TEXT.replace(", cup", ",\n    cup")],
  ["a line wrapped with no indent", TEXT.replace(", cup", ",\ncup")],
  ["a line wrapped before a remark", TEXT.replace(" (done)", "\n    (done)")],
  ["uses in a nested list", TEXT.replace(/ pot|, cup/g, (use) => `\n    - ${use.slice(-3)}`)],
  ["a note", TEXT.replace("  - Hash", "  - Ask before changing and/or moving it\n  - Hash")],
  ["a remark after the name", TEXT.replace("- tea", "- tea (for the kitchen)")],
  ["quoted copies", `<!--\n${TEXT}-->\n\`\`\`md\n${TEXT}\`\`\`\n${TEXT}`],
])("reads a record with %s", (_name, text) => {
  expect(parseRecord(text)).toMatchObject([{ ...ENTRY, doubtful: false }]);
});

test("what is written is read back, and no source can add a field or an entry", () => {
  const id = fc.stringMatching(/^[a-z0-9]{1,8}(-[a-z0-9]{1,8})?$/);
  const pieces = fc.constantFrom("\n", "`", "- x", "  - Managed: yes", "<!--", "<!", "--", "~~~", "é");
  const entry = fc.record({
    name: id,
    source: fc.string({ unit: pieces }),
    managed: fc.boolean(),
    uses: fc.array(fc.record({ work: id, slice: id, done: fc.boolean() })),
  });
  fc.assert(
    fc.property(entry, ({ source, ...rest }) => {
      expect(parseRecord(renderEntry({ ...rest, source }).join("\n"))).toMatchObject([{ ...rest, doubtful: false }]);
    }),
    { seed: 1, numRuns: 300 },
  );
});
