import { readdirSync, rmSync, statSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { MAX_FILE_BYTES } from "../../src/proof/snapshot/file-content.ts";
import { takeSnapshot } from "../../src/proof/snapshot/snapshot.ts";
import { readTexts } from "../../src/proof/snapshot/texts.ts";
import { captureContent, diffTrees, treeOfCommit } from "../../src/proof/snapshot/trees.ts";
import { findProject } from "../../src/system/project.ts";
import { sandbox } from "../support/sandbox.ts";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

async function repository(files, options = {}) {
  const box = await sandbox({ files, ...options });
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
  const project = await findProject(box.dir, box.agentDir);
  return { box, project, take: () => takeSnapshot(project) };
}

const kinds = ({ dirty }) => Object.fromEntries([...dirty].map(([path, { kind }]) => [path, kind]));

test("it holds changed, deleted and new files, and leaves out ignored ones, litter and Belay's own", async () => {
  const { box, take } = await repository({ a: "1", b: "1", same: "1", ".gitignore": "dist\n.belay/*.json\n" });
  expect(await take()).toMatchObject({ head: box.git("rev-parse", "HEAD"), branch: "main", dirty: new Map() });
  for (const path of ["a", "new/é x", "dist/x", "__pycache__/x", ".belay/LOG.md", ".belay/settings.json"]) {
    box.write(path, "2");
  }
  box.git("mv", "b", "c");
  const snapshot = await take();
  expect(kinds(snapshot)).toEqual({
    a: "file",
    b: "gone",
    c: "file",
    "new/é x": "file",
    ".belay/settings.json": "file",
  });
  expect(snapshot.own).toEqual([".belay/LOG.md"]);
});

test("a second edit of the same size and time is seen, even once the file's hash is remembered", async () => {
  const { box, take } = await repository({ a: "1" });
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 60_000 });
  const fingerprintOf = async (text) => {
    box.write("a", text);
    utimesSync(join(box.dir, "a"), 1e9, 1e9);
    return (await take()).fingerprint;
  };
  const first = await fingerprintOf("22");
  expect(await fingerprintOf("33")).not.toBe(first);
  expect(await fingerprintOf("22")).toBe(first);
});

test("capturing content writes no object and leaves the index alone", async () => {
  const { box, project } = await repository({ a: "1" });
  box.write("a", "2");
  const traces = () => [
    readdirSync(join(box.dir, ".git/objects"), { recursive: true }),
    statSync(join(box.dir, ".git/index")).mtimeMs,
  ];
  const before = traces();
  const { tree } = await captureContent(project);
  expect([await readTexts(project, tree, ["a"]), traces()]).toEqual([new Map([["a", "2"]]), before]);
});

test.each([{ commit: false }, { git: false }])("with %j every file is new", async (options) => {
  const snapshot = await (await repository({ a: "1" }, options)).take();
  expect([snapshot.head, kinds(snapshot)]).toEqual([null, { a: "file" }]);
});

test("conflicts, a detached HEAD, nested repositories and huge files are named", async () => {
  const { box, take } = await repository({ a: "1\n" });
  box.sh(`git checkout -qb other; echo 2 > a; git commit -qam two
    git checkout -q --detach main; echo 3 > a; git commit -qam three; ! git merge other
    git init -q inner; touch inner/x big`);
  truncateSync(join(box.dir, "big"), MAX_FILE_BYTES + 1);
  const snapshot = await take();
  expect(snapshot).toMatchObject({ branch: null, conflicted: ["a"], opaque: ["inner"] });
  expect(kinds(snapshot)).toEqual({ a: "file", big: "huge", inner: "submodule" });
});

test("when git fails there is no snapshot", async () => {
  const { box, take } = await repository({ a: "1" });
  box.write(".git/index", "damaged");
  await expect(take()).rejects.toThrow("git status failed");
});

test("after any edits, staging and commits, the tree holds exactly what is on disk", async () => {
  const disk = { a: "1\n", "d/b c": "1\n" };
  const { box, project } = await repository(disk);
  const empty = await treeOfCommit(project, null);
  const edit = fc.tuple(fc.constantFrom("a", "d/b c", "-[x]"), fc.constantFrom("1\n", "2\n", "1\r\n", undefined));
  const command = fc.constantFrom(":", "git add -A", "git add -AN", "git read-tree --empty", "git commit -qm x || :");
  for (const [[path, text], script] of fc.sample(fc.tuple(edit, command), { seed: 4, numRuns: 25 })) {
    if (text === undefined) rmSync(join(box.dir, path), { force: true });
    else box.write(path, text);
    disk[path] = text;
    box.sh(script);
    const { tree } = await captureContent(project);
    const paths = (await diffTrees(project, empty, tree)).map((change) => change.path);
    expect(Object.fromEntries(await readTexts(project, tree, paths))).toEqual(disk);
  }
});
