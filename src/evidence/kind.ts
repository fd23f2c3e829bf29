/** What a kind of evidence is. A new one is a file beside this, and a line in kinds.ts. */

import { isSource } from "../map/languages/names.ts";
import type { DueCheck } from "../proof/checks/due.ts";
import { type Result, runsTests } from "../proof/checks/results.ts";
import { isConfiguration, isGenerated, isTestFile } from "../proof/file-kinds.ts";
import type { Flag } from "../proof/flags/flag.ts";
import type { FileChange } from "../proof/snapshot/trees.ts";
import { digest } from "../system/digest.ts";
import { pathMatcher } from "../system/globs.ts";
import type { Project } from "../system/project.ts";
import type { Check, Mode } from "../system/settings/schema.ts";
import type { Lab } from "./lab/lab.ts";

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
  flags?: {
    commands: readonly string[];
    seen: readonly Flag[];
    /** The titles of the tests that failed at earlier finishes of this change, and the content that they failed on. */
    failures?: readonly { tree: string; titles: readonly string[] }[];
  };
  /** Absent until the checks have passed. */
  proof?: Proven | undefined;
  /** The setting `evidence.allow`. */
  allow: readonly string[];
}

export interface Proven {
  /** The checks that passed. */
  runs: readonly { check: Check; result: Result }[];
  /** Another was deferred or waived, and might have run more. */
  partial: boolean;
  /** Where they ran among the agent's files: what git ignores, when the change began, and when its calls could write. */
  workingTree?: { ignored: readonly string[]; since: number; calls: readonly (readonly [number, number])[] };
}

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

/** Undefined while a check is pending or failing. */
export function provenBy(checks: readonly DueCheck[]): Proven | undefined {
  if (!checks.every(({ state }) => /^(?:passed|deferred|waived|no-tests)$/.test(state))) return undefined;
  const runs = checks.flatMap(({ check, state, result }) => (state === "passed" && result ? { check, result } : []));
  return runs.length > 0
    ? { runs, partial: checks.some(({ state }) => state === "deferred" || state === "waived") }
    : undefined;
}

export function isTested({ proof }: Change): boolean {
  return !!proof?.runs.some(({ check, result }) => runsTests(check, result));
}

/** No test is expected to run these. */
const ASIDE =
  /^(?:docs?|examples?|bench(?:es|marks?)?|\.\w+)\/|(?:^|\/)(?:vendor|third[-_]party|node_modules|_*fixtures?_*|testdata)\/|\.(?:d\.[cm]?ts|pyi|sql|tf)$|^\.\.\//;

/** Source and tests. */
export function codeAmong<F extends { path: string }>(files: readonly F[]): F[] {
  return files.filter(
    ({ path }) => isSource(path) && !ASIDE.test(path) && !isGenerated(path) && !isConfiguration(path),
  );
}

export function changesSource({ files }: Change): boolean {
  return codeAmong(files).some(({ path, kind }) => kind !== "deleted" && !isTestFile(path));
}
