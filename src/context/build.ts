/** Proposes the modules and writes every note. The old notes stay until the new ones are whole. */
import { assertKnownFormat } from "../memory/format.ts";
import type { Watcher } from "../proof/checks/run.ts";
import type { Readers } from "../roles/readers.ts";
import { Fault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { listOf } from "../system/text/wording.ts";
import { compose } from "./compose.ts";
import { readInside } from "./confined.ts";
import { contentsNow } from "./contents.ts";
import { readImports, usesAmong } from "./coupling.ts";
import { draftNotes, dropDrafts, jobOf } from "./drafting.ts";
import { focusOn } from "./due.ts";
import { ignoreMatcher, ignorePatterns } from "./ignore.ts";
import { emptied, withProposal } from "./layout.ts";
import { BrokenManifest, type Manifest } from "./manifest.ts";
import { type Notes, notesOf, openNotes } from "./notes.ts";
import { type Outcome, outcomeOf } from "./outcome.ts";
import { manifestPath, notesFolder, OWN_FOLDER } from "./places.ts";
import { proposeModules } from "./propose.ts";
import { standingOf } from "./staleness.ts";
import { assertWritable, asWriter, keepCopies, store } from "./storing.ts";
import { type Order, revise } from "./update.ts";

/** As in EDC, building notes that exist updates them, unless it is forced. */
export function buildNotes(
  project: Project,
  order: Order & { force?: boolean | undefined },
  readers: () => Promise<Readers>,
  watcher: Watcher,
): Promise<Outcome> {
  assertKnownFormat(project);
  return asWriter(project, watcher, () => {
    const isWhole = !notesFolder(project) || (order.force && !(order.focus?.length && soundNotes(project)));
    return isWhole
      ? buildWhole(project, order, readers, watcher)
      : revise(project, { ...order, afresh: order.force }, readers, watcher);
  });
}

async function buildWhole(
  project: Project,
  order: Order,
  readers: () => Promise<Readers>,
  watcher: Watcher,
): Promise<Outcome> {
  const existing = notesFolder(project);
  const folder = existing ?? OWN_FOLDER;
  const ignored = ignoreMatcher(ignorePatterns(project, order.ignore));
  const paths = [...(await contentsNow(project)).contents.keys()].filter((path) => !ignored(path));
  const imports = await readImports(project, watcher);
  const proposal = proposeModules(paths, imports);
  if (proposal.modules.length === 0)
    throw new Fault("There is no code here to write notes about, or all of it is ignored.");
  const planned = (): Notes => {
    const earlier = soundNotes(project)?.manifest ?? salvage(project, folder);
    return notesOf(project, folder, withProposal(folder, emptied(folder, earlier, order.ignore), proposal, earlier));
  };

  const notes = planned();
  const focus = focusOn(notes, order.focus);
  const targets = [manifestPath(folder), notes.indexPath, ...notes.docs.values()];
  for (const path of targets) assertWritable(project, path);
  const standing = await standingOf(project, notes);
  const uses = usesAmong(standing.modules, imports);
  const jobs = standing.modules.filter(({ name }) => !focus || focus.has(name)).map((module) => jobOf(module, uses));
  const drafted = await draftNotes(project, jobs, readers, watcher);
  const { drafts, failed } = drafted;
  if (failed.length > 0 && (existing || drafts.size === 0))
    return outcomeOf(folder, [], drafted, [existing ? "The old notes are as they were." : "Nothing was written."]);

  const owed = new Set([...notes.docs.keys()].filter((name) => !drafts.has(name)));
  // A file outside the folder is a person's, and is only added to.
  const isOurs = (path: string): boolean => path.startsWith(`${folder}/`);
  const read = (path: string): string | undefined => (isOurs(path) ? undefined : readInside(project, path));
  const files = compose({ notes: planned(), standing, drafts, uses, owed, read, now: new Date() });
  const old = soundNotes(project);
  const dropped = [...(old?.docs ?? [])].flatMap(([name, doc]) =>
    isOurs(doc) && !files.has(doc) && old?.noteOf(name) ? doc : [],
  );
  const replaced = [...files.keys(), ...dropped].filter((path) => readInside(project, path) !== undefined);
  const remarks = replaced.length > 0 ? [`What they replace is kept in ${keepCopies(project, replaced)}`] : [];
  store(project, new Map([...files, ...dropped.map((path) => [path, null] as const)]));
  dropDrafts(project, jobs);
  if (focus && owed.size > 0) remarks.push(`No note yet: ${listOf([...owed])}. \`belay context update\` writes them.`);
  return outcomeOf(
    folder,
    [...notes.docs.keys()].filter((name) => drafts.has(name)),
    drafted,
    remarks,
  );
}

function soundNotes(project: Project): Notes | undefined {
  try {
    return openNotes(project);
  } catch (cause) {
    if (cause instanceof BrokenManifest) return undefined;
    throw cause;
  }
}

/** The chosen mode outlives even a manifest that does not parse. */
function salvage(project: Project, folder: string): Manifest | undefined {
  const injects = /"defaultMode"\s*:\s*"inject"/.test(readInside(project, manifestPath(folder)) ?? "");
  return injects ? { schemaVersion: 2, modules: [], policy: { defaultMode: "inject" } } : undefined;
}
