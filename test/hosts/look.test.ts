import { visibleWidth } from "@earendil-works/pi-tui";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { Cards } from "../../src/hosts/pi/ui/cards.ts";
import { footerLines } from "../../src/hosts/pi/ui/footer.ts";

const theme = {
  fg: (_colour, text) => `\x1b[31m${text}\x1b[39m`,
  bg: (_colour, text) => `\x1b[41m${text}\x1b[49m`,
  bold: (text) => text,
};
const FACTS = {
  title: "Tea timer",
  status: "S1 (1/2) · unproven",
  state: "unproven",
  branch: "main",
  percent: 12.4,
  window: 200_000,
  dollars: 1.5,
  subscription: false,
  others: [],
};
const TOOLS = ["plan", "verify", "finish", "note", "ask", "map", "delegate"].map((name) => `belay_${name}`);

function card(tool, text, more, width = 60, styled = true) {
  const row = { args: {}, outputPad: 1, keyText: () => "ctrl+o", ...more };
  const cards = new Cards(() => styled);
  const result = cards.result(tool, { content: [{ type: "text", text }] }, theme, row);
  return [...cards.call(tool, theme, row).render(width), ...result.render(width)];
}

afterEach(() => vi.unstubAllEnvs());

test("the footer takes one line where it fits, and loses nothing at 60 columns", () => {
  vi.stubEnv("NO_COLOR", "1");
  expect(footerLines(FACTS, theme, 80)).toEqual([
    expect.stringMatching(/^ ● Tea timer · S1 \(1\/2\) · unproven +main · 12% of 200k · \$1\.50$/),
  ]);
  const long = { ...FACTS, title: "茶".repeat(40), branch: "b".repeat(80), percent: null, others: ["\x1b[32mmcp:\n3"] };
  expect(footerLines(long, theme, 60)).toEqual([
    expect.stringMatching(/^ ● 茶+… · S1 \(1\/2\) · unproven$/),
    expect.stringMatching(/^ b+… · \?% of 200k · \$1\.50$/),
    " mcp: 3",
  ]);
});

test("a card is short, keeps the end of a failure, and expands to its input and whole result", () => {
  vi.stubEnv("NO_COLOR", "1");
  const text = `${Array.from({ length: 30 }, (_, line) => `line ${line}`).join("\n")}\n\nState: failed. Next: fix it.`;
  const args = { message: "Ring\n\nIt was silent.", summary: "Rang." };
  expect(card("belay_finish", text, { args })).toEqual([
    " ✓ Finish Ring",
    ...[0, 1, 2, 3].map((line) => ` │ line ${line}`),
    " │ … 26 more lines, ctrl+o to expand",
  ]);
  expect(card("belay_finish", text, { args, isError: true }).join("\n")).toMatch(
    /^ ✗ Finish.*line 0.*22 more.*line 29$/s,
  );
  expect(card("belay_finish", text, { args, expanded: true }).join("\n")).toMatch(
    /It was silent.*Rang.*line 15.*line 29$/s,
  );
});

test("whatever the text and the input, no line is too wide, and NO_COLOR leaves no escape", () => {
  const text = fc.string({
    unit: fc.constantFrom("a", "word ", "茶", "😀", "\n", "\t", "\r", "\x1b[2J"),
    maxLength: 60,
  });
  const keys = fc.constantFrom("title", "slices", "criteria", "message", "options", "fields", "paths", "role", "task");
  const args = fc.option(fc.dictionary(keys, fc.oneof(text, fc.jsonValue({ maxDepth: 2 }))));
  const row = fc.record({ args, expanded: fc.boolean(), isError: fc.boolean() });
  const property = fc.property(
    fc.constantFrom(...TOOLS),
    text,
    row,
    fc.integer({ min: 10, max: 120 }),
    fc.boolean(),
    fc.boolean(),
    (tool, words, more, width, styled, colour) => {
      vi.stubEnv("NO_COLOR", colour ? "" : "1");
      const lines = [
        ...card(tool, words, more, width, styled),
        ...footerLines({ ...FACTS, title: words, branch: words }, theme, width),
      ];
      for (const line of lines) {
        expect(visibleWidth(line)).toBeLessThanOrEqual(width);
        expect(line).not.toMatch(/[\r\n\t]|\[2J/);
        if (!colour) expect(line.replaceAll("\x1b[0m", "")).not.toContain("\x1b");
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 200 });
});
