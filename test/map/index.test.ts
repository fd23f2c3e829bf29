import { readdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { discardIndex, indexPath } from "../../src/map/database.ts";
import { importsOf } from "../../src/map/relations.ts";
import { findProject } from "../../src/system/project.ts";
import { sandbox } from "../support/sandbox.ts";
import { best, CAFE, indexed, mapOf } from "./indexed.ts";

const paths = (box) => indexed(box, (db) => db.column("SELECT path FROM files ORDER BY path"));

test("sees an edit, a second edit that keeps size and time, a restore, a checkout and a deletion", async () => {
  const box = await sandbox({ files: CAFE });
  const file = `${box.dir}/src/kettle.ts`;
  expect(await best(box, "walrus")).toBeUndefined();
  box.write("src/kettle.ts", "export const walrus = 1;\n");
  expect(await best(box, "walrus")).toBe("src/kettle.ts");

  const { atime, mtime } = statSync(file);
  box.write("src/kettle.ts", "export const marmot = 1;\n");
  utimesSync(file, atime, mtime);
  expect([await best(box, "marmot"), await best(box, "walrus")]).toEqual(["src/kettle.ts", undefined]);

  box.write("src/kettle.ts", CAFE["src/kettle.ts"]);
  expect(await best(box, "marmot")).toBeUndefined();
  box.sh("git switch -qc zoo; echo 'def otter(): pass' > zoo.py; git add .; git commit -qm Add");
  expect(await best(box, "otter")).toBe("zoo.py");
  box.git("switch", "-q", "main");
  expect(await best(box, "otter")).toBeUndefined();
  box.sh("rm src/invoice.ts");
  expect(await paths(box)).not.toContain("src/invoice.ts");
});

test("sees edits that git was told not to watch, and lets go of what git has let go of", async () => {
  const box = await sandbox({ files: { "a.js": "twin", "b.js": "twin", "c.js": "", "secret.js": "" } });
  box.sh("git update-index --skip-worktree a.js; git update-index --assume-unchanged c.js; echo walrus > a.js");
  expect([await best(box, "walrus"), await best(box, "twin")]).toEqual(["a.js", "b.js"]);
  box.sh("echo otter > c.js; git rm -q --cached secret.js; echo secret.js > .gitignore");
  expect(await best(box, "otter")).toBe("c.js");
  expect(await paths(box)).not.toContain("secret.js");
});

test("an import follows its target as files come and go", async () => {
  const box = await sandbox({ files: { "a.ts": 'import "./x.js";\nimport "@/y";\n', "lib/y.ts": "" } });
  const imports = () => indexed(box, (db) => importsOf(db, "a.ts"));
  expect(await imports()).toEqual([]);
  box.write("x.ts", "");
  expect(await imports()).toEqual(["x.ts"]);
  box.write("tsconfig.json", '{ "compilerOptions": { "paths": { "@/*": ["./lib/*"] } } }');
  expect(await imports()).toEqual(["lib/y.ts", "x.ts"]);
  box.write("tsconfig.json", '{ "extends": "./base.json" }');
  box.write("base.json", '{ "compilerOptions": { "paths": { "@/y": ["./lib/why.ts"] } } }');
  expect(await imports()).toEqual(["x.ts"]);
  box.write("lib/why.ts", "");
  expect(await imports()).toEqual(["lib/why.ts", "x.ts"]);
  box.write("base.json", '{ "compilerOptions": { "paths": { "@/*": ["./lib/*"] } } }');
  expect(await imports()).toEqual(["lib/y.ts", "x.ts"]);
  box.sh("mv x.ts x.js");
  expect(await imports()).toEqual(["lib/y.ts", "x.js"]);
});

test("leaves out what is ignored, linked or Belay's own, and never lists a binary file", async () => {
  const box = await sandbox({ files: { ".gitignore": "out/\n", "a.js": "walrus();\n", ".belay/LOG.md": "walrus" } });
  box.write("out/b.js", "walrus();\n");
  box.write("node_modules/c/c.js", "walrus();\n");
  box.write(`${box.root}/outside.js`, "walrus();\n");
  box.write("walrus.png", "walrus\0\0");
  box.write("walrus.mp4", "\0".repeat(2_000_000));
  box.sh("ln -s . loop; ln -s self self; ln -s ../outside.js leak.js; git add loop leak.js; mkfifo pipe.js");
  expect((await mapOf(box, "walrus")).files.map(({ path }) => path)).toEqual(["a.js"]);
  box.write(".gitignore", "");
  expect(await paths(box)).toContain("out/b.js");
});

test("huge and minified files are found by path alone, and a broken one gives what it can", async () => {
  const files = {
    "vendor/atlas.js": "function walrus(){};".repeat(250_000),
    "vendor/tiny.js": "function walrus(){};".repeat(2_000),
    "broken.ts": "export function sound() {}\nexport function (((\n",
  };
  const box = await sandbox({ files });
  expect(await best(box, "walrus")).toBeUndefined();
  expect(await best(box, "atlas")).toBe("vendor/atlas.js");
  expect((await mapOf(box, "", { paths: ["tiny.js"] })).notes).toEqual([expect.stringMatching(/tiny.js.*minified/)]);
  expect((await mapOf(box, "zzzz", { paths: ["vendor"] })).matched).toBe(false);
  expect((await mapOf(box, "sound")).files[0].definitions[0].name).toBe("sound");
});

test.each([
  ["no commits", { commit: false }],
  ["no repository", { git: false }],
])("works with %s, and writes nothing in the project", async (_name, options) => {
  const box = await sandbox({ files: { ...CAFE, ".gitignore": "docs\n" }, ...options });
  const before = readdirSync(box.dir);
  expect(await mapOf(box, "refund")).toMatchObject({ complete: true, notes: [] });
  expect([await best(box, "refund"), await best(box, "dawn")]).toEqual(["src/invoice.ts", undefined]);
  expect(readdirSync(box.dir)).toEqual(before);
});

test("a sparse checkout is partial, a shallow one says so, and both are whole again when widened", async () => {
  const box = await sandbox({ files: CAFE });
  box.sh(`git commit -q --allow-empty -m More; git clone -q --depth 1 file://${box.dir} ../clone
    git -C ../clone sparse-checkout set src`);
  const sparse = await mapOf(box, "refund", {}, "../clone");
  expect(sparse.complete).toBe(false);
  expect(sparse.notes).toEqual([expect.stringMatching(/sparse.* 3 files/), expect.stringContaining("shallow")]);
  box.sh("cd ../clone; git sparse-checkout disable; git fetch -q --unshallow");
  expect(await mapOf(box, "dawn", {}, "../clone")).toMatchObject({ complete: true, notes: [], matched: true });
  expect(await indexed(box, (db) => db.column("SELECT count(*) FROM commits"), "../clone")).toEqual([2]);
});

test.each([
  ["garbage", (file) => writeFileSync(file, "no database ".repeat(1_000))],
  ["an empty file", (file) => writeFileSync(file, "")],
  ["a cut", (file, box) => box.sh(`head -c 9000 "${file}" > ../cut; mv ../cut "${file}"`)],
  ["zeroed pages", (file, box) => box.sh(`dd if=/dev/zero of="${file}" bs=4096 seek=3 count=20 conv=notrunc`)],
  ["a folder", (file, box) => box.sh(`rm "${file}"; mkdir "${file}"`)],
])("an index damaged by %s is rebuilt", async (_name, damage) => {
  const box = await sandbox({ files: CAFE });
  const whole = await mapOf(box, "refund");
  damage(indexPath(await findProject(box.dir)), box);
  expect(await mapOf(box, "refund")).toEqual(whole);
});

test("code comes before its own test, unless the task is about tests", async () => {
  const box = await sandbox({ files: CAFE });
  expect((await mapOf(box, "Fix the kettle", { limit: 1 })).files).toMatchObject([{ path: "src/kettle.ts", score: 1 }]);
  expect(await best(box, "Fix kettle.test.ts")).toBe("test/kettle.test.ts");
});

test("a project in a subfolder names files from its own root", async () => {
  const box = await sandbox({
    files: { "apps/cafe/.belay/VERSION": "1\n", "apps/cafe/a.js": "walrus", "b.js": "walrus" },
  });
  expect((await mapOf(box, "walrus", {}, "apps/cafe")).files.map(({ path }) => path)).toEqual(["a.js", "../../b.js"]);
});

test("after any run of changes, the index equals one built afresh", async () => {
  const box = await sandbox({ files: { "keep.txt": "" } });
  const project = await findProject(box.dir);
  const file = fc.constantFrom("a.ts", "b.ts", "b.js", "b/index.ts", "pkg/__init__.py", "pkg/b.py", "c.py");
  const text = fc.constantFrom('import "./b";', 'import "./a.js"; export const otter = 1;', "from pkg import b", "\0");
  const step = fc.oneof(
    { weight: 4, arbitrary: fc.tuple(file, text).map((pair) => () => box.write(...pair)) },
    file.map((path) => () => rmSync(`${box.dir}/${path}`, { force: true })),
    fc
      .constantFrom("git add -A", "git add -A; git commit -q --allow-empty -m Otter", "git stash -qu", "git reset -q")
      .map((script) => () => box.sh(script)),
  );
  const dump = (db) => [
    db.rows("SELECT path, key FROM files JOIN contents ON content = contents.id ORDER BY path"),
    db.column("SELECT a.path || b.path FROM edges, files a, files b WHERE a.id = source AND b.id = target ORDER BY 1"),
    db.column("SELECT term || coalesce(path, '?') FROM file_postings LEFT JOIN files ON id = doc ORDER BY 1"),
    db.get("timeline").commits,
  ];
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 6, maxLength: 10 }), async (steps) => {
      for (const act of steps) {
        act();
        await indexed(box, () => {});
      }
      const incremental = await indexed(box, dump);
      discardIndex(project);
      expect(incremental).toEqual(await indexed(box, dump));
    }),
    { seed: 3, numRuns: 12, endOnFailure: true },
  );
});
