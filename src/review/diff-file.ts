/** A diff file as two trees, so that its findings can be checked against real code. The working tree is not touched. */
import { basename } from "node:path";
import { captureContent, privateStore, treeOfCommit, withIndex } from "../proof/trees.ts";
import { Fault } from "../system/fault.ts";
import { readOptional } from "../system/files.ts";
import { git, resolveCommit, tryGit } from "../system/git.ts";
import type { Project } from "../system/project.ts";

const MAX_BYTES = 64 * 1024 * 1024;

interface Applied {
  from: string;
  to: string;
  base: string | null;
  head: string | null;
}

export async function applyDiffFile(project: Project, file: string, given: string | undefined): Promise<Applied> {
  const text = (readOptional(file, MAX_BYTES) ?? "").replace(/^\uFEFF/, "");
  const head = await resolveCommit(project.repo, given ?? "HEAD");
  if (!head && given !== undefined) throw new Fault(`There is no branch or commit called ${given}.`);
  const committed = head ?? (await treeOfCommit(project, null));
  if (!text.trim()) return { from: committed, to: committed, base: head, head };
  if (text.includes("\0")) throw new Fault(`${basename(file)} is not UTF-8 text. Save the diff as UTF-8.`);
  if (!/^(?:diff --git |@@ -\d)/m.test(text))
    throw new Fault(
      `${basename(file)} is not a diff. To review changes to a file, name their branch or \`uncommitted\`.`,
    );

  // An editor or a mail program may have changed every line ending, the headers' too.
  const patch = `${/^(?:diff --git|\+\+\+) .*\r$/m.test(text) ? text.replaceAll("\r\n", "\n") : text}\n`;
  const trees = given === undefined ? [committed, (await captureContent(project)).tree] : [committed];
  let complaint = "";
  // The diff may be yet to apply, or applied already.
  for (const reverse of [false, true]) {
    for (const tree of trees) {
      const result = await apply(project, tree, patch, reverse);
      if ("tree" in result) {
        const [from, to] = reverse ? [result.tree, tree] : [tree, result.tree];
        return { from, to, base: head, head };
      }
      complaint ||= result.complaint;
    }
  }
  throw new Fault(
    `${basename(file)} does not apply to ${given ?? "HEAD or the working tree"}: ${complaint}. Give the commit that it was made on with --base.`,
  );
}

function apply(
  project: Project,
  tree: string,
  input: string,
  reverse: boolean,
): Promise<{ tree: string } | { complaint: string }> {
  const strip = /^(?:--- "?[aciow]\/|\+\+\+ "?[bciow]\/|diff --git "?a\/)/m.test(input) ? "-p1" : "-p0";
  const args = ["apply", "--cached", "--ignore-whitespace", "--whitespace=nowarn", strip, ...(reverse ? ["-R"] : [])];
  return withIndex(project, privateStore(project), tree, async (repo) => {
    const { ok, stderr } = await tryGit(repo, args, { input });
    return ok
      ? { tree: await git(repo, ["write-tree"]) }
      : { complaint: stderr.split("\n")[0]?.replace(/^error: /, "") ?? "" };
  });
}
