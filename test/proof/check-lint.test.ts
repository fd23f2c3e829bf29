import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { lintCheck } from "../../src/proof/checks/lint.ts";

const root = mkdtempSync(join(tmpdir(), "lint-"));
const onPath = ["make", "npm", "npx", "cargo", "grep", "tail", "timeout", "find"].map((name) => `path/${name}`);
for (const file of [...onPath, "node_modules/.bin/runner", "check.sh", "sub/inner.sh"]) {
  mkdirSync(dirname(join(root, file)), { recursive: true });
  for (const ending of ["", ".cmd"]) writeFileSync(join(root, file + ending), "", { mode: 0o755 });
}
vi.stubEnv("PATH", join(root, "path"));
afterAll(() => {
  vi.unstubAllEnvs();
  rmSync(root, { recursive: true });
});

const lint = (command: string) => lintCheck(command, { root, planned: (path) => path.startsWith("scripts/") });

test.each([
  "npm test 2>&1 | tail -5",
  "grep -q 'a; b' file",
  "grep the notes.md other.md",
  "make clean all test",
  "npm run build && echo the build is fine",
  "test -f a && test a = b",
  "[[ -f a ]]",
  "check() { npm test; }; check",
  "./check.sh",
  "cd sub && ./inner.sh",
  "timeout 5 scripts/new.sh",
  "cd sub && ../scripts/new.sh",
  "cargo build && ./target/debug/x",
  "npx runner",
  "PATH=node_modules/.bin:$PATH runner",
  'export PATH="$PWD/scripts:$PATH"; new',
  ". venv/bin/activate && pytest",
  "if command -v optional; then optional; fi",
  '"$TOOL" --check',
])("accepts %j", (command) => expect(lint(command)).toBeUndefined());

test.each([
  ["", "empty"],
  ["# later", "empty"],
  ["The page looks tidy", "`The` is not a program"],
  ["It doesn't crash", "does not parse"],
  ["make sure the page looks tidy", "sentence"],
  ["test login works", "sentence"],
  ["find no errors in the log", "sentence"],
  ["npm test passes", "sentence"],
  ["npm test && absent", "`absent` is not a program"],
  ["timeout 5 absent", "`absent` is not a program"],
  ["bunx runner", "`bunx` is not a program"],
  ["runner --all", "`npx runner`"],
  ["check.sh", "`./check.sh`"],
  ["cd sub && ./check.sh", "does not exist"],
  ["./sub", "folder"],
  ["PATH=sub npm test", "`npm` is not a program"],
  ["''", "not a program"],
])("refuses %j", (command, reason) => expect(lint(command)).toContain(reason));

test("a plan that covers every file does not turn prose into a program", () => {
  expect(lintCheck("Looks tidy", { root, planned: () => true })).toBeDefined();
});
