/** The index, as ranking reads it. */
import type { Database } from "./database.ts";
import type { Corpus, FileFacts, Postings } from "./ranking/corpus.ts";

const FACTS = "SELECT files.id, path, bytes, kind FROM files JOIN contents ON contents.id = content";
const AMONG = "IN (SELECT value FROM json_each(?))";

export function corpusOf(db: Database): Corpus {
  // An indexed term is `<word>!<level>`, and `"` is the character after `!`.
  const postings = (sql: string, term: string): Postings[] =>
    db.rows<{ term: string; ids: string }>(sql, `${term}!`, `${term}"`).map((row) => ({
      term,
      level: Number(row.term.slice(term.length + 1)),
      ids: JSON.parse(row.ids) as number[],
    }));
  return {
    fileCount: () => db.column<number>("SELECT count(*) FROM files")[0] ?? 0,
    postings: (field, term) =>
      postings(
        "SELECT term, json_group_array(doc) AS ids FROM file_postings WHERE term >= ? AND term <= ? GROUP BY term",
        field + term,
      ),
    files: (ids) => db.rows<FileFacts>(`${FACTS} WHERE files.id ${AMONG}`, JSON.stringify(ids)),
    filesAt: (paths) => db.rows<FileFacts>(`${FACTS} WHERE path ${AMONG}`, JSON.stringify(paths)),
    imports: (id) => db.column("SELECT target FROM edges WHERE source = ?", id),
    importers: (id) => db.column("SELECT source FROM edges WHERE target = ?", id),
    subjectPostings: (term) =>
      postings(
        `SELECT term, json_group_array(age) AS ids FROM commit_postings JOIN commits ON id = doc
         WHERE term >= ? AND term <= ? GROUP BY term`,
        term,
      ),
    changedAt: (age) => db.column("SELECT path FROM touches WHERE age = ?", age),
    agesOf: (path) => db.column("SELECT age FROM touches WHERE path = ?", path),
  };
}
