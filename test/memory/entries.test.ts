import fc from "fast-check";
import { expect, test } from "vitest";
import { catalogueOf } from "../../src/memory/catalogue.ts";
import { dateIn } from "../../src/memory/dates.ts";
import { bodyOf, entriesOf, idsIn } from "../../src/memory/entries.ts";
import { renderEntry } from "../../src/memory/render-entry.ts";

const read = (text, path = ".belay/LOG.md") => entriesOf({ path, text });
const brief = (text, path?) =>
  read(text, path).map(({ id, type, title, closed }) => [id, type, title, !!closed].join("|"));

const LOG = `# Log

### [LOG-001] - [DECISION] - ~~Use a kettle~~ - Task: S1 - **SUPERSEDED BY: LOG-002**
**Timestamp:** 2026-02-09 10:00

#### Why
It is there.

### [LOG-002] - [PIVOT] - Use an urn - it holds more

**Timestamp:** 2026-02-10 14:30
**Depends On:** LOG-001 (the kettle)

\`\`\`markdown
### [LOG-099] - [EXEC] - Only an example
\`\`\`

<!--
### [LOG-098] - [EXEC] - Commented out
-->
`;
const facts = (text) =>
  read(text).map((entry) => ({ ...entry, links: idsIn(entry.links), source: 0, start: 0, bodyStart: 0, end: 0 }));

test("reads headings and fields, and no heading in a fence or a comment", () => {
  expect(read(LOG)).toMatchObject([
    { id: "LOG-001", type: "DECISION", title: "Use a kettle", task: "S1", closed: { by: "LOG-002" } },
    { id: "LOG-002", title: "Use an urn - it holds more", at: "2026-02-10 14:30", links: "LOG-001 (the kettle)" },
  ]);
  expect(bodyOf(read(LOG)[0])).toBe("#### Why\nIt is there.");
});

test.each([
  ["CRLF and a BOM", `\uFEFF${LOG.replaceAll("\n", "\r\n")}`],
  ["CR", LOG.replaceAll("\n", "\r")],
  ["no title, and a BOM", `\uFEFF${LOG.replace("# Log\n\n", "")}`],
  ["lower case", LOG.replace(/\[[A-Z]+(-\d+)?\]|Timestamp|Task/g, (word) => word.toLowerCase())],
  ["other dashes", LOG.replace(/\] - /g, "] — ")],
  ["no brackets", LOG.replace(/\[(LOG-00\d|DECISION|PIVOT)\]/g, "$1")],
  ["unpadded numbers", LOG.replaceAll("LOG-00", "LOG-")],
  [
    "other dates",
    LOG.replace("2026-02-09 10:00", "9 Feb 2026, 10:00").replace("2026-02-10 14:30", "February 10, 2026 2:30 pm"),
  ],
  ["fields as bullets", LOG.replace(/^\*\*/gm, "- **")],
])("%s changes nothing", (_name, text) => expect(facts(text)).toEqual(facts(LOG)));

test("a date that reads two ways is no date", () => expect(dateIn("01/02/2026")).toBe(""));

test("a fence that is never closed, or a merge conflict, hides no entry", () => {
  const [one, two] = ["### [LOG-001] - [BUG] - One", "### [LOG-002] - [BUG] - Two"];
  expect(read(`${one}\n\`\`\`\n${two}\n`)).toHaveLength(2);
  expect(read(`${one}\n\`\`\`\n<!-- end a -->\n${two}\n\`\`\`\nx\n\`\`\`\n`)).toHaveLength(2);
  expect(read(`<<<<<<< HEAD\n${one}\n=======\n${two}\n>>>>>>> other\n`)).toHaveLength(2);
});

