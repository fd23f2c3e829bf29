/** A review as review-<target>.md. */
import { describeFlag } from "../proof/flags/flag.ts";
import { REPORT_HEADING } from "../proof/snapshot/review-report.ts";
import { codeBlock, codeSpan, inertLine, markdownTable } from "../system/text/markdown.ts";
import { listOf, plural, printable } from "../system/text/wording.ts";
import { describeDropped, describeUnreviewed, headlineOf, placeOf } from "./describe.ts";
import type { ReviewFinding } from "./findings.ts";
import type { Review } from "./review.ts";

export function reviewMarkdown(review: Review, date: string): string {
  const { subject, findings, dropped, unreviewed, modules, flags, ignored, warnings } = review;
  const list = (heading: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [`## ${heading}`, lines.map((line) => `- ${inertLine(line)}`).join("\n")] : [];
  const files = modules.flatMap(({ name, files }) => files.map((file) => ({ ...file, module: name })));
  const rows = files.map(({ diff, module, risk, reasons, callers, tests, untested }) => [
    codeSpan(diff.path),
    inertLine(module),
    `+${diff.added} -${diff.deleted}`,
    inertLine([risk, reasons.join("; ")].filter(Boolean).join(": ")),
    String(callers.length),
    untested ? "none" : listOf(tests.map(codeSpan), 2),
  ]);
  const history = files.flatMap(({ diff, origins }) =>
    origins.map(({ commit, subject, lines }) => `${diff.path}: ${plural(lines, "line")} from ${commit}, ${subject}`),
  );
  const about = [
    subject.description,
    subject.head && `at ${subject.head.slice(0, 12)}`,
    `reviewed by a model on ${date}`,
  ];
  return printable(
    `${[
      `${REPORT_HEADING}${inertLine(subject.name)}`,
      `**${headlineOf(review)}**`,
      `Of ${inertLine(about.filter(Boolean).join(", "))}.`,
      ...(findings.length > 0 ? ["## Findings", ...findings.map(findingMarkdown)] : []),
      ...list("Not reviewed", describeUnreviewed(unreviewed, Number.POSITIVE_INFINITY)),
      ...list("Dropped", dropped.map(describeDropped)),
      ...list("Flags", flags.map(describeFlag)),
      ...list("Warnings", warnings),
      ...(rows.length > 0
        ? ["## What changed", markdownTable(["File", "Module", "Lines", "Risk", "Used by", "Tests"], rows)]
        : []),
      ...list("History of the removed lines", history),
      ...list("Left out", ignored.length > 0 ? [listOf(ignored, 50)] : []),
    ].join("\n\n")}\n`,
  );
}

function findingMarkdown(finding: ReviewFinding): string {
  const { severity, title, quote, why, fix, also = [] } = finding;
  return [
    `### ${severity.toUpperCase()}: ${inertLine(title)}`,
    codeSpan(placeOf(finding)),
    codeBlock(quote),
    inertLine(why),
    fix && `Fix: ${inertLine(fix)}`,
    also.length > 0 && `Also reported as: ${inertLine(also.join("; "))}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
