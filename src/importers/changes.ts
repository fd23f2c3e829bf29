/** What an import will do. Working it out only reads, so a dry run and a real one say the same. */
import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Fault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { addToRecord, readRecord } from "./record.ts";

export interface Change {
  path: string;
  what: string;
}

export class Changes {
  readonly known: ReadonlySet<string>;
  readonly list: Change[] = [];
  readonly remarks: string[] = [];
  readonly problems: string[] = [];
  readonly #project: Project;
  readonly #writes: (() => void)[] = [];
  readonly #pieces: { from: string; key: string }[] = [];

  constructor(project: Project) {
    this.#project = project;
    this.known = readRecord(project);
  }

  get empty(): boolean {
    return this.#writes.length === 0 && this.#pieces.length === 0;
  }

  add(path: string, what: string, write?: () => void): void {
    this.list.push({ path, what });
    if (write) this.quietly(write);
  }

  quietly(write: () => void): void {
    this.#writes.push(write);
  }

  record(from: string, key: string): void {
    if (!this.known.has(key)) this.#pieces.push({ from, key });
  }

  /** A piece that cannot be placed is named and left out of the record, so the next run tries it again. */
  attempt(place: () => void): void {
    try {
      place();
    } catch (cause) {
      if (!(cause instanceof Fault)) throw cause;
      const problem = cause.message.replaceAll(join(this.#project.root, "/"), "");
      if (!this.problems.includes(problem)) this.problems.push(problem);
    }
  }

  /** The record comes last. Until it is written, each piece is known by its own file or by the key that ends it. */
  apply(): void {
    for (const write of this.#writes) write();
    addToRecord(this.#project, this.#pieces);
  }
}

/** The file appears whole or not at all. The draft has one name, so the next run takes over any that a kill left. */
export function createFile(project: Project, path: string, content: string | Buffer, mode?: number): void {
  const file = join(project.root, path);
  mkdirSync(dirname(file), { recursive: true });
  const draft = `${file}.importing`;
  rmSync(draft, { force: true });
  writeFileSync(draft, content, { mode, flag: "wx", flush: true });
  renameSync(draft, file);
}
