/** Which of the tests that ran belong to a criterion, and whether they let it through. These rules are pure. */

import { declares, idPattern, testsBearing, testsCalled, testsNamedIn } from "../../plan/named-tests.ts";
import { idKey } from "../../plan/normalise.ts";
import type { Criterion, Slice } from "../../plan/schema.ts";
import type { TestCase } from "../../proof/tests/test-case.ts";
import { redact } from "../../system/secrets/redact.ts";
import { asRecorded, type Recorded } from "./record.ts";

export interface Claim {
  work: string;
  /** Every work's record. */
  recorded: readonly Recorded[];
  /** The ids, as `idKey` gives them, that another plan has too. */
  contested: ReadonlySet<string>;
  /** The lines that this work added. They settle whose a contested id is. */
  added: readonly string[];
}

export interface Judgement {
  tests: TestCase[];
  /** Names in the plan that no test answers to. */
  missing: string[];
}

export function judge({ id, text }: Criterion, tests: readonly TestCase[], claim: Claim): Judgement {
  const named = testsNamedIn(text).map((name) => ({ name, found: testsCalled(tests, name) }));
  const pattern = idPattern(id);
  const known = claim.recorded.filter(({ criterion, kind }) => kind === "test" && idKey(criterion) === idKey(id));
  const namesOf = (ours: boolean): Set<string> =>
    new Set(known.filter(({ work }) => (work === claim.work) === ours).map(({ name }) => name));
  const [ours, theirs] = [namesOf(true), namesOf(false)];
  const lines = claim.added.filter((line) => pattern.test(line));
  const isOurs = (test: TestCase): boolean =>
    ours.has(test.name) ||
    (!theirs.has(test.name) &&
      (!claim.contested.has(idKey(id)) || lines.some((line) => declares(line, pattern, test))));
  const found = [...named.flatMap(({ found }) => found), ...testsBearing(tests, id).filter(isOurs)];
  return {
    tests: worstOfEach(found),
    missing: named.flatMap(({ name, found }) => (found.length > 0 ? [] : redact(name))),
  };
}

/** A log is a file that anyone can edit, so its line counts only for a test or a check that the plan ties to the criterion. */
export function tiedTo({ id, text }: Criterion, slices: readonly Slice[], recorded: readonly Recorded[]): Recorded[] {
  const own = recorded.filter(({ criterion }) => idKey(criterion) === idKey(id));
  const listed = own.map(({ name }) => ({ name, status: "passed" as const }));
  const tests = [...testsBearing(listed, id), ...testsNamedIn(text).flatMap((name) => testsCalled(listed, name))];
  const names = new Set(tests.map(({ name }) => name));
  const isOwnCheck = (one: Recorded): boolean =>
    slices.some(
      (slice) =>
        slice.id === one.slice &&
        slice.criteria.join() === id &&
        slice.checks.some((run) => asRecorded(run) === one.name),
    );
  return own.filter((one) => (one.kind === "test" ? names.has(one.name) : isOwnCheck(one)));
}

/** Several checks may run one test. A failure anywhere counts; a skip counts only where it never passed. */
export function worstOfEach(tests: readonly TestCase[]): TestCase[] {
  const order = ["failed", "passed", "skipped"];
  return [...Map.groupBy(tests, ({ name }) => name).values()].flatMap((runs) =>
    runs.toSorted((a, b) => order.indexOf(a.status) - order.indexOf(b.status)).slice(0, 1),
  );
}

/** One line for each test that keeps the criterion from being met. */
export function faultsOf(id: string, { tests, missing }: Judgement): string[] {
  return [
    ...missing.map((name) => `${id}: no test called "${name}" ran`),
    ...tests.flatMap(({ name, status }) =>
      status === "passed" ? [] : `${id}: "${name}" ${status === "failed" ? "failed" : "was skipped"}`,
    ),
  ];
}
