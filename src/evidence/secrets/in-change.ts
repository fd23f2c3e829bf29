/** The credentials and private keys that a change adds. Nothing here returns a value. */
import { diffTrees, type FileChange, privateStore } from "../../proof/snapshot/trees.ts";
import { digest } from "../../system/digest.ts";
import { git, tryGit } from "../../system/git/git.ts";
import { pathMatcher } from "../../system/globs.ts";
import { type Project, toProjectPath } from "../../system/project.ts";
import { findCredentials } from "../../system/secrets/credentials.ts";
import { type Blob, type Found, readSecrets, remembered, secretsInBlobs } from "./in-blobs.ts";

export interface Secret {
  path: string;
  line?: number;
  /** What it is, such as "a private key". */
  message: string;
  /** A digest of the path and the value, so that a waiver covers just this secret. */
  key: string;
}

/**
 * The secrets in `changes` that `fromTree` holds nowhere. So `fromTree` should be what is committed already: with the
 * user's uncommitted files in it, a secret that is copied from one of them would pass.
 */
export async function findSecrets(
  project: Project,
  fromTree: string,
  toTree: string,
  changes: readonly Pick<FileChange, "path" | "entry">[],
  allow: readonly string[],
): Promise<Secret[]> {
  const allowed = pathMatcher(allow);
  const blobs = blobsOf(changes).filter(({ path }) => !allowed(path));
  const found = await secretsInBlobs(project, blobs);
  if (found.every(({ length }) => length === 0)) return [];

  const replaced = await secretsInBlobs(project, blobsOf(await diffTrees(project, toTree, fromTree)));
  const before = new Set(replaced.flat().map((one) => one.digest));
  const fresh = blobs.filter((_, at) => found[at]?.some((one) => !before.has(one.digest)));
  const added = await remembered(
    project,
    fresh,
    ({ path, id }) => [fromTree, path, id],
    (open) => absentFrom(project, fromTree, open),
  );
  return fresh.flatMap(({ path }, at) =>
    (added[at] ?? [])
      .filter((one) => !before.has(one.digest))
      .map(({ kind, line, digest: value }) => ({
        path,
        ...(line !== undefined && { line }),
        message: described(kind),
        key: digest([path, value]),
      })),
  );
}

/** For a commit message, or one of Belay's own files. Those in `before`, an earlier version of it, are left out. */
export async function secretsInText(text: string, before = ""): Promise<string[]> {
  const added = findCredentials(text).filter(({ value }) => !before.includes(value));
  return [...new Set(added.map(({ kind }) => described(kind)))];
}

function described(kind: string): string {
  return `${/^(?:[aeio]|npm)/i.test(kind) ? "an" : "a"} ${kind}`;
}

/** The later side of each change, where that is a file. */
export function blobsOf<C extends Pick<FileChange, "path" | "entry">>(changes: readonly C[]): (C & Blob)[] {
  return changes.flatMap((change) => {
    const [mode = "", id = ""] = change.entry.split(" ");
    return mode.startsWith("100") ? [{ ...change, id }] : [];
  });
}

/** For each blob, its secrets that no file of the tree has as a secret too, as when a new test reuses a fixture's key. */
async function absentFrom(project: Project, tree: string, blobs: readonly Blob[]): Promise<Found[][]> {
  const repo = privateStore(project);
  const secrets = await readSecrets(project, blobs);
  const needles = new Set(secrets.flat().map(({ value }) => value.trim().split("\n")[0]));
  const grep = ["grep", "--no-color", "--no-recurse-submodules", "-l", "-z", "-I", "-F", "-f", "-", tree];
  const hits = (await tryGit(repo, grep, { input: `${[...needles].join("\n")}\n` })).stdout.toString().split("\0");
  const names = hits.filter((name) => name && !name.includes("\n"));
  const input = names.map((name) => `${name}\n`).join("");
  const ids = input ? (await git(repo, ["cat-file", "--batch-check=%(objectname)"], { input })).split("\n") : [];
  const holders = ids.map((id, at) => ({ id, path: toProjectPath(project, names[at]?.slice(tree.length + 1) ?? "") }));
  const held = new Set((await secretsInBlobs(project, holders)).flat().map((one) => one.digest));
  return secrets.map((all) => all.filter((one) => !held.has(one.digest)).map(({ value: _, ...found }) => found));
}
