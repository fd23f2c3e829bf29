/** The audit of a project, or of what a branch adds to it. */
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { ignoreMatcher, ignorePatterns } from "../context/ignore.ts";
import { withFreshIndex } from "../map/access.ts";
import { indexPath, openIfThere } from "../map/database.ts";
import { gapsOf } from "../map/gaps.ts";
import { isSource } from "../map/languages/names.ts";
import { MAX_FILE_BYTES } from "../map/reading.ts";
import type { Watcher } from "../proof/checks/run.ts";
import type { Readers } from "../roles/readers.ts";
import { Fault } from "../system/fault.ts";
import { findBase, mergeBase } from "../system/git/base-branch.ts";
import { gitList, resolveCommit } from "../system/git/git.ts";
import { pathMatcher } from "../system/globs.ts";
import { lazily } from "../system/lazily.ts";
import { type Project, toProjectPath, toRepoPath } from "../system/project.ts";
import { readOptional } from "../system/storage/files.ts";
import { listOf, plural } from "../system/text/wording.ts";
import { cloneAt } from "./clones.ts";
import { examine } from "./examine.ts";
import { type Finding, KINDS, placesOf } from "./finding.ts";
import { churnOf, inventoryOf, isJudged } from "./inventory.ts";
import type { Judgement } from "./judgement.ts";
import { added } from "./novelty.ts";

export interface AuditRequest {
  /** From the project's root. The whole project is still read, since use may come from anywhere. */
  paths?: readonly string[] | undefined;
  ignore?: readonly string[] | undefined;
  base?: string | undefined;
  /** Adds a reader's judgement. */
  readers?: Readers | undefined;
}

export interface Audit {
  /** `churn` is the count of recent commits that changed the file. */
  findings: (Finding & { churn: number })[];
  /** How many source files were judged. */
  files: number;
  base?: string | undefined;
  deep?: Judgement | undefined;
  notes: string[];
}

export async function auditProject(project: Project, request: AuditRequest, watcher: Watcher): Promise<Audit> {
  const { base, readers, paths = [] } = request;
  const fork = base === undefined ? undefined : await forkPoint(project, base);
  const ignored = ignoreMatcher(ignorePatterns(project, request.ignore));
  const now = await look(project, ignored, watcher);
  const missing = paths.find((path) => !now.all.some(pathMatcher([path || "."])));
  if (missing !== undefined) throw new Fault(`There is no file to audit at ${missing}.`);
  const wanted = pathMatcher(paths.length > 0 ? paths.map((path) => path || ".") : ["."]);
  const judged = now.judged.filter(wanted);

  let { findings } = now;
  let toRead = judged;
  if (fork) {
    const { changed, renamed } = await changesSince(project, fork);
    findings = added(findings, await findingsAt(project, fork, ignored, watcher), renamed);
    findings = findings.map((finding) => seenFrom(finding, (path) => changed.has(path)));
    toRead = judged.filter((path) => changed.has(path));
  }
  findings = findings
    .filter((one) => placesOf(one).some(({ path }) => wanted(path)))
    .map((one) => seenFrom(one, wanted));

  const churn = (path: string): number => now.churn.get(toRepoPath(project, path)) ?? 0;
  const ranked = (all: readonly Finding[]): Audit["findings"] =>
    all
      .map((finding) => ({
        ...finding,
        churn: placesOf(finding).reduce((most, { path }) => Math.max(most, churn(path)), 0),
      }))
      .sort((a, b) => b.churn - a.churn || KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || b.size - a.size);
  const audit = { findings: ranked(findings), files: judged.length, base, notes: now.notes };
  if (!readers) return audit;
  if (toRead.length === 0)
    return { ...audit, notes: [...now.notes, "There was no source file for a reader to judge."] };
  const { judge } = await lazily(() => import("./judgement.ts"));
  const brief = { paths: toRead.toSorted((a, b) => churn(b) - churn(a)), leads: audit.findings, base };
  const read = await judge(project, readers, brief, watcher);
  return { ...audit, findings: ranked([...findings, ...read.findings]), deep: read.deep };
}

/** A clone is shown at the copy that the person asked about. */
function seenFrom(finding: Finding, wanted: (path: string) => boolean): Finding {
  if (finding.kind !== "clone" || wanted(finding.path)) return finding;
  const places = placesOf(finding);
  const first = places.find(({ path }) => wanted(path));
  const others = places.filter((place) => place !== first);
  return first ? cloneAt(first, others, finding.fingerprint) : finding;
}

