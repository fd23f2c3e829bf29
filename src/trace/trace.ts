/** Each criterion of each work, with its tests and its commit. */

import { lastDuration, readResults, SHORT_RUN_MS, testsOf } from "../proof/results.ts";
import { runChecks, type Watcher } from "../proof/run-checks.ts";
import type { TestCase } from "../proof/tests/test-case.ts";
import { belayCommits } from "../proof/trailers.ts";
import { captureContent } from "../proof/trees.ts";
import { readTrust } from "../proof/trust.ts";
import { Fault, unlessFault } from "../system/fault.ts";
import { resolveCommit } from "../system/git.ts";
import type { Project } from "../system/project.ts";
import type { Check } from "../system/settings-schema.ts";
import { listOf } from "../system/wording.ts";
import { claimOf } from "../work/criteria/claim.ts";
import { judge, worstOfEach } from "../work/criteria/judge.ts";
import { withoutTestsNamed } from "../work/criteria/naming.ts";
import { readRecords, type SliceRecord, workFolders } from "../work/criteria/record.ts";
import { type BranchWork, branchWork } from "../work/pull-request.ts";
import { goneAmong } from "./gone.ts";
import { type TracedTest, testsOfCriterion, type Verdict, verdictOf } from "./verdict.ts";

export interface TracedCriterion extends Verdict {
  id: string;
  text: string;
  tests: TracedTest[];
  slices: string[];
  /** Of the last slice that serves it. */
  commit: string | null;
}

export interface TracedWork {
  id: string;
  title: string;
  archived: boolean;
  criteria: TracedCriterion[];
}

/** What ran on the present content. */
export interface Now {
  tree: string;
  tests: readonly TestCase[];
  /** Set where every check that the works name has just run, with whether each passed, and nothing recorded is trusted. */
  checks?: ReadonlyMap<string, boolean>;
  /** Where the works began, if that is known better than their commits say. */
  since?: string;
}

/** A plan that does not parse is reported, and the others are still read. */
export async function readWorks(project: Project): Promise<{ works: BranchWork[]; problems: string[] }> {
  const head = project.hasGit ? await resolveCommit(project.repo, "HEAD") : null;
  const commits = (await belayCommits(project, null, head)).reverse();
  const [works, problems]: [BranchWork[], string[]] = [[], []];
  for (const id of new Set(workFolders(project).map((work) => work.id))) {
    const work = await unlessFault(() => branchWork(project, id, commits));
    if (work instanceof Fault) problems.push(work.message);
    else if (work) works.push(work);
  }
  return { works, problems };
}

export function workCalled(works: readonly BranchWork[], word: string): BranchWork {
  const [work, other] = works.some(({ id }) => id === word)
    ? works.filter(({ id }) => id === word)
    : works.filter(({ id }) => id.includes(word));
  if (work && !other) return work;
  throw new Fault(
    `${work ? "Several works match" : "No work matches"} ${word}. These are: ${listOf(works.map(({ id }) => id)) || "none"}.`,
  );
}

export function confirmedChecks(project: Project): readonly Check[] {
  const { confirmed } = readTrust(project);
  if (!confirmed) throw new Fault("The project's checks have not been confirmed on this machine. Run `belay trust`.");
  return confirmed;
}

/** Without `run`, only what is known already. `short` runs the confirmed checks if that will not keep anyone waiting. */
export async function testsNow(project: Project, run?: { when: "short" | "always"; watcher: Watcher }): Promise<Now> {
  const checks = run?.when === "always" ? confirmedChecks(project) : (readTrust(project).confirmed ?? []);
  const quick = checks.filter((check) => (lastDuration(project, [check]) ?? SHORT_RUN_MS) < SHORT_RUN_MS);
  if (run) await runChecks(project, run.when === "always" ? checks : quick, run.watcher);
  const { tree } = await captureContent(project);
  return { tree, tests: Object.values(readResults(project, tree)).flatMap((result) => testsOf(project, result)) };
}

export async function traceWorks(project: Project, works: readonly BranchWork[], now: Now): Promise<TracedWork[]> {
  const records = readRecords(project);
  const archived = new Set(workFolders(project).flatMap(({ id, folder }) => (folder.includes("/archive/") ? id : [])));
  const traced: TracedWork[] = [];
  for (const work of works) {
    const criteria = await traceCriteria(project, work, records, now);
    traced.push({ id: work.id, title: work.plan.title, archived: archived.has(work.id), criteria });
  }
  return traced;
}

async function traceCriteria(
  project: Project,
  work: BranchWork,
  records: readonly SliceRecord[],
  now: Now,
): Promise<TracedCriterion[]> {
  const { id, plan, steps, ticked } = work;
  const own = records.filter(
    (record) => record.work === id && (ticked.includes(record.slice) || steps.has(record.slice)),
  );
  const commits = [...steps.values()].flatMap(({ commit }) => commit ?? []);
  const spans = now.since ? [[now.since, now.tree] as const] : await spansOf(project, commits);
  const claim = await claimOf(
    project,
    work,
    records.flatMap(({ witnesses }) => witnesses),
    now.tests.length > 0 ? spans : [],
  );
  const tests = new Map(worstOfEach(now.tests).map((test) => [test.name, test]));
  const unseen = own
    .flatMap(({ witnesses }) => witnesses)
    .filter(({ kind, name }) => kind === "test" && !tests.has(name));
  const gone = now.checks ? new Set(unseen) : await goneAmong(project, work, unseen, now.tree);

  const labelOf = (slice: string): string | undefined => {
    const step = steps.get(slice);
    // A squash drops the trailers, and leaves the log.
    if (!step)
      return ticked.includes(slice)
        ? (own.find((record) => record.slice === slice)?.label ?? (now.checks && "ticked"))
        : undefined;
    return step.proof === "taken back since" ? undefined : step.proof?.split(";")[0];
  };
  return plan.criteria.map((criterion) => {
    const slices = plan.slices
      .filter(({ criteria }) => criteria.includes(criterion.id))
      .map((slice) => ({ id: slice.id, label: labelOf(slice.id) }));
    const recorded = own.flatMap(({ witnesses }) => witnesses).filter((one) => one.criterion === criterion.id);
    const judged = judge(criterion, now.tests, claim);
    // Only where every check has run does a name that nothing answers to mean that the test is missing.
    const found = { ...judged, missing: now.checks ? judged.missing : [] };
    const listed = testsOfCriterion(recorded, found, { tests, isGone: (test) => gone.has(test), checks: now.checks });
    return {
      id: criterion.id,
      text: withoutTestsNamed(criterion.text),
      ...verdictOf(slices, listed),
      tests: listed,
      slices: slices.map((slice) => slice.id),
      commit: slices.flatMap((slice) => steps.get(slice.id)?.commit ?? []).at(-1) ?? null,
    };
  });
}

async function spansOf(project: Project, commits: readonly string[]): Promise<[string, string][]> {
  const parents = await Promise.all(commits.map((commit) => resolveCommit(project.repo, `${commit}^`)));
  return commits.flatMap((commit, at): [string, string][] => (parents[at] ? [[parents[at], commit]] : []));
}
