/** What this machine remembers about a project's skills. A clone never carries it. */
import { join } from "node:path";
import { type Static, Type } from "typebox";
import { digest } from "../system/digest.ts";
import type { Project } from "../system/project.ts";
import { readCache, writeCache } from "../system/storage/cache-file.ts";

const UseSchema = Type.Object({ work: Type.String(), slice: Type.String(), done: Type.Boolean() });

const LocalSchema = Type.Object({
  /** The keys of the names that a person installed, had created or trusted. */
  trusted: Type.Array(Type.String()),
  /** `work/key`, for each skill that a work goes without. */
  declined: Type.Array(Type.String()),
  /** Removed skills, of which a copy is kept. */
  shelved: Type.Array(
    Type.Object({ name: Type.String(), source: Type.String(), hash: Type.String(), uses: Type.Array(UseSchema) }),
  ),
});

export type Use = Static<typeof UseSchema>;
export type Local = Static<typeof LocalSchema>;

function localFolder(project: Project): string {
  return join(project.local, "skills", digest([project.worktree, project.prefix]));
}

export function removedCopyOf(project: Project, name: string): string {
  return join(localFolder(project), "shelf", name);
}

export function readLocal(project: Project): Local {
  return readCache(join(localFolder(project), "state.json"), LocalSchema) ?? { trusted: [], declined: [], shelved: [] };
}

/** The caller holds the memory lock. */
export function changeLocal(project: Project, change: (local: Local) => Partial<Local>): void {
  const local = readLocal(project);
  writeCache(join(localFolder(project), "state.json"), { ...local, ...change(local) });
}

export function trustKeys(project: Project, keys: readonly string[]): void {
  changeLocal(project, ({ trusted }) => ({ trusted: [...new Set([...trusted, ...keys])] }));
}
