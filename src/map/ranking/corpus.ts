import type { ContentKind } from "../reading.ts";

/** The first letter of an indexed term says where it was found. */
export type Field = "b" | "p" | "d";

/** The files or commits that hold a term, grouped by the level that `words.ts` gave it there. */
export interface Postings {
  term: string;
  level: number;
  ids: number[];
}

export interface FileFacts {
  id: number;
  path: string;
  bytes: number;
  kind: ContentKind;
}

/** What ranking may ask. Paths are from the repository's top; a commit's age is 0 for the newest. */
export interface Corpus {
  fileCount(): number;
  postings(field: Field, term: string): Postings[];
  files(ids: readonly number[]): FileFacts[];
  filesAt(paths: readonly string[]): FileFacts[];
  /** The files that a file imports, and those that import it. */
  imports(id: number): number[];
  importers(id: number): number[];
  /** Here the ids are ages. */
  subjectPostings(term: string): Postings[];
  changedAt(age: number): string[];
  agesOf(path: string): number[];
}
