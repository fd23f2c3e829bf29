/** Each criterion of each work, with its tests and its commit. */

import { testsBearing, withoutTestsNamed } from "../plan/named-tests.ts";
import { belayCommits } from "../proof/commit/trailers.ts";
import type { TestCase } from "../proof/tests/test-case.ts";
import { type BranchWork, branchWork } from "../publish/pull-request.ts";
import { Fault, unlessFault } from "../system/fault.ts";
import { resolveCommit } from "../system/git/git.ts";
import type { Project } from "../system/project.ts";
import { listOf } from "../system/text/wording.ts";
import { claimOf, readPlanWords } from "../work/criteria/claim.ts";
import { judge, tiedTo, worstOfEach } from "../work/criteria/judge.ts";
import { successorAmong } from "../work/criteria/losses.ts";
import { type Recorded, readRecords, type SliceRecord, workFolders } from "../work/criteria/record.ts";
import { type Present, type TracedTest, testsOfCriterion, type Verdict, verdictOf } from "../work/criteria/verdict.ts";
import { goneAmong } from "./gone.ts";
import type { Now } from "./now.ts";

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

/** What is the same for every work, and so is read once. */
interface Ground {
  now: Now;
  records: readonly SliceRecord[];
  recorded: readonly Recorded[];
  planWords: ReadonlyMap<string, readonly string[]>;
  tests: Present["tests"];
  /** The tests that no record holds. */
  fresh: readonly TestCase[];
  successor: Present["successor"];
}

export async function traceWorks(project: Project, works: readonly BranchWork[], now: Now): Promise<TracedWork[]> {
  if (works.length === 0) return [];
  const records = readRecords(project);
  const recorded = records.flatMap(({ provingTests }) => provingTests);
  const known = new Set(recorded.map(({ name }) => name));
  const tests = new Map(worstOfEach(now.tests).map((test) => [test.name, test]));
  const fresh = [...tests.values()].filter(({ name }) => !known.has(name));
  const successor = successorAmong(fresh.filter(({ name }) => !now.passedBefore?.has(name)));
  const ground = { now, records, recorded, planWords: await readPlanWords(project), tests, fresh, successor };
  const archived = new Set(workFolders(project).flatMap(({ id, folder }) => (folder.includes("/archive/") ? id : [])));
  const traced: TracedWork[] = [];
  for (const work of works) {
    const criteria = await traceCriteria(project, work, ground);
    traced.push({ id: work.id, title: work.plan.title, archived: archived.has(work.id), criteria });
  }
  return traced;
}

async function traceCriteria(project: Project, work: BranchWork, ground: Ground): Promise<TracedCriterion[]> {
  const { id, plan, steps, ticked } = work;
  const { now, tests, successor } = ground;
  const own = ground.records.filter((one) => one.work === id && (ticked.includes(one.slice) || steps.has(one.slice)));
  const provingTests = own.flatMap((record) => record.provingTests);
  // Only a test that no record holds needs the work's diffs to say whose it is.
  const inDoubt = plan.criteria.some((criterion) => testsBearing(ground.fresh, criterion.id).length > 0);
  const claim = await claimOf(
    project,
    work,
    ground.recorded,
    inDoubt ? await spansOf(project, work, now) : [],
    ground.planWords,
  );
  const unseen = provingTests.filter((one) => one.kind === "test" && !tests.has(one.name) && !successor(one));
  const gone = await goneOf(project, work, unseen, now);
  const present = {
    tests,
    successor,
    isGone: (test: Recorded) => gone.has(test),
    checks: now.checks,
    passedBefore: now.passedBefore,
  };

  return plan.criteria.map((criterion) => {
    const slices = plan.slices
      .filter(({ criteria }) => criteria.includes(criterion.id))
      .map((slice) => ({ id: slice.id, label: labelOf(work, slice.id, own, now) }));
    const judged = judge(criterion, now.tests, claim);
    // Only where every check has run does a name that nothing answers to mean that the test is missing.
    const found = { ...judged, missing: now.checks ? judged.missing : [] };
    const listed = testsOfCriterion(tiedTo(criterion, plan.slices, provingTests), found, present);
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

function labelOf(
  { steps, ticked }: BranchWork,
  slice: string,
  own: readonly SliceRecord[],
  now: Now,
): string | undefined {
  const step = steps.get(slice);
  if (step) return step.proof === "taken back since" ? undefined : step.proof?.split(";")[0];
  // A squash drops the trailers, and leaves the log.
  const logged = own.find((record) => record.slice === slice)?.label;
  return ticked.includes(slice) ? (logged ?? (now.checks && "ticked")) : undefined;
}

/** Of the recorded tests that did not run, those that no check left out could have run. */
async function goneOf(project: Project, work: BranchWork, unseen: Recorded[], now: Now): Promise<Set<Recorded>> {
  if (now.checks || now.whole?.testsFailed) return new Set(unseen);
  const withOwnChecks = new Set(work.plan.slices.flatMap(({ id, checks }) => (checks.length > 0 ? id : [])));
  const { sure = [], unsure = [] } = Object.groupBy(unseen, ({ slice }) =>
    now.whole && !withOwnChecks.has(slice) ? "sure" : "unsure",
  );
  return new Set([...sure, ...(await goneAmong(project, work, unsure, now.tree))]);
}

async function spansOf(project: Project, { steps }: BranchWork, now: Now): Promise<[string, string][]> {
  if (now.since) return [[now.since, now.tree]];
  const commits = [...steps.values()].flatMap(({ commit }) => commit ?? []);
  const parents = await Promise.all(commits.map((commit) => resolveCommit(project.repo, `${commit}^`)));
  return commits.flatMap((commit, at): [string, string][] => (parents[at] ? [[parents[at], commit]] : []));
}
