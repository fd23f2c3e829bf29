/** The index, as ranking reads it. */
import type { Database } from "./database.ts";
import type { StoredTimeline } from "./history.ts";
import type { Corpus, FileFacts, Postings } from "./ranking/corpus.ts";

const FACTS = "SELECT files.id, path, bytes, kind FROM files JOIN contents ON contents.id = content";
const AMONG = "IN (SELECT value FROM json_each(?))";
const UNDER = "path >= ?1 AND path < ?1 || char(1114111)";

/** It remembers the history that it has read, so take a new one after the index is refreshed. */
export function corpusOf(db: Database): Corpus {
  // One JSON value crosses from SQLite several times faster than as many rows.
  const list = <Item>(sql: string, ...values: (string | number)[]): Item[] =>
    JSON.parse(db.column<string>(sql, ...values)[0] ?? "[]");
  const facts = (sql: string, ...values: (string | number)[]): FileFacts[] =>
    list(
      `SELECT json_group_array(json_object('id', id, 'path', path, 'bytes', bytes, 'kind', kind)) FROM (${sql})`,
      ...values,
    );
  // An indexed term is `<word>!<level>`, and `"` is the character after `!`.
  const postings = (table: string, term: string): Postings[] =>
    db
      .rows<{ term: string; ids: string }>(
        `SELECT term, json_group_array(doc) AS ids FROM ${table} WHERE term >= ? AND term <= ? GROUP BY term`,
        `${term}!`,
        `${term}"`,
      )
      .map((row) => ({ term, level: Number(row.term.slice(term.length + 1)), ids: JSON.parse(row.ids) }));

  const timeline = once(() => db.get<StoredTimeline>("timeline") ?? { paths: [], commits: [], rows: [] });
  const ageOfRow = once(() => {
    const found = new Map<number, number>();
    for (const row of timeline().rows) found.set(row, found.size);
    return found;
  });
  const ages = once(() => {
    const { paths, commits } = timeline();
    const lists = paths.map((): number[] => []);
    commits.forEach((places, age) => {
      for (const place of places) lists[place]?.push(age);
    });
    return new Map(paths.map((path, place) => [path, lists[place]]));
  });

  return {
    fileCount: () => db.column<number>("SELECT count(*) FROM files")[0] ?? 0,
    postings: (field, term) => postings("file_postings", field + term),
    files: (ids) => facts(`${FACTS} WHERE files.id ${AMONG}`, JSON.stringify(ids)),
    filesAt: (paths) => facts(`${FACTS} WHERE path ${AMONG}`, JSON.stringify(paths)),
    filesNamed: (name) => facts(`${FACTS} WHERE name = ?`, name),
    idsUnder: (prefix) => list(`SELECT json_group_array(id) FROM files WHERE ${UNDER}`, prefix),
    largest: (ids, most) =>
      facts(
        `${FACTS} WHERE files.id ${AMONG} ORDER BY kind = 'text' DESC, bytes DESC, path LIMIT ?`,
        JSON.stringify(ids),
        most,
      ),
    central: (prefix, most) =>
      facts(
        `${FACTS} JOIN (SELECT target, count(*) AS uses FROM edges GROUP BY target) ON target = files.id
         WHERE ${UNDER} ORDER BY uses DESC, path LIMIT ?2`,
        prefix,
        most,
      ),
    imports: (id) => list("SELECT json_group_array(target) FROM edges WHERE source = ?", id),
    importers: (id) => list("SELECT json_group_array(source) FROM edges WHERE target = ?", id),
    importerCounts: (ids) =>
      list(
        "SELECT json_group_array((SELECT count(*) FROM edges WHERE target = value)) FROM json_each(?)",
        JSON.stringify(ids),
      ),
    subjectPostings: (field, term) =>
      postings("commit_postings", field + term).map((found) => ({
        ...found,
        ids: found.ids.map((row) => ageOfRow().get(row) ?? 0),
      })),
    timeline,
    changedAt: (age) => (timeline().commits[age] ?? []).map((place) => timeline().paths[place] ?? ""),
    agesOf: (path) => ages().get(path) ?? [],
  };
}

function once<Value>(make: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= make());
}
