import { existsSync } from "node:fs";
import { join } from "node:path";
import { gitList, type Repo, tryGit } from "./git.ts";

/**
 * Checks out the files in `.belay` folders that a sparse checkout left out. Without them Belay would miss the settings,
 * and a new note would replace all the earlier ones. Git allows such files, and the user's cone stays as it is.
 * `folder` is a path from the repository's top; its own `.belay` is meant, and that of each folder above it.
 */
export async function checkOutBelayFolder(repo: Repo, gitDir: string, folder: string): Promise<void> {
  if (!existsSync(join(gitDir, "info", "sparse-checkout"))) return;
  const steps = folder.split("/").filter(Boolean);
  const folders = [...steps, ""].map((_, depth) => `:(literal)${[...steps.slice(0, depth), ".belay"].join("/")}`);
  const leftOut = (await gitList(repo, ["ls-files", "-t", "-z", "--", ...folders]))
    .flatMap((record) => (record.startsWith("S ") ? record.slice(2) : []))
    .filter((path) => !existsSync(join(repo.top, path)));
  if (leftOut.length === 0) return;
  // It fails in a read-only checkout, where reading must go on.
  await tryGit(repo, ["checkout-index", "--ignore-skip-worktree-bits", "-z", "--stdin"], {
    input: leftOut.map((path) => `${path}\0`).join(""),
  });
}
