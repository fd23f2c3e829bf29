/** A diff file as two trees, so that its findings can be checked against real code. The working tree is not touched. */
import { basename } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { captureContent, changedPaths, privateStore, treeOfCommit, withIndex } from "../proof/snapshot/trees.ts";
import { Fault } from "../system/fault.ts";
import { git, resolveCommit, tryGit } from "../system/git/git.ts";
import { type Project, toProjectPath } from "../system/project.ts";
import { readOptional } from "../system/storage/files.ts";

const MAX_BYTES = 64 * 1024 * 1024;

interface Applied {
  from: string;
  to: string;
  base: string | null;
  head: string | null;
  binaries?: string[];
}

export async function applyDiffFile(project: Project, file: string, given: string | undefined): Promise<Applied> {
  const head = await resolveCommit(project.repo, given ?? "HEAD");
  if (!head && given !== undefined) throw new Fault(`There is no branch or commit called ${given}.`);
  const committed = head ?? (await treeOfCommit(project, null));
  const { patch, binaries } = readPatch(file);
  const known = { head, binaries: binaries.map((path) => toProjectPath(project, path)) };
  if (!patch) return { from: committed, to: committed, base: head, ...known };

  const trees = new Set([committed, given === undefined ? (await captureContent(project)).tree : committed]);
  let complaint = "";
  for (const way of waysToApply(patch, project.prefix)) {
    for (const tree of trees) {
      const result = await apply(project, tree, patch, way);
      if ("tree" in result) {
        const [from, to] = way.includes("-R") ? [result.tree, tree] : [tree, result.tree];
        // HEAD's history explains the removed lines only if they are HEAD's.
        const moved = new Set(await changedPaths(project, committed, from));
        const isOnHead = !(await changedPaths(project, from, to)).some((path) => moved.has(path));
        return { from, to, base: isOnHead ? head : null, ...known };
      }
      complaint ||= result.complaint;
    }
  }
  if (/^(?:corrupt patch|No valid patches|patch fragment without header)/.test(complaint))
    throw new Fault(
      `${basename(file)} is a damaged diff: ${complaint.replace(/ \(allow.*/, "")}. Save it again, unedited.`,
    );
  throw new Fault(
    `${basename(file)} does not apply to ${given ?? "HEAD or the working tree"}: ${complaint}. Give the commit that it was made on with --base.`,
  );
}

/** `binaries` are named in the file with no content, which git would refuse to apply. */
function readPatch(file: string): { patch: string; binaries: string[] } {
  const saved = (readOptional(file, MAX_BYTES) ?? "").replace(/^\uFEFF/, "");
  if (!saved.trim()) return { patch: "", binaries: [] };
  if (saved.includes("\0")) throw new Fault(`${basename(file)} is not UTF-8 text. Save the diff as UTF-8.`);
  const plain = saved.startsWith("\x1b[") ? stripVTControlCharacters(saved) : saved;
  if (!/^(?:diff --git |@@ -\d)/m.test(plain))
    throw new Fault(
      `${basename(file)} is not a diff. To review changes to a file, name their branch or \`uncommitted\`.`,
    );
  // An editor or a mail program may have changed every line ending, the headers' too.
  const text = /^(?:diff --git|\+\+\+) .*\r$/m.test(plain) ? plain.replaceAll("\r\n", "\n") : plain;
  const binaries: string[] = [];
  const sections = text.split(/(?<=\n)(?=diff )/).filter((section) => {
    const [, sides] = /\nBinary files ([^\n]+) differ(?:\n|$)/.exec(section) ?? [];
    if (!sides || !section.startsWith("diff --git ")) return true;
    const named = sides.split(" and ").findLast((side) => side !== "/dev/null") ?? sides;
    binaries.push(named.replace(/^"?[abciow]\/|"$/g, ""));
    return false;
  });
  const rest = sections.join("");
  return { patch: /^(?:diff --git |@@ -\d)/m.test(rest) ? `${rest}\n` : "", binaries };
}

/** As arguments of `git apply`, the likeliest first. The diff may be yet to apply, or applied already. */
function waysToApply(patch: string, prefix: string): string[][] {
  const isPrefixed = /^(?:--- "?[aciow]\/|\+\+\+ "?[bciow]\/|diff --git "?a\/)/m.test(patch);
  // `diff -ru old new` begins each path with a folder of its own.
  const strips = isPrefixed ? ["-p1"] : ["-p0", "-p1"];
  const folders = prefix ? [[], [`--directory=${prefix}`]] : [[]];
  // With no context, git can place a hunk only by its line number.
  const bare = /\n(?:@@ |[-+])[^\n]*\n [^\n]*\n/.test(patch.slice(patch.indexOf("\n@@ "))) ? [] : ["--unidiff-zero"];
  // Bare additions would apply a second time, so it is first asked whether they are there.
  const directions = bare.length > 0 && !/^-(?!-- )/m.test(patch) ? [["-R"], []] : [[], ["-R"]];
  return strips.flatMap((strip) =>
    folders.flatMap((folder) => directions.map((direction) => [strip, ...folder, ...bare, ...direction])),
  );
}

function apply(
  project: Project,
  tree: string,
  input: string,
  way: readonly string[],
): Promise<{ tree: string } | { complaint: string }> {
  const args = ["apply", "--cached", "--ignore-whitespace", "--whitespace=nowarn", ...way];
  return withIndex(project, privateStore(project), tree, async (repo) => {
    const { ok, stderr } = await tryGit(repo, args, { input });
    return ok
      ? { tree: await git(repo, ["write-tree"]) }
      : { complaint: stderr.split("\n")[0]?.replace(/^error: /, "") ?? "" };
  });
}
