/** From every reviewer's findings to one verdict. These rules are pure. */
import { blocks, type Finding, SEVERITIES } from "../roles/findings.ts";
import type { Unreviewed } from "./evidence.ts";

export interface ReviewFinding extends Finding {
  module: string;
  /** Set when the quote is of removed code. `line` is then where it was removed. */
  oldLine?: number;
  /** The other titles under which it was reported. */
  also?: string[];
}

export interface Dropped extends Finding {
  reason: string;
}

export type Verdict = "approve" | "conditional" | "reject" | "incomplete" | "empty";

export const FAIL_ON = [...SEVERITIES, "never"] as const;
export type FailOn = (typeof FAIL_ON)[number];

const rank = ({ severity }: Finding): number => SEVERITIES.indexOf(severity);
const NEAR_LINES = 3;

/** Takes each reviewer's findings. The gravest of those that say the same is kept, and the gravest come first. */
export function mergeFindings(reviews: readonly (readonly ReviewFinding[])[]): ReviewFinding[] {
  const all = reviews.flatMap((findings, by) => findings.map((finding) => ({ finding: { ...finding }, by })));
  const kept = new Map<string, typeof all>();
  for (const one of all.sort((a, b) => rank(a.finding) - rank(b.finding))) {
    const { path, title } = one.finding;
    const inFile = kept.get(path) ?? [];
    kept.set(path, inFile);
    const twin = inFile.find((other) => isTwin(one.finding, other.finding, one.by === other.by))?.finding;
    if (!twin) inFile.push(one);
    else if (title !== twin.title) twin.also = [...new Set([...(twin.also ?? []), title])];
  }
  return [...kept.values()]
    .flatMap((ones) => ones.map(({ finding }) => finding))
    .sort((a, b) => rank(a) - rank(b) || (a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1));
}

/** One reviewer who reports a line twice, in different words, means two faults. Two reviewers mostly mean one. */
function isTwin(a: Finding, b: Finding, oneReviewer: boolean): boolean {
  const bare = (text: string): string => text.replace(/\s+/g, "");
  const overlap = bare(a.quote).includes(bare(b.quote)) || bare(b.quote).includes(bare(a.quote));
  if (a.line === b.line && overlap && !oneReviewer) return true;
  if (a.line !== b.line && !(overlap && bare(a.quote) !== bare(b.quote) && Math.abs(a.line - b.line) <= NEAR_LINES))
    return false;
  const [ours = [], theirs = []] = [a, b].map(({ title }) => [...new Set(title.toLowerCase().match(/[\p{L}\d]+/gu))]);
  return 2 * ours.filter((word) => theirs.includes(word)).length > Math.max(ours.length, theirs.length);
}

export interface Judged {
  findings: readonly Finding[];
  dropped: readonly Dropped[];
  unreviewed: readonly Unreviewed[];
}

export function verdictOf({ findings, dropped, unreviewed }: Judged): Verdict {
  if (findings.some(blocks)) return "reject";
  if (unreviewed.some(({ failed }) => failed)) return "incomplete";
  const doubts =
    unreviewed.length > 0 || dropped.some(blocks) || findings.some(({ severity }) => severity === "medium");
  return doubts ? "conditional" : "approve";
}

/** No threshold lets a review pass that a reviewer did not finish. */
export function fails({ findings, unreviewed }: Judged, failOn: FailOn): boolean {
  const grave = failOn !== "never" && findings.some((finding) => rank(finding) <= SEVERITIES.indexOf(failOn));
  return grave || unreviewed.some(({ failed }) => failed);
}
