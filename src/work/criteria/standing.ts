/** What the tests that have run say of the open slice's criteria, and of those that were proven earlier. */
import { isTestFile } from "../../proof/file-kinds.ts";
import type { Flag } from "../../proof/flags/flag.ts";
import { runOf, testsOf } from "../../proof/results.ts";
import type { TestCase } from "../../proof/tests/test-case.ts";
import type { Change } from "../../proof/trees.ts";
import { digest } from "../../system/digest.ts";
import type { Project } from "../../system/project.ts";
import { type DueCheck, isFailing } from "../due-checks.ts";
import type { Slice } from "../plan/schema.ts";
import { remainingSlices, type Work } from "../state.ts";
import { claimOf } from "./claim.ts";
import { faultsOf, judge } from "./judge.ts";
import { fallFlag, goneIn, lossFlags, type Runs } from "./losses.ts";
import { idPattern, testsCalled, testsNamedIn } from "./naming.ts";
import { type Recorded, readRecords, type Witness } from "./record.ts";

export interface Standing {
  /** A line for each test that is missing, skipped or failing. */
  faults: string[];
  /** What a finish would record. */
  witnesses: Witness[];
  flags: Flag[];
}

export interface Facts {
  project: Project;
  work: Work;
  slice: Slice | undefined;
  checks: readonly DueCheck[];
  changes: readonly Change[];
  tree: string;
  /** The source itself shows that a test was removed, so a lower count is no news. */
  explained: boolean;
}

export const NO_NAMES =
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
  const recorded = (): Recorded[] => (records ??= readRecords(project).flatMap(({ witnesses }) => witnesses));
  last = { key, standing: { ...(await criteriaOf(facts, recorded)), flags: flagsOf(facts, recorded) } };
  return last.standing;
}

/** A run that failed may have stopped early, so only a pass is counted. */
function flagsOf({ project, checks, changes, explained }: Facts, recorded: () => Recorded[]): Flag[] {
  const runs = checks.flatMap(({ check, state, result, baseline }): Runs[] => {
    const [before, after] =
      changes.length > 0 && state === "passed" ? [baseline, result].map((one) => runOf(project, one)) : [];
    return before && after ? [{ check: check.name, before, after }] : [];
  });
  const lost = runs.some((one) => goneIn(one).length > 0) ? lossFlags(runs, recorded()) : [];
  return lost.length > 0 || explained ? lost : runs.flatMap(fallFlag).slice(0, 1);
}

async function criteriaOf(facts: Facts, recorded: () => Recorded[]): Promise<Omit<Standing, "flags">> {
  const { project, work, slice, checks, tree } = facts;
  const plan = work.accepted?.plan;
  const unsettled = checks.some((due) => due.state === "pending" || (isFailing(due) && !due.inherited));
  if (!plan || !slice || unsettled) return { faults: [], witnesses: [] };

  const tests = checks.flatMap(({ result }) => testsOf(project, result));
  const later = remainingSlices(work).filter(({ id }) => id !== slice.id);
  const deferred = checks.some(({ state }) => state === "deferred");
  const ranAtEnd = later.length === 0 && checks.some(({ check }) => check.when === "end");
  const criteria = plan.criteria.filter(({ id, text }) => {
    const isTested = testsNamedIn(text).length > 0 || tests.some(({ name }) => idPattern(id).test(name));
    // What only a deferred check runs could not be seen until now.
    const isOwed = (): boolean =>
      ranAtEnd && !recorded().some((one) => one.work === work.id && one.criterion === id && one.kind === "test");
    return isTested && (slice.criteria.includes(id) || isOwed());
  });
  const start = work.finished.find(({ before }) => before)?.before ?? work.baseline;
  if (criteria.length === 0) return { faults: [], witnesses: ownChecks(facts, []) };
  const claim = await claimOf(project, { id: work.id, plan }, recorded(), [[start, tree]]);
  const faults: string[] = [];
  const witnesses: Witness[] = [];
  const passedBefore = regressionTest(facts);
  for (const criterion of criteria) {
    const { id } = criterion;
    const found = judge(criterion, tests, claim);
    if (!later.some(({ criteria }) => criteria.includes(id))) {
      // An earlier slice's own check may have run it.
      const seen = recorded().flatMap((one) =>
        one.work === work.id && one.criterion === id && one.slice !== slice.id
          ? { name: one.name, status: "passed" as const }
          : [],
      );
      const missing = deferred ? [] : found.missing.filter((name) => testsCalled(seen, name).length === 0);
      faults.push(...faultsOf(id, { ...found, missing }));
    }
    for (const test of found.tests.filter(({ status }) => status === "passed"))
      witnesses.push({ criterion: id, kind: "test", name: test.name, regressionOnly: passedBefore(test) });
  }
  if (faults.length > 0 && tests.length === 0) faults.push(NO_NAMES);
  return { faults, witnesses: [...witnesses, ...ownChecks(facts, witnesses)] };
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

function ownChecks({ slice, checks }: Facts, tests: readonly Witness[]): Witness[] {
  const [criterion, other] = slice?.criteria ?? [];
  if (!criterion || other || tests.some((one) => one.criterion === criterion)) return [];
  return checks
    .filter(
      ({ check, owner, state }) => owner === "slice" && state === "passed" && check.name.startsWith(`${slice?.id}#`),
    )
    .map(({ check, regressionOnly }) => ({ criterion, kind: "check", name: check.run, regressionOnly }));
}
