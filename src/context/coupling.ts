/** Which modules depend on which, from the map's imports. */
import { withFreshIndex } from "../map/access.ts";
import type { Watcher } from "../proof/checks/run.ts";
import { isTestFile } from "../proof/file-kinds.ts";
import { type Project, toProjectPath } from "../system/project.ts";
import type { Imports } from "./propose.ts";
import type { ModuleState } from "./staleness.ts";

const EDGES = `SELECT near.path AS source, far.path AS target
  FROM edges JOIN files near ON near.id = edges.source JOIN files far ON far.id = edges.target`;

export async function readImports(project: Project, watcher: Watcher): Promise<Imports> {
  const edges = await withFreshIndex(project, watcher, (db) => db.rows<{ source: string; target: string }>(EDGES));
  const bySource = Map.groupBy(edges, ({ source }) => toProjectPath(project, source));
  return new Map([...bySource].map(([path, rows]) => [path, rows.map(({ target }) => toProjectPath(project, target))]));
}

/** For each module, the others that its code imports. */
export function usesAmong(modules: readonly ModuleState[], imports: Imports): Map<string, string[]> {
  const owners = new Map(modules.flatMap(({ name, files }) => files.map((path) => [path, name] as const)));
  return new Map(
    modules.map(({ name, files }) => {
      const used = new Set(importedBy(files, imports).flatMap((path) => owners.get(path) ?? []));
      return [name, [...used].filter((other) => other !== name).sort()];
    }),
  );
}

/** Tests reach everywhere, and a note does not rest on what they import. */
export function importedBy(files: readonly string[], imports: Imports): string[] {
  return [...new Set(files.filter((path) => !isTestFile(path)).flatMap((path) => imports.get(path) ?? []))];
}
