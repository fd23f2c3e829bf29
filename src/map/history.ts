/** The recent commits that HEAD descends from. Each is read from git once. */
import { posix } from "node:path";
import { git, gitList } from "../system/git/git.ts";
import type { Project } from "../system/project.ts";
import type { Database } from "./database.ts";
import type { Timeline } from "./ranking/corpus.ts";
import { subjectTerms } from "./ranking/words.ts";

const MAX_COMMITS = 3_000;
/** A larger commit is a reformatting or an import, and says nothing of its files. */
const MAX_COMMIT_FILES = 50;

/** Ranking reads all of it, so it is one value. `rows` has each commit's id in the table. */
export interface StoredTimeline extends Timeline {
  rows: number[];
}

interface Changes {
  paths: string[];
  renames: [from: string, to: string][];
}

interface Commit extends Changes {
  hash: string;
  subject: string;
  deleted: string[];
  added: string[];
}

export async function updateHistory(project: Project, db: Database, head: string | null): Promise<void> {
  if ((db.get("history") ?? null) === head) return;
  const args = ["rev-list", "--no-merges", `--max-count=${MAX_COMMITS}`, head ?? "", "--"];
  const hashes = (head ? await git(project.repo, args) : "").split("\n").filter(Boolean);
  const [stored = "{}"] = db.column<string>("SELECT json_group_object(hash, json_array(id, changes)) FROM commits");
  const known = new Map(Object.entries<[row: number, changes: string]>(JSON.parse(stored)));
  const fresh = await readCommits(
    project,
    hashes.filter((hash) => !known.has(hash)),
  );
  db.transaction(() => {
    for (const commit of fresh) {
      const changes = JSON.stringify(changesOf(commit));
      const row = db.run("INSERT INTO commits VALUES (NULL, ?, ?, ?)", commit.hash, commit.subject, changes);
      db.run("INSERT INTO commit_terms (rowid, terms) VALUES (?, ?)", row, subjectTerms(commit.subject));
      known.set(commit.hash, [row, changes]);
    }
    const timeline = timelineOf(hashes.map((hash) => known.get(hash)).filter((commit) => commit !== undefined));
    db.set("timeline", timeline);
    for (const hash of hashes) known.delete(hash);
    for (const [row] of known.values()) {
      db.run("DELETE FROM commits WHERE id = ?", row);
      db.run("DELETE FROM commit_terms WHERE rowid = ?", row);
    }
    db.set("history", head);
  });
}

function timelineOf(newestFirst: readonly [row: number, changes: string][]): StoredTimeline {
  const places = new Map<string, number>();
  const renamed = new Map<string, string>();
  const commits = newestFirst.map(([, changes]) => {
    const { paths, renames } = JSON.parse(changes) as Changes;
    const latest = (path: string): string => renamed.get(path) ?? path;
    const changed = [...new Set(paths.map(latest))].map((path) => {
      if (!places.has(path)) places.set(path, places.size);
      return places.get(path) ?? 0;
    });
    for (const [from, to] of renames.map(([from, to]) => [from, latest(to)] as const)) renamed.set(from, to);
    return changed;
  });
  return { paths: [...places.keys()], commits, rows: newestFirst.map(([row]) => row) };
}

/** A file that was edited as it moved shows as the only deleted and the only added file of its name. */
function changesOf({ paths, renames, deleted, added }: Commit): Changes {
  const arrivals = Map.groupBy(added, (path) => posix.basename(path));
  const moves = [...Map.groupBy(deleted, (path) => posix.basename(path))].flatMap(
    ([name, from]): Changes["renames"] => {
      const to = arrivals.get(name) ?? [];
      return from.length === 1 && to.length === 1 ? [[from[0] ?? "", to[0] ?? ""]] : [];
    },
  );
  return { paths: paths.length > MAX_COMMIT_FILES ? [] : paths, renames: [...renames, ...moves] };
}

async function readCommits(project: Project, hashes: readonly string[]): Promise<Commit[]> {
  if (hashes.length === 0) return [];
  // Only exact renames are looked for: any other kind reads the files, which a partial clone would have to fetch.
  const args = ["diff-tree", "--stdin", "-r", "-z", "--root", "--always", "--name-status", "-M100%", "--format=%H %s"];
  const records = await gitList(project.repo, [...args, "--encoding=UTF-8"], { input: `${hashes.join("\n")}\n` });
  const commits: Commit[] = [];
  for (let index = 0; index < records.length; index++) {
    const record = records[index]?.replace(/^\n/, "") ?? "";
    const [, hash, subject = ""] = /^([0-9a-f]{40,}) (.*)/s.exec(record) ?? [];
    if (hash) commits.push({ hash, subject: subject.slice(0, 500), paths: [], renames: [], deleted: [], added: [] });
    const commit = commits.at(-1);
    if (hash || !record || !commit) continue;
    const path = records[++index] ?? "";
    if (record.startsWith("R")) commit.renames.push([path, records[++index] ?? ""]);
    else if (record === "D") commit.deleted.push(path);
    else commit.paths.push(path);
    if (record === "A") commit.added.push(path);
  }
  return commits;
}
