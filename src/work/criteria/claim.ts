/** Reads what is needed to tell one work's `C1` from another's. */
import { join } from "node:path";
import { idPattern } from "../../plan/named-tests.ts";
import { idKey } from "../../plan/normalise.ts";
import type { Plan } from "../../plan/schema.ts";
import { PLAN_LIMITS } from "../../plan/validate.ts";
import { privateStore } from "../../proof/snapshot/trees.ts";
import { Fault, unlessFault } from "../../system/fault.ts";
import { git } from "../../system/git/git.ts";
import type { Project } from "../../system/project.ts";
import { readOptional } from "../../system/storage/files.ts";
import type { Claim } from "./judge.ts";
import { type Recorded, workFolders } from "./record.ts";

/** For each word, a few of the works whose plan holds it. Parsing every plan would cost far more, and a doubt only asks for better evidence. */
export async function readPlanWords(project: Project): Promise<Map<string, string[]>> {
  const holders = new Map<string, string[]>();
  for (const { id, folder } of workFolders(project)) {
    const text = await unlessFault(() => readOptional(join(project.root, folder, "PLAN.md"), PLAN_LIMITS.bytes));
    if (text instanceof Fault) continue;
    for (const word of new Set(text?.toLowerCase().match(/[a-z\d]+(?:[._-][a-z\d]+)*/g)))
      holders.set(word, [...(holders.get(word) ?? []).slice(-2), id]);
  }
  return holders;
}

/** `spans` are the pairs of trees or commits between which the work made its changes. */
export async function claimOf(
  project: Project,
  work: { id: string; plan: Plan },
  recorded: readonly Recorded[],
  spans: readonly (readonly [string, string])[],
  planWords?: ReadonlyMap<string, readonly string[]>,
): Promise<Claim> {
  const words = planWords ?? (await readPlanWords(project));
  const ids = work.plan.criteria
    .map(({ id }) => id)
    .filter((id) => words.get(idKey(id))?.some((one) => one !== work.id));
  const patterns = ids.map(idPattern);
  const added: string[] = [];
  for (const [from, to] of ids.length > 0 ? spans : []) {
    const lines = await changedLines(project, from, to, (line) => patterns.some((pattern) => pattern.test(line)));
    added.push(...lines);
  }
  return { work: work.id, recorded, contested: new Set(ids.map(idKey)), added };
}

/** The lines that are new, and not merely moved or indented. */
async function changedLines(
  project: Project,
  from: string,
  to: string,
  wanted: (line: string) => boolean,
): Promise<string[]> {
  const args = ["-c", "core.bigFileThreshold=2m", "diff-tree", "-r", "-p", "-U0", "--no-ext-diff", from, to];
  const patch = await git(privateStore(project), [...args, "--", ".", `:(exclude,literal)${project.prefix}.belay`]);
  const side = (sign: RegExp): string[] =>
    (patch.match(sign) ?? []).map((line) => line.slice(1, 1_000).trim()).filter(wanted);
  const removed = new Set(side(/^-.*/gm));
  return side(/^\+.*/gm).filter((line) => !removed.has(line));
}
