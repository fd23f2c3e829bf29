/** Brings the index up to date. It commits as it goes, so a build that is killed resumes where it stopped. */

import { posix } from "node:path";
import type { Watcher } from "../proof/checks/run.ts";
import { Fault } from "../system/fault.ts";
import { type GitStatus, readStatus } from "../system/git/status.ts";
import type { Project } from "../system/project.ts";
import { knownSecrets } from "../system/secrets/redact.ts";
import { plural } from "../system/text/wording.ts";
import type { Database } from "./database.ts";
import { markForResolving, resolveImports } from "./edges.ts";
import { updateHistory } from "./history.ts";
import { pathTerms } from "./ranking/words.ts";
import { contentKey, type Reading } from "./reading.ts";
import { readAll } from "./reading-pool.ts";
import { type Difference, findDifference } from "./scan.ts";

const COMMIT_FILES = 500;

/** The caller holds the index's lock. `status` must have been read no earlier than `listedAt`. */
export async function refresh(
  project: Project,
  db: Database,
  watcher: Watcher = {},
  listing?: { status: GitStatus; listedAt: number },
): Promise<void> {
  const listedAt = listing?.listedAt ?? Date.now();
  const status = listing?.status ?? (await readStatus(project));
  const difference = await findDifference(project, db, status);
  if (db.get("cut") !== difference.scan.cut) db.transaction(() => forgetHistory(db, difference.scan.cut));
  // Git works on the history while the files are read.
  const [unsettled] = await Promise.all([
    updateFiles(project, db, difference, listedAt, watcher),
    updateHistory(project, db, status.head),
  ]);
  await resolveImports(project, db);
  db.transaction(() => {
    const { scan } = difference;
    db.set("scan", { ...scan, dirty: [...new Set([...scan.dirty, ...unsettled])] });
    db.set("pending", 0);
  });
  if (difference.changed.size > COMMIT_FILES / 10) db.transaction(() => dropOldContents(db));
}

/** A shallow clone that is deepened has more history under the same HEAD. */
function forgetHistory(db: Database, cut: string): void {
  for (const table of ["commits", "commit_terms"]) db.run(`DELETE FROM ${table}`);
  db.set("history", "");
  db.set("cut", cut);
}

/** Returns the files that must be looked at again. */
async function updateFiles(
  project: Project,
  db: Database,
  { changed, removed }: Difference,
  listedAt: number,
  { signal, progress }: Watcher,
): Promise<string[]> {
  const unsettled: string[] = [];
  /** The paths that share each content still to be read. The first is read for all. */
  const twins = new Map<string, string[]>();
  const wholesale = changed.size + removed.length > COMMIT_FILES / 10;
  const cold = db.get("scan") === undefined;
  let pending = 0;
  const place = (path: string, version: string, content: number | undefined): void => {
    markForResolving(db, path, content, wholesale);
    placeFile(db, path, version, content);
  };

  db.transaction(() => {
    if (changed.size + removed.length === 0) return;
    // Until this run ends, the last scan no longer describes the index.
    db.set("scan", null);
    for (const path of removed) place(path, "", undefined);
    for (const [path, version] of changed) {
      const key = contentKey(path, version.includes(":") ? path : version);
      const [content] = db.column<number>("SELECT id FROM contents WHERE key = ?", key);
      if (content !== undefined) {
        place(path, version, content);
        continue;
      }
      const group = twins.get(key) ?? [];
      group.push(path);
      twins.set(key, group);
      pending++;
    }
    db.set("pending", pending);
  });

  const groups = new Map([...twins.values()].map((paths) => [paths[0] ?? "", paths]));
  const total = pending;
  let held: [string, Reading | undefined][] = [];
  const store = (): void =>
    db.transaction(() => {
      for (const [first, reading] of held) {
        const content = reading && storeContent(db, reading);
        for (const path of groups.get(first) ?? []) {
          const version = changed.get(path) ?? "";
          const sure = !reading || reading.settled || reading.key === contentKey(path, version);
          if (!sure) unsettled.push(path);
          place(path, sure ? version : "", content);
          pending--;
        }
      }
      db.set("pending", pending);
      held = [];
    });
  const report = (): void => {
    const seconds = Math.round((Date.now() - listedAt) / 1000);
    progress?.(`Indexing ${plural(total, "file")}, ${seconds} s: ${Math.floor(100 - (100 * pending) / total)}%`);
  };
  if (total > 0 && (wholesale || cold)) report();
  const secrets = total > 0 ? await knownSecrets(project) : undefined;
  await readAll({ top: project.repo.top, paths: [...groups.keys()], listedAt, secrets }, (paths, readings) => {
    if (signal?.aborted) throw new Fault("Cancelled.");
    held.push(...paths.map((path, index): (typeof held)[number] => [path, readings[index]]));
    if (held.length < COMMIT_FILES) return;
    store();
    report();
  });
  if (held.length > 0) store();
  return unsettled;
}

function storeContent(db: Database, { key, kind, bytes, imports, symbols, terms, declares }: Reading): number {
  const [known] = db.column<number>("SELECT id FROM contents WHERE key = ?", key);
  if (known !== undefined) return known;
  const id = db.run("INSERT INTO contents VALUES (NULL, ?, ?, ?, ?)", key, kind, bytes, imports);
  db.run("INSERT INTO details VALUES (?, ?, ?)", id, symbols, terms);
  for (const name of declares) db.run("INSERT OR IGNORE INTO declared VALUES (?, ?)", name, id);
  return id;
}

/** With no content, the file leaves the index. */
function placeFile(db: Database, path: string, version: string, content: number | undefined): void {
  const [old] = db.rows<{ id: number; content: number }>("SELECT id, content FROM files WHERE path = ?", path);
  if (old && old.content !== content) db.run("DELETE FROM file_terms WHERE rowid = ?", old.id);
  if (content === undefined) {
    if (!old) return;
    db.run("DELETE FROM files WHERE id = ?", old.id);
    db.run("DELETE FROM edges WHERE source = ?1 OR target = ?1", old.id);
    return;
  }
  const { dir, base } = posix.parse(path);
  const id = old?.id ?? db.run("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?)", path, dir, base, version, content);
  if (old) db.run("UPDATE files SET version = ?, content = ? WHERE id = ?", version, content, id);
  if (old?.content === content) return;
  const [found] = db.rows<{ kind: string; terms: string }>(
    "SELECT kind, terms FROM contents JOIN details ON content = id WHERE id = ?",
    content,
  );
  const terms = found?.kind === "binary" ? "" : `${pathTerms(path)} ${found?.terms}`;
  db.run("INSERT INTO file_terms (rowid, terms) VALUES (?, ?)", id, terms);
  db.run("INSERT OR IGNORE INTO unresolved VALUES (?)", id);
}

/** Contents that no file has are kept for a switch of branch, up to as many as there are files. */
function dropOldContents(db: Database): void {
  const dropped = db.column<number>(
    `DELETE FROM contents WHERE id IN (
       SELECT id FROM contents WHERE id NOT IN (SELECT content FROM files)
       ORDER BY id DESC LIMIT -1 OFFSET (SELECT count(*) + 1000 FROM files)
     ) RETURNING id`,
  );
  for (const table of ["details", "declared"]) {
    db.run(`DELETE FROM ${table} WHERE content IN (SELECT value FROM json_each(?))`, JSON.stringify(dropped));
  }
}
