import { expect, test } from "vitest";
import { rulesFor } from "../../src/standards/survey.ts";
import { front, withRules } from "./project.ts";

const LIST = ".belay/STANDARDS.md";
const pathsOf = (rules) => rules.map(({ path }) => path);

test.each([true, false])("finds nested rules and leaves borrowed ones (git: %s)", async (git) => {
  const own = [
    "CLAUDE.local.md",
    ".claude/CLAUDE.md",
    ".clinerules/a.txt",
    "a b/é/AGENTS.md",
    "web/.cursor/rules/x/a.mdc",
  ];
  const others = ["node_modules/x/AGENTS.md", "dist/AGENTS.md", "web/vendor/x/.cursorrules"];
  const files = Object.fromEntries([...own, ...others].map((path) => [path, path]));
  const { statuses, box } = await withRules(
    { ...files, ".gitignore": "dist/\nCLAUDE.local.md\n.clinerules\n" },
    { git },
  );
  expect(Object.keys(await statuses()).sort()).toEqual(own.sort());
  expect(box.exists(".belay")).toBe(false);
});

test("what Pi loads is known by its path or its text, and its imports are Belay's", async () => {
  const { box, statuses, ask } = await withRules({
    "CLAUDE.md": "Use tabs. See @docs/a.md",
    "docs/a.md": "A @b.md",
    "docs/b.md": "B",
    ".cursor/rules/copy.mdc": front("alwaysApply: true", "Use tabs. See @docs/a.md").replaceAll("\n", "\r\n"),
    ".windsurfrules": "Global.",
    "web/AGENTS.md": "Web.",
  });
  box.sh("ln -s CLAUDE.md .cursorrules");
  expect(await statuses({ cwd: `${box.dir}/web`, loaded: [{ path: "/elsewhere.md", content: "Global.\n" }] })).toEqual({
    ...Object.fromEntries(
      ["CLAUDE.md", ".cursorrules", ".cursor/rules/copy.mdc", ".windsurfrules", "web/AGENTS.md"].map((path) => [
        path,
        "pi",
      ]),
    ),
    "docs/a.md": "undecided",
    "docs/b.md": "follows",
  });
  expect((await ask([])).questions[0].body).toContain(
    "docs/a.md (Claude Code; always; with CLAUDE.md), which brings docs/b.md",
  );
});

test("a CLAUDE.md that only imports AGENTS.md is no question", async () => {
  const { ask } = await withRules({ "AGENTS.md": "A", "CLAUDE.md": "@AGENTS.md\n" });
  expect((await ask([])).questions).toEqual([]);
});

test("bad files are named and the rest load; a link loads once", async () => {
  const { box, survey, ask, project } = await withRules({
    ".cursorrules": "Good.",
    ".clinerules/wide.md": "a\0b\0",
    ".clinerules/big.md": "a".repeat(300_000),
    ".cursor/rules/a.mdc": front("alwaysApply: true"),
  });
  box.sh("ln -s gone GEMINI.md; ln -s .cursorrules .continuerules; ln -s . .clinerules/loop; ln -s gone .kiro");
  box.sh("mkdir .claude; ln -s ../.cursor/rules .claude/rules");
  expect((await survey()).problems.sort()).toEqual([
    ".clinerules/big.md is larger than the limit of 256 KB.",
    ".clinerules/wide.md is not UTF-8 text. Save it as UTF-8.",
    ".kiro is a link that leads nowhere.",
    "GEMINI.md is a link that leads nowhere.",
  ]);
  expect((await ask(["keep"])).questions[0].title).toContain("2 rule files");
  expect(pathsOf(rulesFor(project, []))).toEqual([".cursor/rules/a.mdc", ".cursorrules"]);
});

test("imports stop at a cycle and after four hops", async () => {
  const chain = Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`${n}.md`, `Text ${n} @${n + 1}.md @1.md @GEMINI.md`]));
  const { survey } = await withRules({ ...chain, "GEMINI.md": "Ask @ana about @./1.md and @gone.md" });
  const { rules, problems } = await survey();
  expect(pathsOf(rules)).toEqual(["GEMINI.md", "1.md", "2.md", "3.md", "4.md"]);
  expect(problems).toEqual([
    expect.stringContaining("gone.md, which does not exist"),
    expect.stringContaining("5.md, which is more than 4"),
  ]);
});