test.each([
  [
    "bullets",
    "# Decisions\n\n- Use an urn\n* No sugar,\n  ever\n1) ~~Use a kettle~~\n",
    ["Use an urn|false", "No sugar, ever|false", "Use a kettle|true"],
  ],
  [
    "headings",
    "## Use an urn\n\nIt holds more.\n\n## No sugar\n- Why: teeth\n",
    ["Use an urn|false", "No sugar|false"],
  ],
  [
    "groups",
    "## Water\n\n- Use an urn\n\n## Superseded\n\n- Use a kettle\n",
    ["Water: Use an urn|false", "Use a kettle|true"],
  ],
  [
    "a sentence over its reasons",
    "This file records our decisions.\n\n## Closed source for now\n- Rivals\n",
    ["Closed source for now|false"],
  ],
  [
    "ticks and plain words",
    "- [x] REST only\n- Tea is superseded by coffee\n",
    ["REST only|false", "Tea is superseded by coffee|false"],
  ],
  [
    "a table",
    "| When | What |\n|---|---|\n| May | An urn |\n| June | `a/**` |\n",
    ["May — An urn|false", "June — `a/**`|false"],
  ],
  ["records", "## 1. Use an urn\n### Context\nCrowds.\n### Decision\nAn urn.\n", ["Use an urn|false"]],
  [
    "fields",
    "## Entries\n\n- Date: YYYY-MM-DD\n  - Decision:\n- Date: 2026-02-10\n  - Decision: Use an urn\n",
    ["Use an urn|false"],
  ],
  ["placeholders", "Decisions\n=========\n\n- None yet\n- TBD\n\n[Add decisions here]\n<!-- - Hidden -->\n", []],
])("decisions written by hand as %s", (_name, text, expected) => {
  for (const saved of [text, `\uFEFF${text.replaceAll("\n", "\r\n")}`]) {
    expect(brief(saved, ".belay/DECISIONS.md")).toEqual(expected.map((rest) => `|DECISION|${rest}`));
  }
});

test("a heading that a person adds within an entry starts nothing", () => {
  const text =
    "### [LOG-001] - [DECISION] - Urn\n**Timestamp:** 2026-01-01 <!-- k -->\n\n## Options\n- Kettle\n<!-- end k -->\n";
  expect(brief(text, ".belay/DECISIONS.md")).toEqual(["LOG-001|DECISION|Urn|false"]);
});

test("inbox items are open or resolved", () => {
  const text =
    "- [x] Buy cups\n- [ ] Buy pots\n### [LOOP-001] - Mugs? - Status: Resolved\n### [LOOP-002] - Lids? - Status: Open\n";
  expect(brief(text, ".belay/INBOX.md")).toEqual([
    "|INBOX|Buy cups|true",
    "|INBOX|Buy pots|false",
    "LOOP-001|INBOX|Mugs?|true",
    "LOOP-002|INBOX|Lids?|false",
  ]);
});

test("two entries that share an id are told apart, and a copy is not counted twice", () => {
  const entry = (title, at) => `### [LOG-001] - [DECISION] - ${title}\n**Timestamp:** 2026-01-0${at}\n\n`;
  const { notes } = catalogueOf([
    { path: ".belay/LOG.md", text: entry("Later", 2) + entry("Earlier", 1) },
    { path: ".belay/DECISIONS.md", text: entry("Earlier, reworded", 1) },
  ]);
  expect(notes.map(({ ref, title, copies }) => [ref, title, copies.length])).toEqual([
    ["LOG-001", "Earlier", 1],
    ["LOG-001b", "Later", 0],
  ]);
});

test("whatever a note says, it reads back as one entry with its own fields", () => {
  const piece = fc.constantFrom(
    ...["\n", "\r", "\u2028", " ", "```", "~~~", "~~", "**", "# ", "<!--", "-->", "<!-- end a -->", "tea", "\uFEFF"],
    ...["### [LOG-009] - [BUG] - Forged", "#### **[LOG-9]**", " - Task: S9", " - SUPERSEDED BY: LOG-9", "(superseded)"],
    "**Supersedes:** LOG-001",
  );
  const words = fc.array(piece).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(fc.array(fc.tuple(words, words, words), { maxLength: 3 }), (notes) => {
      const drafts = notes.map(([title, body, text], n) => ({
        ...{ id: `LOG-00${n + 1}`, type: "BUG", title: `T${title}`, at: "2026-01-01 10:00 UTC", key: `k${n}` },
        ...{ dependsOn: [], supersedes: [], body, evidence: [{ path: "a", lines: "1", text }] },
      }));
      const text = drafts.map(renderEntry).join("\n\n");
      // A second space sends an entry down the lenient way, which must agree with the quick one.
      expect(facts(text.replace(/^###(?= \[LOG-00\d\] - \[BUG\] - T)/gm, "### "))).toEqual(facts(text));
      expect(read(text)).toMatchObject(
        drafts.map(({ id, key }) => ({ id, key, type: "BUG", task: "", closed: undefined, supersedes: [] })),
      );
    }),
    { seed: 4, numRuns: 1_500 },
  );
});
