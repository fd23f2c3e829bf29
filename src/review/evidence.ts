/** What code can say about a change before any model sees it. */

import { posix } from "node:path";
import { setImmediate } from "node:timers/promises";
import { withFreshIndex } from "../map/access.ts";
import { isSource } from "../map/languages/names.ts";
import type { Watcher } from "../proof/checks/run.ts";
import { detectChecks } from "../proof/detect/detect.ts";
import { isGenerated, isLockFile, isTestFile } from "../proof/file-kinds.ts";
import { flagFacts, settingsIn } from "../proof/flags/between.ts";
import type { Flag } from "../proof/flags/flag.ts";
import { type FileDiff, MAX_DIFFED_BYTES, readFileDiffs } from "../proof/snapshot/file-diffs.ts";
import { isOwnFile } from "../proof/snapshot/own-files.ts";
import { readTexts } from "../proof/snapshot/texts.ts";
import { Fault, unlessFault } from "../system/fault.ts";
import type { PathMatcher } from "../system/globs.ts";
import { type Project, toProjectPath, toRepoPath } from "../system/project.ts";
import { redactorFor } from "../system/secrets/redact.ts";
import { redactHunk } from "../system/secrets/redact-diff.ts";
import { type Origin, originsOf } from "./history.ts";
import { type Reach, reachOf, type Touched, touchedIn } from "./reach.ts";
import { type Risk, riskOf } from "./risk.ts";
import type { Subject } from "./subject.ts";

export interface FileEvidence {
  diff: FileDiff;
  risk: Risk;
  reasons: string[];
  symbols: string[];
  callers: string[];
  tests: string[];
  /** Changed code that no test is known to cover. */
  untested: boolean;
  origins: Origin[];
}

export interface Unreviewed {
  path: string;
  reason: string;
  /** A reviewer should have seen it, and did not. Otherwise it is of a kind that none can judge. */
  failed: boolean;
}

export interface Evidence {
  files: FileEvidence[];
  flags: Flag[];
  unreviewed: Unreviewed[];
  /** Left out by the user's choice, or as Belay's own records. */
  ignored: string[];
  /** The earlier text of each changed file, by its later path. */
  before: Map<string, string>;
  /** The later text of changed files above the project's root, where a reader cannot look. */
  above: Map<string, string>;
}

const MAX_LINE_CHARS = 20_000;

export async function gatherEvidence(
  project: Project,
  subject: Subject,
  ignores: PathMatcher,
  watcher: Watcher,
): Promise<Evidence> {
  const { from, to, base } = subject;
  const isLeftOut = (path: string): boolean =>
    ignores(path) || (isOwnFile(path) && path.endsWith(".md") && !path.startsWith(".belay/skills/"));
  const isIgnored = ({ path, oldPath }: FileDiff): boolean => isLeftOut(path) && isLeftOut(oldPath);
  const all = await readFileDiffs(project, from, to);
  const wanted = all.filter((file) => !isIgnored(file));
  const ignored = all.filter(isIgnored).map(({ path }) => path);
  const unreviewed = wanted.flatMap((file) => {
    const reason = whyUnreadable(file);
    return reason ? { path: file.path, reason, failed: false } : [];
  });
  for (const path of subject.binaries ?? []) {
    if (isLeftOut(path)) ignored.push(path);
    else unreviewed.push({ path, reason: "it is a binary file", failed: false });
  }
  const diffs = wanted.filter((file) => !whyUnreadable(file));
  if (all.length === 0) return { files: [], flags: [], unreviewed, ignored, before: new Map(), above: new Map() };

  watcher.progress?.("Gathering evidence");
  const product = diffs.filter(({ path }) => !isTestFile(path));
  const inDiff = new Set(all.map(({ path }) => toRepoPath(project, path)));
  const [origins, flags, { old, now, touched, reaches }] = await Promise.all([
    base ? originsOf(project, base, product, watcher.signal) : undefined,
    flagsOf(project, subject),
    readCode(project, subject, diffs, inDiff, watcher),
  ]);

  const flagged = new Set(flags.map(({ path }) => path));
  const gone = new Set(all.flatMap(({ kind, path }) => (kind === "deleted" ? path : [])));
  const newTests = testsByWord(now);
  const redact = await redactorFor(project);
  const redacted = ({ hunks, ...diff }: FileDiff): FileDiff => ({
    ...diff,
    hunks: hunks.map((hunk) => ({ ...hunk, lines: redactHunk(redact, hunk.lines, [diff.oldPath, diff.path]) })),
  });
  const files = diffs.map((diff, at): FileEvidence => {
    const { callers = [], tests: known = [], dangling = [] } = reaches[at] ?? {};
    const { changed = [], removed = [] } = touched[at] ?? {};
    const shown = (paths: readonly string[]): string[] =>
      paths.map((path) => toProjectPath(project, path)).filter((path) => !gone.has(path));
    const isCode = isSource(diff.path);
    const isProduct = isCode && !isTestFile(diff.path);
    // The index is of the working tree, which may lack the tests that the change brings.
    const brought = isProduct && known.length === 0 ? (newTests.get(posix.parse(diff.path).name) ?? []) : [];
    const tests = [...shown(known), ...brought];
    const untested = isProduct && changed.some(({ kind }) => kind !== "type") && tests.length === 0;
    const history = origins?.get(diff.path) ?? [];
    const facts = { file: diff, isCode, callers: callers.length, dangling, untested, flagged: flagged.has(diff.path) };
    return {
      diff: redacted(diff),
      ...riskOf({ ...facts, undoesFix: history.some(({ fix }) => fix) }),
      symbols: [...new Set([...changed.map(({ name }) => name), ...removed])],
      callers: shown(callers),
      tests,
      untested,
      origins: history,
    };
  });
  const before = new Map(
    diffs.flatMap(({ path, oldPath }) => (old.has(oldPath) ? [[path, old.get(oldPath) ?? ""]] : [])),
  );
  const above = new Map([...now].filter(([path]) => path.startsWith("../")));
  return { files, flags, unreviewed, ignored, before, above };
}

