/** What a kind of evidence is. A new one is a file beside this, and a line in kinds.ts. */

import { digest } from "../system/digest.ts";
import type { Mode } from "../system/settings/schema.ts";
import type { Change } from "./change.ts";
import type { Lab } from "./lab/lab.ts";

export interface Means {
  /** False between an agent's calls and for a status, where only what is quick may be done. */
  thorough: boolean;
  /** What an earlier kind found. */
  found(id: string): Finding[];
  /** For every stage but `static`. */
  lab(): Lab;
}

export interface Finding {
  /** Null for a commit's message. */
  path: string | null;
  line?: number;
  message: string;
  /** Names exactly this finding, for its waiver. One with no key is only reported. */
  key?: string;
  /** The commit that adds it, where a history is judged. */
  commit?: string;
}

export interface Evidence {
  result: "passed" | "failed" | "unavailable";
  summary: string;
  findings: Finding[];
  /** The checks rest on something that no commit holds. */
  local?: true;
  /** There is no test that the model could be sent to. */
  noReminder?: true;
  /** Tests, by name, that were seen to depend on the change, and those that were seen not to. */
  tests?: { telling: string[]; silent: string[] };
}

export interface EvidenceKind {
  readonly id: string;
  readonly stage: "static" | "quick" | "checks" | "deep";
  readonly defaultMode: Mode;
  /** `by-path` is waived only by the name of the very file: never by a folder, a glob or a bare `belay waive`. */
  readonly waiver: "any" | "by-path";
  /** What it asks of a change, for the settings. */
  readonly asks: string;
  /**
   * For a finding that the model can mend: the heading of the list, and the next move for the model and for a person.
   * Without it, a finding is a flag, which a person accepts in the commit prompt.
   */
  readonly advice?: { heading: string; model: string; person: string };
  /** It asks whether the change was tested, so its failure makes the label `untested`. */
  readonly testsChange?: true;
  /** What it found holds for the same content, however often the checks run again. */
  readonly byContent?: true;
  applies(change: Change): boolean;
  /** Undefined when the change turns out to leave it nothing to ask. */
  collect(change: Change, means: Means): Promise<Evidence | undefined>;
}

/** It has failed if any finding can block. */
export function evidenceOf(findings: Finding[], clean: string): Evidence {
  const count = findings.length;
  const summary = count === 0 ? clean : `${count} finding${count === 1 ? "" : "s"}`;
  return { result: findings.some(({ key }) => key) ? "failed" : "passed", summary, findings };
}

export function unavailable(why: string): Evidence {
  return { result: "unavailable", summary: why, findings: [] };
}

const MAX_FINDINGS = 50;

/** For a kind that passes or fails as a whole. A waiver of its failure holds for this content alone. */
export function verdict({ to }: Change, passed: boolean, summary: string, found: readonly Finding[]): Evidence {
  const keyed = (finding: Finding): Finding => ({ ...finding, key: digest([to, finding.path, finding.line]) });
  const findings = found.slice(0, MAX_FINDINGS).map((finding) => (passed ? finding : keyed(finding)));
  return { result: passed ? "passed" : "failed", summary, findings };
}

/** What the kinds that ask whether the change was tested have in common. */
export function testing(id: string, heading: string): Omit<EvidenceKind, "stage" | "asks" | "applies" | "collect"> {
  const advice = {
    heading,
    model:
      "Test what this code is for, then call belay_finish. If it cannot be tested, stop and say why; only the user can allow that.",
    person: `Have it tested, or accept it as it is with \`belay waive ${id}\`.`,
  };
  return { id, defaultMode: "remind", waiver: "any", advice, testsChange: true };
}
