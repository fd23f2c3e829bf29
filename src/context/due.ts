/** Which notes an update redoes, and why. */

import { Fault } from "../system/fault.ts";
import { findBase, mergeBase } from "../system/git/base-branch.ts";
import type { Project } from "../system/project.ts";
import { listOf } from "../system/text/wording.ts";
import { type Contents, changedBetween, contentsAt } from "./contents.ts";
import { importedBy } from "./coupling.ts";
import { stampsOf } from "./manifest.ts";
import type { Notes } from "./notes.ts";
import type { Imports } from "./propose.ts";
import { ownersOf } from "./routing.ts";
import { atSource, digestOf, divide, isDue, type Standing } from "./staleness.ts";

/** Each module, with the files whose change makes its note due; none when they are not known. */
export type Due = Map<string, string[]>;

/** `base` stands in for Belay's own record where a note has none, as EDC's updates go by it. */
export async function changedModules(project: Project, notes: Notes, standing: Standing, base?: string): Promise<Due> {
  const due: Due = new Map();
  if (base === undefined && !standing.modules.some(isDue)) return due;
  const changesSince = (then: Contents): Due => {
    const pairs = changedBetween(then, standing.contents).flatMap((path) =>
      ownersOf(notes.route(path)).map((name) => ({ name, path })),
    );
    return new Map(
      [...Map.groupBy(pairs, ({ name }) => name)].map(([name, all]) => [name, all.map(({ path }) => path)]),
    );
  };
  const sinceBase = base === undefined ? undefined : changesSince(await atBase(project, base));
  const earlier = [await atSource(project, notes), standing.head && (await contentsAt(project, standing.head))]
    .flatMap((then) => then || [])
    .map((then) => ({ then, files: divide(project, notes, then).byModule, changes: changesSince(then) }));
  const stamps = stampsOf(notes.manifest);

  for (const { name, state, described } of standing.modules) {
    const byBase = stamps.get(name)?.lines === undefined ? sinceBase?.get(name) : undefined;
    const exact = earlier.find(({ then, files }) => digestOf(files.get(name) ?? [], then) === described);
    if (state === "stale") due.set(name, exact?.changes.get(name) ?? []);
    else if (state !== "empty" && byBase) due.set(name, byBase);
    else if (state === "missing" || (state === "unknown" && !sinceBase)) due.set(name, []);
  }
  return due;
}

/** One step only: the modules that import a changed file, and those that a changed module began or ceased to use. */
export function withCoupled(
  changed: Due,
  {
    notes,
    standing,
    imports,
    uses,
  }: { notes: Notes; standing: Standing; imports: Imports; uses: ReadonlyMap<string, string[]> },
): Due {
  const stamps = stampsOf(notes.manifest);
  const files = new Set<string>();
  const relinked = new Map<string, string[]>();
  for (const { name, state, described, files: own } of standing.modules) {
    const known = changed.get(name);
    if (!known) continue;
    // A note that is only missing or owed says nothing about its module's code.
    const moved = known.length > 0 ? known : state === "stale" && described ? own : [];
    for (const path of moved) files.add(path);
    const now = uses.get(name) ?? [];
    const before = stamps.get(name)?.uses ?? now;
    for (const other of [...now, ...before])
      if (now.includes(other) !== before.includes(other)) relinked.set(other, moved);
  }
  const due = new Map(changed);
  for (const { name, files: own } of standing.modules) {
    if (due.has(name) || own.length === 0) continue;
    const reached = importedBy(own, imports).filter((path) => files.has(path));
    if (reached.length > 0 || relinked.has(name)) due.set(name, [...reached, ...(relinked.get(name) ?? [])]);
  }
  return due;
}

/** The modules that were named, in any letter case; undefined when none was. */
export function focusOn(notes: Notes, focus: readonly string[] = []): Set<string> | undefined {
  const names = [...notes.docs.keys()];
  const found = focus.map((asked) => {
    const name = names.find((one) => one === asked) ?? names.find((one) => one.toLowerCase() === asked.toLowerCase());
    if (name === undefined)
      throw new Fault(`There is no module called ${asked}. The modules are: ${listOf(names, 60)}.`);
    return name;
  });
  return found.length > 0 ? new Set(found) : undefined;
}

async function atBase(project: Project, base: string): Promise<Contents> {
  await findBase(project.repo, base);
  return contentsAt(project, await mergeBase(project.repo, base, "HEAD"));
}
