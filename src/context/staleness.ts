/** Which notes no longer describe their module, going by the content of its files. */
import { digest } from "../system/digest.ts";
import { resolveCommit } from "../system/git/git.ts";
import type { Project } from "../system/project.ts";
import { type Contents, contentsAt, contentsNow } from "./contents.ts";
import { ignoreMatcher, ignorePatterns } from "./ignore.ts";
import { stampsOf } from "./manifest.ts";
import type { Notes } from "./notes.ts";
import { ownersOf } from "./routing.ts";

/** `unknown`: EDC wrote the note, at a commit that this repository lacks. `empty`: no file is left to describe. */
export type Freshness = "fresh" | "stale" | "missing" | "unknown" | "empty";

export interface ModuleState {
  name: string;
  state: Freshness;
  files: string[];
  content: string;
  /** The content that the note describes; empty when that is not known. */
  described: string;
}

export interface Standing {
  head: string | null;
  contents: Contents;
  modules: ModuleState[];
  /** Files of no module, which the manifest does not excuse. */
  orphans: string[];
  ambiguous: string[];
  counts: { mappedFileCount: number; unmappedFileCount: number; ambiguousPathCount: number };
}

export async function staleModules(project: Project, notes: Notes): Promise<string[]> {
  return (await standingOf(project, notes)).modules.filter(isDue).map(({ name }) => name);
}

export function isDue({ state }: ModuleState): boolean {
  return state !== "fresh" && state !== "empty";
}

export async function standingOf(project: Project, notes: Notes): Promise<Standing> {
  const { head, contents } = await contentsNow(project);
  const { byModule, ...rest } = divide(project, notes, contents);
  const stamps = stampsOf(notes.manifest);
  const source = notes.manifest.modules.some(({ name }) => !stamps.has(name)) && (await atSource(project, notes));
  const then = source && divide(project, notes, source).byModule;

  const modules = notes.manifest.modules.map(({ name }): ModuleState => {
    const files = byModule.get(name) ?? [];
    const content = digestOf(files, contents);
    const described = stamps.get(name)?.content ?? (source && then ? digestOf(then.get(name) ?? [], source) : "");
    const freshness = (): Freshness => {
      if (files.length === 0) return "empty";
      if (!notes.noteOf(name)) return "missing";
      if (content === described) return "fresh";
      return stamps.has(name) || source ? "stale" : "unknown";
    };
    return { name, state: freshness(), files, content, described };
  });
  return { head, contents, modules, ...rest };
}

/** The files at the manifest's `sourceCommit`, if the repository has it. */
export async function atSource(project: Project, { manifest: { sourceCommit } }: Notes): Promise<Contents | undefined> {
  const named = typeof sourceCommit === "string" && /^[\da-f]{7,64}$/i.test(sourceCommit) && project.hasGit;
  const commit = named && (await resolveCommit(project.repo, sourceCommit));
  return commit ? contentsAt(project, commit) : undefined;
}

export function digestOf(files: readonly string[], contents: Contents): string {
  return digest(files.map((path) => [path, contents.get(path)]));
}

/** A build's `--ignore` holds until the next build, or else its notes would be stale at once. */
export function standingIgnore(project: Project, notes: Notes): string[] {
  return ignorePatterns(project, notes.manifest.belay?.ignore);
}

export function divide(
  project: Project,
  notes: Notes,
  contents: Contents,
): Pick<Standing, "orphans" | "ambiguous" | "counts"> & { byModule: Map<string, string[]> } {
  const ignored = ignoreMatcher(standingIgnore(project, notes));
  const byModule = new Map(notes.manifest.modules.map(({ name }): [string, string[]] => [name, []]));
  const orphans: string[] = [];
  const ambiguous: string[] = [];
  const counts = { mappedFileCount: 0, unmappedFileCount: 0, ambiguousPathCount: 0 };
  for (const path of [...contents.keys()].sort()) {
    if (ignored(path)) continue;
    const routing = notes.route(path);
    for (const name of ownersOf(routing)) byModule.get(name)?.push(path);
    if (routing.kind === "module") counts.mappedFileCount++;
    else if (routing.kind === "ambiguous") counts.ambiguousPathCount = ambiguous.push(path);
    else counts.unmappedFileCount++;
    if (routing.kind === "unmapped" && !routing.allowed) orphans.push(path);
  }
  return { byModule, orphans, ambiguous, counts };
}
