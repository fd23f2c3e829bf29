import type { ContentKind } from "../reading.ts";

/**
 * The first letter of an indexed term says where it was found, and so what its level means.
 *
 * - `b`: a word of the body, `j`: two neighbouring parts of a longer name there, `d`: a word of a defined name.
 *   The level says how often.
 * - `n`: a defined name, whole and not stemmed. The level is 2 with a capital, 1 without and 3 for both.
 * - `p`: a word of the path. `t`: a word of the file's title; the level is how many it has. `f`: its pair key.
 */
export type Field = "b" | "j" | "d" | "n" | "p" | "t" | "f";

/** `w`: a word of a commit's subject; the level says how long that is. `s`: its scope. `k`: its kind of change. */
export type SubjectField = "w" | "s" | "k";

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

/** What each recent commit changed, the newest first, as places in `paths`. Renamed files have their latest name. */
export interface Timeline {
  paths: string[];
  commits: number[][];
}

/** What ranking may ask. Paths are from the repository's top; a commit's age is 0 for the newest. */
export interface Corpus {
  fileCount(): number;
  postings(field: Field, term: string): Postings[];
  files(ids: readonly number[]): FileFacts[];
  filesAt(paths: readonly string[]): FileFacts[];
  /** The files with this base name, in any folder. */
  filesNamed(name: string): FileFacts[];
  idsUnder(prefix: string): number[];
  /** The largest of these files, and the most imported files under a prefix. */
  largest(ids: readonly number[], most: number): FileFacts[];
  central(prefix: string, most: number): FileFacts[];
  /** The files that a file imports, and those that import it. */
  imports(id: number): number[];
  importers(id: number): number[];
  importerCounts(ids: readonly number[]): number[];
  /** Here the ids are ages. */
  subjectPostings(field: SubjectField, term: string): Postings[];
  timeline(): Timeline;
  changedAt(age: number): string[];
  agesOf(path: string): number[];
}
