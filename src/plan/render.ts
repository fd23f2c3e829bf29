import { codeBlock, codeSpan } from "../system/text/markdown.ts";
import { escapeLine, escapeText } from "./inline.ts";
import { idKey, oneLine, paragraphs } from "./normalise.ts";
import type { Criterion, Plan, SectionName, Slice } from "./schema.ts";

/** In the order they are written. */
export const HEADINGS: Readonly<Record<SectionName, string>> = {
  goal: "Goal",
  users: "Users",
  constraints: "Constraints",
  assumptions: "Assumptions",
  rejected: "Rejected alternatives",
  criteria: "Criteria",
  slices: "Slices",
};
export const SECTION_NAMES = Object.keys(HEADINGS) as readonly SectionName[];

/** Whatever the fields hold stays text: it cannot add a section, a slice or a check. */
export function renderPlan(plan: Plan, ticked: readonly string[] = []): string {
  const sections = SECTION_NAMES.map((name) => renderSection(plan, name, ticked)).filter(Boolean);
  return `${[`# ${renderTitle(plan.title)}`, ...sections].join("\n\n")}\n`;
}

export function renderTitle(title: string): string {
  return escapeLine(oneLine(title)).replace(/ (#+)$/, " \\$1");
}

export function renderSection(plan: Plan, name: SectionName, ticked: readonly string[] = []): string {
  const body = renderBody(plan, name, ticked);
  return body && `## ${HEADINGS[name]}\n\n${body}`;
}

export function renderBody(plan: Plan, name: SectionName, ticked: readonly string[] = []): string {
  switch (name) {
    case "goal":
    case "users":
      return paragraphs(plan[name]).split("\n").map(escapeLine).join("\n");
    case "criteria":
      return plan.criteria.map(renderCriterion).join("\n");
    case "slices": {
      const done = new Set(ticked.map(idKey));
      return plan.slices.map((slice) => renderSlice(slice, done.has(idKey(slice.id)))).join("\n");
    }
    default:
      return plan[name]
        .map(oneLine)
        .filter(Boolean)
        .map((item) => `- ${escapeLine(item)}`)
        .join("\n");
  }
}

export function renderCriterion({ id, text }: Criterion): string {
  return `- ${oneLine(id)}: ${escapeText(oneLine(text))}`;
}

export function renderSlice(slice: Slice, done = false): string {
  const field = (key: string, values: string[]) => (values.length > 0 ? [`  - ${key}: ${values.join(", ")}`] : []);
  return [
    `- [${done ? "x" : " "}] ${oneLine(slice.id)}: ${escapeText(oneLine(slice.title))}`.trimEnd(),
    ...field("Files", slice.files.map(renderFile)),
    ...field("Criteria", slice.criteria.map(renderName)),
    ...slice.checks.map(renderCheck),
    ...field("Depends on", slice.dependsOn.map(renderName)),
    ...field("Skills", slice.skills.map(renderName)),
  ].join("\n");
}

export function renderFile(file: string): string {
  return codeSpan(file.replace(/[\r\n]/g, " "));
}

function renderName(name: string): string {
  return /^(?!(?:none|and)$)[a-z\d](?:[\w.-]*[a-z\d])?$/i.test(name) ? name : codeSpan(oneLine(name));
}

function renderCheck(check: string): string {
  // A code span reads a non-breaking space as a space; only a fence keeps every byte.
  if (!/[\r\n\u00a0]/.test(check)) return `  - Check: ${codeSpan(check)}`;
  const lines = codeBlock(check.replace(/\r\n?/g, "\n"), "sh").split("\n");
  return ["  - Check:", ...lines.map((line) => line && `    ${line}`)].join("\n");
}