/** Both sides' texts by path, and for each file in turn what it changes and reaches. */
async function readCode(
  project: Project,
  { from, to }: Subject,
  diffs: readonly FileDiff[],
  inDiff: ReadonlySet<string>,
  watcher: Watcher,
): Promise<{ old: Map<string, string>; now: Map<string, string>; touched: Touched[]; reaches: Reach[] }> {
  const earlier = diffs.flatMap(({ kind, oldPath }) => (kind === "added" ? [] : oldPath));
  const later = diffs.flatMap(({ kind, path }) => (kind === "deleted" ? [] : path));
  const [old, now] = await Promise.all([readTexts(project, from, earlier), readTexts(project, to, later)]);
  const touched: Touched[] = [];
  for (const file of diffs) {
    touched.push(await touchedIn(file, old.get(file.oldPath), now.get(file.path)));
    // Parsing never yields, and git's next runs are waiting to be started.
    await setImmediate();
  }
  const reaches = await withFreshIndex(project, watcher, (db) =>
    diffs.map(({ path }, at) => reachOf(db, toRepoPath(project, path), touched[at] as Touched, inDiff)),
  );
  return { old, now, touched, reaches };
}

function whyUnreadable({ path, opaque, hunks }: FileDiff): string | undefined {
  if (opaque === "huge") return `it is larger than ${MAX_DIFFED_BYTES / 1024 / 1024} MB`;
  if (opaque) return opaque === "binary" ? "it is a binary file" : "it is a submodule";
  if (isLockFile(path)) return "it is a lock file";
  if (isGenerated(path)) return "it is generated";
  const isLong = (line: string): boolean => line.length > MAX_LINE_CHARS && !line.startsWith(" ");
  return hunks.some(({ lines }) => lines.some(isLong)) ? "it has a line too long to read" : undefined;
}

async function flagsOf(project: Project, { from, to }: Subject): Promise<Flag[]> {
  const settings = await unlessFault(() => settingsIn(project, from));
  const checks =
    (settings instanceof Fault ? undefined : settings.checks) ?? detectChecks(project.root, project.repo.top);
  const { seen, raised } = await flagFacts(project, from, to, checks);
  return [...seen, ...raised];
}

/** The changed tests, by the words of their paths and of the lines in which they import. */
function testsByWord(texts: ReadonlyMap<string, string>): Map<string, string[]> {
  const found = new Map<string, string[]>();
  for (const [path, text] of texts) {
    if (!isTestFile(path)) continue;
    const imports = text.match(/^.{0,200}\b(?:import|from|require|use|include)\b.{0,200}/gm) ?? [];
    const name = posix.basename(path).replace(/^test[-_]|(?:[-_.]?(?:tests?|spec))?\.\w+$/gi, "");
    for (const word of new Set([name, ...(imports.join(" ").match(/[\w-]+/g) ?? [])])) {
      const tests = found.get(word) ?? [];
      found.set(word, tests);
      if (tests.length < 10) tests.push(path);
    }
  }
  return found;
}
