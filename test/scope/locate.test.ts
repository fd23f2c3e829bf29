import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { locate } from "../../src/scope/locate.ts";
import { findProject } from "../../src/system/project.ts";
import { sandbox } from "../support/sandbox.ts";

const inProject = (path) => ({ kind: "project", path });
const ELSEWHERE = { kind: "elsewhere" };
const STATE = { kind: "belay-state" };

async function locator(files, folder = ".") {
  const box = await sandbox({ files });
  const project = await findProject(join(box.dir, folder), box.agentDir);
  return { box, at: (path) => locate(project, join(box.dir, path)) };
}

test("a path is in the project, in Belay's state or elsewhere, whether or not it exists", async () => {
  const { at } = await locator({ "src/a.js": "" });
  for (const path of ["src/a.js", "new/deep/b.js", "..dots", ".github/ci.yml", ".belay/settings.json"]) {
    expect(at(path)).toEqual(inProject(path));
  }
  expect(["../project-2/a.js", ".git/config", ".git/belay-not"].map(at)).toEqual([ELSEWHERE, ELSEWHERE, ELSEWHERE]);
  expect([".git/belay/trust.json", "../home/.pi/agent/belay/settings.json"].map(at)).toEqual([STATE, STATE]);
});

test("the rest of the repository is named from a project in a subfolder", async () => {
  const { at } = await locator({ "app/.belay/VERSION": "1\n" }, "app");
  expect(["app/a.js", "lib/b.js"].map(at)).toEqual([inProject("a.js"), inProject("../lib/b.js")]);
});

test("a write through a link is placed where it lands", async () => {
  const { box, at } = await locator({ "src/a.js": "" });
  symlinkSync(join(box.dir, "src"), join(box.root, "in"), "junction");
  symlinkSync(box.home, join(box.dir, "out"), "junction");
  symlinkSync(join(box.dir, ".git"), join(box.dir, "meta"), "junction");
  expect(["../in/new.js", "out/a.js", "meta/belay/x"].map(at)).toEqual([inProject("src/new.js"), ELSEWHERE, STATE]);
});
