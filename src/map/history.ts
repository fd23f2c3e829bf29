/** The recent commits that HEAD descends from. Each is read from git once. */
import { git, gitList } from "../system/git.ts";
import type { Project } from "../system/project.ts";
import type { Database } from "./database.ts";
import { subjectTerms } from "./ranking/words.ts";

export const MAX_COMMITS = 3_000;
/** A larger commit is a reformatting or an import, and says nothing of its files. */
const MAX_COMMIT_FILES = 50;

interface Commit {
  hash: string;
  subject: string;
  changes: { paths: string[]; renames: [from: string, to: string][] };
}

export async function updateHistory(project: Project, db: Database, head: string | null): Promise<void> {
  if ((db.get("history") ?? null) === head) return;
  const listed = head ? await git(project.repo, ["rev-list", "--no-merges", `--max-count=${MAX_COMMITS}`, head]) : "";
  const hashes = listed.split("\n").filter(Boolean);
  const known = new Set(db.column<string>("SELECT hash FROM commits"));
  const fresh = await readCommits(
    project,
    hashes.filter((hash) => !known.has(hash)),
  );
  db.transaction(() => {
    for (const { hash, subject, changes } of fresh) {
      const id = db.run("INSERT INTO commits VALUES (NULL, ?, NULL, ?, ?)", hash, subject, JSON.stringify(changes));
      db.run("INSERT INTO commit_terms (rowid, terms) VALUES (?, ?)", id, subjectTerms(subject));
    }
    db.run("UPDATE commits SET age = NULL");
    db.run("DELETE FROM touches");
    const renamed = new Map<string, string>();
    for (const [age, hash] of hashes.entries()) {
      const [text] = db.column<string>("UPDATE commits SET age = ? WHERE hash = ? RETURNING changes", age, hash);
      if (!text) continue;
      const { paths, renames } = JSON.parse(text) as Commit["changes"];
      for (const path of paths) db.run("INSERT OR IGNORE INTO touches VALUES (?, ?)", renamed.get(path) ?? path, age);
      for (const [from, to] of renames) renamed.set(from, renamed.get(to) ?? to);
    }
    for (const id of db.column<number>("DELETE FROM commits WHERE age IS NULL RETURNING id")) {
      db.run("DELETE FROM commit_terms WHERE rowid = ?", id);
    }
    db.set("history", head);
  });
}

async function readCommits(project: Project, hashes: readonly string[]): Promise<Commit[]> {
  if (hashes.length === 0) return [];
  // Only exact renames are looked for: any other kind reads the files, which a partial clone would have to fetch.
  const args = ["diff-tree", "--stdin", "-r", "-z", "--root", "--always", "--name-status", "-M100%", "--format=%H %s"];
  const records = await gitList(project.repo, args, { input: `${hashes.join("\n")}\n` });
  const commits: Commit[] = [];
  for (let index = 0; index < records.length; index++) {
    const record = records[index]?.replace(/^\n/, "") ?? "";
    const [, hash, subject = ""] = /^([0-9a-f]{40,}) (.*)/s.exec(record) ?? [];
    if (hash) commits.push({ hash, subject: subject.slice(0, 500), changes: { paths: [], renames: [] } });
    const changes = commits.at(-1)?.changes;
    if (hash || !record || !changes) continue;
    const path = records[++index] ?? "";
    if (record.startsWith("R")) changes.renames.push([path, records[++index] ?? ""]);
    else if (record !== "D") changes.paths.push(path);
  }
  for (const { changes } of commits) if (changes.paths.length > MAX_COMMIT_FILES) changes.paths = [];
  return commits;
}
