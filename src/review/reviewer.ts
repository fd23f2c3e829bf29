/** One reviewer's look at one part, with its citations checked. */
import { type FileDiff, numberedLines } from "../proof/snapshot/file-diffs.ts";
import { findQuote } from "../roles/citations.ts";
import type { Finding } from "../roles/findings.ts";
import type { Submission } from "../roles/reader.ts";
import { readConfined } from "../roles/reader-files.ts";
import type { Readers } from "../roles/readers.ts";
import type { Watcher } from "../roles/relay.ts";
import { FindingsSubmission, type Report } from "../roles/submission.ts";
import { Fault, unlessFault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { prompt } from "../system/prompts.ts";
import type { Dropped, ReviewFinding } from "./findings.ts";
import type { Part } from "./parts.ts";

export interface Brief extends Part {
  module: string;
  /** Tells it from the module's other parts. */
  label: string;
  task: string;
}

export interface Scene {
  /** Holds the code as it is after the change. */
  checkout: Project;
  /** Each changed file's earlier text. */
  before: ReadonlyMap<string, string>;
  /** The later text of those above the project's root. */
  above: ReadonlyMap<string, string>;
  diffs: ReadonlyMap<string, FileDiff>;
}

export interface Reviewed {
  findings: ReviewFinding[];
  dropped: Dropped[];
  /** Why the part was not reviewed. */
  failure?: string;
}

export function reviewerInstructions(): string {
  return `${prompt("review/reviewer")}\n\n${prompt("roles/findings")}`;
}

export async function reviewPart(readers: Readers, scene: Scene, brief: Brief, watcher: Watcher): Promise<Reviewed> {
  const { checkout, before, above } = scene;
  const documents = new Map([...before, ...above]);
  const both = [...above].map(([path, text]) => [path, `${text}\n${before.get(path) ?? ""}`] as const);
  const checker = new FindingsSubmission(checkout, "verifier", new Map([...before, ...both]));
  // A reviewer that has submitted has reviewed, even if it never mends its citations: those are listed as dropped.
  const submission: Submission<Report> = {
    schema: checker.schema,
    prepare: checker.prepare,
    take: (input, mayReturn) => checker.take(input, mayReturn),
    salvage: () => checker.returned,
  };
  const effort = brief.risk === "high" ? 2 : 1;
  const reading = { name: "review", instructions: reviewerInstructions(), task: brief.task, submission, effort };
  const outcome = await readers.read({ ...reading, checkout, documents }, watcher);
  if (outcome.ended === "cancelled") throw new Fault("Cancelled.");
  const dropped = checker.unheld.map(({ finding, problem }) => ({ ...finding, reason: problem }));
  if (outcome.ended === "failed") return { findings: [], dropped, failure: outcome.reason };
  const placed = await Promise.all(outcome.value.findings.map((finding) => place(scene, finding)));
  return { findings: placed.map((finding) => ({ ...finding, module: brief.module })), dropped };
}

/** A quote of removed code was found in the earlier text, whose line numbers nobody has before them. */
async function place(scene: Scene, finding: Finding): Promise<Omit<ReviewFinding, "module">> {
  const { path, quote, line } = finding;
  const file = await unlessFault(() => readConfined(scene.checkout, path));
  const text = file instanceof Fault ? scene.above.get(path) : file.text;
  if (text === undefined) return { ...finding, oldLine: line };
  const now = findQuote(text, quote, line);
  if (now) return { ...finding, line: now };
  const old = findQuote(scene.before.get(path) ?? "", quote, line) ?? line;
  const at = numberedLines(scene.diffs.get(path)?.hunks ?? []).find(({ oldLine }) => oldLine >= old)?.newLine ?? old;
  return { ...finding, line: Math.min(at, text.trimEnd().split("\n").length), oldLine: old };
}
