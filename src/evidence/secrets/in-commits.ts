/** The secrets that a range of commits adds. One that a later commit removes is in the history all the same. */
import { type FileChange, treeOfCommit } from "../../proof/snapshot/trees.ts";
import { digest } from "../../system/digest.ts";
import { gitList } from "../../system/git/git.ts";
import { pathMatcher } from "../../system/globs.ts";
import { type Project, toProjectPath } from "../../system/project.ts";
import { secretsInBlobs } from "./in-blobs.ts";
import { blobsOf, findSecrets, type Secret, secretsInText } from "./in-change.ts";

export interface CommittedSecret extends Omit<Secret, "path"> {
  /** Null for the commit's message. */
  path: string | null;
  commit: string;
}

/** `range` is as `git rev-list` takes it. What the commit `base` holds already is never added. Oldest first. */
export async function secretsInCommits(
  project: Project,
  range: readonly string[],
  allow: readonly string[],
  base?: string | null,
): Promise<CommittedSecret[]> {
  const log = ["log", "-z", "--reverse", "--topo-order", "--no-show-signature", "--format=%H %P%n%B", ...range, "--"];
  const commits = (await gitList(project.repo, log)).map((record) => {
    const [commit = "", ...parents] = record.slice(0, record.indexOf("\n")).trim().split(" ");
    return { commit, parents, text: record.slice(record.indexOf("\n")) };
  });
  const allowed = pathMatcher(allow);
  const changes = (await changesIn(project, commits)).filter(({ path }) => !allowed(path));
  // All are scanned together, so that a long history costs few runs of git.
  const blobs = blobsOf(changes);
  const found = await secretsInBlobs(project, blobs);
  const suspects = Map.groupBy(
    blobs.filter((_, at) => found[at]?.length),
    ({ commit }) => commit,
  );

  const secrets: CommittedSecret[] = [];
  for (const { commit, parents, text } of commits) {
    for (const message of await secretsInText(text))
      secrets.push({ commit, path: null, message, key: digest([text, message]) });
    const own = suspects.get(commit);
    if (!own) continue;
    let added: Secret[] | undefined;
    const earlier = new Set([...parents, ...(base ? [base] : [])]);
    for (const from of earlier.size > 0 ? earlier : [await treeOfCommit(project, null)]) {
      const since = await findSecrets(project, from, commit, own, []);
      added = since.filter(({ key }) => added?.some((one) => one.key === key) ?? true);
    }
    secrets.push(...(added ?? []).map((secret) => ({ ...secret, commit })));
  }
  return secrets;
}

/** Of a merge, only the files that differ from all its parents. */
async function changesIn(
  project: Project,
  commits: readonly { commit: string }[],
): Promise<(Pick<FileChange, "path" | "entry"> & { commit: string })[]> {
  const args = ["diff-tree", "--stdin", "-r", "-c", "-z", "--raw", "--root", "--no-renames", "--no-abbrev"];
  const records = await gitList(project.repo, args, { input: commits.map(({ commit }) => `${commit}\n`).join("") });
  const changes = [];
  let commit = "";
  for (let at = 0; at < records.length; at++) {
    const record = records[at] ?? "";
    if (!record.startsWith(":")) commit = record;
    else {
      // The modes of the parents and of the result, then their ids, then a letter for each parent.
      const fields = record.split(" ");
      const entry = `${fields[(fields.length - 1) / 2 - 1]} ${fields.at(-2)}`;
      changes.push({ commit, entry, path: toProjectPath(project, records[++at] ?? "") });
    }
  }
  return changes;
}
