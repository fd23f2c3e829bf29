/** A new test that passes on the old source too shows nothing about the change. */

import { runOnTree } from "../proof/checkout/run-on-tree.ts";
import { runChecks } from "../proof/checks/bind-results.ts";
import { checkKey, type Result, readResults, testsOf } from "../proof/checks/results.ts";
import type { Watcher } from "../proof/checks/run.ts";
import { belayCommits } from "../proof/commit/trailers.ts";
import { isLockFile, isManifest, isTestFile } from "../proof/file-kinds.ts";
import { changedPaths, graft, treeOfCommit } from "../proof/snapshot/trees.ts";
import type { BranchWork } from "../publish/pull-request.ts";
import { Fault } from "../system/fault.ts";
import { findBase, mergeBase } from "../system/git/base-branch.ts";
import { resolveCommit } from "../system/git/git.ts";
import type { Project } from "../system/project.ts";
import type { Check } from "../system/settings/schema.ts";
import { worstOfEach } from "../work/criteria/judge.ts";
import { readWork } from "../work/journal/store.ts";
import { syncAndLoad } from "../work/status/work-state.ts";
import { confirmedChecks } from "./now.ts";

export interface Counter {
  /** The new tests that fail on the old source, or cannot load there, as they should. */
  telling: string[];
  passAnyway: string[];
  notes: string[];
}

export async function counterProof(
  project: Project,
  { work, base }: { work: BranchWork | undefined; base: string | undefined },
  watcher: Watcher,
): Promise<Counter> {
  const old = await oldSource(project, work, base);
  const checks = checksOf(project, work);
  const { tree } = (await runChecks(project, checks, watcher)).content;
  const results = readResults(project, tree);
  const named = checks.filter((check) => results[checkKey(check)]?.tests);
  if (named.length === 0)
    throw new Fault(
      "No check names its tests. Run `belay verify --all` to see whether they run; a runner must print TAP or write JUnit XML.",
    );

  const changed = await changedPaths(project, old, tree);
  // The new tests may need a new script or dependency to run at all.
  const moved = changed.filter(
    (path) =>
      isTestFile(path) || isManifest(path) || isLockFile(path) || /(?:^|\/)(?:vitest|jest)\.config\./.test(path),
  );
  const namesIn = (runs: readonly (Result | undefined)[], passing: boolean): string[] =>
    worstOfEach(runs.flatMap((result) => testsOf(project, result))).flatMap(({ name, status }) =>
      !passing || status === "passed" ? name : [],
    );
  const runOn = async (content: string, where: string): Promise<Result[]> =>
    (await runOnTree(project, { tree: content, where: `on ${where}` }, named, watcher)).map((trial) => {
      if ("unknown" in trial) throw new Fault(`The old source cannot be tried, since ${trial.unknown}.`);
      return trial.result;
    });
  const untouched = await runOn(old, "the old source and tests");
  const before = new Set(namesIn(untouched, false));
  const fresh = namesIn(
    named.map((check) => results[checkKey(check)]),
    true,
  ).filter((name) => !before.has(name));
  const inline = changed.some((path) => path.endsWith(".rs") && !isTestFile(path));
  // A slice's own check is expected to fail there, and so is a project that had no tests yet.
  const confirmed = new Set(confirmedChecks(project).map(({ run }) => run));
  const broken = untouched.find(
    ({ exitCode, ran }, at) => exitCode !== 0 && ran !== 0 && confirmed.has(named[at]?.run ?? ""),
  );
  const notes = [
    inline && "Tests inside a Rust source file leave with it, so they count as failing.",
    broken &&
      `The old source fails its own tests in an isolated checkout, so a failure there may say nothing: ${broken.log}`,
  ].filter((note) => typeof note === "string");
  if (fresh.length === 0) return { telling: [], passAnyway: [], notes };

  const mixed = await runOn(await graft(project, old, tree, moved), "the old source");
  if (mixed.some(({ status }) => status === "not-found" || status === "timed-out"))
    throw new Fault(
      `A check could not run in the isolated checkout: ${mixed.find(({ status }) => status !== "passed")?.log}`,
    );
  const passing = new Set(namesIn(mixed, true));
  return {
    telling: fresh.filter((name) => !passing.has(name)),
    passAnyway: fresh.filter((name) => passing.has(name)),
    notes,
  };
}

/** A slice's check runs only if its plan was accepted on this machine. */
function checksOf(project: Project, work: BranchWork | undefined): Check[] {
  const journal = work && (readWork(project, work.id) ?? readWork(project, work.id, "closed"));
  const checks = [...confirmedChecks(project)];
  for (const { slice, run } of journal?.admitted ?? [])
    if (!checks.some((check) => check.run === run)) checks.push({ name: slice, run });
  return checks;
}

/** From before the work; with no work, from before the open change or the branch. */
async function oldSource(project: Project, work: BranchWork | undefined, given: string | undefined): Promise<string> {
  const head = project.hasGit ? await resolveCommit(project.repo, "HEAD") : null;
  const since = async (base: string | undefined): Promise<string | undefined> =>
    base && head ? treeOfCommit(project, await mergeBase(project.repo, base, head)) : undefined;
  if (given !== undefined) return (await since(await findBase(project.repo, given))) ?? treeOfCommit(project, null);
  const first = work && (await belayCommits(project, null, head)).findLast((commit) => commit.work === work.id);
  if (first) return treeOfCommit(project, first.parent);
  const open = (await syncAndLoad(project)).work;
  const journal = work ? (readWork(project, work.id) ?? readWork(project, work.id, "closed")) : open;
  const found = journal
    ? (journal.finished[0]?.before ?? journal.baseline)
    : await since(head ? await findBase(project.repo) : undefined);
  if (!found) throw new Fault("Cannot tell what the old source is. Give --base <ref>.");
  return found;
}
