import { privateStore } from "../proof/snapshot/trees.ts";
import { titleOf } from "../proof/tests/test-case.ts";
import type { BranchWork } from "../publish/pull-request.ts";
import { tryGit } from "../system/git/git.ts";
import type { Project } from "../system/project.ts";
import type { Recorded } from "../work/criteria/record.ts";

/**
 * A recorded test that did not just run may belong to a check that did not either. It is gone only if its title has left
 * the source.
 */
export async function goneAmong(
  project: Project,
  work: BranchWork,
  unseen: readonly Recorded[],
  tree: string,
): Promise<Set<Recorded>> {
  const titles = (test: Recorded): string => titleOf(test.name).replace(/\[.*\]$/, "");
  const holding = async (content: string, tests: readonly Recorded[]): Promise<Set<string>> => {
    const input = tests.map((test) => `${titles(test)}\n`).join("");
    const args = ["grep", "-I", "-F", "-h", "-o", "--no-color", "--no-line-number", "--no-column", "-f", "-", content];
    const { stdout } = await tryGit(
      privateStore(project),
      [...args, "--", ".", `:(exclude,literal)${project.prefix}.belay`],
      { input },
    );
    return new Set(stdout.toString().split("\n"));
  };
  const gone = new Set<Recorded>();
  if (unseen.length === 0) return gone;
  const still = await holding(tree, unseen);
  const absent = unseen.filter((test) => !still.has(titles(test)));
  for (const [slice, tests] of Map.groupBy(absent, (test) => test.slice)) {
    // A title that is put together as the test runs was never in the source.
    const commit = work.steps.get(slice)?.commit ?? (await firstHolding(project, work.id));
    const then = commit ? await holding(commit, tests) : new Set();
    for (const test of tests) if (then.has(titles(test))) gone.add(test);
  }
  return gone;
}

/** After a squash, the commit that brought the work's log. */
async function firstHolding(project: Project, id: string): Promise<string | undefined> {
  const path = `:(literal)${project.prefix}.belay/work/${id}/LOG.md`;
  const { stdout } = await tryGit(project.repo, [
    "log",
    "--no-show-signature",
    "--format=%H",
    "--diff-filter=AM",
    "-1",
    "--",
    path,
  ]);
  return stdout.toString().trim() || undefined;
}
