/** A managed skill stays while a slice uses it. Callers of the plain functions hold the memory lock. */
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { assertInside } from "../memory/reading.ts";
import { withMemory } from "../memory/writing.ts";
import type { Project } from "../system/project.ts";
import { hashOf, readContents, uneditedContents, writeContents } from "./contents.ts";
import { folderNamed, skillFolder } from "./install.ts";
import { changeLocal, type Local, readLocal, removedCopyOf, type Use } from "./local.ts";
import { keyOf, SKILLS_FOLDER, SKILLS_RECORD, type Wanting } from "./places.ts";
import { addEntry, entryOf, readRecord, removeEntry, setField, setUses } from "./record.ts";
import type { Written } from "./record-format.ts";

export const CREATED = "written by the agent";

const same = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

export function withUse(uses: readonly Use[], use: Use): Use[] {
  const at = uses.findIndex(({ work, slice }) => same(work, use.work) && same(slice, use.slice));
  return at < 0 ? [...uses, use] : uses.with(at, use);
}

export function recordUse(project: Project, folder: string, use: Use): void {
  const entry = entryOf(project, folder);
  if (entry) setUses(project, entry, withUse(entry.uses, use));
  else if (/^[a-z0-9][\w.-]*$/i.test(folder))
    addEntry(project, { name: folder, source: "added by hand", hash: undefined, managed: false, uses: [use] });
}

export async function settle(project: Project, work: string, openSlices: readonly Wanting[]): Promise<void> {
  const update = (uses: readonly Use[]): Use[] =>
    uses.map((use) =>
      same(use.work, work) ? { ...use, done: !openSlices.some(({ id }) => same(id, use.slice)) } : use,
    );
  const returning = (): Local["shelved"] => readLocal(project).shelved.filter(({ uses }) => update(uses).some(isOpen));
  if (!existsSync(join(project.root, SKILLS_RECORD)) && returning().length === 0) return;
  await withMemory(project, () => {
    for (const copy of returning()) restore(project, copy, update(copy.uses));
    for (const entry of readRecord(project)) {
      if (entry.doubtful || !entry.uses.some((use) => same(use.work, work))) continue;
      // A slice that has not opened yet will need it too.
      const later = openSlices.filter(({ skills = [] }) => skills.some((name) => keyOf(name) === keyOf(entry.name)));
      const uses = later.reduce((all, { id }) => withUse(all, { work, slice: id, done: false }), update(entry.uses));
      if (!entry.managed || uses.some(isOpen) || !retire(project, entry, uses)) setUses(project, entry, uses);
    }
  });
}

function isOpen({ done }: Use): boolean {
  return !done;
}

/** False when the skill has to stay. The copy is made first, so that a crash at any step loses nothing. */
function retire(project: Project, { name: written, source, hash }: Written, uses: Use[]): boolean {
  const name = folderNamed(project, written);
  if (name !== undefined) {
    assertInside(project, SKILLS_FOLDER);
    const files = keyOf(name) === keyOf(written) && uneditedContents(skillFolder(project, name), hash);
    if (!files || files.length === 0 || !hash) return false;
    rmSync(removedCopyOf(project, name), { recursive: true, force: true });
    writeContents(removedCopyOf(project, name), files);
    changeLocal(project, ({ shelved }) => ({
      shelved: [...shelved.filter((copy) => copy.name !== name), { name, source, hash, uses }],
    }));
    rmSync(skillFolder(project, name), { recursive: true });
  }
  removeEntry(project, written);
  return true;
}

/** Brings a removed skill back, unless another has taken its name. */
export function restore(project: Project, { name, source, hash }: Local["shelved"][number], uses: Use[]): void {
  const files = uneditedContents(removedCopyOf(project, name), hash);
  if (files && !folderNamed(project, name)) {
    addEntry(project, { name, source, hash, managed: true, uses });
    writeContents(skillFolder(project, name), files);
  } else if (folderNamed(project, name)) for (const use of uses.filter(isOpen)) recordUse(project, name, use);
  changeLocal(project, ({ shelved }) => ({ shelved: shelved.filter((copy) => copy.name !== name) }));
  rmSync(removedCopyOf(project, name), { recursive: true, force: true });
}

/** True while all that a skill holds was written by the agent, at a person's request. */
export function isAgentsOwn(project: Project, folder: string): boolean {
  const entry = entryOf(project, folder);
  if (entry?.source !== CREATED || !entry.managed) return false;
  const path = skillFolder(project, folder);
  return !existsSync(path) || uneditedContents(path, entry.hash ?? hashOf([])) !== undefined;
}

/** Takes the agent's latest edit as the content against which a person's edits show. */
export function stampCreated(project: Project, folder: string): Promise<void> {
  return withMemory(project, () =>
    setField(project, folder, "hash", hashOf(readContents(skillFolder(project, folder)))),
  );
}
