import fc from "fast-check";
import { expect, test } from "vitest";
import { offerRules, RULE_TOKENS } from "../../src/standards/offer.ts";
import { pathsNamedIn } from "../../src/standards/shell-paths.ts";
import { tokensOf } from "../../src/system/text/wording.ts";
import { sandbox } from "../support/sandbox.ts";

const rule = (path, text, more = {}) => ({
  path,
  text,
  tool: "Cursor",
  folder: "",
  wayDown: "",
  status: "kept",
  when: "always",
  ...more,
});

function conversation() {
  const told = [];
  return (rules, occasion = {}) => {
    const offer = offerRules(rules, { ...occasion, told });
    told.push(...(offer?.told ?? []));
    return offer?.text;
  };
}

test("each kind of rule arrives at its own time, once", () => {
  const send = conversation();
  const rules = [
    rule("a.md", "ALWAYS"),
    rule("sql.md", "FILES", { when: "files", globs: ["**/*.sql"] }),
    rule("pick.md", "CHOICE", { when: "choice", description: "Releases" }),
    rule("rules/hand.mdc", "MANUAL", { when: "manual" }),
    rule("off.md", "NEVER", { when: "never" }),
    ...["undecided", "skipped", "follows", "pi"].map((status) => rule(`${status}.md`, "UNSENT", { status })),
  ];
  const first = send(rules);
  expect(first.match(/[A-Z]{5,}/g)).toEqual(["ALWAYS"]);
  expect(first).toContain("- pick.md: Releases");
  expect(send(rules, { touched: ["a.ts"], words: "by hand, @off" })).toBeUndefined();
  expect(send(rules, { touched: ["db/a.sql"] }).match(/[A-Z]{5,}/g)).toEqual(["FILES"]);
  expect(send(rules, { words: "Use @hand." }).match(/[A-Z]{5,}/g)).toEqual(["MANUAL"]);
  expect(send(rules, { touched: ["b.sql"], words: "@hand" })).toBeUndefined();
});

test("a changed rule replaces the old one, and a skipped one is taken back", () => {
  const send = conversation();
  send([rule("a.md", "One")]);
  expect(send([rule("a.md", "Two")])).toMatch(/no longer holds: a.md.*Two/s);
  expect(send([rule("a.md", "One")])).toMatch(/no longer holds: a.md.*One/s);
  expect(send([rule("a.md", "One", { status: "skipped" })])).toMatch(/no longer holds: a.md.$/);
  expect(send([])).toBeUndefined();
});

test("one text is sent once, though each folder that it covers is named", () => {
  const rules = ["a/", "b/"].map((folder) => rule(`${folder}AGENTS.md`, "SAME </rule>", { when: "files", folder }));
  const text = conversation()(rules, { touched: ["a/x", "b/x"] });
  expect(text.match(/SAME|<\/rule>/g)).toEqual(["SAME", "</rule>", "</rule>"]);
  expect(text).toContain('applies="for files in b/">\nThe same text as a/AGENTS.md.');
});

test("the budget holds, and every rule is either sent whole or named", () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 30_000 }), { minLength: 1, maxLength: 25 }), (sizes) => {
      const rules = sizes.map((size, n) => rule(`r${n}.md`, `${n}:${"x".repeat(size)}.`));
      const send = conversation();
      const sent = send(rules);
      expect(tokensOf(sent)).toBeLessThan(RULE_TOKENS + 500);
      for (const { path, text } of rules)
        expect(sent.includes(`\n${text}\n`)).not.toBe(sent.includes(`- ${path}: always`));
      expect(send(rules)).toBeUndefined();
    }),
    { seed: 4, numRuns: 30 },
  );
});

test("a shell command names the files that exist", async () => {
  const box = await sandbox({ git: false, files: { "test/a.py": "", "web/my b.ts": "", Makefile: "" } });
  const named = (command) => pathsNamedIn(command, box.dir).map((path) => path.slice(box.dir.length + 1));
  expect(named("npm test && echo gone.sql")).toEqual([]);
  expect(named("pytest test/a.py::one|tee --file=Makefile")).toEqual(["test/a.py", "Makefile"]);
  expect(named("cd web && cat 'my b.ts'")).toEqual(["web", "web/my b.ts"]);
  expect(named(`python -c "open('test/a.py')"`)).toEqual(["test/a.py"]);
});
