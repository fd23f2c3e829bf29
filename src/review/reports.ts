/** Where reviews are kept. */
import { lstatSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Static } from "typebox";
import { Type } from "typebox";
import { isReviewReport } from "../proof/snapshot/review-report.ts";
import { FindingSchema } from "../roles/findings.ts";
import { digest } from "../system/digest.ts";
import { Fault } from "../system/fault.ts";
import { resolveCommit } from "../system/git/git.ts";
import { timestamp } from "../system/process/jobs.ts";
import type { Project } from "../system/project.ts";
import { readCache, writeCache } from "../system/storage/cache-file.ts";
import { listFolder, readOptional } from "../system/storage/files.ts";
import { writeWhole } from "../system/storage/whole-writes.ts";
import { reviewMarkdown } from "./markdown.ts";
import type { Review } from "./review.ts";
import { reviewSarif } from "./sarif.ts";
import { UNCOMMITTED } from "./subject.ts";

const MAX_NAME_CHARS = 40;
const MAX_KEPT = 30;
const MAX_SARIF_BYTES = 64 * 1024 * 1024;

const LastSchema = Type.Object({
  description: Type.String(),
  /** The content that was reviewed. */
  to: Type.String(),
  verdict: Type.String(),
  findings: Type.Array(FindingSchema),
});

export function reviewFolder(project: Project): string {
  return join(project.local, "review");
}

function lastPath(project: Project): string {
  return join(reviewFolder(project), `last-${digest([project.worktree, project.prefix])}.json`);
}

/** The latest review made in this worktree, for what shows findings beside the code. */
export function lastReview(project: Project): Static<typeof LastSchema> | undefined {
  return readCache(lastPath(project), LastSchema);
}

/** Returns the report's name in the project's root. A rerun replaces it, so a copy stays under git's folder. */
export function saveReport(project: Project, review: Review): string {
  const { subject, verdict, findings } = review;
  const now = timestamp();
  const text = reviewMarkdown(review, now);
  const stem = `review-${subject.name.replace(/[^\w.-]/g, "-").slice(0, MAX_NAME_CHARS)}`;
  const copies = join(reviewFolder(project), "reports");
  mkdirSync(copies, { recursive: true });
  writeWhole(join(copies, `${now.replace(/[-:]/g, "")}-${stem}.md`), text);
  for (const old of listFolder(copies).slice(0, -MAX_KEPT)) rmSync(join(copies, old), { force: true });
  writeCache(lastPath(project), { description: subject.description, to: subject.to, verdict, findings });

  for (let count = 1; ; count++) {
    const name = `${stem}${count > 1 ? `-${count}` : ""}.md`;
    // A file of that name may be somebody's own writing.
    if (lstatSync(join(project.root, name), { throwIfNoEntry: false }) && !isReviewReport(project.root, name)) continue;
    writeWhole(join(project.root, name), text);
    return name;
  }
}

/** `--sarif` takes the next word, which may have been meant as the target. */
export async function assertSarifPlace(project: Project, name: string, cwd: string): Promise<void> {
  const text = readOptional(resolve(cwd, name), MAX_SARIF_BYTES);
  const advice = "Put the target first, and give --sarif a file of its own.";
  if (text?.trim() && !/\.sarif$/i.test(name) && !/^\s*\{.*"runs"\s*:/s.test(text))
    throw new Fault(`--sarif would replace ${name}, which is not SARIF. ${advice}`);
  if (text === undefined && project.hasGit && (name === UNCOMMITTED || (await resolveCommit(project.repo, name))))
    throw new Fault(`--sarif would write a file called ${name}, which names a target. ${advice}`);
}

export function saveSarif(project: Project, review: Review, path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeWhole(path, `${JSON.stringify(reviewSarif(project, review), null, 2)}\n`);
}
