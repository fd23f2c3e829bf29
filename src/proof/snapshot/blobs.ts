/** Files to git blobs and back, many in one process. */
import { Fault } from "../../system/fault.ts";
import { git, type Repo, tryGit } from "../../system/git/git.ts";

/** Git reads a name that begins with a quote as a C string, which is the only way to give it one with a newline. */
function quoted(path: string): string {
  return `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("\r", "\\r")}"\n`;
}

/** The blob id of each file. `flags` are those of `git hash-object`. */
export async function hashFiles(
  repo: Repo,
  paths: readonly string[],
  flags: readonly string[] = [],
): Promise<string[]> {
  if (paths.length === 0) return [];
  const args = [
    "-c",
    "core.safecrlf=false",
    "-c",
    "core.bigFileThreshold=1g",
    "hash-object",
    ...flags,
    "--stdin-paths",
  ];
  return (await git(repo, args, { input: paths.map(quoted).join("") })).split("\n");
}

/** The bytes of each blob, in order. */
export async function readBlobs(repo: Repo, ids: readonly string[]): Promise<Buffer[]> {
  if (ids.length === 0) return [];
  const { ok, stdout, stderr } = await tryGit(repo, ["cat-file", "--batch"], { input: `${ids.join("\n")}\n` });
  if (!ok) throw new Fault(`git cat-file failed: ${stderr}`);
  let offset = 0;
  return ids.map((id) => {
    const start = stdout.indexOf("\n", offset) + 1;
    const size = /^\w+ blob (\d+)\n$/.exec(stdout.toString("latin1", offset, start))?.[1];
    if (size === undefined) throw new Fault(`The stored file ${id} is gone.`);
    offset = start + Number(size) + 1;
    return stdout.subarray(start, offset - 1);
  });
}
