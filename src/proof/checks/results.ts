/** What each check did on each content. Losing these only means running a check again. */

import { join } from "node:path";
import QuickLRU from "quick-lru";
import { type Static, Type } from "typebox";
import { digest } from "../../system/digest.ts";
import type { Project } from "../../system/project.ts";
import { type Check, DEFAULT_TIMEOUT_SECONDS } from "../../system/settings/schema.ts";
import { readCache, writeCache } from "../../system/storage/cache-file.ts";
import { CoverageSchema } from "../coverage/record.ts";
import type { TestRun } from "../tests/read.ts";
import { type TestCase, TestCaseSchema } from "../tests/test-case.ts";

/** A run under this is retried on failure, and is made unasked when the model stops. */
export const SHORT_RUN_MS = 15_000;

const MAX_LIST_BYTES = 15 * 1024 * 1024;

const ResultSchema = Type.Object({
  status: Type.Enum(["passed", "failed", "timed-out", "not-found"]),
  exitCode: Type.Optional(Type.Number()),
  ms: Type.Number(),
  log: Type.String(),
  /** It failed and later passed on this same content. */
  flaky: Type.Boolean(),
  excerpt: Type.String(),
  /** Digests of the lines that say what failed, to tell an old failure from a new one. */
  marks: Type.Array(Type.String()),
  /** How many tests ran, where it runs tests. */
  ran: Type.Optional(Type.Integer()),
  /** Names the list of those tests, which is kept apart since it may be long. */
  tests: Type.Optional(Type.String()),
  /** When it began. */
  at: Type.Optional(Type.Number()),
  coverage: Type.Optional(CoverageSchema),
});
const ResultsSchema = Type.Record(Type.String(), ResultSchema);
const NumbersSchema = Type.Record(Type.String(), Type.Number());

export type Result = Static<typeof ResultSchema>;

/** A run in an isolated checkout is kept apart: it can excuse a failure, but never proves anything. */
export type Venue = "worktree" | "scratch";

export function checkKey(check: Check): string {
  return digest([check.run, check.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS, ...(check.report ? [check.report] : [])]);
}

/** By what it printed or, for a script that prints nothing that Belay reads, by what it loaded or is called. */
export function runsTests({ name, run }: Check, { ran, tests, coverage }: Result): boolean {
  const loads = Object.keys(coverage?.files ?? {}).length > 0;
  return ran !== undefined || tests !== undefined || loads || /test|spec|e2e|smoke|jest|mocha/i.test(`${name} ${run}`);
}

function fileOf(project: Project, name: string): string {
  return join(project.local, "results", `${digest([project.worktree, project.prefix, name])}.json`);
}

export function readResults(project: Project, tree: string, venue: Venue = "worktree"): Record<string, Result> {
  return readCache(fileOf(project, `${venue} ${tree}`), ResultsSchema) ?? {};
}

/** A run in the working tree counts before one in an isolated checkout. */
export function baselineResults(project: Project, tree: string): Record<string, Result> {
  return { ...readResults(project, tree, "scratch"), ...readResults(project, tree) };
}

export function saveResult(project: Project, tree: string, check: Check, result: Result, venue: Venue): void {
  const key = checkKey(check);
  const results = readResults(project, tree, venue);
  const earlier = results[key];
  const flaky = result.flaky || !!earlier?.flaky || (earlier?.status === "failed" && result.status === "passed");
  writeCache(fileOf(project, `${venue} ${tree}`), { ...results, [key]: { ...result, flaky } });
  if (venue === "worktree") writeCache(fileOf(project, "durations"), { ...readDurations(project), [key]: result.ms });
}

/** Returns the name under which `testsOf` finds them. A list too long to keep is left out, and the count still holds. */
export function saveTests(project: Project, tests: readonly TestCase[]): string | undefined {
  const name = digest(tests);
  if (tests.length === 0 || Buffer.byteLength(JSON.stringify(tests)) > MAX_LIST_BYTES) return undefined;
  writeCache(fileOf(project, `tests ${name}`), tests);
  return name;
}

const lists = new QuickLRU<string, TestCase[]>({ maxSize: 20 });

export function testsOf(project: Project, result: Result | undefined): TestCase[] {
  const name = result?.tests;
  if (!name) return [];
  const tests = lists.get(name) ?? readCache(fileOf(project, `tests ${name}`), Type.Array(TestCaseSchema)) ?? [];
  if (tests.length > 0) lists.set(name, tests);
  return tests;
}

export function runOf(project: Project, result: Result | undefined): TestRun | undefined {
  return result?.ran === undefined ? undefined : { ran: result.ran, tests: testsOf(project, result) };
}

/** Notes how many tests a passing check ran, and returns the number that it ran the time before. */
export function swapCount(project: Project, check: Check, ran: number): number | undefined {
  const counts = readCache(fileOf(project, "counts"), NumbersSchema) ?? {};
  if (counts[checkKey(check)] !== ran) writeCache(fileOf(project, "counts"), { ...counts, [checkKey(check)]: ran });
  return counts[checkKey(check)];
}

/** For another checkout of the same project, in which a fall in a slow suite's count would otherwise go unseen. */
export function copyCounts(from: Project, to: Project): void {
  const [theirs, ours] = [to, from].map((place) => readCache(fileOf(place, "counts"), NumbersSchema));
  if (ours) writeCache(fileOf(to, "counts"), { ...theirs, ...ours });
}

function readDurations(project: Project): Record<string, number> {
  return readCache(fileOf(project, "durations"), NumbersSchema) ?? {};
}

/** How long these checks last took together, or undefined if one has never run. */
export function lastDuration(project: Project, checks: readonly Check[]): number | undefined {
  const durations = readDurations(project);
  const total = checks.reduce((sum, check) => sum + (durations[checkKey(check)] ?? Number.NaN), 0);
  return Number.isNaN(total) ? undefined : total;
}

/** True when a failure says nothing that the known one did not. */
export function isSameFailure(result: Result, known: Pick<Result, "status" | "marks">): boolean {
  const marks = new Set(known.marks);
  return result.status !== "passed" && result.status === known.status && result.marks.every((mark) => marks.has(mark));
}
