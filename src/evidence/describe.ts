/** Evidence as words, and as JSON. */

import { describeFlag, type Flag, type FlagKind } from "../proof/flags/flag.ts";
import { bullets } from "../system/text/wording.ts";
import type { Gathered } from "./engine.ts";
import type { Evidence, EvidenceKind, Finding } from "./kind.ts";
import { KINDS } from "./kinds.ts";

export interface EvidenceJson extends Pick<Evidence, "result" | "summary"> {
  id: string;
  /** One that is `reported` blocks nothing, and has not been waived. */
  findings: (Omit<Finding, "key"> & { state: "open" | "reported" | "waived" })[];
}

export function evidenceJson(all: readonly Gathered[]): EvidenceJson[] {
  return all.map(({ kind, result, summary, findings, open, reported }) => {
    const blocking = new Set(open.map(({ key }) => key));
    const shown = findings.map((finding) => {
      const { key, ...rest } = finding;
      const state = key && blocking.has(key) ? "open" : reported.includes(finding) ? "reported" : "waived";
      return { ...rest, state } as const;
    });
    return { id: kind.id, result, summary, findings: shown };
  });
}

/** Such as "deploy/key.pem:2 holds a private key". */
export function describeFinding({ id, advice, testsChange }: EvidenceKind, finding: Finding): string {
  const { path, line, message, commit } = finding;
  if (!advice) return describeFlag({ kind: id as FlagKind, path: path ?? ".", detail: message });
  return `${placeOf({ path, line })}${testsChange ? ":" : ""} ${message}${commit ? ` (commit ${commit.slice(0, 7)})` : ""}`;
}

function placeOf({ path, line }: Pick<Finding, "path" | "line">): string {
  return `${path ?? "The message"}${line === undefined ? "" : `:${line}`}`;
}

/** A line for each finding that blocks. */
export function openLines(all: readonly Gathered[]): string[] {
  return all.flatMap(({ kind, open }) => open.map((finding) => describeFinding(kind, finding)));
}

/** Empty when there is nothing that is only reported. */
function describeReported(all: readonly EvidenceJson[]): string {
  const lines = all.flatMap(({ id, findings }) =>
    findings.flatMap((finding) =>
      finding.state === "reported" ? `${id} in ${placeOf(finding)}: ${finding.message}` : [],
    ),
  );
  return lines.length > 0 ? `Worth a look, though it blocks nothing:\n${bullets(lines, 8)}` : "";
}

/** The flags that wait for a person. */
export function flagsIn(all: readonly Gathered[]): Flag[] {
  return all.flatMap(({ kind, open }) =>
    kind.advice
      ? []
      : open.map(({ path, message, key }) => ({ kind: kind.id as FlagKind, path: path ?? ".", detail: message, key })),
  );
}

const STATIC = new Set(KINDS.flatMap(({ id, stage }) => (stage === "static" ? id : [])));

/** Such as "41 of 44 changed lines ran · 6 of 7 mutants caught". Empty when the checks gave no evidence. */
export function evidenceLine(all: readonly EvidenceJson[]): string {
  const shown = all.filter(
    ({ id, result }) => (!STATIC.has(id) || result === "unavailable") && !(id === "new-tests" && result === "passed"),
  );
  const { unavailable = [], known = [] } = Object.groupBy(shown, ({ result }) =>
    result === "unavailable" ? result : "known",
  );
  const unknown = [...Map.groupBy(unavailable, ({ summary }) => summary)].map(
    ([why, kinds]) => `${kinds.map(({ id }) => id).join(" and ")} unavailable: ${why}`,
  );
  return [...known.map(({ summary }) => summary), ...unknown].join(" · ");
}

/** The line, and the findings that block nothing. */
export function describeEvidence(all: readonly EvidenceJson[]): string {
  const line = evidenceLine(all);
  return [line && `Evidence: ${line}`, describeReported(all)].filter(Boolean).join("\n");
}
