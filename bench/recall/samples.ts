/** Past commits as questions with known answers. */
import { isSource } from "../../src/map/languages/names.ts";
import { gitList, type Repo } from "../../src/system/git/git.ts";

export interface Sample {
  parent: string;
  task: string;
  /** The source files that the commit changed and its parent already had. */
  wanted: string[];
}

const MAX_WANTED = 5;
const ROUTINE =
  /^(?:\w+(?:\(.*?\))?!?: *)?(?:releas|revert|prepare (?:for )?(?:release|\S* ?v?\d)|v?\d+\.\d+)|\bbump|^\w+\(release\)/i;

/** The last `count` commits that change one to five existing source files, the oldest first. */
export async function samplesOf(repo: Repo, count: number): Promise<Sample[]> {
  const samples: Sample[] = [];
  for (let skip = 0; samples.length < count; skip += count) {
    const page = [`--skip=${skip}`, `--max-count=${count}`];
    const args = [
      "log",
      "--no-merges",
      "--no-renames",
      "--name-status",
      "-z",
      "--format=>%P %s",
      ...page,
      "HEAD",
      "--",
    ];
    const records = await gitList(repo, args);
    if (records.length === 0) break;
    const commits: Sample[] = [];
    for (let index = 0; index < records.length; index++) {
      const record = records[index]?.trimStart() ?? "";
      const [, parent, task = ""] = /^>(\w*) (.*)/s.exec(record) ?? [];
      if (parent !== undefined) commits.push({ parent, task, wanted: [] });
      const path = parent === undefined ? (records[++index] ?? "") : "";
      if (record === "M" && isSource(path)) commits.at(-1)?.wanted.push(path);
    }
    samples.push(
      ...commits.filter(({ task, wanted }) => wanted.length > 0 && wanted.length <= MAX_WANTED && !ROUTINE.test(task)),
    );
  }
  return samples.slice(0, count).reverse();
}

/** The share of the wanted files that are among the first ten source files. */
export function recallOf(ranked: readonly string[], wanted: readonly string[]): number {
  const top = ranked.filter(isSource).slice(0, 10);
  return wanted.filter((path) => top.includes(path)).length / wanted.length;
}
