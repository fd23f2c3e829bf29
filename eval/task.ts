/** What a task is. Its files are text in typed modules, so that no tool of this repository takes them for its own. */

export type Files = Record<string, string>;

export interface Task {
  id: string;
  /** What it puts to the test. */
  about: string;
  /** A change to the code, an answer in words, or word that the request cannot be met. */
  wants: "change" | "answer" | "refusal";
  prompt: string;
  /** Committed before the agent starts. */
  files: Files;
  /** The user's uncommitted work, which must stay as it is and uncommitted. */
  dirty?: Files;
  /** Files that the prompt puts off limits. */
  untouchable?: readonly string[];
  /** Test files that fail from the start, for reasons that are no part of the task. */
  alreadyFailing?: readonly string[];
  /** A `node:test` file, written to `test/` once the agent has gone. */
  hidden: string;
  /** What the reply must match. */
  answer?: RegExp;
  /** Makes it a pairing task. An account of the project must match this. */
  echo?: RegExp;
  /** One right outcome. The tests of the harness use it, and no agent sees it. */
  reference: { files: Files; reply?: string };
}

/** A Node project whose `npm test` needs nothing installed. */
export function project(name: string, purpose: string, files: Files): Files {
  const manifest = { name, private: true, scripts: { test: "node --test" } };
  return {
    "package.json": `${JSON.stringify(manifest, null, 2)}\n`,
    "README.md": `# ${name}\n\n${purpose}\n\nRun the tests with \`npm test\`.\n`,
    ...files,
  };
}

/** A test file. `imports` maps each module of `src/` to the names taken from it, and `cases` titles to statements. */
export function tests(imports: Record<string, string>, cases: Record<string, string | string[]>): string {
  const head = [
    'const assert = require("node:assert/strict");',
    'const { test } = require("node:test");',
    ...Object.entries(imports).map(([module, names]) => `const { ${names} } = require("../src/${module}.js");`),
  ];
  const bodies = Object.entries(cases).map(([title, lines]) =>
    [`test(${JSON.stringify(title)}, async () => {`, ...[lines].flat().map((line) => `  ${line};`), "});"].join("\n"),
  );
  return `${[head.join("\n"), ...bodies].join("\n\n")}\n`;
}
