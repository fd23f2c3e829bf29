import fc from "fast-check";
import { expect, test } from "vitest";
import { parsePlan } from "../../src/plan/parse.ts";
import { edited, markdownish, PLAN, parsed, RUNS, TEXT } from "./samples.ts";

const FILES = "`src/timer.ts`, `test/**/*.{ts,js}`";
const CHECK = "Check: `node --test test/timer.test.js`";

test.each([
  ["the clean file", TEXT],
  ["CRLF and a BOM", `\uFEFF${edited(/\n/g, "\r\n")}`],
  ["CR", edited(/\n/g, "\r")],
  ["no final newline", TEXT.trimEnd()],
  ["trailing spaces", edited(/(?<!build)\n/g, "  \n")],
  ["other bullets", edited(/- /g, "* ")],
  ["pasted bullets", edited(/- (?=C\d)/g, "• ")],
  ["numbered slices", edited(/^- \[/gm, "3) [")],
  ["numbered criteria", edited(/- (?=C\d)/g, "1. ")],
  ["an indented slice", edited("- [ ] S2", "  - [ ] S2")],
  ["no space before the box", edited(/- \[/g, "-[")],
  ["an unknown mark", edited("[ ]", "[~]")],
  ["an empty box", edited("[ ]", "[]")],
  ["no checkbox", edited("[ ] ", "")],
  ["a slice as a heading", edited("- [ ] S2", "### S2")],
  ["tabs", edited(/^ {2}-/gm, "\t-", edited(/^ {4}/gm, "\t  "))],
  ["fields without bullets", edited(/^ {2}- /gm, "  ")],
  ["fields without indentation", edited(/^ {2}/gm, "")],
  ["letter case", edited("## Slices", "## SLICES", edited("Depends on: S1", "depends ON: s1"))],
  ["heading levels", edited(/^## /gm, "# ")],
  ["underlined headings", edited(/^## (.*)/gm, "$1\n---")],
  ["colons and bold in headings", edited(/^## (.*)/gm, "### **$1:**")],
  ["bold keys", edited(/(Files|Check):/g, "**$1:**", edited(/Criteria:/g, "**Criteria**:"))],
  ["bold ids", edited(/\b([SC]\d)\b/g, "**$1**")],
  ["a bold slice line", edited("S2: Ring the bell", "**S2: Ring the bell**")],
  ["dashes after ids", edited(/([SC]\d):/g, "$1 -")],
  ["blank lines", edited(/\n(?= *- )/g, "\n\n")],
  ["rewrapped prose", edited(/ (right|down|the bell|dependencies)/g, "\n  $1")],
  ["rewrapped fields", edited(/ (`test|test\/timer|C2$)/gm, "\n    $1")],
  ["front matter", `---\ntitle: x\n# comment\n---\n${TEXT}`],
  ["a line on top", `Exported from my notes\n\n${TEXT}`],
  [
    "comments",
    edited(
      "- [ ] S2: Ring the bell",
      "<!--\n- [ ] S7: Later\n\n  - Files: `x`\n-->\n- [ ] S2: Ring <!-- ? --> the bell",
    ),
  ],
  ["a comment between files", edited(", `test", ",\n    <!-- `old.ts`, -->\n    `test")],
  ["HTML around slices", edited("## Slices\n", "## Slices\n<details>\n")],
  ["trailing commas", edited(/(\}`|C2)$/gm, "$1,")],
  ["files without backticks", edited("`pkg/__init__.py`", "pkg/__init__.py", edited(FILES, FILES.replaceAll("`", "")))],
  ["files escaped by a formatter", edited("`pkg/__init__.py`", "pkg/\\_\\_init\\_\\_.py")],
  ["Windows paths", edited("src/timer.ts", ".\\src\\timer.ts", edited("pkg/", "pkg\\"))],
  ["a remark after a file", edited("timer.ts`", "timer.ts` (new, small)")],
  ["files as a nested list", edited(` ${FILES}`, "\n    - src/timer.ts\n    - `test/**/*.{ts,js}`")],
  ["checks as a nested list", edited(CHECK, "Checks:\n    - node --test test/timer.test.js")],
  ["a check without backticks", edited(CHECK, `${CHECK.replaceAll("`", "")} <!-- quick -->`)],
  ["non-breaking spaces", edited(/(?<=[-:#\]]|--test) /g, "\u00a0")],
  ["a field that says none", edited(CHECK, `${CHECK}\n  - Depends on: none`)],
  ["unknown sections", `${TEXT}\n## Risks\n- S1: may be slow\n- [ ] Ask Ana\n\n### Notes\n\`\`\`\n## Slices\n\`\`\`\n`],
  [
    "notes in a slice",
    edited(CHECK, `${CHECK}\n  - Owner: Ana\n  - Note: see \`x\`\n    - \`y\`\n\nMind the kettle.\n\n### Phase 2`),
  ],
  ["notes among criteria", edited("- C2", "- Note: ask Ana\n\nThe rest can wait.\n\n- C2")],
  ["a rule under a field", edited(CHECK, `${CHECK}\n    ---`)],
])("reads the same plan with %s", (_name, text) => {
  expect(parsePlan(text)).toEqual({ ok: true, plan: PLAN, ticked: ["S1"], abandoned: false });
});

test("counts one of six differently written slices as done", () => {
  const heads = ["- [X]", "* [ ]", "+ [ ]", "3) [ ]", "  - [ ]", "- [~]"];
  const slices = heads.map((head, index) => `${head} S${index}: Step\n  - Files: a\n  - Criteria: C1, C2\n`);
  const { plan, ticked } = parsed(edited(/(?<=## Slices\n)[\s\S]*/, slices.join("")));
  expect([plan.slices.length, ticked]).toEqual([6, ["S0"]]);
});

test("keeps a comment that is an argument of a command", () => {
  for (const form of [
    "Check: grep '<!-- x -->' a",
    "Check:\n    - grep '<!-- x -->' a",
    "Check: `grep '<!-- x -->' a`",
  ]) {
    expect(parsed(edited(CHECK, form)).plan.slices[0]?.checks).toEqual(["grep '<!-- x -->' a"]);
  }
});

test("sees an abandoned plan only under the title", () => {
  expect(parsed(edited("timer\n", "timer\n**Status:** Abandoned\n")).abandoned).toBe(true);
  expect(parsed(edited("## Goal\n", "## Goal\nStatus: abandoned\n")).abandoned).toBe(false);
});

test.each([
  ["a misspelt key", edited("Check: `", "Chek: `"), 17, /"Chek" is not a field/],
  ["a misspelt key before a plain command", edited(CHECK, "Chekc: npm test"), 17, /not a field/],
  [
    "a misspelt key without a bullet",
    edited("down\n  - Files", "down\n  Chek: npm test\n  - Files"),
    15,
    /not a field/,
  ],
  ["another word for a key", edited(CHECK, "Verify: npm test"), 17, /not a field/],
  ["a key without its colon", edited("Check: `", "Check `"), 17, /which field/],
  ["a file on its own", edited(CHECK, "src/b.ts"), 17, /which field/],
  ["a quoted field", edited(`- ${CHECK}`, `> ${CHECK}`), 17, /not a field/],
  ["an unclosed backtick", edited("js`\n", "js\n"), 17, /backtick/],
  ["an unclosed fence", edited("    ```\n", ""), 22, /never ends/],
  ["a fence that swallows a slice", edited(CHECK, "Check:\n```sh\nls"), 18, /never ends/],
  ["an unclosed comment", edited("- [ ] S2", "<!--\n- [ ] S2"), 18, /comment never ends/],
  ["a code block under no key", edited("  - Check:\n", ""), 21, /code block/],
  ["text around a check", edited("js`\n", "js` && `ls`\n"), 17, /whole command/],
  ["two plain lines as one check", edited(CHECK, "Check: npm test\n    npm run lint"), 17, /whole command/],
  ["files with no commas", edited(FILES, "a.ts b.ts"), 15, /which files/],
  ["a backslash with two readings", edited(FILES, "my\\_file.py"), 15, /escape or a folder/],
  ["a misspelt key under another field", `${TEXT}    - Chek: ls\n`, 28, /not a field/],
  [
    "a key with no colon under the title",
    edited("down\n  - Files", "down\n  Check `ls`\n  - Files"),
    15,
    /which field/,
  ],
  ["an unclosed brace", edited(FILES, "a.{ts, b.ts"), 15, /which files/],
  ["a merge conflict", edited("- C2", "<<<<<<< HEAD\n- C2"), 11, /merge conflict/],
  ["a second section", `${TEXT}\n## slices\n`, 29, /second "Slices"/],
  ["a misspelt section", edited("## Slices", "## Slcies"), 13, /## Slices/],
  [
    "a slice under another heading",
    edited("- [ ] S2", "## Later\n- [ ] S2", edited("- C2: A bell rings", "")),
    19,
    /outside/,
  ],
  ["a criterion under another heading", `${TEXT}## Notes\n- C3: It is quiet\n`, 29, /outside/],
  ["a slice with no id", edited("S2: Ring", "Ring"), 18, /no id/],
  ["a slice with no id and no box", edited("[ ] S2: Ring", "Ring"), 19, /already has/],
  ["a slice in a table", `${TEXT}\n| S3 | Pour |\n`, 29, /looks like a slice/],
  ["a criterion with no id", edited("C2: A bell", "A bell"), 11, /no id/],
  ["a duplicate slice", edited("S2:", "s1:"), 18, /used twice/],
  ["a duplicate criterion", edited("- C2:", "- C1:"), 11, /used twice/],
  ["an unknown reference", edited("on: S1", "on: S7"), 26, /"S7"/],
  ["an absolute path", edited("src/timer", "/src/timer"), 15, /absolute/],
  ["an empty goal", edited(/Brew.*/, ""), 3, /no goal/],
  ["an empty file", "", 1, /Goal/],
  ["UTF-16", Buffer.from(TEXT, "utf16le").toString(), 1, /UTF-8/],
  ["a path in another encoding", Buffer.from(edited("timer.ts", "café.ts"), "latin1").toString(), 15, /UTF-8/],
  ["too many bytes", TEXT + "x".repeat(300_000), 1, /256 KB/],
  ["too many lines", TEXT + "- x\n".repeat(6_000), 1, /5000 lines/],
  ["lists without end", `${"- ".repeat(50_000)}x`, 1, /lists/],
])("names the line and cause of %s", (_name, text, line, cause) => {
  expect(parsePlan(text)).toEqual({ ok: false, line, cause: expect.stringMatching(cause) });
});

test("answers any damage with a plan or a line in the file", () => {
  const damage = fc.property(fc.nat(TEXT.length), fc.nat(12), markdownish, (at, cut, inserted) => {
    const text = TEXT.slice(0, at) + inserted + TEXT.slice(at + cut);
    const result = parsePlan(text);
    return result.ok || (result.line >= 1 && result.line <= text.split(/\r\n?|\n/).length && result.cause !== "");
  });
  fc.assert(damage, RUNS);
});
