/** The text of files as a tree holds them. */

import QuickLRU from "quick-lru";
import { git } from "../../system/git/git.ts";
import { type Project, toRepoPath } from "../../system/project.ts";
import { readBlobs } from "./blobs.ts";
import { privateStore } from "./trees.ts";

export const MAX_TEXT_BYTES = 2 * 1024 * 1024;
const MAX_KEPT_CHARS = 100_000;

/** Several kinds of evidence read the same few files. Only what an object id names is kept, since that never changes. */
const kept = new QuickLRU<string, string>({ maxSize: 50 });

/** The text files among `paths` in a tree. Absent, binary and oversized files are left out. */
export async function readTexts(
  project: Project,
  tree: string,
  paths: readonly string[],
): Promise<Map<string, string>> {
  const inside = paths.filter((path) => !path.includes("\n") && !/^\.{0,2}\//.test(toRepoPath(project, path)));
  const nameOf = (path: string): string => `${tree}:${toRepoPath(project, path)}`;
  const texts = new Map(inside.map((path) => [path, kept.get(nameOf(path))]));
  const unread = inside.filter((path) => texts.get(path) === undefined);
  const repo = privateStore(project);
  const input = unread.map((path) => `${nameOf(path)}\n`).join("");
  const listed = input ? (await git(repo, ["cat-file", "--batch-check"], { input })).split("\n") : [];
  const blobs = listed.flatMap((line, index) => {
    const [, id, size] = /^([0-9a-f]+) blob (\d+)$/.exec(line) ?? [];
    return id && Number(size) <= MAX_TEXT_BYTES ? [{ path: unread[index] ?? "", id }] : [];
  });
  for (const [index, bytes] of (
    await readBlobs(
      repo,
      blobs.map(({ id }) => id),
    )
  ).entries()) {
    if (bytes.includes(0)) continue;
    const [path, text] = [blobs[index]?.path ?? "", new TextDecoder().decode(bytes)];
    texts.set(path, text);
    if (text.length <= MAX_KEPT_CHARS && /^[0-9a-f]{40,}$/.test(tree)) kept.set(nameOf(path), text);
  }
  return new Map([...texts].filter((entry): entry is [string, string] => entry[1] !== undefined));
}
