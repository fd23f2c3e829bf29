/** Files that git is told to overlook, with `skip-worktree` or `assume-unchanged`. The checks see them all the same. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import QuickLRU from "quick-lru";
import { gitList } from "../../system/git/git.ts";
import { type Project, toProjectPath } from "../../system/project.ts";
import { hashFiles } from "./blobs.ts";
import { describeFile, stampOf, statOf } from "./file-content.ts";

interface Marked {
  path: string;
  id: string;
  /** The last content that was compared with the index, and the answer. */
  compared?: { content: string; differs: boolean };
}

interface Index {
  tracked: string[];
  marked: Marked[];
}

const lists = new QuickLRU<string, Index & { stamp: string }>({ maxSize: 50 });

/** The files that the index holds, from the repository's top. Git is asked only when the index has changed. */
export async function trackedFiles(project: Project): Promise<string[]> {
  return (await readIndex(project)).tracked;
}

async function readIndex(project: Project): Promise<Index> {
  const stamp = stampOf(statOf(join(project.gitDir, "index")));
  const known = lists.get(project.root);
  if (known?.stamp === stamp) return known;
  const records = stamp ? await gitList(project.repo, ["ls-files", "-z", "-v", "--stage", "--sparse"]) : [];
  // A sparse checkout marks what it leaves out, and git itself sees such a file once it is there.
  const sparse = existsSync(join(project.gitDir, "info", "sparse-checkout"));
  const marked = records.flatMap((record) => {
    const [, tag, id, name] = /^([Sa-z]) 100\d+ (\w+) 0\t(.*)$/s.exec(record) ?? [];
    if (!id || !name) return [];
    const leftOut = sparse && tag?.toUpperCase() === "S" && !statOf(join(project.repo.top, name));
    return leftOut ? [] : { path: toProjectPath(project, name), id };
  });
  const tracked = records.map((record) => record.slice(record.indexOf("\t") + 1));
  lists.set(project.root, { stamp, marked, tracked });
  return { marked, tracked };
}

/** Those that differ from the index. */
export async function overlookedChanges(project: Project): Promise<string[]> {
  const { marked } = await readIndex(project);
  const unknown: { file: Marked; content: string }[] = [];
  for (const file of marked) {
    const { kind, content } = await describeFile(project, file.path);
    if (file.compared?.content === content) continue;
    if (kind === "file") unknown.push({ file, content });
    else file.compared = { content, differs: true };
  }
  const ids = await hashFiles(
    project.repo,
    unknown.map(({ file }) => join(project.root, file.path)),
  );
  for (const [index, { file, content }] of unknown.entries())
    file.compared = { content, differs: ids[index] !== file.id };
  return marked.filter(({ compared }) => compared?.differs).map(({ path }) => path);
}
