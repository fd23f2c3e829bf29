/** A change as the kinds of evidence see it. */

import { isSource } from "../map/languages/names.ts";
import type { DueCheck } from "../proof/checks/due.ts";
import { type Result, runsTests } from "../proof/checks/results.ts";
import { isConfiguration, isGenerated, isTestFile } from "../proof/file-kinds.ts";
import type { Flag } from "../proof/flags/flag.ts";
import type { FileChange } from "../proof/snapshot/trees.ts";
import { isLinter } from "../proof/tests/runner-command.ts";
import { pathMatcher } from "../system/globs.ts";
import type { Project } from "../system/project.ts";
import type { Check } from "../system/settings/schema.ts";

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

/** The files that a commit would hold, less those that the settings allow. */
export function filesToCommit({ files, leftOut = [], allow }: Change): FileChange[] {
  const [omitted, allowed] = [new Set(leftOut), pathMatcher(allow)];
  return files.filter(({ path }) => !omitted.has(path) && !allowed(path));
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

export function isOnlyLinted({ proof }: Change): boolean {
  return !!proof && !proof.partial && proof.runs.every(({ check }) => check.run.split("&&").every(isLinter));
}

/** No test is expected to run these. */
const ASIDE =
  /^(?:docs?|examples?|bench(?:es|marks?)?|\.\w+)\/|(?:^|\/)(?:vendor|third[-_]party|node_modules|_*fixtures?_*|testdata)\/|\.(?:d\.[cm]?ts|pyi|sql|tf|stories\.\w+)$|^\.\.\//;

/** Source and tests. */
export function codeAmong<F extends { path: string }>(files: readonly F[]): F[] {
  return files.filter(
    ({ path }) => isSource(path) && !ASIDE.test(path) && !isGenerated(path) && !isConfiguration(path),
  );
}

export function changesSource({ files }: Change): boolean {
  return codeAmong(files).some(({ path, kind }) => kind !== "deleted" && !isTestFile(path));
}