interface Look {
  findings: Finding[];
  all: string[];
  judged: string[];
  churn: Map<string, number>;
  notes: string[];
}

async function look(project: Project, ignored: (path: string) => boolean, watcher: Watcher): Promise<Look> {
  const own = (path: string): string => toProjectPath(project, path);
  const { files, churn, gaps } = await withFreshIndex(project, watcher, (db) => ({
    files: inventoryOf(db, project.prefix, (path) => ignored(own(path))),
    churn: churnOf(db),
    gaps: gapsOf(db),
  }));
  const unread = new Set<string>();
  const read = (path: string): string | undefined => {
    try {
      return files.has(path) ? readOptional(join(project.repo.top, path), MAX_FILE_BYTES) : undefined;
    } catch (cause) {
      if (!(cause instanceof Fault)) throw cause;
      unread.add(path);
      return undefined;
    }
  };
  // A file that is missing from the index may be the one that uses an export.
  const found = (await examine(files, read, watcher)).filter(({ kind }) => gaps.complete || !kind.startsWith("unused"));
  const sources = [...files.values()].filter(
    ({ path }) => isSource(path) && isJudged(own(path)) && !ignored(own(path)),
  );
  const skipped = sources
    .filter(({ path, kind, language }) => kind === "opaque" || !language || unread.has(path))
    .map(({ path }) => own(path));
  const notes = [
    ...gaps.notes,
    !gaps.complete && "Unused code is not reported from a partial index.",
    skipped.length > 0 &&
      `Not audited, being huge, minified, unreadable or in another language: ${plural(skipped.length, "file")} (${listOf(skipped, 3)}).`,
  ];
  return {
    findings: project.prefix ? found.map((finding) => fromRoot(finding, project.prefix)) : found,
    all: [...files.keys()].map(own),
    judged: [...files.values()].filter((file) => file.judged).map(({ path }) => own(path)),
    churn,
    notes: notes.filter((note) => typeof note === "string"),
  };
}

function fromRoot(finding: Finding, prefix: string): Finding {
  const related = finding.related?.map((place) => ({ ...place, path: place.path.slice(prefix.length) }));
  const message = ` ${finding.message}`.replaceAll(` ${prefix}`, " ").replaceAll(`(${prefix}`, "(").trimStart();
  return { ...finding, path: finding.path.slice(prefix.length), message, related };
}

async function forkPoint(project: Project, base: string): Promise<string> {
  if (!project.hasGit) throw new Fault("--base needs a git repository. Leave it out to audit the whole project.");
  if (!(await resolveCommit(project.repo, "HEAD")))
    throw new Fault("--base needs a commit, and there is none yet. Leave it out to audit the whole project.");
  await findBase(project.repo, base);
  return mergeBase(project.repo, base, "HEAD");
}

/** Up to the working tree, with files that are not yet added. */
async function changesSince(
  project: Project,
  commit: string,
): Promise<{ changed: Set<string>; renamed: Map<string, string> }> {
  const { captureContent, privateStore } = await lazily(() => import("../proof/snapshot/trees.ts"));
  const { tree } = await captureContent(project);
  const records = await gitList(privateStore(project), ["diff-tree", "-r", "-z", "--name-status", "-M", commit, tree]);
  const changed = new Set<string>();
  const renamed = new Map<string, string>();
  for (let at = 0; at < records.length; at++) {
    const isRename = records[at]?.startsWith("R");
    const from = toProjectPath(project, records[++at] ?? "");
    const to = isRename ? toProjectPath(project, records[++at] ?? "") : from;
    changed.add(to);
    if (isRename) renamed.set(from, to);
  }
  return { changed, renamed };
}

async function findingsAt(
  project: Project,
  commit: string,
  ignored: (path: string) => boolean,
  watcher: Watcher,
): Promise<Finding[]> {
  const { withCheckout } = await lazily(() => import("../proof/checkout/checkout.ts"));
  return withCheckout(project, { tree: commit, head: commit }, async (checkout) => {
    // The index is keyed by content, so with a copy of it only the files that differ are parsed.
    mkdirSync(dirname(indexPath(checkout)), { recursive: true });
    const db = openIfThere(project);
    try {
      db?.run("VACUUM INTO ?", indexPath(checkout));
    } finally {
      db?.close();
    }
    return (await look(checkout, ignored, watcher)).findings;
  });
}
