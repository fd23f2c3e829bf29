import { expect, test } from "vitest";
import { readFileDiffs } from "../../src/proof/snapshot/file-diffs.ts";
import { originsOf } from "../../src/review/history.ts";
import { findProject } from "../../src/system/project.ts";
import { sandbox } from "../support/sandbox.ts";
import { commit } from "./stage.ts";

test("many files get the history that each gets alone, through renames and merges", async () => {
  const text = (name, value) => `${`// All about ${name}.\n`.repeat(9)}let value = ${value};\n`;
  const names = ["a", "b", "c", "d", "e", "f", "g h", "[i]"];
  const box = await sandbox({ files: Object.fromEntries([...names, "old"].map((name) => [name, text(name, 0)])) });
  commit(box, "Fix a", { a: text("a", 1) });
  commit(box, "Fix old", { old: text("old", 1) });
  commit(box, "Elsewhere", { other: "1\n" });
  commit(box, "Fix b", { b: text("b", 1) });
  box.git("mv", "old", "new");
  commit(box, "Move");
  box.git("switch", "--quiet", "--create", "side");
  commit(box, "Fix c", { c: text("c", 1) });
  box.git("switch", "--quiet", "main");
  commit(box, "Fix g", { "g h": text("g h", 1) });
  box.git("merge", "--quiet", "--no-edit", "side");
  const base = commit(box, "Elsewhere again", { other: "2\n" });
  const head = commit(box, "Empty all", Object.fromEntries([...names, "new"].map((name) => [name, ""])));

  const project = await findProject(box.dir, box.agentDir);
  const files = await readFileDiffs(project, base, head);
  const together = await originsOf(project, base, files);
  for (const file of files)
    expect(together.get(file.path)).toEqual((await originsOf(project, base, [file])).get(file.path));
  const fixes = ["a", "b", "c", "g h", "new"].map((path) => together.get(path)[0].subject);
  expect(fixes).toEqual(["Fix a", "Fix b", "Fix c", "Fix g", "Fix old"]);
});
