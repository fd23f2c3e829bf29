import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { inertLine } from "../../src/system/text/markdown.ts";

test("no tag, image or link forms in an inert line, whatever backticks and backslashes stand round it", () => {
  const markdown = new MarkdownIt({ html: true });
  const piece = fc.constantFrom("<details>", "![a](b)", "[a](b)", "<!--", "`", "``", "\\", " ", "\n\n", "a", "~~~");
  const line = fc.array(piece).map((pieces) => inertLine(pieces.join("").trim()));
  fc.assert(
    fc.property(line, line, (one, two) => {
      expect(markdown.render(`- ${one} (${two})`)).not.toMatch(/<(?:details|img|a |!--|pre)/);
    }),
    { seed: 15, numRuns: 3_000 },
  );
  expect(inertLine("Use `<b>` and ``a ` [b]``")).toBe("Use `<b>` and ``a ` [b]``");
});
