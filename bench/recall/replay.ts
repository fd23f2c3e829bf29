/** Checks out the parent of each sample in a scratch clone, and lets the real index follow. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { withFreshIndex, withIndexAsIs } from "../../src/map/access.ts";
import type { Database } from "../../src/map/database.ts";
import { git, resolveCommit, tryGit } from "../../src/system/git/git.ts";
import { findProject } from "../../src/system/project.ts";
import { type Sample, samplesOf } from "./samples.ts";

/** Without the user's settings, no hook or filter of theirs runs on the clone. */
const PLAIN_GIT = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };

export async function replay<Result>(
  repository: string,
  count: number,
  ask: (sample: Sample, db: Database, top: string) => Result,
): Promise<Result[]> {
  const scratch = mkdtempSync(join(tmpdir(), "belay-recall-"));
  try {
    const clone = { top: join(scratch, "clone"), env: PLAIN_GIT };
    const args = ["clone", "--quiet", "--shared", "--no-checkout", resolve(repository), clone.top];
    await git({ top: scratch, env: PLAIN_GIT }, args);
    const project = await findProject(clone.top, join(scratch, "agent"));
    const samples = await samplesOf(clone, count);
    if (samples.length === 0) throw new Error(`${repository} has no commit that changes 1 to 5 source files.`);
    const results: Result[] = [];
    for (const sample of samples) {
      const { ok, stderr } = await tryGit(clone, ["checkout", "--quiet", "--force", "--detach", sample.parent]);
      // A copy made without its largest files still checks out all the others.
      if (!ok && (await resolveCommit(clone, "HEAD")) !== sample.parent) throw new Error(`${repository}: ${stderr}`);
      // Asked apart from the refresh, which may also read the index as it was before.
      await withFreshIndex(project, {}, () => {});
      const answer = withIndexAsIs(project, (db) => ({ result: ask(sample, db, clone.top) }));
      if (!answer) throw new Error(`The index of ${repository} could not be read.`);
      results.push(answer.result);
    }
    return results;
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}
