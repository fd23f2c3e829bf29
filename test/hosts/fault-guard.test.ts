import { expect, test } from "vitest";
import { refusalAfterFault } from "../../bin/fault-guard.js";

test.each([
  "git commit -m x",
  "git add -A\ngit commit -m x",
  "ls && VAR=1 /usr/bin/git -C . -c a=b --no-pager commit",
  "(git \\\n commit)",
  "bash -c 'git commit -am \"x y\"'",
  'echo "$(git commit -m x)"',
  "git ci -m x",
  "git.exe commit",
  "belay approve",
  "npx pi-belay@1 --agent-dir x waive",
  "node bin/belay.js finish --yes",
  "belay --auto -p Go",
])("while the hooks are down, %j is refused", (command) => {
  expect(refusalAfterFault(command, "The cause")).toMatch(/not run.*The cause/);
});

test.each([
  "git log --grep commit",
  "git log --grep 'git commit' | head",
  "git -C .. diff -- .husky/pre-commit",
  "git status; git --version",
  'grep -rn "git commit" docs',
  "cat .git/HEAD .gitignore .belay/settings.json",
  "belay status",
  "npm test",
  undefined,
])("while the hooks are down, %j runs", (command) => {
  expect(refusalAfterFault(command, "The cause")).toBeUndefined();
});
