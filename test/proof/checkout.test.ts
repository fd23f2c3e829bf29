import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { withCheckout } from "../../src/proof/checkout/checkout.ts";
import { poolFolder, pruneCheckouts } from "../../src/proof/checkout/pool.ts";
import { tryOnTree, whyUnknown } from "../../src/proof/checkout/run-on-tree.ts";
import { checkKey, readResults } from "../../src/proof/checks/results.ts";
import { captureContent, privateStore, treeOfCommit, withIndex } from "../../src/proof/snapshot/trees.ts";
import { git } from "../../src/system/git/git.ts";
import { contentsOf, inCheckout, projectIn, shIn } from "../support/checkouts.ts";
import { type Sandbox, sandbox } from "../support/sandbox.ts";

const IGNORE = { ".gitignore": "node_modules\n.env\ndist/\n.idea/\n" };
const KEPT = { tree: "HEAD", dependencies: true };

/** Files that were written a moment ago are copied every time, which would hide a fault in telling what has changed. */
function aMinuteLater(): void {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 60_000 });
  onTestFinished(() => void vi.useRealTimers());
}

test("no write reaches the user's files, through any kind of link", async () => {
  const box = await sandbox({ files: { ...IGNORE, "packages/core/index.js": "core\n", "real.txt": "real\n" } });
  box.sh(`mkdir -p ../shared/modules/pkg ../shared/lib; echo KEY=1 > ../shared/env; echo pkg > ../shared/modules/pkg/a
    echo lib > ../shared/lib/a; ln -s "$PWD" ../alias; ln -s ../shared/env .env; ln -s ../shared/modules node_modules
    ln -s "$PWD/packages/core" node_modules/absolute; ln -s "$PWD/../alias/packages/core" node_modules/aliased
    ln -s ../lib node_modules/linked; ln -s "$PWD/real.txt" tracked; git add tracked; git commit -qm Link
    mkdir packages/core/node_modules; ln ../shared/lib/a packages/core/node_modules/hard; ln -s .. packages/core/node_modules/self`);
  const project = await projectIn(box);
  const before = [contentsOf(box.dir), contentsOf(join(box.root, "shared"))];
  const script = `cd node_modules; for f in ../.env ../tracked pkg/a linked/a {absolute,aliased}/index.js ../packages/core/node_modules/{hard,self/index.js}
    do head -1 $f; echo more >> $f; done; grep -c more ../packages/core/index.js`;
  expect((await inCheckout(project, script)).split("\n").join(" ")).toBe("KEY=1 real pkg lib core core lib core 3");
  expect([contentsOf(box.dir), contentsOf(join(box.root, "shared"))]).toEqual(before);
});

test("inherited variables and .env lead to the checkout, and one without dependencies has no .env", async () => {
  const box = await sandbox({ files: { ...IGNORE, "bin/tool": "#!/bin/sh\necho old\n" } });
  box.sh(
    'chmod +x bin/tool; git commit -qam Mode; sed -i.bak s/old/new/ bin/tool; echo "DB=sqlite:///$PWD/dev.db" > .env',
  );
  const project = await projectIn(box, { PATH: `${box.dir}/bin:${box.env.PATH}`, OUT_DIR: `${box.dir}/out` });
  const script = 'tool; test "$OUT_DIR" = "$PWD/out"; grep -c "///$PWD/dev.db" .env';
  expect(await inCheckout(project, script, "HEAD")).toBe("old\n1");
  expect(await withCheckout(project, { tree: "HEAD" }, async ({ root }) => existsSync(join(root, ".env")))).toBe(false);
});

test("a reused checkout keeps nothing of the last job, and follows the user's dependencies", async () => {
  const box = await sandbox({ files: { ...IGNORE, "src/a": "a\n", "src/b": "b\n", "lib/c": "c\n" } });
  box.sh(
    "mkdir -p node_modules/{one,two,three,same}; for d in node_modules/*; do echo 1 > $d/f; done; echo A=1 > .env",
  );
  const project = await projectIn(box);
  aMinuteLater();
  const { tree } = await captureContent(project);
  const job = (script: string) =>
    withCheckout(project, { tree, dependencies: true }, async (checkout) => {
      expect((await captureContent(checkout)).tree).toBe(tree);
      const said = await shIn(checkout, script);
      const inode = statSync(join(checkout.root, "node_modules/same/f")).ctimeMs;
      return { said, same: [checkout.root, inode] };
    });
  const first =
    await job(`echo x > src/a; rm src/b; rm -r lib; ln -s src lib; git init -q src; mkdir -p dist/ro; touch dist/ro/f
    chmod 500 dist/ro; cp -p node_modules/one/f was; echo 2 > node_modules/one/f; touch -r was node_modules/one/f
    touch node_modules/two/extra; echo A=2 > .env; git config user.name Job; git tag left`);
  box.sh(
    "rm -r node_modules/three; echo 3 > node_modules/two/f; mkdir node_modules/four; echo 4 > node_modules/four/f",
  );
  const second = await job(
    "grep -r . . --exclude-dir=.git --exclude=.gitignore | sort; ls -A . src; git tag; git config user.name",
  );
  expect(second.same).toEqual(first.same);
  expect(second.said.split(/\n+/).join(" ")).toBe(
    "./.env:A=1 ./lib/c:c ./node_modules/four/f:4 ./node_modules/one/f:1 ./node_modules/same/f:1 ./node_modules/two/f:3 " +
      "./src/a:a ./src/b:b .: .env .git .gitignore lib node_modules src src: a b Test User",
  );
  expect(await inCheckout(project, "ls node_modules/two")).toBe("f");
  box.sh("rm -r node_modules .env");
  expect(await inCheckout(project, "ls -A | xargs")).toBe(".git .gitignore lib src");
});

