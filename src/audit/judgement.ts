/** A reader's judgement of over-engineering. Only findings whose quotes are in the code are kept. */
import type { Watcher } from "../proof/checks/run.ts";
import { SEVERITIES } from "../roles/findings.ts";
import type { Readers } from "../roles/readers.ts";
import { FindingsSubmission } from "../roles/submission.ts";
import { Fault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { prompt } from "../system/prompts.ts";
import { bullets, shorten } from "../system/text/wording.ts";
import type { Finding } from "./finding.ts";

const MAX_FILES = 60;
const MAX_LEADS = 30;

export type Judgement = { ended: "completed"; model: string; dropped: string[] } | { ended: "failed"; reason: string };

export interface Brief {
  /** The most often changed first. */
  paths: readonly string[];
  leads: readonly Finding[];
  base: string | undefined;
}

export async function judge(
  project: Project,
  readers: Readers,
  { paths, leads, base }: Brief,
  watcher: Watcher,
): Promise<{ deep: Judgement; findings: Finding[] }> {
  const known = leads.map(({ kind, path, line, message }) => shorten(`${path}:${line} ${kind}: ${message}`, 300));
  const task = prompt("audit/task", {
    which: base === undefined ? "the project's source files" : `the files that this branch changes from ${base}`,
    files: bullets(paths, MAX_FILES),
    leads: bullets(known, MAX_LEADS) || "Nothing.",
  });
  const instructions = prompt("audit/reader");
  const submission = new FindingsSubmission(project, "verifier");
  const result = await readers.read({ name: "audit", instructions, task, submission }, watcher);
  if (result.ended === "cancelled") throw new Fault("Cancelled.");
  if (result.ended === "failed") return { deep: result, findings: [] };

  const asked = new Set(paths);
  const { kept = [], outside = [] } = Object.groupBy(result.value.findings, ({ path }) =>
    asked.has(path) ? "kept" : "outside",
  );
  const dropped = [
    ...(result.value.dropped ?? []),
    ...outside.map(({ title, path, line }) => `"${title}" at ${path}:${line}: that file is not being audited`),
  ];
  const findings = kept.map(({ path, line, severity, title, why, fix, quote }) => ({
    kind: "over-engineering" as const,
    path,
    line,
    message: [`${title.replace(/\.$/, "")}.`, why, fix && `Fix: ${fix}`].filter(Boolean).join(" "),
    size: SEVERITIES.length - SEVERITIES.indexOf(severity),
    quote,
  }));
  return { deep: { ended: "completed", model: result.model, dropped }, findings };
}
