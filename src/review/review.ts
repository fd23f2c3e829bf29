/** A review from its order to its report. */
import { type Static, Type } from "typebox";
import { IGNORE_FILE, ignoreMatcher, ignorePatterns, parseIgnoreFile } from "../context/ignore.ts";
import { type Notes, openNotes } from "../context/notes.ts";
import { staleModules } from "../context/staleness.ts";
import { updateNotes } from "../context/update.ts";
import { withCheckout } from "../proof/checkout/checkout.ts";
import type { Watcher } from "../proof/checks/run.ts";
import type { Flag } from "../proof/flags/flag.ts";
import { readTexts } from "../proof/snapshot/texts.ts";
import { changedPaths } from "../proof/snapshot/trees.ts";
import { AGENTS, type Readers, type Spending } from "../roles/readers.ts";
import type { Dialog } from "../system/dialog.ts";
import { Fault, unlessFault } from "../system/fault.ts";
import { inParallel } from "../system/parallel.ts";
import type { Project } from "../system/project.ts";
import { listOf, plural } from "../system/text/wording.ts";
import { briefsFor, type Module, modulesOf } from "./briefs.ts";
import { type Evidence, gatherEvidence, type Unreviewed } from "./evidence.ts";
import { type Dropped, FAIL_ON, mergeFindings, type ReviewFinding, type Verdict, verdictOf } from "./findings.ts";
import { type Brief, type Reviewed, reviewPart } from "./reviewer.ts";
import { type Subject, SubjectSchema } from "./subject.ts";

/** All that was decided while a person could be asked. A background review is handed this. */
export const OrderSchema = Type.Object({
  subject: SubjectSchema,
  notes: Type.Enum(["refresh", "use", "ignore"]),
  ignore: Type.Array(Type.String()),
  failOn: Type.Enum([...FAIL_ON]),
  model: Type.Optional(Type.String()),
  agent: Type.Optional(Type.Enum([...AGENTS])),
  /** An absolute path. */
  sarif: Type.Optional(Type.String()),
});

export type Order = Static<typeof OrderSchema>;

export interface Review {
  subject: Subject;
  verdict: Verdict;
  findings: ReviewFinding[];
  dropped: Dropped[];
  unreviewed: Unreviewed[];
  modules: Module[];
  flags: Flag[];
  ignored: string[];
  warnings: string[];
  spent: Spending;
}

const AT_ONCE = 4;
/** After this many failures with no success, the provider is taken to be down. */
const HOPELESS = 8;

/** Asks only about the notes that this review would use. With nobody to ask, they are used as they are. */
export async function wantsRefresh(project: Project, subject: Subject, dialog: Dialog | undefined): Promise<boolean> {
  const notes = dialog && (await unlessFault(() => openNotes(project)));
  if (!notes || notes instanceof Fault) return false;
  const stale = await staleAmong(project, notes, await changedPaths(project, subject.from, subject.to));
  if (stale.length === 0) return false;
  const answer = await dialog.choose({
    title: `${plural(stale.length, "module note")} may be out of date: ${listOf(stale)}`,
    options: { use: "Review with the notes as they are", refresh: "Update them first" },
  });
  return answer === "refresh";
}

async function staleAmong(project: Project, notes: Notes, paths: readonly string[]): Promise<string[]> {
  const used = new Set(
    paths.map((path) => notes.route(path)).flatMap((one) => (one.kind === "module" ? one.module : [])),
  );
  return (await staleModules(project, notes)).filter((name) => used.has(name));
}

export async function evidenceFor(project: Project, { subject, ignore }: Order, watcher: Watcher): Promise<Evidence> {
  const now = ignoreMatcher(ignorePatterns(project, ignore));
  const [before, after] = await Promise.all(
    [subject.from, subject.to].map(async (tree) => (await readTexts(project, tree, [IGNORE_FILE])).get(IGNORE_FILE)),
  );
  // A change cannot excuse its own files from its review.
  const earlier = ignore.length > 0 || before === after ? now : ignoreMatcher(parseIgnoreFile(before ?? ""));
  return gatherEvidence(project, subject, (path) => now(path) && earlier(path), watcher);
}

