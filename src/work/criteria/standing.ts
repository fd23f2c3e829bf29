/** What the tests that have run say of the open slice's criteria, and of those that were proven earlier. */

import { testsBearing, testsCalled, testsNamedIn } from "../../plan/named-tests.ts";
import type { Criterion, Slice } from "../../plan/schema.ts";
import { type DueCheck, isFailing } from "../../proof/checks/due.ts";
import { runOf, testsOf } from "../../proof/checks/results.ts";
import { isTestFile } from "../../proof/file-kinds.ts";
import type { Flag } from "../../proof/flags/flag.ts";
import type { FileChange } from "../../proof/snapshot/trees.ts";
import type { TestCase } from "../../proof/tests/test-case.ts";
import { digest } from "../../system/digest.ts";
import type { Project } from "../../system/project.ts";
import { remainingSlices, type Work } from "../journal/work.ts";
import { claimOf } from "./claim.ts";
import { faultsOf, judge } from "./judge.ts";
import { flagsOfRuns, type Runs } from "./losses.ts";
import { type ProvingTest, type Recorded, readRecords } from "./record.ts";

export interface Standing {
  /** A line for each test that is missing, skipped or failing. */
  faults: string[];
  /** What a finish would record. */
  provingTests: ProvingTest[];
  flags: Flag[];
}

export interface Facts {
  project: Project;
  work: Work;
  slice: Slice | undefined;
  checks: readonly DueCheck[];
  changes: readonly FileChange[];
  tree: string;
  /** The source itself shows that a test was removed, so a lower count is no news. */
  explained: boolean;
}

const NO_FILES = "This runner does not say which file a test is in, so name the test by its title";
const NO_NAMES =
  "No check names its tests. Give the slice a check that prints TAP or JUnit XML, or the runner's verbose output";

let last: { key: string; standing: Standing } | undefined;

export async function standingOf(facts: Facts): Promise<Standing> {
  const { project, work, checks, tree } = facts;
  const results = checks.map(({ key, state, result, baseline, regressionOnly }) => [
    key,
    state,
    result?.log,
    baseline?.log,
    regressionOnly,
  ]);
  const key = digest([
    project.root,
    work.id,
    work.baseline,
    work.accepted?.markdown,
    work.finished.length,
    facts.slice?.id,
    tree,
    results,
  ]);
  if (last?.key === key) return last.standing;
  let records: Recorded[] | undefined;
  const recorded = (): Recorded[] => (records ??= readRecords(project).flatMap(({ provingTests }) => provingTests));
  last = { key, standing: { ...(await criteriaOf(facts, recorded)), flags: flagsOf(facts, recorded) } };
  return last.standing;
}

/** Each check's tests before and after. A run that failed may have stopped early, so only a pass is counted. */
export function runsOf(project: Project, checks: readonly DueCheck[]): Runs[] {
  return checks.flatMap(({ check, state, result, baseline }): Runs[] => {
    const [before, after] = state === "passed" ? [baseline, result].map((one) => runOf(project, one)) : [];
    return before && after ? [{ check: check.name, before, after }] : [];
  });
}

function flagsOf({ project, checks, changes, explained }: Facts, recorded: () => Recorded[]): Flag[] {
  return flagsOfRuns(changes.length > 0 ? runsOf(project, checks) : [], recorded, explained);
}

/** A check that could not even start on the baseline says nothing of tests, and is not the model's to mend. */
function isUnsettled(due: DueCheck): boolean {
  return due.state === "pending" || (isFailing(due) && !(due.inherited && due.result?.tests));
}

async function criteriaOf(facts: Facts, recorded: () => Recorded[]): Promise<Omit<Standing, "flags">> {
  const { project, work, slice, checks, tree } = facts;
  const plan = work.accepted?.plan;
  if (!plan || !slice || checks.some(isUnsettled)) return { faults: [], provingTests: [] };

  const tests = checks.flatMap(({ result }) => testsOf(project, result));
  const later = remainingSlices(work).filter(({ id }) => id !== slice.id);
  const deferred = checks.some(({ state }) => state === "deferred");
  // What only a deferred check runs could not be seen until now.
  const ranAtEnd = later.length === 0 && checks.some(({ check }) => check.when === "end");
  const isTested = ({ id, text }: Criterion): boolean =>
    testsNamedIn(text).length > 0 || testsBearing(tests, id).length > 0;
  const criteria = plan.criteria.filter((one) => (ranAtEnd || slice.criteria.includes(one.id)) && isTested(one));
  if (criteria.length === 0) return { faults: [], provingTests: ownChecks(facts, []) };

  const start = work.finished.find(({ before }) => before)?.before ?? work.baseline;
  const claim = await claimOf(project, { id: work.id, plan }, recorded(), [[start, tree]]);
  const earlier = recorded().filter((one) => one.work === work.id && one.slice !== slice.id);
  const faults: string[] = [];
  const provingTests: ProvingTest[] = [];
  const passedBefore = regressionTest(facts);
  for (const criterion of criteria) {
    const { id } = criterion;
    const found = judge(criterion, tests, claim);
    // An earlier slice's own check may have run it.
    const seen = earlier.flatMap(({ criterion, name }) =>
      criterion === id ? { name, status: "passed" as const } : [],
    );
    const missing = deferred ? [] : found.missing.filter((name) => testsCalled(seen, name).length === 0);
    if (!later.some(({ criteria }) => criteria.includes(id)))
      faults.push(...faultsOf(id, { ...found, missing }), ...hintsFor(missing, tests));
    const known = new Set(slice.criteria.includes(id) ? [] : seen.map(({ name }) => name));
    for (const test of found.tests.filter(({ name, status }) => status === "passed" && !known.has(name)))
      provingTests.push({ criterion: id, kind: "test", name: test.name, regressionOnly: passedBefore(test) });
  }
  return { faults: [...new Set(faults)], provingTests: [...provingTests, ...ownChecks(facts, provingTests)] };
}

/** Why a test that is there may not be found. */
function hintsFor(missing: readonly string[], tests: readonly TestCase[]): string[] {
  if (missing.length === 0) return [];
  if (tests.length === 0) return [NO_NAMES];
  const namesFiles = tests.some(({ name }) => /^\S+\.[cm]?[jt]sx? > /.test(name));
  return !namesFiles && missing.some((name) => /^\S+\.(?:[cm]?[jt]sx?|go|rs)$/.test(name)) ? [NO_FILES] : [];
}

/** Where the baseline's run is unknown, a test is taken to be old unless the slice changed a test. */
function regressionTest({ project, checks, changes }: Facts): (test: TestCase) => boolean {
  const passing = (tests: TestCase[]): string[] =>
    tests.flatMap(({ name, status }) => (status === "passed" ? name : []));
  const changedTests = changes.some(({ path }) => isTestFile(path) || path.endsWith(".rs"));
  const old = new Set(
    checks.flatMap(({ result, baseline }) =>
      passing(testsOf(project, baseline ?? (changedTests ? undefined : result))),
    ),
  );
  return ({ name }) => old.has(name);
}

function ownChecks({ slice, checks }: Facts, tests: readonly ProvingTest[]): ProvingTest[] {
  const [criterion, other] = slice?.criteria ?? [];
  if (!criterion || other || tests.some((one) => one.criterion === criterion)) return [];
  return checks
    .filter(
      ({ check, owner, state }) => owner === "slice" && state === "passed" && check.name.startsWith(`${slice?.id}#`),
    )
    .map(({ check, regressionOnly }) => ({ criterion, kind: "check", name: check.run, regressionOnly }));
}
