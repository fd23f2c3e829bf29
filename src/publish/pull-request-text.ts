/** A pull request's title and description. It calls proven only what a trailer or the journal says is. */

import { asEdited, type Note } from "../memory/catalogue.ts";
import { bodyOf } from "../memory/entries.ts";
import { saidLines } from "../memory/prose.ts";
import { withoutTestsNamed } from "../plan/named-tests.ts";
import { redact } from "../system/secrets/redact.ts";
import { inertLine, markdownTable } from "../system/text/markdown.ts";
import { printable, shorten } from "../system/text/wording.ts";
import type { Branch, BranchWork, Step } from "./pull-request.ts";

const text = (words: string): string => inertLine(redact(printable(words)));

/** A work's table of criteria and tests, and why each criterion that is not proven is not. */
export interface Trace {
  table: string;
  unproven: ReadonlyMap<string, string>;
}

/** The title is plain text. */
export function describeBranch(
  { works, others, decisions, blockers }: Branch,
  traces: ReadonlyMap<string, Trace> = new Map(),
): { title: string; body: string } {
  const title = works.map(({ plan }) => plan.title).join("; ") || (others[0]?.subject ?? "");
  const parts = [
    ...works.flatMap((work) => describeWork(work, works.length > 1, traces.get(work.id))),
    ...section(
      works.length > 0 ? "Other commits" : "Commits",
      others.map((step) => `${text(step.subject)} (${describeStep(step)})`),
    ),
    ...evidenceTable([...works.flatMap(({ steps }) => [...steps.values()]), ...others]),
    ...section("Decisions", decisions.map(describeNote)),
    ...section("Open blockers", blockers.map(describeNote)),
  ];
  return { title: redact(printable(title)), body: redact(printable(parts.join("\n\n"))) };
}

function section(heading: string, items: readonly string[], level = "##"): string[] {
  return items.length > 0 ? [`${level} ${heading}`, items.map((item) => `- ${item}`).join("\n")] : [];
}

function evidenceTable(steps: readonly Step[]): string[] {
  const rows = steps.flatMap(({ commit, subject, proof, evidence }) =>
    evidence ? [[`${commit?.slice(0, 7)} ${text(subject)}`, text(proof?.split(";")[0] ?? ""), text(evidence)]] : [],
  );
  return rows.length > 0 ? ["## Evidence", markdownTable(["Commit", "Label", "Evidence"], rows)] : [];
}

const isProven = (step: Step | undefined): boolean => /^(?:exact|local)\b/.test(step?.proof ?? "");

function describeStep(step: Step): string {
  const [label = "", checks] = step.proof?.split(/; (.*)/) ?? [];
  const standing = isProven(step) ? `proven, ${label}` : label ? `not proven, ${label}` : "not proven by Belay";
  return text([step.commit?.slice(0, 7) ?? "not committed", standing, checks].filter(Boolean).join("; "));
}

function describeWork({ plan, steps, ticked }: BranchWork, several: boolean, trace: Trace | undefined): string[] {
  const level = several ? "###" : "##";
  const box = (done: boolean): string => (done ? "[x]" : "[ ]");
  const criteria = plan.criteria.map(({ id, text: words }) => {
    const serving = plan.slices.filter((slice) => slice.criteria.includes(id)).map((slice) => slice.id);
    const isBuilt = serving.every((slice) => isProven(steps.get(slice)));
    const why = serving.every((slice) => steps.has(slice)) && trace?.unproven.get(id);
    return `${box(isBuilt && !why)} ${id}: ${text(trace ? withoutTestsNamed(words) : words)} (${serving.join(", ")}${why ? `; not proven: ${text(why)}` : ""})`;
  });
  const slices = plan.slices.map(({ id, title }) => {
    const step = steps.get(id);
    const standing = step
      ? describeStep(step)
      : ticked.includes(id)
        ? "ticked, but no commit here proves it"
        : "not finished";
    return `${box(isProven(step))} ${id}: ${text(title)} (${standing})`;
  });
  return [
    ...(several ? [`## ${text(plan.title)}`] : []),
    text(plan.goal),
    ...section("Criteria", criteria, level),
    ...(trace ? [`${level} Tests of each criterion`, trace.table] : []),
    ...section("Slices and their proof", slices, level),
    ...section("Constraints", plan.constraints.map(text), level),
    ...section("Assumptions", plan.assumptions.map(text), level),
    ...section("Rejected alternatives", plan.rejected.map(text), level),
  ];
}

function describeNote(note: Note): string {
  const entry = asEdited(note);
  const why = shorten(saidLines(redact(bodyOf(entry)).split(/^\*\*Evidence:/m, 1)[0] ?? "").join(" "), 600);
  const name = note.ref ? ` (${note.ref})` : "";
  return note.closed
    ? `~~${text(entry.title)}~~${name}: superseded${note.closed.by && ` by ${note.closed.by}`}`
    : `**${text(entry.title)}**${name}${why && `: ${text(why)}`}`;
}
