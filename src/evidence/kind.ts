/** What a kind of evidence is. A new one is a file beside this, and a line in kinds.ts. */

import type { Flag } from "../proof/flags/flag.ts";
import type { FileChange } from "../proof/snapshot/trees.ts";
import { pathMatcher } from "../system/globs.ts";
import type { Project } from "../system/project.ts";
import type { Mode } from "../system/settings/schema.ts";

/** What is to be committed, pushed or merged. All but the project is plain data, by which the engine caches. */
export interface Change {
  project: Project;
  /** The trees before and after, and the files that are judged. */
  from: string;
  to: string;
  files: readonly FileChange[];
  /** Of those, the paths that no commit will hold, such as a file that git is told to overlook. */
  leftOut?: readonly string[];
  /** The tree that is committed already. */
  committed: string;
  /** Belay's own files that go with it, and that are in no tree. */
  notes?: { head: string | null; files: readonly { path: string; text: string }[] };
  /** Commits that hold it, as `git rev-list` takes them. What the commit `base` holds is never added. */
  history?: { range: readonly string[]; base: string | null };
  /** Absent where flags are not judged. `seen` are those that the settings or two runs of a check raise. */
  flags?: { commands: readonly string[]; seen: readonly Flag[] };
  /** The setting `evidence.allow`. */
  allow: readonly string[];
}

export interface Lab {
  /** False between an agent's calls and for a status, where only what is quick may be done. */
  thorough: boolean;
  signal?: AbortSignal | undefined;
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
  applies(change: Change): boolean;
  collect(change: Change, lab: Lab): Promise<Evidence>;
}

/** The files that a commit would hold, less those that the settings allow. */
export function filesToCommit({ files, leftOut = [], allow }: Change): FileChange[] {
  const [omitted, allowed] = [new Set(leftOut), pathMatcher(allow)];
  return files.filter(({ path }) => !omitted.has(path) && !allowed(path));
}

/** It has failed if any finding can block. */
export function evidenceOf(findings: Finding[], clean: string): Evidence {
  const count = findings.length;
  const summary = count === 0 ? clean : `${count} finding${count === 1 ? "" : "s"}`;
  return { result: findings.some(({ key }) => key) ? "failed" : "passed", summary, findings };
}
