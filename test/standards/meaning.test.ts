import fc from "fast-check";
import { expect, test } from "vitest";
import { globsIn, plainText } from "../../src/standards/frontmatter.ts";
import { readImports } from "../../src/standards/imports.ts";
import { readRules } from "../../src/standards/read-rules.ts";
import { FORMATS, formatOf } from "../../src/standards/tools.ts";
import { front } from "./project.ts";

const read = (path, text) => readRules(formatOf(path).format, path, plainText(text));
const files = (...globs) => ({ when: "files", globs });
const choice = (description) => ({ when: "choice", description });
const [always, manual, never] = ["always", "manual", "never"].map((when) => ({ when }));
const CLAUDE = ".claude/rules/a.md";
const COPILOT = ".github/instructions/a.instructions.md";
const CURSOR = ".cursor/rules/a.mdc";
const WINDSURF = ".windsurf/rules/a.md";
const CONTINUE = ".continue/rules/a.md";
const CLINE = ".clinerules/a.md";
const KIRO = ".kiro/steering/a.md";

test.each([
  ...[CLAUDE, CONTINUE, CLINE, KIRO, ".cursorrules", ".clinerules"].map((path) => [path, undefined, always]),
  [CURSOR, undefined, manual],
  [COPILOT, undefined, manual],
  [CLAUDE, 'paths:\n  - "src/**/*.{ts,tsx}"\n  - lib/**', files("src/**/*.{ts,tsx}", "lib/**")],
  [CLAUDE, "paths:\n- **/*.ts # typed\n- *.md", files("**/*.ts", "*.md")],
  [COPILOT, "applyTo: '**/*.ts,**/*.tsx'", files("**/*.ts", "**/*.tsx")],
  [COPILOT, "description: For releases", choice("For releases")],
  [CURSOR, "globs: *.sql, db/**/*.{ts,js}\nalwaysApply: false", files("**/*.sql", "db/**/*.{ts,js}")],
  [CURSOR, "description:\nglobs:\nalwaysApply: false", manual],
  [CURSOR, "globs: *.sql\nalwaysApply: true", always],
  [CURSOR, 'AlwaysApply: "True"', always],
  [CURSOR, "description: Use when: releasing\nglobs: []", choice("Use when: releasing")],
  [CURSOR, "description: >\n  Two\n  lines", choice("Two lines")],
  [CURSOR, "globs: [*.py, 'a/*.ts']", files("**/*.py", "a/*.ts")],
  [CURSOR, "globs: {a,b}/*.py", files("{a,b}/*.py")],
  [CURSOR, "globs: [id]/*.ts, [a]/b/[c]", files("[id]/*.ts", "[a]/b/[c]")],
  [WINDSURF, "trigger: always_on\nglobs: *.py", always],
  [".devin/rules/a.md", "trigger: glob\nglobs: *.py", files("**/*.py")],
  [WINDSURF, "trigger: model_decision\ndescription: Tests", choice("Tests")],
  [WINDSURF, "trigger: manual\ndescription: Tests", manual],
  [CONTINUE, "name: A\ndescription: Tests", always],
  [CONTINUE, "globs: a/**", files("a/**")],
  [CONTINUE, "alwaysApply: false\ndescription: Tests\nglobs: a/**", { ...files("a/**"), description: "Tests" }],
  [CONTINUE, "alwaysApply: false", manual],
  [CONTINUE, "regex: ^import", choice("For files whose text matches ^import")],
  [CLINE, "paths: []", never],
  [CLINE, 'paths: ["a/**"]', files("a/**")],
  [CLINE, "paths: [a/**", always],
  [KIRO, "inclusion: fileMatch\nfileMatchPattern: 'a/*.ts'", files("a/*.ts")],
  [KIRO, "inclusion: auto\ndescription: APIs", choice("APIs")],
  [KIRO, "inclusion: manual", manual],
])("%s with %j", (path, fields, trigger) => {
  const clean = fields === undefined ? "Body." : front(fields);
  for (const text of [clean, `\uFEFF\n${clean.replaceAll("\n", " \n")}`.replaceAll("\n", "\r\n")]) {
    expect(read(path, text)).toEqual([{ trigger, text: "Body.", imports: [] }]);
  }
});

test("a Continue YAML file holds several rules", () => {
  const rules = read(".continue/rules/a.yaml", "rules:\n  - Be brief\n  - rule: Use types\n    globs: a/**\n");
  expect(rules).toMatchObject([
    { trigger: always, text: "Be brief" },
    { trigger: files("a/**"), text: "Use types" },
  ]);
  expect(read(".continue/rules/a.yaml", "[")).toBeUndefined();
});

test.each(["docs/agents.md", "MY-AGENTS.md", ".clinerules/hooks/a.md", ".github/instructions/README.md"])(
  "%s is no rule",
  (path) => expect(formatOf(path)).toBeUndefined(),
);

test("imports and comments count only outside code", () => {
  const code = "`@span.md` me@example.md\n\n```\n@fenced.md\n<!-- shown -->\n```";
  const { text, imports } = readImports(`<!-- @hidden.md -->\n\nSee @a.md, (@b/c_d.md#top) and @my\\ e.md.\n\n${code}`);
  expect(imports).toEqual(["a.md", "b/c_d.md", "my e.md"]);
  expect(text).toBe(`See @a.md, (@b/c_d.md#top) and @my\\ e.md.\n\n${code}`);
});

test.each([
  ["a longer fence holds a shorter one", "````\n```\n@no.md\n```\n````\n@yes.md"],
  ["a fence in a list", "- ```sh\n  @no.md\n  ```\n- @yes.md"],
  ["a span of three ticks is no fence", "```x @no.md```\n@yes.md"],
  ["a comment of several lines", "<!--\n@no.md\n--> See **@yes.md**"],
  ["a comment that never ends", "<!--\n@yes.md"],
])("imports: %s", (_name, text) => expect(readImports(text).imports).toEqual(["yes.md"]));

test("patterns come back whole, however they are quoted and divided", () => {
  const glob = fc.constantFrom("*.sql", "db/**/*.{ts,js}", "{a,{b,c}}/x", "my docs/*.md", "!gen/**");
  const spelling = [fc.constantFrom("", '"', "'"), fc.constantFrom(",", ", ", "\n- ")] as const;
  fc.assert(
    fc.property(fc.array(glob), ...spelling, (globs, quote, gap) => {
      expect(globsIn(globs.map((one) => quote + one + quote).join(gap))).toEqual(globs);
    }),
    { seed: 4 },
  );
});

test("no frontmatter loses a rule's text", () => {
  const piece = fc.constantFrom("globs:", "paths:", "regex:", "description:", ..."\n *&![]{},'\"|>-#:a".split(""));
  const formats = fc.constantFrom(...FORMATS.filter(({ meaning }) => meaning));
  fc.assert(
    fc.property(formats, fc.array(piece, { maxLength: 20 }), (format, pieces) => {
      expect(readRules(format, "a.md", plainText(front(pieces.join(""))))[0].text).toMatch(/Body\.$/);
    }),
    { seed: 4, numRuns: 300 },
  );
});
