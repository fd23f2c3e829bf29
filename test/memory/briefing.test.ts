import fc from "fast-check";
import { expect, test } from "vitest";
import { composeBriefing } from "../../src/memory/briefing.ts";
import { catalogueOf } from "../../src/memory/catalogue.ts";
import { purposeOf } from "../../src/memory/purpose.ts";
import { tokensOf } from "../../src/system/text/wording.ts";

const entry = (n, type, title, body = "") => `### [LOG-${n}] - [${type}] - ${title}\n\n${body}\n\n`;

function brief(files, task = "", tokens = 600, project = "") {
  const { notes } = catalogueOf(Object.entries(files).map(([name, text]) => ({ path: `.belay/${name}.md`, text })));
  return composeBriefing({ ...purposeOf(project), notes, works: [], references: [], problems: [] }, task, tokens).text;
}

test("of thirty decisions it shows the newest and the relevant, and says where the rest are", () => {
  const all = Array.from({ length: 30 }, (_, n) =>
    entry(n + 1, "DECISION", n === 2 ? "Invoices are never edited" : `Rule ${n + 1}`, "A reason. ".repeat(15)),
  );
  const text = brief({ DECISIONS: all.join("") }, "Let the clerk correct an invoice");
  expect(text).toContain("Invoices are never edited");
  expect(text).toContain("Rule 30");
  expect(text).not.toContain("Rule 4 ");
  expect(text).toContain(`(${30 - text.match(/^- \[LOG/gm).length} more in .belay/DECISIONS.md)`);
});

test("it holds what stands: open blockers, the last checkpoint, and a decision as it was edited", () => {
  const LOG = [
    entry(1, "DECISION", "Use a kettle - **SUPERSEDED BY: LOG-2**"),
    `${entry(2, "DECISION", "Use an urn")}<!-- end a -->\n`,
    entry(3, "BLOCKER", "No power"),
    entry(4, "BLOCKER", "No water"),
    "### [LOG-5] - [DISCOVERY] - Power is back\n**Supersedes:** LOG-3\n\n",
    entry(6, "CHECKPOINT", "Old news"),
    entry(7, "CHECKPOINT", "Urn half fitted", "Done: the tap\nNext: fit the lid"),
    entry(8, "BUG", "Drips"),
  ].join("");
  const text = brief({ LOG, DECISIONS: `${entry(2, "DECISION", "Use a big urn")}<!-- end a -->\n`, INBOX: "- Mugs\n" });
  expect(text).toMatch(/No water.*Urn half fitted\n {2}Next: fit the lid.*Use a big urn.*INBOX.md \(1 open item\)/s);
  expect(text).not.toMatch(/kettle|No power|Old news|Drips/);
});

const PROJECT =
  "# Cafe\n\n## Purpose\n\nServe tea\nquickly.\n\n## Constraints\n\n- Works offline\n- TBD\n\n## Success\n\n- Smiles\n";

test.each([
  ["as it is", PROJECT],
  ["with CRLF and a BOM", `\uFEFF${PROJECT.replaceAll("\n", "\r\n")}`],
  ["with other bullets and letter case", PROJECT.replaceAll("- ", "* ").replace("Constraints", "CONSTRAINTS:")],
  [
    "with bold or underlined headings",
    PROJECT.replace("## Purpose", "**Goal**").replace("## Constraints", "Constraints\n---"),
  ],
  ["with the purpose under the title", PROJECT.replace("## Purpose\n", "*Initialized: today*\n<!-- Fill in -->")],
])("PROJECT.md is read %s", (_name, text) => {
  expect(purposeOf(text)).toEqual({
    purpose: ["Serve tea quickly."],
    constraints: ["- Works offline"],
    others: ["Success"],
  });
});

test("constraints reach the model as they were meant", () => {
  const lines = [
    "- Tests live in `test/**/*.ts` and src/gen/**",
    "- Network access: none",
    "- Todo lists stay private",
  ];
  const text = `# Cafe\n\nServes tea.\n\n## About the author\nLikes cats.\n\n## Constraints\n${lines.join("\n")}\n- **Build** with:\n  \`\`\`sh\n  make tea\n  \`\`\`\n`;
  expect(purposeOf(text)).toEqual({
    purpose: ["Serves tea."],
    constraints: [...lines, "- Build with: `make tea`"],
    others: ["About the author"],
  });
});

test("a template that nobody filled in gives no briefing", () => {
  const project =
    "# [Name]\n\n## Goal\n\n[Describe it]\n\n## Constraints\n\n- **[Type]:** [What] - [Why]\n- TODO: ask\n- _(pending)_\n";
  expect(brief({ DECISIONS: "# Decisions\n\n- None yet\n" }, "", 600, project)).toBe("");
});

test("any memory fits its budget", () => {
  const words = fc.lorem({ maxCount: 150, size: "max" });
  const notes = fc.array(fc.tuple(fc.constantFrom("DECISION", "BLOCKER", "CHECKPOINT", "EXEC"), fc.lorem(), words), {
    maxLength: 40,
    size: "max",
  });
  fc.assert(
    fc.property(notes, words, fc.integer({ min: 200, max: 2_000 }), (all, text, tokens) => {
      const LOG = all.map((note, n) => entry(n + 1, ...note)).join("");
      expect(
        tokensOf(brief({ LOG }, text, tokens, `## Goal\n${text}\n## Constraints\n- ${text}\n- ${text}`)),
      ).toBeLessThanOrEqual(tokens);
    }),
    { seed: 5, numRuns: 60 },
  );
});
