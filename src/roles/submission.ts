/** What each reading role hands in, and how it becomes a report. */
import { type TProperties, type TSchema, Type } from "typebox";
import { isRecord } from "../system/json.ts";
import type { Project } from "../system/project.ts";
import { prompt } from "../system/prompts.ts";
import type { Role } from "../system/settings/roles.ts";
import { bullets, shorten } from "../system/text/wording.ts";
import { checkCitations } from "./citations.ts";
import { blocks, type Finding, FindingSchema, SEVERITIES } from "./findings.ts";
import type { Submission } from "./reader.ts";
import type { Documents } from "./reader-files.ts";
import type { Run } from "./role-agents.ts";

export type Report = Omit<Extract<Run, { ended: "completed" }>, "ended" | "model">;

export const MAX_REPORT_CHARS = 12_000;
const MAX_FINDINGS = 30;
const MAX_FIELD_CHARS = 1_000;

const text = (description: string): TSchema => Type.Optional(Type.String({ description }));
const account = (description: string): TSchema => Type.String({ description, minLength: 1 });
const list = (description: string): TSchema => Type.Optional(Type.Array(Type.String(), { description }));

const FIELDS: Partial<Record<Role, TProperties>> = {
  explorer: {
    summary: account("How the code that matters works, and where the change belongs."),
    skills: list("Skills that fit the task, each with the reason."),
    missingContext: list("What the project could not tell you."),
  },
  planner: {
    summary: account("The approach, and what you changed if you were given a plan."),
    plan: text("The draft plan, in Markdown."),
    edgeCases: list("Cases that the work must handle."),
    missingContext: list("What only the user can settle."),
  },
};
const HEADINGS: Record<string, string> = {
  summary: "",
  skills: "Skills that fit:\n",
  missingContext: "Missing context:\n",
  edgeCases: "Edge cases:\n",
  plan: "Draft plan:\n",
};

type Input = { findings: Finding[] } & Record<string, unknown>;

export class FindingsSubmission implements Submission<Report> {
  readonly schema: TSchema;
  /** The findings of every submission whose citations did not hold, less those that were put right. */
  unheld: { finding: Finding; problem: string }[] = [];
  readonly #project: Project;
  readonly #role: Role;
  readonly #documents: Documents | undefined;
  #returned: Report | undefined;

  constructor(project: Project, role: Role, documents?: Documents) {
    this.schema = Type.Object({ findings: Type.Array(FindingSchema), ...FIELDS[role] });
    this.#project = project;
    this.#role = role;
    this.#documents = documents;
  }

  readonly prepare = (input: unknown): unknown => {
    if (!isRecord(input)) return input;
    const mended = withoutNulls(input);
    for (const [key, value] of Object.entries(mended))
      if (typeof value === "string" && /^(skills|missingContext|edgeCases)$/.test(key)) mended[key] = [value];
    return Array.isArray(mended.findings) ? { ...mended, findings: mended.findings.map(mendFinding) } : mended;
  };

  async take(input: Input, mayReturn: boolean): Promise<{ value: Report } | { again: string }> {
    const given = input.findings.toSorted(bySeverity);
    const kept = given.slice(0, MAX_FINDINGS);
    const aboutPlan = this.#role.startsWith("plan") ? kept.filter(({ path }) => !path) : [];
    const cited = kept.filter((finding) => !aboutPlan.includes(finding));
    const checked = await checkCitations(this.#project, cited, this.#documents);
    const held = [
      ...aboutPlan.map((one) => ({ ...one, line: 0 })),
      ...checked.flatMap((one) => ("problem" in one ? [] : one)),
    ];
    const dropped = checked.flatMap((one) => ("problem" in one ? describeDropped(one.finding, one.problem) : []));
    const failed = checked.filter((one) => "problem" in one);
    const excess = given
      .slice(MAX_FINDINGS)
      .map((finding) => ({ finding, problem: `it is over the limit of ${MAX_FINDINGS}` }));
    const left = this.unheld.filter(({ finding }) => !given.some(({ title }) => title === finding.title));
    this.unheld = [...left, ...[...failed, ...excess].map((one) => ({ ...one, finding: bounded(one.finding) }))];
    // A model may send only what it has put right, and the rest must not be lost by that.
    const earlier = (this.#returned?.findings ?? []).filter((old) => !held.some((one) => isSame(old, one)));
    const value = {
      report: this.#account(input) || (this.#returned?.report ?? ""),
      findings: [...earlier, ...held].sort(bySeverity).map(bounded),
      dropped,
    };
    if (mayReturn && dropped.length > 0) {
      this.#returned = value;
      return { again: prompt("roles/citations", { problems: bullets(dropped, MAX_FINDINGS) }) };
    }
    if (given.length > kept.length)
      dropped.push(`${given.length - kept.length} more, over the limit of ${MAX_FINDINGS}`);
    return { value };
  }

  /** What held in a submission that was sent back. */
  get returned(): Report | undefined {
    return this.#returned;
  }

  /** A review that broke off may stop a change, and must never read as a clean one. */
  salvage(): Report | undefined {
    const isReview = FIELDS[this.#role] === undefined;
    return this.#returned?.findings.some((one) => !isReview || blocks(one)) ? this.#returned : undefined;
  }

  #account(input: Input): string {
    const parts = Object.entries(HEADINGS).flatMap(([key, heading]) => {
      const value = FIELDS[this.#role]?.[key] && (input[key] as string | string[] | undefined);
      return value?.length ? heading + (Array.isArray(value) ? bullets(value) : value.trim()) : [];
    });
    return shorten(parts.join("\n\n"), MAX_REPORT_CHARS);
  }
}

function mendFinding(given: unknown): unknown {
  if (!isRecord(given)) return given;
  const { path = "", line = 0, severity, title, quote = "", why, fix = "" } = withoutNulls(given);
  return {
    path: typeof path === "string" ? path.trim() : path,
    line: typeof line === "string" ? Number.parseInt(line, 10) || 0 : line,
    severity: typeof severity === "string" ? severity.trim().toLowerCase() : severity,
    ...{ title, quote, why, fix },
  };
}

function bounded({ path, line, severity, title, quote, why, fix }: Finding): Finding {
  const cut = (field: string): string => shorten(field, MAX_FIELD_CHARS);
  return { path, line, severity, title: shorten(title, 200), quote: cut(quote), why: cut(why), fix: cut(fix) };
}

function describeDropped({ severity, title, path, line }: Finding, problem: string): string {
  return shorten(`${severity} "${shorten(title, 200)}"${path && ` at ${path}:${line}`}: ${problem}`, 500);
}

function isSame(a: Finding, b: Finding): boolean {
  return a.path === b.path && (a.title === b.title || (a.line > 0 && a.line === b.line));
}

function bySeverity(a: Finding, b: Finding): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
}

function withoutNulls(record: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(record).filter(([, value]) => value !== null));
}
