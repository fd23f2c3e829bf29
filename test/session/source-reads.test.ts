import { expect, test } from "vitest";
import { readsSource } from "../../src/session/guards/source-reads.ts";
import { findProject } from "../../src/system/project.ts";
import { sandbox } from "../support/sandbox.ts";

test("which commands show source", async () => {
  const box = await sandbox({ files: { "src/a.js": "", "docs/a.md": "", ".belay/LOG.md": "" } });
  const project = await findProject(box.dir, box.agentDir);
  const quiet = [
    "ls -R src",
    "rg -g '*.md' tea",
    "grep -r --include='*.md' tea",
    "grep -n src docs/a.md",
    "cat docs/*.md | head -5",
    "grep -rn 'tea.*' .belay",
    "git log --oneline",
    "git restore src/a.js",
    "cd docs; sed -n 1,5p a.md",
  ];
  const showing = [
    "cat src/a.js",
    "cd src && head a.js",
    "grep -r tea",
    "grep -e tea src/a.js",
    "rg docs",
    "grep -rn notes.md",
    "grep -f src/a.js docs/a.md",
    "cat src/*",
    "git show HEAD",
    "git log -p",
    "node -p 1",
    "cat < src/a.js",
    "ls | xargs cat",
    "cat $F",
    "find . -exec cat {} +",
  ];
  expect([...quiet, ...showing].filter((command) => readsSource(project, command, box.dir))).toEqual(showing);
});
