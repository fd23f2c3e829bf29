/** A review for the terminal, and as JSON. */

import { describeFlag } from "../proof/flags/flag.ts";
import { SEVERITIES } from "../roles/findings.ts";
import { describeSpending } from "../roles/readers.ts";
import { bullets, listOf, plural, shorten } from "../system/text/wording.ts";
import type { Evidence, FileEvidence, Unreviewed } from "./evidence.ts";
import type { Dropped, ReviewFinding } from "./findings.ts";
import { describeChange, describeEvidence } from "./parts.ts";
import type { Review } from "./review.ts";
import { RISKS } from "./risk.ts";
import type { Subject } from "./subject.ts";

export function headlineOf({ verdict, findings, dropped, unreviewed, modules }: Review): string {
  const counts = SEVERITIES.flatMap((level) => {
    const count = findings.filter(({ severity }) => severity === level).length;
    return count > 0 ? `${count} ${level}` : [];
  });
  const reviewed = modules.flatMap(({ files }) => files).length - unreviewed.filter(({ failed }) => failed).length;
  const facts = [
    reviewed > 0 && `${counts.join(", ") || "no findings"} in ${plural(reviewed, "file")}`,
    dropped.length > 0 && `${dropped.length} dropped`,
    unreviewed.length > 0 && `${plural(unreviewed.length, "file")} not reviewed`,
  ];
  return `${verdict.toUpperCase()}: ${facts.filter(Boolean).join("; ")}`;
}

export function describeEmpty({ description }: Subject, ignored: readonly string[]): string {
  const left = ignored.length > 0 ? ` Left out: ${listOf(ignored, 5)}.` : "";
  return `Nothing to review: there are no changes in ${description}.${left}`;
}

export function placeOf({ path, line, oldLine }: Pick<ReviewFinding, "path" | "line" | "oldLine">): string {
  return `${path}:${line}${oldLine ? " (removed code)" : ""}`;
}

export function describeDropped({ severity, title, path, line, reason }: Dropped): string {
  return `${severity} "${title}" at ${path}:${line}: ${reason}`;
}

/** Files that share a reason share a line. */
export function describeUnreviewed(unreviewed: readonly Unreviewed[], most: number): string[] {
  return [...Map.groupBy(unreviewed, ({ reason }) => reason)].map(
    ([reason, files]) =>
      `${listOf(
        files.map(({ path }) => path),
        most,
      )}: ${reason}`,
  );
}

export function describeReview(review: Review, report: string | undefined): string {
  const { subject, findings, dropped, unreviewed, flags, ignored, warnings, spent } = review;
  const indent = (text: string): string => text.trim().replace(/^/gm, "  ");
  const list = (title: string, lines: string[]): string => (lines.length > 0 ? `${title}\n${bullets(lines)}` : "");
  return [
    `Review of ${subject.description}\n${headlineOf(review)}`,
    ...findings.map((finding) => {
      const { severity, title, quote, why, fix } = finding;
      const quoted = shorten(quote.trim(), 300).replace(/^/gm, "> ");
      const body = [quoted, why, fix && `Fix: ${fix}`].filter(Boolean).map(indent);
      return [`${severity.toUpperCase()} ${placeOf(finding)}: ${title}`, ...body].join("\n");
    }),
    list("Not reviewed:", describeUnreviewed(unreviewed, 5)),
    list("Dropped, since the citation did not hold:", dropped.map(describeDropped)),
    list("Flags:", flags.map(describeFlag)),
    ignored.length > 0 && `Left out: ${listOf(ignored, 5)}`,
    ...warnings,
    [report && `Report: ${report}`, spent.tokens > 0 && describeSpending(spent)].filter(Boolean).join(" · "),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function fileJson({ diff: { path, kind, added, deleted }, ...facts }: FileEvidence): object {
  return { path, kind, added, deleted, ...facts };
}

function targetJson({ name, description, base, head, to }: Subject): object {
  return { name, description, base, head, content: to };
}

export function reviewJson(review: Review, report: string | undefined): object {
  const { verdict, findings, dropped, unreviewed, subject, modules, flags, ignored, warnings, spent } = review;
  const files = modules.flatMap(({ name, files }) => files.map((file) => ({ ...fileJson(file), module: name })));
  const rest = { files, flags, ignored, warnings, spent, report: report ?? null };
  return { verdict, findings, dropped, unreviewed, target: targetJson(subject), ...rest };
}

export function evidenceJson(subject: Subject, { files, flags, unreviewed, ignored }: Evidence): object {
  return { target: targetJson(subject), files: files.map(fileJson), flags, unreviewed, ignored };
}

export function describeAllEvidence(subject: Subject, { files, flags, unreviewed, ignored }: Evidence): string {
  if (files.length + unreviewed.length === 0) return describeEmpty(subject, ignored);
  const range =
    subject.to === subject.head && subject.base
      ? `: git diff ${subject.base.slice(0, 12)} ${subject.to.slice(0, 12)}`
      : "";
  return [
    `Evidence for ${subject.description}${range}`,
    ...files
      .toSorted((a, b) => RISKS.indexOf(a.risk) - RISKS.indexOf(b.risk))
      .map((file) => [`${file.diff.path} (${describeChange(file.diff)})`, ...describeEvidence(file)].join("\n  ")),
    ...flags.map((flag) => `Flag: ${describeFlag(flag)}`),
    ...describeUnreviewed(unreviewed, 20).map((line) => `Cannot be reviewed: ${line}`),
    ...(ignored.length > 0 ? [`Left out: ${listOf(ignored, 5)}`] : []),
  ].join("\n");
}
