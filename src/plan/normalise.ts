import { LINE_BREAK } from "./limits.ts";
import { withTestsNamed } from "./named-tests.ts";
import type { Plan, PlanInput } from "./schema.ts";

/** Fills in defaults and removes differences of spelling. It judges nothing: that is `validatePlan`. */
export function normalisePlan(input: PlanInput): Plan {
  const criterionId = spellingAmong(input.criteria);
  const sliceId = spellingAmong(input.slices);
  return {
    title: oneLine(input.title),
    goal: paragraphs(input.goal),
    users: paragraphs(input.users ?? ""),
    constraints: distinct(input.constraints, oneLine),
    assumptions: distinct(input.assumptions, oneLine),
    rejected: distinct(input.rejected, oneLine),
    criteria: input.criteria.map(({ id, text, tests }) => ({
      id: id.trim(),
      text: withTestsNamed(oneLine(text), distinct(tests, oneLine)),
    })),
    slices: input.slices.map((slice) => ({
      id: slice.id.trim(),
      title: oneLine(slice.title),
      files: distinct(slice.files, normaliseFile),
      criteria: distinct(slice.criteria, criterionId),
      checks: distinct(slice.checks, normaliseCheck),
      dependsOn: distinct(slice.dependsOn, sliceId),
      skills: distinct(slice.skills, oneLine),
    })),
  };
}

/** Ids match whatever their letter case. */
export function idKey(id: string): string {
  return id.trim().toLowerCase();
}

export function oneLine(text: string): string {
  return text
    .toWellFormed()
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
}

/** Undoes wrapping. Blank lines, and the break before a list item, carry meaning and stay. */
export function paragraphs(text: string): string {
  const lines = text.split(LINE_BREAK).map(oneLine);
  const separator = (line: string, index: number) => {
    if (lines[index - 1] === "") return "\n\n";
    return /^(?:[-+*•]|\d{1,9}[.)]) /.test(line) ? "\n" : " ";
  };
  return lines
    .map((line, index) => line && separator(line, index) + line)
    .join("")
    .trim();
}

export function normaliseFile(file: string): string {
  const path = file.toWellFormed().trim();
  // In `app/\[id\]/page.tsx` a backslash escapes a glob character; in `src\*.ts` it separates folders.
  const separators = /\/|\\[\])}]/.test(path) ? /\\(?![*?!+@()[\]{}])/g : /\\/g;
  const relative = path.replace(separators, "/").replace(/^(?:\.\/+)+/, "");
  return relative === "" && path !== "" ? "." : relative;
}

export function normaliseCheck(check: string): string {
  return check.toWellFormed().replace(/\r\n?/g, "\n").trim();
}

function distinct(values: readonly string[] | undefined, clean: (value: string) => string): string[] {
  return [...new Set(values?.map(clean))].filter(Boolean);
}

function spellingAmong(items: readonly { id: string }[]): (reference: string) => string {
  const spellings = new Map(items.map(({ id }) => [idKey(id), id.trim()]));
  return (reference) => spellings.get(idKey(reference)) ?? reference.trim();
}
