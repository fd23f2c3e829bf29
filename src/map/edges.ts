/** Keeps the import graph true. An import can lead elsewhere when files come and go, though its own file is unchanged. */

import { join, posix } from "node:path";
import { Fault } from "../system/fault.ts";
import { lazily } from "../system/lazily.ts";
import type { Project } from "../system/project.ts";
import { readOptional } from "../system/storage/files.ts";
import type { Database } from "./database.ts";
import { affectsResolution, isSource } from "./languages/names.ts";
import type { Import, Layout } from "./outline.ts";
import { MAX_FILE_BYTES } from "./reading.ts";

/** Files that are imported by the name of their folder or package. */
const STANDS_FOR_FOLDER = /^(?:index|main|mod|lib|__init__)$/;
const COMMIT_FILES = 2_000;

/** Call it before the file is placed. `wholesale` says that so many are changing that looking closely would cost more. */
export function markForResolving(db: Database, path: string, content: number | undefined, wholesale: boolean): void {
  const all = wholesale || affectsResolution(path) || configsOf(db).paths.includes(path);
  if (all || !markAffected(db, path, content)) db.set("resolveAll", true);
}

/** The files that resolving has read, and the names of the files that they point to, as an alias does. */
interface Configs {
  paths: string[];
  stems: string[];
}

function configsOf(db: Database): Configs {
  return db.get<Configs>("configs") ?? { paths: [], stems: [] };
}

function noteConfig(db: Database, path: string, text: string): void {
  const { paths, stems } = configsOf(db);
  const named = text.match(/(?<=\/)[\w-]+(?=[.\w]*")/g) ?? [];
  if (paths.includes(path) && named.every((stem) => stems.includes(stem))) return;
  db.set("configs", { paths: [...new Set([...paths, path])], stems: [...new Set([...stems, ...named])] });
}

/** Returns false when it cannot tell which files those are. */
function markAffected(db: Database, path: string, content: number | undefined): boolean {
  const [old] = db.column<number>("SELECT content FROM files WHERE path = ?", path);
  const declaredBy = (id: number | undefined): string[] =>
    id === undefined ? [] : db.column<string>("SELECT name FROM declared WHERE content = ?", id);
  const stays = old !== undefined && content !== undefined;
  const declares = declaredBy(content);
  if (stays && declaredBy(old).join() === declares.join()) return true;

  db.run("INSERT OR IGNORE INTO unresolved SELECT source FROM edges JOIN files ON target = id WHERE path = ?", path);
  if (content === undefined) return true;
  const { dir, base } = posix.parse(path);
  const [stem = base] = base.split(/(?<=.)\./);
  if (isSource(path) && configsOf(db).stems.includes(stem)) return false;
  if (isSource(path) && (STANDS_FOR_FOLDER.test(stem) || (dir === "" && path.endsWith(".go")))) return false;
  for (const word of [stem, ...declares, ...(path.endsWith(".go") ? [posix.basename(dir)] : [])]) {
    db.run(
      "INSERT OR IGNORE INTO unresolved SELECT files.id FROM contents JOIN files ON content = contents.id WHERE instr(imports, ?)",
      JSON.stringify(word).slice(1, -1),
    );
  }
  return true;
}

export async function resolveImports(project: Project, db: Database): Promise<void> {
  db.transaction(() => {
    if (!db.get("resolveAll")) return;
    db.run("INSERT OR IGNORE INTO unresolved SELECT id FROM files");
    db.set("resolveAll", false);
  });
  if (db.column("SELECT 1 FROM unresolved LIMIT 1").length === 0) return;
  const resolve = (await lazily(() => import("./languages/resolve.ts"))).resolverFor(layoutOf(project, db));
  const some = (): boolean => {
    const ids = db.column<number>(
      "DELETE FROM unresolved WHERE file IN (SELECT file FROM unresolved LIMIT ?) RETURNING file",
      COMMIT_FILES,
    );
    for (const id of ids) {
      db.run("DELETE FROM edges WHERE source = ?", id);
      const [file] = db.rows<{ path: string; imports: string }>(
        "SELECT path, imports FROM files JOIN contents ON contents.id = content WHERE files.id = ?",
        id,
      );
      const targets = (JSON.parse(file?.imports ?? "[]") as Import[]).flatMap((one) => resolve(file?.path ?? "", one));
      for (const path of new Set(targets)) {
        db.run("INSERT OR IGNORE INTO edges SELECT ?1, id FROM files WHERE path = ?2 AND id != ?1", id, path);
      }
    }
    return ids.length === COMMIT_FILES;
  };
  // The lock is renewed between transactions.
  while (db.transaction(some)) await new Promise(setImmediate);
}

function layoutOf(project: Project, db: Database): Layout {
  const has = (path: string): boolean => db.column("SELECT 1 FROM files WHERE path = ?", path).length > 0;
  return {
    has,
    filesIn: (folder) => db.column("SELECT path FROM files WHERE folder = ? ORDER BY path", folder),
    named: (name) => db.column("SELECT path FROM files WHERE name = ? ORDER BY path", name),
    declaring: (name) =>
      db.column("SELECT path FROM declared JOIN files USING (content) WHERE declared.name = ? ORDER BY path", name),
    read(path) {
      try {
        const text = has(path) ? readOptional(join(project.repo.top, path), MAX_FILE_BYTES) : undefined;
        if (text !== undefined) noteConfig(db, path, text);
        return text;
      } catch (cause) {
        if (cause instanceof Fault) return undefined;
        throw cause;
      }
    },
  };
}