test("one question covers all; a dismissal writes nothing; only new files are asked about", async () => {
  const { box, ask, statuses } = await withRules({
    ".cursorrules": "A",
    "GEMINI.md": "B",
    ".clinerules/off.md": front("paths: []"),
  });
  const asked = new Set<string>();
  expect((await ask([], asked)).questions).toHaveLength(1);
  expect((await ask([], asked)).questions).toEqual([]);
  expect(box.exists(".belay")).toBe(false);
  await ask(["each", "skip"]);
  expect(await statuses()).toMatchObject({ ".cursorrules": "skipped", "GEMINI.md": "undecided" });
  box.write("web/AGENTS.md", "C");
  expect((await ask(["keep"])).questions).toMatchObject([{ body: expect.not.stringContaining(".cursorrules") }]);
  expect(box.read(LIST)).toMatch(/\n- \[ \] `.cursorrules`\n- \[x\] `GEMINI.md`\n- \[x\] `web\/AGENTS.md`\n$/);
  expect((await ask([])).questions).toEqual([]);
});

test("leaving the project takes consent on this machine, which the list cannot give", async () => {
  const list = ["GEMINI.md", ".cursorrules", "../import.md", "../listed.md", ".env"]
    .map((path) => `- [x] ${path}\n`)
    .join("");
  const { box, project, ask } = await withRules({
    "GEMINI.md": "See @../import.md @.git/HEAD",
    ".env": "Private",
    [LIST]: list,
  });
  for (const name of ["import", "link", "listed", "other"]) box.write(`../${name}.md`, `Private ${name}`);
  box.sh("ln -s ../link.md .cursorrules");
  const texts = () => rulesFor(project, []).map(({ text }) => text);
  expect(JSON.stringify(await ask([]))).not.toMatch(/Private|refs\/heads/);
  expect(texts()).toHaveLength(1);
  expect((await ask(["each", "keep", "skip", "keep"])).questions[0].title).toContain("3 files outside");
  expect(texts()).toEqual(["See @../import.md @.git/HEAD", "Private import", "Private link"]);
  expect(box.read(LIST)).toBe(list);
  box.sh("ln -sf ../other.md .cursorrules");
  expect(texts()).toHaveLength(2);
});

test("globs start from the folder of the rule", async () => {
  const { project, ask } = await withRules({
    "AGENTS.md": "Root.",
    ".claude/rules/top.md": front("paths: '*.md'", "Top."),
    "web/AGENTS.md": "Web.",
    "web/.cursor/rules/src.mdc": front("globs: src/**, !src/gen/**", "Source."),
  });
  await ask(["keep"]);
  const texts = (path) => rulesFor(project, [path]).map(({ text }) => text);
  expect(texts("a.md")).toEqual(["Top.", "Root."]);
  expect(texts("web/src/a.md")).toEqual(["Root.", "Source.", "Web."]);
  expect(texts("web/src/gen/a.ts")).toEqual(["Root.", "Web."]);
  for (const path of ["src/a.md", "website/a.ts", "../a.md"]) expect(texts(path)).toEqual(["Root."]);
});

test("a project inside a repository gets the rules above it, and a file listed by hand", async () => {
  const files = {
    ".cursor/rules/a.mdc": front("globs: app/src/**"),
    "app/docs/style.md": "Style.",
    "app/lib/AGENTS.md": "Lib.",
    "other/AGENTS.md": "Other.",
    [`app/${LIST}`]: "- docs/style.md\n- gone.md\n",
  };
  const { project, ask, survey } = await withRules(files, { folder: "app" });
  await ask(["keep"]);
  expect(pathsOf(rulesFor(project, ["src/a.ts", "lib/a.ts"]))).toEqual([
    "../.cursor/rules/a.mdc",
    "lib/AGENTS.md",
    "docs/style.md",
  ]);
  expect(await survey()).toMatchObject({ missing: ["gone.md"], problems: [] });
});
