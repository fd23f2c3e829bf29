/** The three flags: changes that could make the checks pass for the wrong reason. */
import { flagsBetween } from "../proof/flags/between.ts";
import type { FlagKind } from "../proof/flags/flag.ts";
import { type EvidenceKind, evidenceOf } from "./kind.ts";

function flagKind(id: FlagKind, asks: string): EvidenceKind {
  return {
    id,
    stage: "static",
    defaultMode: "require",
    waiver: "any",
    asks,
    applies: ({ flags, files }) => !!flags && files.length + flags.seen.length > 0,
    async collect({ project, from, to, files, flags }) {
      const all = [...(flags?.seen ?? []), ...(await flagsBetween(project, from, to, files, flags?.commands ?? []))];
      const findings = all.flatMap(({ kind, path, detail, key }) =>
        kind === id ? { path, message: detail, key } : [],
      );
      return evidenceOf(findings, "not raised");
    },
  };
}

export const FLAGS = [
  flagKind("checks-changed", "Does it change the settings, a check's script or configuration, or a CI file?"),
  flagKind("test-removed", "Does it delete, skip or lose a test?"),
  flagKind("test-edited", "Does it change an assertion or expected output?"),
];
