/**
 * `npm run bench -- secrets <repository>...`: how many of the last commits would be stopped for a secret. Every alarm
 * counts against the target, so look at those that are listed to see which are false.
 */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { secretsInCommits } from "../src/evidence/secrets/in-commits.ts";
import { git } from "../src/system/git/git.ts";
import { findProject } from "../src/system/project.ts";
import { atMost, type Figure, figure, type Suite } from "./figures.ts";

const COMMITS = 100;
const TARGET_PER_100 = 1;

export const measure: Suite = async (repositories) => {
  if (repositories.length === 0) return [{ name: "Skipped", measured: "npm run bench -- secrets <repository>..." }];
  const figures: Figure[] = [];
  let [judged, stopped] = [0, 0];
  for (const repository of repositories) {
    const { commits, alarms } = await alarmsIn(resolve(repository));
    const name = resolve(repository).split(/[\\/]/).slice(-2).join("/");
    figures.push(
      figure(`${name}, ${commits.length} commits to ${commits[0]?.slice(0, 7)}: stopped`, alarms.length),
      ...alarms.flat().map((alarm) => ({ name: `  ${alarm}`, measured: "" })),
    );
    judged += commits.length;
    stopped += alarms.length;
  }
  return [...figures, atMost("Commits stopped, in 100", (100 * stopped) / judged, TARGET_PER_100)];
};

/** In a clone, since Belay keeps its cache beside the repository. One list for each commit that has alarms. */
async function alarmsIn(repository: string): Promise<{ commits: string[]; alarms: string[][] }> {
  const folder = mkdtempSync(join(tmpdir(), "belay-bench-"));
  try {
    await git({ top: folder, env: {} }, ["clone", "--quiet", "--shared", "--no-checkout", repository, "."]);
    const project = await findProject(folder);
    const commits = (await git(project.repo, ["rev-list", "--no-merges", `--max-count=${COMMITS}`, "HEAD"])).split(
      "\n",
    );
    const alarms: string[][] = [];
    for (const commit of commits) {
      const secrets = await secretsInCommits(project, [`${commit}^!`], []);
      if (secrets.length > 0)
        alarms.push(secrets.map(({ path, line, message }) => `${commit.slice(0, 7)} ${path}:${line} ${message}`));
    }
    return { commits, alarms };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
