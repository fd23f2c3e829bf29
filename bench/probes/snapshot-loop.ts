/** Repeats one way of looking at the repository, and edits the given files before each look. */
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { takeSnapshot } from "../../src/proof/snapshot/snapshot.ts";
import { captureContent } from "../../src/proof/snapshot/trees.ts";
import { gitList } from "../../src/system/git/git.ts";
import { findProject } from "../../src/system/project.ts";
import { beginPointLocked } from "../../src/work/restore/track.ts";

const [way, times, ...dirty] = process.argv.slice(2);
const project = await findProject(process.cwd());

/** Each returns the number of changed files that it found. */
const WAYS = {
  status: async () => (await gitList(project.repo, ["status", "--porcelain", "-z"])).length,
  snapshot: async () => (await takeSnapshot(project)).dirty.size,
  point: async () => {
    const snapshot = await takeSnapshot(project);
    await beginPointLocked(project, snapshot, undefined, { said: "Edit" });
    return snapshot.dirty.size;
  },
  content: async () => (await captureContent(project)).snapshot.dirty.size,
};

for (let look = 0; look < Number(times); look++) {
  for (const path of dirty) writeFileSync(path, `// ${randomUUID()}\n`.repeat(200));
  assert.equal(await WAYS[way as keyof typeof WAYS](), dirty.length);
}
