/** The index's file. It is only a cache, so one that is damaged is thrown away. */

import { existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { DatabaseSync, SQLInputValue, StatementSync } from "node:sqlite";
import { errorCode } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { unwarned } from "../system/unwarned.ts";
import { indexFolder } from "./places.ts";

/** Raise it when the tables, the outlines or the terms change. Each format has its own file. */
const FORMAT = 2;

const TERMS = `terms, content='', contentless_delete=1, detail=none, tokenize="ascii tokenchars '!_'"`;
const TABLES = `
  CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS contents (
    id INTEGER PRIMARY KEY, key TEXT UNIQUE NOT NULL, kind TEXT NOT NULL, bytes INTEGER NOT NULL, imports TEXT NOT NULL
  );
  CREATE TABLE IF NOT EXISTS details (content INTEGER PRIMARY KEY, symbols TEXT NOT NULL, terms TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS declared (name TEXT, content INTEGER, PRIMARY KEY (name, content)) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS declared_by_content ON declared (content);
  CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY, path TEXT UNIQUE NOT NULL, folder TEXT NOT NULL, name TEXT NOT NULL,
    version TEXT NOT NULL, content INTEGER NOT NULL
  );
  CREATE INDEX IF NOT EXISTS files_by_folder ON files (folder);
  CREATE INDEX IF NOT EXISTS files_by_name ON files (name);
  CREATE INDEX IF NOT EXISTS files_by_content ON files (content);
  CREATE TABLE IF NOT EXISTS unresolved (file INTEGER PRIMARY KEY);
  CREATE TABLE IF NOT EXISTS edges (source INTEGER, target INTEGER, PRIMARY KEY (source, target)) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS edges_by_target ON edges (target);
  CREATE VIRTUAL TABLE IF NOT EXISTS file_terms USING fts5 (${TERMS});
  CREATE VIRTUAL TABLE IF NOT EXISTS file_postings USING fts5vocab (file_terms, instance);

  CREATE TABLE IF NOT EXISTS commits (
    id INTEGER PRIMARY KEY, hash TEXT UNIQUE NOT NULL, subject TEXT NOT NULL, changes TEXT NOT NULL
  );
  CREATE VIRTUAL TABLE IF NOT EXISTS commit_terms USING fts5 (${TERMS});
  CREATE VIRTUAL TABLE IF NOT EXISTS commit_postings USING fts5vocab (commit_terms, instance);
`;

export function indexPath(project: Project): string {
  return join(indexFolder(project), `index-${FORMAT}.sqlite`);
}

export class Database {
  readonly #sqlite: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  /** Only a writer, which holds the index's lock, may create it. */
  constructor(path: string, { create = false } = {}) {
    if (create) mkdirSync(dirname(path), { recursive: true });
    this.#sqlite = new (loadSqlite().DatabaseSync)(path, { timeout: 10_000 });
    try {
      this.#sqlite.exec("PRAGMA synchronous = OFF");
      if (create) this.#sqlite.exec(`PRAGMA journal_mode = WAL; BEGIN; ${TABLES} COMMIT;`);
    } catch (cause) {
      this.#sqlite.close();
      throw cause;
    }
  }

  #prepare(sql: string): StatementSync {
    const statement = this.#statements.get(sql) ?? this.#sqlite.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  rows<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#prepare(sql).all(...values) as Row[];
  }

  /** The first column of each row. */
  column<Value>(sql: string, ...values: SQLInputValue[]): Value[] {
    return this.rows<object>(sql, ...values).map((row) => Object.values(row)[0] as Value);
  }

  /** Returns the id of the row that it inserted. */
  run(sql: string, ...values: SQLInputValue[]): number {
    return Number(this.#prepare(sql).run(...values).lastInsertRowid);
  }

  /** Writes all or nothing, and reads one state however another process writes meanwhile. */
  transaction<T>(job: () => T): T {
    this.#sqlite.exec("BEGIN");
    try {
      const result = job();
      this.#sqlite.exec("COMMIT");
      return result;
    } finally {
      if (this.#sqlite.isTransaction) this.#sqlite.exec("ROLLBACK");
    }
  }

  get<Value>(key: string): Value | undefined {
    const [text] = this.column<string>("SELECT value FROM meta WHERE key = ?", key);
    return text === undefined ? undefined : (JSON.parse(text) as Value);
  }

  set(key: string, value: unknown): void {
    this.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, JSON.stringify(value));
  }

  close(): void {
    this.#sqlite.close();
  }
}

export function openIfThere(project: Project): Database | undefined {
  return existsSync(indexPath(project)) ? new Database(indexPath(project)) : undefined;
}

/** SQLite's codes for a missing table, a damaged page, a file that will not open or be written, a broken constraint and a file that is no database. */
const DAMAGE = new Set([1, 8, 11, 14, 19, 26]);

export function isDamage(cause: unknown): boolean {
  if (errorCode(cause) !== "ERR_SQLITE_ERROR") return cause instanceof SyntaxError;
  return DAMAGE.has((cause as { errcode: number }).errcode & 0xff);
}

export function discardIndex(project: Project): void {
  for (const suffix of ["", "-wal", "-shm"]) rmSync(indexPath(project) + suffix, { force: true, recursive: true });
}

function loadSqlite(): typeof import("node:sqlite") {
  return unwarned(() => process.getBuiltinModule("node:sqlite"));
}
