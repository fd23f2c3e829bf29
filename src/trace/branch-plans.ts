/** The plans that a branch brings or carries on, and which of their slices are finished. It reads no journal. */

import { join } from "node:path";
import { ARCHIVE_FOLDER, WORK_FOLDER } from "../memory/places.ts";
import { finishedPart } from "../plan/abandoned.ts";
import { PLAN_LIMITS } from "../plan/validate.ts";
import { belayCommits } from "../proof/commit/trailers.ts";
import { readTexts } from "../proof/snapshot/texts.ts";
import type { BranchWork, Step } from "../publish/pull-request.ts";
import { Fault, unlessFault } from "../system/fault.ts";
import { pathMatcher } from "../system/globs.ts";
import type { Project } from "../system/project.ts";
import { readOptional } from "../system/storage/files.ts";
import { workFolders } from "../work/criteria/record.ts";
import { IMPORTED } from "../work/journal/places.ts";
import { type PlanFile, parsePlanFile } from "../work/records/plan-file.ts";

export interface BranchPlans {
  works: BranchWork[];
  unfinished: { work: string; slice: string; title: string; reason: string }[];
  problems: string[];
}

export async function branchPlans(
  project: Project,
  from: string,
  head: string,
  changed: readonly string[],
): Promise<BranchPlans> {
  const commits = await belayCommits(project, null, head);
  const onBranch = new Set((await belayCommits(project, from, head)).flatMap(({ work }) => work ?? []));
  const folders = workFolders(project);
  const homes = (id: string): string[] => [WORK_FOLDER, ARCHIVE_FOLDER].map((kind) => `${kind}/${id}/PLAN.md`);
  const earlier = await readTexts(
    project,
    from,
    folders.flatMap(({ id }) => homes(id)),
  );
  const found: BranchPlans = { works: [], unfinished: [], problems: [] };
  const seen = new Set<string>();

  for (const { id, folder } of folders) {
    const path = `${folder}/PLAN.md`;
    const text = await unlessFault(() => readOptional(join(project.root, path), PLAN_LIMITS.bytes));
    if (text instanceof Fault) found.problems.push(text.message);
    if (typeof text !== "string") continue;
    seen.add(id);
    const old = homes(id).flatMap((home) => earlier.get(home) ?? [])[0];
    if (!onBranch.has(id) && old !== undefined && plain(old) === plain(text)) continue;
    const file = await parsePlanFile(path, text);
    if (!file.ok) found.problems.push(file.problem);
    if (!file.ok || (id.startsWith(IMPORTED) && !onBranch.has(id))) continue;
    const before = old === undefined ? undefined : await parsePlanFile(path, old);

    const own = commits.filter(({ work }) => work === id);
    addPlan(found, id, file, { commits: own, tickedBefore: before?.ok ? before.ticked : [], changed });
  }
  const lost = project.prefix === "" ? [...onBranch].filter((id) => !seen.has(id)) : [];
  found.problems.push(...lost.map((id) => `Commits here belong to the work ${id}, and its plan is gone.`));
  return found;
}

/** What can bear out a tick. */
interface Signs {
  commits: Awaited<ReturnType<typeof belayCommits>>;
  tickedBefore: readonly string[];
  changed: readonly string[];
}

function addPlan(found: BranchPlans, id: string, file: PlanFile & { ok: true }, signs: Signs): void {
  const steps = new Map<string, Step>();
  const ticked: string[] = [];
  for (const { id: slice, title, files } of file.plan.slices) {
    const commit = signs.commits.find(({ slices }) => slices.includes(slice));
    // A squash drops the trailers, so a tick counts too, if anything of the slice has changed.
    const shown = !!commit || signs.tickedBefore.includes(slice) || signs.changed.some(pathMatcher(files));
    const isTicked = file.ticked.includes(slice);
    if (isTicked && shown) {
      ticked.push(slice);
      if (commit)
        steps.set(slice, {
          commit: commit.commit,
          subject: commit.subject,
          proof: commit.checks ?? null,
          byPolicy: commit.byPolicy,
        });
    } else if (!file.abandoned) {
      const reason = isTicked ? "it is ticked, but none of its files has changed" : "it is not finished";
      found.unfinished.push({ work: id, slice, title, reason });
    }
  }
  const plan = file.abandoned ? finishedPart(file.plan, ticked) : file.plan;
  if (plan) found.works.push({ id, plan, steps, ticked });
}

function plain(text: string): string {
  return text.replace(/^\uFEFF|\r/g, "");
}