export async function runReview(
  project: Project,
  order: Order,
  hire: () => Promise<Readers>,
  watcher: Watcher,
): Promise<Review> {
  const { subject } = order;
  const evidence = await evidenceFor(project, order, watcher);
  const { files, flags, ignored } = evidence;
  const readers = files.length > 0 ? await hire() : undefined;
  const warnings: string[] = [];
  const { notes, stale } = readers ? await notesFor(project, order, evidence, readers, watcher, warnings) : NO_NOTES;
  const modules = modulesOf(files, notes);
  const briefs = readers
    ? await briefsFor(modules, { project, subject, evidence, notes, stale, window: readers.window })
    : [];
  const results = readers ? await reviewAll(project, subject, evidence, briefs, readers, watcher) : [];

  const missed = new Map<string, Unreviewed>();
  for (const [at, { failure }] of results.entries()) {
    for (const path of failure ? (briefs[at]?.paths ?? []) : [])
      missed.set(path, { path, reason: `its reviewer failed: ${failure}`, failed: true });
  }
  const judged = {
    findings: mergeFindings(results.map(({ findings }) => findings)),
    dropped: [...new Map(results.flatMap(({ dropped }) => dropped).map((one) => [JSON.stringify(one), one])).values()],
    unreviewed: [...missed.values(), ...evidence.unreviewed],
  };
  const verdict = files.length + evidence.unreviewed.length === 0 ? "empty" : verdictOf(judged);
  const spent = readers?.spent() ?? { tokens: 0, dollars: 0 };
  return { subject, verdict, ...judged, modules, flags, ignored, warnings, spent };
}

const NO_NOTES = { notes: undefined, stale: [] };

/** Notes only help, so trouble with them is a warning. */
async function notesFor(
  project: Project,
  order: Order,
  { files }: Evidence,
  readers: Readers,
  watcher: Watcher,
  warnings: string[],
): Promise<{ notes: Notes | undefined; stale: string[] }> {
  const paths = files.map(({ diff }) => diff.path);
  const open = async (): Promise<{ notes: Notes | undefined; stale: string[] }> => {
    const notes = order.notes === "ignore" ? undefined : openNotes(project);
    return notes ? { notes, stale: await staleAmong(project, notes, paths) } : NO_NOTES;
  };
  let found = await unlessFault(open);
  if (order.notes === "refresh" && !(found instanceof Fault) && found.stale.length > 0) {
    const wish = { focus: found.stale, ignore: order.ignore };
    const updated = await unlessFault(() => updateNotes(project, wish, async () => readers, watcher));
    if (updated instanceof Fault) warnings.push(`The notes were not updated. ${updated.message}`);
    else if (updated.written.length > 0)
      warnings.push(`These notes were updated first, in ${updated.folder}/: ${listOf(updated.written)}.`);
    found = await unlessFault(open);
  }
  if (found instanceof Fault) {
    warnings.push(`No module notes were used. ${found.message}`);
    return NO_NOTES;
  }
  if (found.stale.length > 0)
    warnings.push(
      `These notes are stale, and were used as they are: ${listOf(found.stale)}. Run \`belay context update\`.`,
    );
  return found;
}

function reviewAll(
  project: Project,
  { to, head }: Subject,
  { files, before, above }: Evidence,
  briefs: readonly Brief[],
  readers: Readers,
  { signal, progress }: Watcher,
): Promise<Reviewed[]> {
  const diffs = new Map(files.map(({ diff }) => [diff.path, diff]));
  const failures: string[] = [];
  let done = 0;
  return withCheckout(project, { tree: to, head }, (checkout) => {
    progress?.(`Reviewing ${plural(files.length, "file")} in ${plural(briefs.length, "part")}`);
    return inParallel(briefs, AT_ONCE, async (brief) => {
      if (failures.length >= HOPELESS && failures.length === done)
        return { findings: [], dropped: [], failure: `it was not started, since the first ${HOPELESS} all failed.` };
      const result = await reviewPart(readers, { checkout, before, above, diffs }, brief, { signal });
      if (result.failure) failures.push(result.failure);
      const outcome = result.failure ? `failed. ${result.failure}` : plural(result.findings.length, "finding");
      progress?.(`Reviewed ${++done} of ${briefs.length}: ${brief.label}, ${outcome}`);
      return result;
    });
  });
}
