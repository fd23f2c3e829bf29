/** Traces for the terminal and as Markdown. */
import { codeSpan, inertLine, markdownTable } from "../system/text/markdown.ts";
import { bullets, listOf, plural } from "../system/text/wording.ts";
import type { TracedTest } from "../work/criteria/verdict.ts";
import type { Counter } from "./counter.ts";
import type { TracedCriterion, TracedWork } from "./trace.ts";

const MAX_TESTS = 5;

function remark({ status, regressionOnly }: TracedTest): string {
  return status !== "passed" ? ` (${status})` : regressionOnly ? " (regression-only)" : "";
}

function describeCriterion({ id, text, state, reason, tests, commit, broken }: TracedCriterion): string[] {
  const shown = tests.toSorted((a, b) => Number(a.status === "passed") - Number(b.status === "passed"));
  const under = [
    ...shown.slice(0, MAX_TESTS).map((test) => `${test.kind}: ${test.name}${remark(test)}`),
    ...(tests.length > MAX_TESTS ? [`and ${tests.length - MAX_TESTS} more`] : []),
    ...(reason && !broken ? [reason] : []),
  ];
  return [
    `  ${state.padEnd(16)}${id}: ${text}${commit ? `  (${commit.slice(0, 7)})` : ""}`,
    ...under.map((line) => `${" ".repeat(20)}${line}`),
  ];
}

export function describeTrace({ id, title, archived, criteria }: TracedWork): string {
  return [`${title}  (${id}${archived ? ", archived" : ""})`, ...criteria.flatMap(describeCriterion)].join("\n");
}

export function tally(works: readonly TracedWork[]): string {
  const states = Map.groupBy(
    works.flatMap(({ criteria }) => criteria),
    ({ state }) => state,
  );
  return [...states].map(([state, { length }]) => `${length} ${state}`).join(", ");
}

export function traceTable({ criteria }: TracedWork): string {
  const rows = criteria.map(({ id, text, state, reason, tests, commit }) => [
    inertLine(`${id}: ${text}`),
    inertLine(reason ? `${state}: ${reason}` : state),
    listOf(
      tests.map((test) => codeSpan(test.name) + remark(test)),
      MAX_TESTS,
    ),
    commit?.slice(0, 7) ?? "",
  ]);
  return markdownTable(["Criterion", "State", "Tests", "Commit"], rows);
}

export function describeCounter({ telling, passAnyway, notes }: Counter): string {
  const all = telling.length + passAnyway.length;
  const verdict =
    all === 0
      ? "There are no new tests to try on the old source."
      : passAnyway.length === 0
        ? `On the old source, ${all === 1 ? "the new test fails, as it" : `all ${all} new tests fail, as they`} should.`
        : `Of ${plural(all, "new test")}, these pass on the old source too, so they show nothing of the change:\n${bullets(passAnyway, 100)}`;
  return notes.join("\n") || verdict;
}