test("jobs at the same time get a checkout each; what a kill or a deleted project leaves is pruned", async () => {
  const box = await sandbox({ files: IGNORE });
  const project = await projectIn(box);
  const pool = poolFolder(project);
  const open = (depth: number): Promise<string[]> =>
    withCheckout(project, KEPT, async ({ root }) => [root, ...(depth > 1 ? await open(depth - 1) : [])]);
  expect(new Set(await open(3)).size).toBe(3);
  expect([readdirSync(pool).length, statSync(pool).mode & 0o777]).toEqual([2, 0o700]);

  const { folder, marker } = await withCheckout(project, KEPT, async ({ root }) => ({
    folder: dirname(root),
    marker: readdirSync(dirname(root)).find((name) => name.startsWith("busy-")) ?? "",
  }));
  const ended = spawnSync("git", ["--version"]).pid;
  renameSync(join(folder, "idle"), join(folder, marker.replace(`-${process.pid}-`, `-${ended}-`)));
  expect(dirname((await open(1))[0] ?? "")).not.toBe(folder);
  expect(existsSync(folder)).toBe(false);
  rmSync(box.dir, { recursive: true });
  pruneCheckouts(project);
  expect(readdirSync(pool)).toEqual([]);
});

test("checkouts stay out of a project that holds Pi's agent folder", async () => {
  const box = await sandbox({ files: { ".gitignore": ".pi\n" } });
  const project = await projectIn(box, { PI_CODING_AGENT_DIR: join(box.dir, ".pi"), TMPDIR: box.root });
  expect(await inCheckout(project, "pwd")).not.toContain(box.dir);
});

test("a sparse checkout gives the whole tree, and stays as it is", async () => {
  const box = await sandbox({ files: { "in/a": "a\n", "out/b": "b\n" } });
  box.sh("git sparse-checkout set --sparse-index in; echo edited > in/a");
  const project = await projectIn(box);
  expect(await inCheckout(project, "cat in/a out/b; git status --short")).toBe("edited\nb");
  expect([box.exists("out"), box.git("status", "--short")]).toEqual([false, "M in/a"]);
});

