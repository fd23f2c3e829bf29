/** Brings existing notes up to date. */
import { posix } from "node:path";
import type { Watcher } from "../proof/checks/run.ts";
import type { Readers } from "../roles/readers.ts";
import { Fault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { listOf } from "../system/text/wording.ts";
import { compose } from "./compose.ts";
import { readInside } from "./confined.ts";
import { readImports, usesAmong } from "./coupling.ts";
import { draftNotes, dropDrafts, type Job, jobOf } from "./drafting.ts";
import { changedModules, focusOn, withCoupled } from "./due.ts";
import { ignoreMatcher } from "./ignore.ts";
import { withProposal } from "./layout.ts";
import { stampsOf } from "./manifest.ts";
import { type Notes, needNotes, notesOf } from "./notes.ts";
import { type Outcome, outcomeOf } from "./outcome.ts";
import { type Imports, isCode, type Proposal, proposeModules } from "./propose.ts";
import { isDue, type Standing, standingOf } from "./staleness.ts";
import { assertWritable, asWriter, keepCopies, store } from "./storing.ts";

export interface Order {
  base?: string | undefined;
  focus?: readonly string[] | undefined;
  ignore?: readonly string[] | undefined;
}

/** `readers` is called only when a note is due. */
export function updateNotes(
  project: Project,
  order: Order,
  readers: () => Promise<Readers>,
  watcher: Watcher,
): Promise<Outcome> {
  needNotes(project);
  return asWriter(project, watcher, () => revise(project, order, readers, watcher));
}

/** The caller is the writer. With `afresh`, the notes in focus are replaced whether they are due or not. */
export async function revise(
  project: Project,
  order: Order & { afresh?: boolean },
  readers: () => Promise<Readers>,
  watcher: Watcher,
): Promise<Outcome> {
  const ignored = ignoreMatcher(order.ignore ?? []);
  let notes = needNotes(project);
  let standing = await standingOf(project, notes);
  const focus = focusOn(notes, order.focus);
  const strays = focus ? [] : standing.orphans.filter((path) => isCode(path) && !ignored(path));
  let changed = await changedModules(project, notes, standing, order.base);
  const isIdle = changed.size + strays.length === 0 && !order.afresh;
  const imports: Imports = isIdle ? new Map() : await readImports(project, watcher);

  const proposal = strays.length > 0 ? adopt(notes, standing, imports) : undefined;
  const extended = (now: Notes): Notes => {
    const modules = proposal?.modules.filter(({ name }) => !now.docs.has(name));
    return modules
      ? notesOf(project, now.folder, withProposal(now.folder, now.manifest, { modules, allowed: [] }))
      : now;
  };
  if (proposal) {
    notes = extended(notes);
    standing = await standingOf(project, notes);
    changed = await changedModules(project, notes, standing, order.base);
  }
  const uses = usesAmong(standing.modules, imports);
  const due = withCoupled(changed, { notes, standing, imports, uses });
  const stamps = stampsOf(notes.manifest);
  const jobs = standing.modules.flatMap((module): Job[] => {
    const { name } = module;
    const files = module.files.filter((path) => !ignored(path));
    if ((focus && !focus.has(name)) || !(order.afresh || due.has(name)) || files.length === 0) return [];
    const text = order.afresh ? undefined : notes.noteOf(name);
    const old = text ? { text, marks: stamps.get(name)?.lines, changed: due.get(name) ?? [] } : undefined;
    return [{ ...jobOf(module, uses), files, old }];
  });
  const docsOf = (names: Iterable<string>): string[] => [...names].flatMap((name) => notes.docs.get(name) ?? []);
  for (const path of [notes.indexPath, ...docsOf(jobs.map(({ name }) => name))]) assertWritable(project, path);

  const drafted = await draftNotes(project, jobs, readers, watcher);
  const { drafts } = drafted;
  const owed = new Set(
    [...due.keys(), ...standing.modules.filter(isDue).map(({ name }) => name)].filter((name) => !drafts.has(name)),
  );
  const replaced = order.afresh ? docsOf(drafts.keys()) : [];
  const remarks = replaced.length > 0 ? [`The old notes are kept in ${keepCopies(project, replaced)}`] : [];
  const lacksIndex = !notes.index();
  if (drafts.size > 0 || lacksIndex) {
    // Opened again, since a person may have edited them while the readers worked.
    const latest = extended(needNotes(project));
    if (latest.folder !== notes.folder) throw new Fault("The notes moved while they were being written. Try again.");
    const read = (path: string): string | undefined =>
      replaced.includes(path) ? undefined : readInside(project, path);
    store(project, compose({ notes: latest, standing, drafts, uses, owed, read, now: new Date() }));
    dropDrafts(project, jobs);
    if (lacksIndex) remarks.push(`Wrote the index, ${notes.indexPath}.`);
  }
  const left = [...owed].filter((name) => !drafted.failed.some(({ module }) => module === name));
  if (jobs.length === 0)
    remarks.push(`${left.length > 0 ? "No note was redone" : "Every note is fresh"}, and no model was called.`);
  if (left.length > 0) remarks.push(`Still due: ${listOf(left)}. \`belay context update\` redoes them.`);
  return outcomeOf(
    notes.folder,
    jobs.map(({ name }) => name).filter((name) => drafts.has(name)),
    drafted,
    remarks,
  );
}

/** New modules for code that has none. */
function adopt(notes: Notes, { orphans, contents }: Standing, imports: Imports): Proposal {
  const strays = new Set(orphans);
  const names = [...notes.docs].flatMap(([name, doc]) => [name, posix.parse(doc).name]);
  const others = [...contents.keys()].filter((path) => !strays.has(path) && notes.route(path).kind !== "unmapped");
  return proposeModules(orphans, imports, { names, others });
}