describe("submodules", () => {
  async function withSubmodules(): Promise<Sandbox> {
    const box = await sandbox({ files: IGNORE });
    box.sh(`git config --global protocol.file.allow always
      for name in deep lib; do git init -q ../$name; echo $name > ../$name/f; git -C ../$name add f; git -C ../$name commit -qm Start; done
      git -C ../lib submodule -q add ../deep deep; git -C ../lib commit -qm Deep
      git submodule -q add ../lib lib; git submodule -q update --init --recursive; git commit -qm Lib; rm -rf ../lib ../deep
      mkdir lib/node_modules; echo dep > lib/node_modules/f`);
    return box;
  }

  test("they are there with their dependencies, and git in them cannot alter the user's", async () => {
    const box = await withSubmodules();
    const project = await projectIn(box);
    const tree = await treeOfCommit(project, box.git("rev-parse", "HEAD"));
    const before = contentsOf(box.dir);
    const script = `cat lib/f lib/deep/f lib/node_modules/f; git status --short; git submodule -q update --init --recursive 2>/dev/null
      for d in lib/deep lib; do echo x > $d/f; git -C $d commit -qam X; git -C $d branch b; git -C $d gc -q --prune=now; done`;
    for (const _ of ["new", "reused"]) expect(await inCheckout(project, script, tree)).toBe("lib\ndeep\ndep");
    expect(contentsOf(box.dir)).toEqual(before);
    box.git("rm", "-qf", "lib");
    expect(await inCheckout(project, "cat lib/f lib/deep/f", tree)).toBe("lib\ndeep");
  });

  test("a nested repository's commit may be in the private store alone; one that is nowhere makes a failure unknown", async () => {
    const box = await sandbox();
    box.sh(
      "git init -q nested; cd nested; echo old > same; git add .; git commit -qm Start; echo new > added; cp .git/index ../../index",
    );
    const project = await projectIn(box);
    const objects = join(box.dir, "nested/.git/objects");
    const env = { ...privateStore(project).env, GIT_ALTERNATE_OBJECT_DIRECTORIES: objects };
    const nested = { top: join(box.dir, "nested"), env: { ...env, GIT_INDEX_FILE: join(box.root, "index") } };
    await git(nested, ["add", "."]);
    const standIn = await git(nested, [
      "commit-tree",
      "-p",
      "HEAD",
      "-m",
      "Stand-in",
      await git(nested, ["write-tree"]),
    ]);
    const holding = (id: string): Promise<string> =>
      withIndex(project, privateStore(project), null, async (repo) => {
        await git(repo, ["update-index", "--add", "--cacheinfo", `160000,${id},nested`]);
        return git(repo, ["write-tree"]);
      });
    expect(await inCheckout(project, "cat nested/same nested/added", await holding(standIn))).toBe("old\nnew");

    const [tree, check] = [await holding("1".repeat(40)), { name: "test", run: "test -f nested/same" }];
    await tryOnTree(project, { tree, since: Date.now() }, check, {});
    expect([readResults(project, tree, "scratch"), whyUnknown(project, tree, check)]).toEqual([
      {},
      expect.stringContaining("submodule nested"),
    ]);
  });
});

const LOCK = (...names: string[]): string => `{\n${names.map((name) => `"${name}": 1`).join(",\n")}\n}\n`;

test.each([
  // What is ignored beforehand, the check, the model's edits, and what the baseline then says.
  ["a workspace link", "ln -s ../core node_modules/core", "grep -q good node_modules/core/a", "", "passed"],
  ["an old failure", "", "grep -q good old", "", "failed"],
  [
    "an old failure beside ignored files",
    "mkdir .idea; echo 1 > .idea/x",
    "grep -q good old",
    "echo 2 > .idea/x",
    "failed",
  ],
  [
    "output that the check builds",
    "mkdir dist; cp old dist",
    "mkdir -p dist; cp old dist; grep -q good dist/old",
    "cp old dist",
    "failed",
  ],
  ["missing output", "mkdir dist; cp core/a dist", "grep -qs good dist/a && grep -q good core/a", "", "unknown"],
  ["output built from the edits", "", "grep -qs good dist/a", "mkdir dist; cp core/a dist", "unknown"],
  ["a check that names the user's folder", "", "grep -H bad PROJECT/core/a && false", "", "unknown"],
  ["an upgraded package", "", "grep -q good old", `echo '${LOCK("b")}' > package-lock.json`, "unknown"],
  [
    "a package upgraded with no lock file",
    "echo a==1 > requirements.txt",
    "grep -q good old",
    "echo a==2 > requirements.txt; : > node_modules/a",
    "unknown",
  ],
  [
    "a patched package",
    "echo good > node_modules/a",
    "grep -q good node_modules/a",
    "echo bad > node_modules/a",
    "unknown",
  ],
  ["a new env file", "", "! grep -qs bad .env.test", "echo bad > .env.test", "unknown"],
  ["a runner's cache", "", "grep -q good old", "mkdir node_modules/.vitest; : > node_modules/.vitest/a", "failed"],
  ["a check that needs a tag and a branch", "git tag v1", "git describe --tags && git diff --stat main", "", "passed"],
  [
    "an added package",
    "",
    "grep -q good old",
    `printf '${LOCK("a", "b")}' > package-lock.json; : > node_modules/b`,
    "failed",
  ],
])("the baseline with %s", async (_, ignored, run, edits, expected) => {
  const box = await sandbox({ files: { ...IGNORE, "core/a": "good\n", old: "bad\n", "package-lock.json": LOCK("a") } });
  box.sh(`mkdir node_modules; ${ignored}`);
  const project = await projectIn(box);
  const { tree } = await captureContent(project);
  const since = Date.now();
  box.sh(`sleep 0.02; echo bad > core/a; ${edits}`);
  const check = { name: "test", run: `echo >> ${box.root}/runs; ${run.replace("PROJECT", box.dir)}` };
  await tryOnTree(project, { tree, since }, check, {});
  expect(readResults(project, tree, "scratch")[checkKey(check)]?.status ?? "unknown").toBe(expected);
  if (expected !== "unknown") return;
  const runs = box.read("../runs");
  await tryOnTree(project, { tree, since }, check, {});
  expect(box.read("../runs")).toBe(runs);
});
